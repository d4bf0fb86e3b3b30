//! The FILE that a command reads.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use ptxjit::ptx::Tree;
use ptxjit::{Context, JitOptions, Module, Source, Status};

use crate::failure::{Failure, Outcome};

const STDIN_NAME: &str = "<stdin>";

#[derive(clap::Args)]
pub struct Input {
    /// A PTX file, or - for standard input
    file: PathBuf,
}

impl Input {
    pub fn source(&self) -> Outcome<Source> {
        Ok(match self.stdin_text()? {
            Some(text) => Source::new(&text, STDIN_NAME)?,
            None => Source::read_file(&self.file)?,
        })
    }

    /// A tree borrows its text, so it is lent to `read` rather than returned.
    pub fn with_tree<T>(&self, read: impl FnOnce(&Tree) -> ptxjit::Result<T>) -> Outcome<T> {
        Ok(match self.stdin()? {
            Some(bytes) => read(&Tree::parse_bytes(&bytes, STDIN_NAME)?)?,
            None => read(&Tree::read_file(&self.file)?)?,
        })
    }

    pub fn load(&self, gpu: &Context, options: JitOptions) -> Outcome<Module> {
        // Read first, so that no spinner turns while someone types.
        let stdin = self.stdin_text()?;
        let _progress = crate::output::progress("loading");
        Ok(match stdin {
            Some(text) => gpu.load(&text, &options.with_name(STDIN_NAME))?,
            None => gpu.load_file(&self.file, &options)?,
        })
    }

    pub fn refuse_as_output(&self, output: &Path) -> Outcome {
        match (self.file.canonicalize(), output.canonicalize()) {
            (Ok(input), Ok(target)) if input == target && input.is_file() => Err(Failure::Usage(
                format!("the output `{}` would replace the input", output.display()),
            )),
            _ => Ok(()),
        }
    }

    fn stdin_text(&self) -> Outcome<Option<String>> {
        self.stdin()?.map(into_text).transpose()
    }

    fn stdin(&self) -> Outcome<Option<Vec<u8>>> {
        if self.file != Path::new("-") {
            return Ok(None);
        }
        let mut bytes = Vec::new();
        io::stdin()
            .read_to_end(&mut bytes)
            .map_err(|error| Failure::Work(format!("cannot read standard input: {error}")))?;
        Ok(Some(bytes))
    }
}

/// Replacing stray bytes would hide the marks of UTF-16 or a fatbin, so the library sees them
/// first. In PTX they are in comments and paths, where U+FFFD does as well.
fn into_text(bytes: Vec<u8>) -> Outcome<String> {
    String::from_utf8(bytes).or_else(|stray| {
        match Tree::parse_bytes(stray.as_bytes(), STDIN_NAME) {
            Err(error) if error.status() == Status::InvalidInput => Err(error.into()),
            _ => Ok(String::from_utf8_lossy(stray.as_bytes()).into_owned()),
        }
    })
}
