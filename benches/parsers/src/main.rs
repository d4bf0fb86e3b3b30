//! Times ptxjit's parser against the other PTX parser crates, and prints Markdown.

mod contender;
mod generated;
mod runner;
mod sample;
mod scaling;
mod speed;

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;
use std::{error, fs};

use clap::Parser;

use contender::Contender;
use runner::Runner;

type Result<T = ()> = std::result::Result<T, Box<dyn error::Error>>;

/// Times ptxjit's parser against the other PTX parser crates.
#[derive(Parser)]
struct Arguments {
    /// The PTX files to compare on
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// How many processes each median is taken over
    #[arg(long, default_value_t = 7, value_parser = clap::value_parser!(u16).range(1..))]
    runs: u16,
    /// When to give up on one process
    #[arg(long, default_value_t = 20, value_name = "SECONDS")]
    time_limit: u64,
    /// The size of the smaller generated inputs
    #[arg(long, default_value_t = 2_000_000, value_name = "BYTES")]
    scaling_size: usize,
    /// Take one sample, as a child of the runner
    #[arg(long, hide = true)]
    sample: Option<Contender>,
}

fn cpu_name() -> Option<String> {
    let info = fs::read_to_string("/proc/cpuinfo").ok()?;
    let line = info.lines().find(|line| line.starts_with("model name"))?;
    Some(line.split_once(':')?.1.trim().to_owned())
}

fn run(arguments: Arguments) -> Result {
    if let Some(contender) = arguments.sample {
        println!("{}", sample::take(contender, &arguments.files[0])?);
        return Ok(());
    }
    let runner = Runner {
        runs: arguments.runs,
        time_limit: Duration::from_secs(arguments.time_limit),
    };
    println!(
        "CPU: {}. One thread; medians of {} interleaved processes. Reading the file and dropping \
         the result are not timed.",
        cpu_name().as_deref().unwrap_or("unknown"),
        runner.runs
    );
    speed::report(&runner, &arguments.files)?;
    scaling::report(&runner, arguments.scaling_size)
}

fn main() -> ExitCode {
    match run(Arguments::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}
