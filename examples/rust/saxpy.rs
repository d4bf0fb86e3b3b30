//! Takes the kernel `saxpy` out of a PTX module with many kernels, and compiles only that one.
//!
//! Usage: `cargo run --example saxpy -- kernels.ptx`

use std::env;
use std::error::Error;
use std::path::Path;
use std::process::ExitCode;

use ptxjit::{Arch, Context, JitOptions, LaunchConfig, Source, Status};

fn main() -> ExitCode {
    let Some(path) = env::args_os().nth(1) else {
        eprintln!("usage: saxpy KERNELS.ptx");
        return ExitCode::from(2);
    };
    let outcome = match Context::new(0) {
        Ok(gpu) => launch(&gpu, path.as_ref()),
        Err(error)
            if matches!(
                error.status(),
                Status::NoDriver | Status::StubDriver | Status::NoDevice
            ) =>
        {
            println!("No GPU to run on: {error}");
            compile_only(path.as_ref())
        }
        Err(error) => Err(error.into()),
    };
    if let Err(error) = outcome {
        eprintln!("error: {error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

fn launch(gpu: &Context, path: &Path) -> Result<(), Box<dyn Error>> {
    let (a, n) = (2.0f32, 100_000u32);
    let xs: Vec<f32> = (0..n).map(|i| i as f32).collect();
    let ys: Vec<f32> = (0..n).map(|i| (i % 7) as f32).collect();

    let module = gpu.load_file(path, &JitOptions::default())?; // compiles nothing yet
    let saxpy = module.kernel("saxpy")?; // compiles saxpy alone
    let (x, mut y) = (gpu.upload(&xs)?, gpu.upload(&ys)?);
    // SAFETY: saxpy takes (a, x, y, n) and touches the first n floats of each buffer.
    unsafe { saxpy.launch(LaunchConfig::for_elements(n), (a, &x, &mut y, n))? };

    // These are small whole numbers, so the GPU's results must be exact.
    for (i, got) in y.to_vec()?.into_iter().enumerate() {
        let expected = a * xs[i] + ys[i];
        if got != expected {
            return Err(format!("y[{i}] is {got}, but should be {expected}").into());
        }
    }
    println!("{}", module.report()?);
    println!(
        "saxpy ran on {}, and all {n} results match the CPU's.",
        gpu.device_name()
    );
    Ok(())
}

fn compile_only(path: &Path) -> Result<(), Box<dyn Error>> {
    let arch = Arch::new(80);
    let source = Source::read_file(path)?;
    let compiled = source.compile(Some("saxpy"), arch, &JitOptions::default())?;
    println!(
        "Compiled saxpy, out of {} kernels, to a cubin of {} bytes for {arch} with ptxas.",
        source.kernels().len(),
        compiled.cubin.len()
    );
    println!("Nothing was launched.");
    Ok(())
}
