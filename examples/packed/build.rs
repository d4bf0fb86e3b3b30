use std::{env, error::Error, fs};

use ptxjit::{Arch, JitOptions, Source, Status};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=kernels.ptx");
    println!("cargo::rerun-if-env-changed=PTXJIT_PTXAS");
    let targets = [80, 86, 90].map(Arch::new);
    let image = match Source::read_file("kernels.ptx")?.pack(&targets, &JitOptions::new()) {
        Ok(packed) => packed.fatbin,
        Err(error) if error.status() == Status::NoPtxas => {
            println!("cargo::warning=no ptxas or fatbinary: kernels will compile at run time");
            fs::read("kernels.ptx")?
        }
        Err(error) => panic!("{error}"),
    };
    Ok(fs::write(env::var("OUT_DIR")? + "/kernels.bin", image)?)
}
