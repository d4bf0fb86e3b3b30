//! Standard output, standard error and output files. `println!` would panic on a closed pipe.

use std::fs::{self, File, Permissions};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, BufWriter, ErrorKind, IsTerminal, Write};
use std::path::Path;
use std::process;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::failure::{Failure, Outcome};

/// Writes to standard output. A reader that has left, like `head`, is no failure.
pub fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Outcome {
    let mut out = BufWriter::new(io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(Failure::Work(format!(
            "cannot write to standard output: {error}"
        ))),
        _ => Ok(()),
    }
}

pub fn print_json(value: &serde_json::Value) -> Outcome {
    print(|out| writeln!(out, "{value:#}"))
}

/// Writes to standard error, unless `text` is blank.
pub fn note(text: &str) {
    let text = text.trim_end();
    if !text.is_empty() {
        // There is nowhere left to report a failure of this.
        let _ = writeln!(io::stderr(), "{text}");
    }
}

/// Shows a spinner and the time on a terminal, until it is dropped.
pub fn progress(message: impl Into<String>) -> ProgressBar {
    if !io::stderr().is_terminal() {
        return ProgressBar::hidden();
    }
    let style = ProgressStyle::with_template("{spinner} {wide_msg} {elapsed}")
        .unwrap_or_else(|_| ProgressStyle::default_spinner());
    let spinner = ProgressBar::new_spinner()
        .with_style(style)
        .with_message(message.into())
        .with_finish(ProgressFinish::AndClear);
    spinner.enable_steady_tick(Duration::from_millis(100));
    spinner
}

/// Turns a spinner into a bar once the amount of work is known, and moves it on.
pub fn advance(progress: &ProgressBar, done: usize, total: usize) {
    if progress.length().is_none() {
        let style =
            ProgressStyle::with_template("{spinner} {msg} {wide_bar} {pos}/{len} {elapsed}")
                .unwrap_or_else(|_| ProgressStyle::default_bar());
        progress.set_length(total as u64);
        progress.set_style(style);
    }
    progress.set_position(done as u64);
}

/// Writes a file, or standard output for `-`.
pub fn save(path: &Path, bytes: &[u8]) -> Outcome {
    if path == Path::new("-") {
        return print(|out| out.write_all(bytes));
    }
    // A rename would replace a link, a pipe or /dev/null instead of writing to it.
    let is_special = fs::symlink_metadata(path).is_ok_and(|metadata| !metadata.is_file());
    if is_special {
        fs::write(path, bytes)
    } else {
        replace(path, bytes, None)
    }
    .map_err(|error| Failure::Work(format!("cannot write {}: {error}", path.display())))
}

/// Leaves `path` either as it was or complete, even when the disk fills up.
pub fn replace(path: &Path, bytes: &[u8], permissions: Option<Permissions>) -> io::Result<()> {
    // Containers that share a folder may well have the same process number.
    let unique = RandomState::new().hash_one(process::id());
    let draft = path.with_file_name(format!(".ptxjit-{unique:016x}.tmp"));
    let mut file = File::create_new(&draft)?;
    permissions
        .map_or(Ok(()), |permissions| file.set_permissions(permissions))
        .and_then(|()| file.write_all(bytes))
        .and_then(|()| fs::rename(&draft, path))
        .inspect_err(|_| {
            let _ = fs::remove_file(&draft);
        })
}
