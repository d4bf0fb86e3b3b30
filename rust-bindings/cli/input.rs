//! The FILE that a command reads.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use ptxjit::{Context, JitOptions, Module, Source};

use crate::failure::{Failure, Outcome};

const STDIN_NAME: &str = "<stdin>";

#[derive(clap::Args)]
pub struct Input {
    /// A PTX file, or - for standard input
    file: PathBuf,
}

impl Input {
    pub fn source(&self) -> Outcome<Source> {
        Ok(match self.stdin()? {
            Some(text) => Source::new(&text, STDIN_NAME)?,
            None => Source::read_file(&self.file)?,
        })
    }

    pub fn load(&self, gpu: &Context, options: JitOptions) -> Outcome<Module> {
        // Read first, so that no spinner turns while someone types.
        let stdin = self.stdin()?;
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

    fn stdin(&self) -> Outcome<Option<String>> {
        if self.file != Path::new("-") {
            return Ok(None);
        }
        let mut bytes = Vec::new();
        io::stdin()
            .read_to_end(&mut bytes)
            .map_err(|error| Failure::Work(format!("cannot read standard input: {error}")))?;
        // PTX is ASCII, so the library has the same to say about a stray byte as about U+FFFD.
        Ok(Some(String::from_utf8_lossy(&bytes).into_owned()))
    }
}
