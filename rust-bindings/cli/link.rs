//! `ptxjit link`

use std::path::{Path, PathBuf};

use ptxjit::{Context, JitOptions};

use crate::failure::Outcome;
use crate::flags::TargetFlags;
use crate::input::Input;
use crate::output;

#[derive(clap::Args)]
pub struct Link {
    /// PTX, a cubin, fatbin, object or archive built with nvcc -rdc=true, or - for standard input
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// The cubin to write, or - for standard output
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    #[command(flatten)]
    flags: TargetFlags,
}

impl Link {
    pub fn execute(self) -> Outcome {
        let options = self.flags.apply(JitOptions::new())?;
        let inputs = Input::several(&self.files)?;
        for input in &inputs {
            input.refuse_as_output(&self.output)?;
        }

        let mut linker = Context::new(self.flags.device)?.linker(&options)?;
        for input in &inputs {
            match input.stdin()? {
                Some(bytes) => linker.add(bytes, &input.name())?,
                None => linker.add_file(&input.file)?,
            }
        }
        let progress = output::progress("linking");
        // SAFETY: giving these files to the driver is the user's order.
        let linked = unsafe { linker.link() }?;
        drop(progress);

        self.flags.compiler.show_log(&linked.info_log());
        output::save(&self.output, linked.cubin())?;
        if self.output == Path::new("-") {
            return Ok(());
        }
        output::print(|out| writeln!(out, "{linked}"))
    }
}
