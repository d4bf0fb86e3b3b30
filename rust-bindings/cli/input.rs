//! The FILE that a command reads.

use std::borrow::Cow;
use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use ptxjit::jit::JitInputType;
use ptxjit::ptx::Tree;
use ptxjit::{Bundle, Context, Error, JitOptions, Module, Source, Status};

use crate::failure::{Failure, Outcome};
use crate::output;

const STDIN_NAME: &str = "<stdin>";
const LARGEST_INPUT: u64 = 1 << 32;

#[derive(clap::Args)]
pub struct Input {
    /// The file to read, or - for standard input
    pub file: PathBuf,
}

impl Input {
    /// The inputs of a command that takes many files.
    pub fn several(files: &[PathBuf]) -> Outcome<Vec<Self>> {
        let inputs: Vec<_> = files.iter().cloned().map(|file| Self { file }).collect();
        if inputs.iter().filter(|input| input.is_stdin()).count() > 1 {
            return Err(Failure::Usage(
                "standard input can be read only once".into(),
            ));
        }
        Ok(inputs)
    }

    pub fn is_stdin(&self) -> bool {
        self.file == Path::new("-")
    }

    /// What messages call the input.
    pub fn name(&self) -> Cow<'_, str> {
        if self.is_stdin() {
            return STDIN_NAME.into();
        }
        self.file.to_string_lossy()
    }

    /// What to name files after.
    pub fn stem(&self) -> &OsStr {
        let stem = self.file.file_stem().filter(|_| !self.is_stdin());
        stem.unwrap_or("stdin".as_ref())
    }

    pub fn source(&self) -> Outcome<Source> {
        let stdin = self.stdin()?;
        match &stdin {
            Some(bytes) => Source::from_bytes(bytes, STDIN_NAME),
            None => Source::read_file(&self.file),
        }
        .map_err(|error| self.ptx_failure(error, stdin.as_deref()))
    }

    /// A tree borrows its text, so it is lent to `read` rather than returned.
    pub fn with_tree<T>(&self, read: impl FnOnce(&Tree) -> ptxjit::Result<T>) -> Outcome<T> {
        let stdin = self.stdin()?;
        let tree = match &stdin {
            Some(bytes) => Tree::parse_bytes(bytes, STDIN_NAME),
            None => Tree::read_file(&self.file),
        }
        .map_err(|error| self.ptx_failure(error, stdin.as_deref()))?;
        Ok(read(&tree)?)
    }

    /// The input's images, of which there is at least one.
    pub fn bundle(&self) -> Outcome<Bundle> {
        self.bundle_of(self.stdin()?.as_deref())
    }

    /// The same, where the input's bytes may have been read already.
    pub fn bundle_of(&self, bytes: Option<&[u8]>) -> Outcome<Bundle> {
        let bundle = self.read_bundle(bytes)?;
        if bundle.images().len() == 0 {
            let name = self.name();
            return Err(Failure::Work(format!("`{name}` holds no device code")));
        }
        Ok(bundle)
    }

    pub fn load(&self, gpu: &Context, options: JitOptions) -> Outcome<Module> {
        // Read first, so that no spinner turns while someone types.
        let stdin = self.stdin()?;
        let _progress = output::progress("loading");
        // SAFETY: giving this file to the driver is the user's order.
        unsafe {
            match stdin {
                Some(bytes) => gpu.load_binary(&bytes, &options.with_name(STDIN_NAME)),
                None => gpu.load_binary_file(&self.file, &options),
            }
        }
        .map_err(load_failure)
    }

    pub fn refuse_as_output(&self, output: &Path) -> Outcome {
        match (self.file.canonicalize(), output.canonicalize()) {
            (Ok(input), Ok(target)) if input == target && input.is_file() => Err(Failure::Usage(
                format!("the output `{}` would replace the input", output.display()),
            )),
            _ => Ok(()),
        }
    }

    /// All of standard input, if that is the input.
    pub fn stdin(&self) -> Outcome<Option<Vec<u8>>> {
        if !self.is_stdin() {
            return Ok(None);
        }
        let mut bytes = Vec::new();
        io::stdin()
            .read_to_end(&mut bytes)
            .map_err(|error| Failure::Work(format!("cannot read standard input: {error}")))?;
        Ok(Some(bytes))
    }

    /// All of the input, if `wanted` says so of its start, or if it cannot be read a second time.
    pub fn bytes_if(&self, wanted: fn(&[u8]) -> bool) -> Outcome<Option<Vec<u8>>> {
        // The library explains a file that cannot be opened.
        let file = (!self.is_stdin() && !self.file.is_dir()).then(|| File::open(&self.file));
        let Some(Ok(file)) = file else {
            return self.stdin();
        };
        let read = |limit, bytes: &mut Vec<u8>| {
            let outcome = (&file).take(limit).read_to_end(bytes);
            outcome
                .map_err(|error| Failure::Work(format!("cannot read `{}`: {error}", self.name())))
        };
        let mut bytes = Vec::new();
        read(256, &mut bytes)?;
        if !wanted(&bytes) && self.file.is_file() {
            return Ok(None);
        }
        if read(LARGEST_INPUT, &mut bytes)? as u64 == LARGEST_INPUT {
            return Err(Failure::Work(format!(
                "`{}` is larger than the limit of 4 GiB",
                self.name()
            )));
        }
        Ok(Some(bytes))
    }

    fn read_bundle(&self, stdin: Option<&[u8]>) -> ptxjit::Result<Bundle> {
        match stdin {
            Some(bytes) => Bundle::new(bytes, &self.name()),
            None => Bundle::read_file(&self.file),
        }
    }

    /// The failure of a command that takes only PTX, with the way out for a binary input.
    fn ptx_failure(&self, error: Error, stdin: Option<&[u8]>) -> Failure {
        // Opening a pipe for a second time could wait for ever.
        let is_binary = error.status() == Status::InvalidInput
            && (stdin.is_some() || self.file.is_file())
            && self
                .read_bundle(stdin)
                .is_ok_and(|bundle| bundle.input_type() != JitInputType::Ptx);
        if !is_binary {
            return error.into();
        }
        Failure::Work(format!(
            "{error}\nhelp: this command takes only PTX; \
             `ptxjit extract FILE -o DIR` writes out any that the file holds"
        ))
    }
}

/// The library speaks of an option, which here is a flag.
fn load_failure(error: Error) -> Failure {
    if error.status() == Status::InvalidArgument && error.message().contains("the fatbin option") {
        return Failure::Work(format!(
            "{error}\nhelp: pass `--fatbin N`; `ptxjit inspect FILE` lists the fatbins"
        ));
    }
    error.into()
}
