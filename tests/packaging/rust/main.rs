//! A user's program: compiles add_one out of kernels.ptx to out.cubin.

use ptxjit::{Arch, JitOptions, Source};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let source = Source::read_file("kernels.ptx")?;
    let compiled = source.compile(Some("add_one"), Arch::new(80), &JitOptions::default())?;
    Ok(std::fs::write("out.cubin", &compiled.cubin)?)
}
