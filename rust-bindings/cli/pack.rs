//! `ptxjit pack`

use std::path::PathBuf;

use ptxjit::JitOptions;

use crate::failure::Outcome;
use crate::flags::{BuildFlags, arch_names};
use crate::input::Input;
use crate::output;

#[derive(clap::Args)]
pub struct Pack {
    #[command(flatten)]
    input: Input,
    /// The fatbin to write, or - for standard output
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    #[command(flatten)]
    flags: BuildFlags,
}

impl Pack {
    pub fn execute(self) -> Outcome {
        let options = self.flags.apply(JitOptions::new())?;
        self.input.refuse_as_output(&self.output)?;
        let source = self.input.source()?;

        let progress =
            output::progress(format!("compiling for {}", arch_names(&self.flags.targets)));
        let packed = source.pack(&self.flags.targets, &options)?;
        drop(progress);

        output::note(&packed.log);
        output::save(&self.output, &packed.fatbin)
    }
}
