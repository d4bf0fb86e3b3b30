//! Takes each sample in a new process, so that no parser inherits another's heap, and one that
//! crashes or hangs does not end the run.

use std::io::{self, Read, Seek};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;
use std::{env, thread};

use clap::ValueEnum;

use crate::Result;
use crate::contender::Contender;
use crate::sample::Sample;

const PANIC_EXIT_CODE: i32 = 101;

pub struct Failure {
    pub verdict: &'static str,
    pub detail: String,
}

pub type Outcome<T = Sample> = std::result::Result<T, Failure>;

pub struct Runner {
    pub runs: u16,
    pub time_limit: Duration,
}

impl Runner {
    /// The median of each job. They take turns, so that a change in the machine's load hits all.
    pub fn measure(&self, jobs: &[(Contender, &Path)]) -> Result<Vec<Outcome>> {
        let mut all: Vec<Outcome<Vec<Sample>>> = jobs.iter().map(|_| Ok(Vec::new())).collect();
        for _ in 0..self.runs {
            for (&(contender, file), outcome) in jobs.iter().zip(&mut all) {
                let Ok(samples) = outcome else { continue };
                match self.sample(contender, file)? {
                    Ok(sample) => samples.push(sample),
                    Err(failure) => *outcome = Err(failure),
                }
            }
        }
        let median = |samples: Vec<_>| Sample::median(&samples);
        Ok(all.into_iter().map(|each| each.map(median)).collect())
    }

    fn sample(&self, contender: Contender, file: &Path) -> Result<Outcome> {
        let name = contender.to_possible_value().ok_or("a hidden contender")?;
        let mut log = tempfile::tempfile()?;
        let mut child = Command::new(env::current_exe()?)
            .args(["--sample", name.get_name(), "--"])
            .arg(file)
            .stdout(Stdio::piped())
            .stderr(log.try_clone()?)
            .spawn()?;
        let stdout = child.stdout.take().ok_or("the child has no output")?;
        let (sender, receiver) = mpsc::channel();
        thread::spawn(move || sender.send(io::read_to_string(stdout)));

        let Ok(line) = receiver.recv_timeout(self.time_limit) else {
            child.kill()?;
            child.wait()?;
            let (verdict, detail) = ("too slow", format!("over {:?}", self.time_limit));
            return Ok(Err(Failure { verdict, detail }));
        };
        let verdict = match child.wait()?.code() {
            Some(0) => return Ok(Ok(Sample::from_line(&line?).ok_or("a garbled sample")?)),
            Some(PANIC_EXIT_CODE) => "panics",
            Some(_) => "refuses",
            None => "crashes",
        };
        let mut start = Vec::new();
        log.rewind()?;
        log.take(120).read_to_end(&mut start)?;
        let detail = String::from_utf8_lossy(&start).trim().replace('\n', " ");
        Ok(Err(Failure { verdict, detail }))
    }
}
