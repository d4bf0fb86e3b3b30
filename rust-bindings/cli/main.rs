//! The `ptxjit` command line.

mod argument;
mod compile;
mod doctor;
mod failure;
mod flags;
mod fmt;
mod input;
mod inspect;
mod load;
mod output;
mod run;
mod slice;

use std::process::ExitCode;

use clap::Parser;

/// Inspects, formats, slices, compiles and runs CUDA PTX, one kernel at a time.
#[derive(Parser)]
#[command(name = "ptxjit", version)]
enum Command {
    /// List a module's version, target, kernels and variables
    Inspect(inspect::Inspect),
    /// Parse a whole module and print it back in a standard layout, without comments
    Fmt(fmt::Fmt),
    /// Print the unit that holds a kernel, as a PTX module of its own
    Slice(slice::Slice),
    /// Compile a kernel's unit, or the whole module, to a cubin with ptxas
    Compile(compile::Compile),
    /// JIT-compile on the GPU and print the load report
    Load(load::Load),
    /// Launch kernels in order and print their buffers
    Run(run::Run),
    /// Show the driver, GPUs and ptxas, and what to do about anything missing
    Doctor(doctor::Doctor),
}

fn main() -> ExitCode {
    let outcome = match Command::parse() {
        Command::Inspect(command) => command.execute(),
        Command::Fmt(command) => command.execute(),
        Command::Slice(command) => command.execute(),
        Command::Compile(command) => command.execute(),
        Command::Load(command) => command.execute(),
        Command::Run(command) => command.execute(),
        Command::Doctor(command) => command.execute(),
    };
    outcome.map_or_else(failure::Failure::report, |()| ExitCode::SUCCESS)
}
