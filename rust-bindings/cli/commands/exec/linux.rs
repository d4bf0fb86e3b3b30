//! Becoming the program, with the shim preloaded.

use std::ffi::{OsStr, OsString};
use std::io::{self, ErrorKind};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::path::{self, Path, PathBuf};
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};
use std::{env, fs, mem, ptr};

use super::{Exec, report, summary};
use crate::commands::shim;
use crate::failure::{Failure, Outcome};
use crate::system::shim_copy;

impl Exec {
    pub fn execute(self) -> Outcome {
        let mut program = Command::new(&self.command[0]);
        program.args(&self.command[1..]);
        program.env("LD_PRELOAD", preloads(&self.find_shim()?));
        // For a program whose own default options hide the shim's. Later ones win.
        let mut sanitizer = OsString::from("verify_asan_link_order=0:");
        sanitizer.push(env::var_os("ASAN_OPTIONS").unwrap_or_default());
        program.env("ASAN_OPTIONS", sanitizer);
        self.pass_settings(&mut program)?;
        match (&self.report, self.summary) {
            (path, true) => program.envs(summary::watch(path.as_deref(), &self.command[0])?),
            (Some(path), false) => program.envs(report::begin(path, &self.command[0])?),
            (None, false) => &mut program,
        };
        // SAFETY: `exec` forks no process, so any call is safe in the closure.
        unsafe { program.pre_exec(restore_sigpipe) };

        let error = program.exec();
        let code = if error.kind() == ErrorKind::NotFound {
            127
        } else {
            126
        };
        let name = self.command[0].to_string_lossy();
        Err(Failure::Start(
            code,
            format!("cannot run `{name}`: {error}"),
        ))
    }

    fn find_shim(&self) -> Outcome<PathBuf> {
        let Some(given) = &self.shim else {
            return shim_copy::kept_copy();
        };
        path::absolute(given)
            .and_then(|path| {
                shim_copy::check_preloadable(&path)?;
                if !fs::metadata(&path)?.is_file() {
                    return Err(io::Error::other("it is not a file"));
                }
                Ok(path)
            })
            .map_err(|error| Failure::Work(format!("cannot preload {}: {error}", given.display())))
    }

    /// Paths are made absolute, since the program may change its folder.
    fn pass_settings(&self, program: &mut Command) -> Outcome {
        let on = |flag: bool, value: &str| flag.then(|| OsString::from(value));
        let number = |number: Option<u64>| number.map(|number| number.to_string().into());
        let has_level = env::var_os("PTXJIT_SHIM_LOG").is_some();
        let level = on(self.verbose, "all")
            .or(on(self.quiet, ""))
            .or(on(!has_level, "failures"));
        if self.profile.as_deref() == Some(Path::new("-")) {
            return Err(Failure::Usage(
                "a profile is read and added to, so it cannot be standard input".into(),
            ));
        }
        let profile = self.profile.as_deref().map(absolute);
        let use_profile = on(self.no_profile, "0").or(on(profile.is_some(), "1"));
        let cache_dir = self.cache_dir.as_deref().map(absolute);
        let settings = [
            ("PTXJIT_SHIM_LOG", level),
            ("PTXJIT_SHIM_JOBS", number(self.jobs.map(Into::into))),
            ("PTXJIT_SHIM_COMPILE_AHEAD", on(self.no_compile_ahead, "0")),
            ("PTXJIT_SHIM_MIN_SIZE", number(self.min_size)),
            ("PTXJIT_SHIM_ALLOW_PTXAS", on(self.allow_ptxas, "1")),
            ("PTXJIT_SHIM_PROFILE", profile.transpose()?),
            ("PTXJIT_SHIM_USE_PROFILE", use_profile),
            ("PTXJIT_CACHE_DIR", cache_dir.transpose()?),
            ("PTXJIT_CACHE_DISABLE", on(self.no_cache, "1")),
        ];
        program.envs(
            settings
                .into_iter()
                .filter_map(|(name, value)| Some((name, value?))),
        );
        Ok(())
    }
}

fn absolute(path: &Path) -> Outcome<OsString> {
    path::absolute(path)
        .map(Into::into)
        .map_err(|error| Failure::Work(format!("cannot use {}: {error}", path.display())))
}

/// The shim comes first. A second copy of it would count as a rival, and switch both off.
fn preloads(shim: &Path) -> OsString {
    let mut list = OsString::from(shim);
    let inherited = env::var_os("LD_PRELOAD").unwrap_or_default();
    for other in inherited.as_bytes().split(|byte| b" :".contains(byte)) {
        let other = Path::new(OsStr::from_bytes(other));
        if other
            .file_name()
            .is_some_and(|name| name != shim::FILE_NAME)
            && other != shim
        {
            list.push(":");
            list.push(other);
        }
    }
    list
}

/// Rust ignores SIGPIPE before `main` and resets it for a program, so only a constructor sees
/// what the program should inherit.
static SIGPIPE_WAS_IGNORED: AtomicBool = AtomicBool::new(false);

#[used]
#[unsafe(link_section = ".init_array")]
static NOTE_SIGPIPE: extern "C" fn() = {
    extern "C" fn note() {
        // SAFETY: all zeros are a valid `sigaction`, and the call only fills it in.
        let action = unsafe {
            let mut action: libc::sigaction = mem::zeroed();
            libc::sigaction(libc::SIGPIPE, ptr::null(), &mut action);
            action
        };
        SIGPIPE_WAS_IGNORED.store(action.sa_sigaction == libc::SIG_IGN, Ordering::Relaxed);
    }
    note
};

fn restore_sigpipe() -> io::Result<()> {
    if SIGPIPE_WAS_IGNORED.load(Ordering::Relaxed) {
        // SAFETY: ignoring a signal installs no code.
        unsafe { libc::signal(libc::SIGPIPE, libc::SIG_IGN) };
    }
    Ok(())
}
