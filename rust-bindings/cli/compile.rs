//! `ptxjit compile`

use std::path::PathBuf;

use ptxjit::{Arch, JitOptions};

use crate::failure::Outcome;
use crate::flags::CompilerFlags;
use crate::input::Input;
use crate::output;

#[derive(clap::Args)]
pub struct Compile {
    #[command(flatten)]
    input: Input,
    /// The architecture, written sm_90, compute_90 or 90
    #[arg(short, long)]
    target: Arch,
    /// Compile only the unit that holds this kernel, given by symbol or C++ name
    #[arg(short, long, value_name = "NAME")]
    kernel: Option<String>,
    /// The cubin to write, or - for standard output
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// The ptxas to run, instead of searching for one
    #[arg(long, value_name = "PATH")]
    ptxas: Option<PathBuf>,
    #[command(flatten)]
    flags: CompilerFlags,
}

impl Compile {
    pub fn execute(self) -> Outcome {
        let mut options = self.flags.apply(JitOptions::new())?;
        if let Some(path) = self.ptxas {
            options = options.with_ptxas_path(path);
        }
        self.input.refuse_as_output(&self.output)?;
        let source = self.input.source()?;
        let kernel = self.kernel.as_deref();

        let progress = output::progress(format!(
            "compiling {} for {}",
            kernel.unwrap_or("the module"),
            self.target
        ));
        let compiled = source.compile(kernel, self.target, &options)?;
        drop(progress);

        output::note(&compiled.log);
        output::save(&self.output, &compiled.cubin)
    }
}
