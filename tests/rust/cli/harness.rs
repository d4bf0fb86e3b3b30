//! Runs the program.

use std::io::Write;
use std::process::{Command, Output, Stdio};

use crate::support::test_driver;

/// The program with these words as arguments, and with no driver even on a machine that has one.
pub fn ptxjit(words: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_ptxjit"));
    command
        .args(words.split_whitespace())
        .env("PTXJIT_DRIVER", "/nonexistent");
    command
}

/// Like [`ptxjit`], on the test driver. `None` means that the test was skipped.
pub fn with_test_driver() -> Option<impl Fn(&str) -> Command> {
    let driver = test_driver()?;
    Some(move |words: &str| {
        let mut command = ptxjit(words);
        command.env("PTXJIT_DRIVER", &driver);
        command
    })
}

pub trait Run {
    fn run(&mut self) -> Ran;
    fn run_with_stdin(&mut self, input: impl AsRef<[u8]>) -> Ran;
}

impl Run for Command {
    fn run(&mut self) -> Ran {
        Ran(self.output().unwrap())
    }

    fn run_with_stdin(&mut self, input: impl AsRef<[u8]>) -> Ran {
        let piped = Stdio::piped;
        let mut child = self
            .stdin(piped())
            .stdout(piped())
            .stderr(piped())
            .spawn()
            .unwrap();
        child
            .stdin
            .take()
            .unwrap()
            .write_all(input.as_ref())
            .unwrap();
        Ran(child.wait_with_output().unwrap())
    }
}

pub struct Ran(Output);

impl Ran {
    pub fn stderr(&self) -> String {
        String::from_utf8_lossy(&self.0.stderr).into_owned()
    }

    /// The standard output of a run that must have succeeded.
    #[track_caller]
    pub fn bytes(self) -> Vec<u8> {
        assert!(
            self.0.status.success(),
            "{}: {}",
            self.0.status,
            self.stderr()
        );
        self.0.stdout
    }

    #[track_caller]
    pub fn text(self) -> String {
        String::from_utf8(self.bytes()).unwrap()
    }

    #[track_caller]
    pub fn json(self) -> serde_json::Value {
        serde_json::from_slice(&self.bytes()).unwrap()
    }

    #[track_caller]
    pub fn assert_exits(&self, code: i32, cause: &str) {
        let stderr = self.stderr();
        assert_eq!(self.0.status.code(), Some(code), "{stderr}");
        assert!(stderr.contains(cause), "no {cause:?} in: {stderr}");
    }

    /// Like [`assert_exits`](Self::assert_exits), with nothing on standard output.
    #[track_caller]
    pub fn assert_fails(self, code: i32, cause: &str) {
        self.assert_exits(code, cause);
        assert!(self.0.stdout.is_empty());
    }
}
