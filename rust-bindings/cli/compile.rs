//! `ptxjit compile`

use std::path::PathBuf;

use ptxjit::JitOptions;

use crate::failure::Outcome;
use crate::flags::CompilerFlags;
use crate::input::Input;
use crate::output;
use crate::targets::Targets;

#[derive(clap::Args)]
pub struct Compile {
    #[command(flatten)]
    input: Input,
    /// The architecture, such as sm_90, 9.0 or native
    #[arg(short, long)]
    target: Targets,
    /// Compile only the unit that holds this kernel, given by symbol or C++ name
    #[arg(short, long, value_name = "NAME")]
    kernel: Option<String>,
    /// The cubin to write, or - for standard output
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// The ptxas to run, instead of searching for one
    #[arg(long, value_name = "PATH")]
    ptxas: Option<PathBuf>,
    /// Never try PTX that is newer than ptxas with a lower .version
    #[arg(long)]
    no_version_lowering: bool,
    #[command(flatten)]
    flags: CompilerFlags,
}

impl Compile {
    pub fn execute(self) -> Outcome {
        let mut options = self
            .flags
            .apply(JitOptions::new().with_allow_version_lowering(!self.no_version_lowering))?;
        let target = self.target.one()?;
        if let Some(path) = &self.ptxas {
            options = options.with_ptxas_path(path);
        }
        self.input.refuse_as_output(&self.output)?;
        let source = self.input.source()?;
        let kernel = self.kernel.as_deref();

        let progress = output::progress(format!(
            "compiling {} for {target}",
            kernel.unwrap_or("the module")
        ));
        let compiled = source.compile(kernel, target, &options)?;
        drop(progress);

        self.flags.show_log(&compiled.log);
        output::save(&self.output, &compiled.cubin)
    }
}
