//! Keeps a test process, and all that it starts, away from the user's disk cache.
//!
//! The environment is changed before `main`, since later the C core may be reading it on another
//! thread. A test that fills a cache makes a folder of its own.

use std::env;
use std::sync::Mutex;

use tempfile::TempDir;

static FOLDER: Mutex<Option<TempDir>> = Mutex::new(None);

#[used]
#[unsafe(link_section = ".init_array")]
static ENTER: extern "C" fn() = enter;

#[used]
#[unsafe(link_section = ".fini_array")]
static LEAVE: extern "C" fn() = leave;

extern "C" fn enter() {
    let folder = tempfile::tempdir().unwrap();
    // SAFETY: there is no other thread yet.
    unsafe {
        env::set_var("PTXJIT_CACHE_DIR", folder.path());
        env::remove_var("PTXJIT_CACHE_DISABLE");
        env::remove_var("PTXJIT_CACHE_LIMIT");
    }
    *FOLDER.lock().unwrap() = Some(folder);
}

extern "C" fn leave() {
    FOLDER.lock().unwrap().take();
}
