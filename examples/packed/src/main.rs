//! Runs a kernel out of the fatbin that build.rs packed, so that nothing is compiled at run time.

use std::error::Error;
use std::process::ExitCode;

use ptxjit::{Context, JitOptions, LaunchConfig};

static KERNELS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/kernels.bin"));

fn main() -> ExitCode {
    if let Err(error) = run() {
        eprintln!("error: {error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

fn run() -> Result<(), Box<dyn Error>> {
    let gpu = Context::new(0)?;
    // SAFETY: this is a fatbin as NVIDIA's tools wrote it, or PTX.
    let module = unsafe { gpu.load_binary(KERNELS, &JitOptions::new())? };
    let square = module.kernel("square")?;

    let n = 1000u32;
    let mut data = gpu.upload(&Vec::from_iter(0..n))?;
    // SAFETY: square takes (data, n) and touches the first n numbers.
    unsafe { square.launch(LaunchConfig::for_elements(n), (&mut data, n))? };
    for (i, got) in (0..n).zip(data.to_vec()?) {
        if got != i * i {
            return Err(format!("data[{i}] is {got}, but should be {}", i * i).into());
        }
    }
    println!("{}", module.report()?);
    println!(
        "square ran on {}, and all {n} results match the CPU's.",
        gpu.device_name()
    );
    Ok(())
}
