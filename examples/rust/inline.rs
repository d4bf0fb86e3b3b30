//! Inlines a function that is only known at run time into a kernel that was compiled beforehand.
//!
//! Usage: `cargo run --example inline`

use std::error::Error;
use std::process::ExitCode;

use ptxjit::{Arch, Context, CudaSource, ImageKind, JitOptions, LaunchConfig, Linker, Status};

const KERNEL: &str = r#"
__device__ float transform(float x);

extern "C" __global__ void map(float *values, unsigned count) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count)
        values[i] = transform(values[i]);
}"#;

/// What a user of the program might type.
const FORMULA: &str = "x * x + 1";

fn run() -> Result<(), Box<dyn Error>> {
    let options = JitOptions::new();
    let gpu = match Context::new(0) {
        Err(error)
            if matches!(
                error.status(),
                Status::NoDriver | Status::StubDriver | Status::NoDevice
            ) =>
        {
            None
        }
        gpu => Some(gpu?),
    };

    // A build script would do this once, or `nvcc -dlto -dc` would, for the oldest GPU to support.
    let prebuilt =
        CudaSource::new(KERNEL, "map.cu").compile(ImageKind::Nvvm, Arch::new(75), &options)?;

    let function = format!("__device__ float transform(float x) {{ return {FORMULA}; }}");
    let mut linker = Linker::with_lto(gpu.as_ref().map_or(Arch::new(80), Context::arch), &options)?;
    linker.add(prebuilt.code(), "map.ltoir")?;
    linker.add_cuda(&CudaSource::new(function, "formula.cu"))?;
    // SAFETY: NVRTC wrote both inputs.
    let linked = unsafe { linker.link() }?;
    println!(
        "{linked}\nLinked a cubin of {} bytes.",
        linked.cubin().len()
    );

    let Some(gpu) = gpu else {
        println!("There is no GPU, so nothing was launched.");
        return Ok(());
    };
    // SAFETY: nvJitLink wrote the cubin.
    let map = unsafe { gpu.load_binary(linked.cubin(), &options) }?.kernel("map")?;
    let mut values = gpu.upload(&[1.0f32, 2.0, 3.0])?;
    // SAFETY: map touches the first 3 floats.
    unsafe { map.launch(LaunchConfig::for_elements(3), (&mut values, 3u32)) }?;
    let values = values.to_vec()?;
    println!("{FORMULA} for 1, 2 and 3 is {values:?}.");
    if values != [2.0, 5.0, 10.0] {
        return Err("those are not the CPU's numbers".into());
    }
    Ok(())
}

fn main() -> ExitCode {
    if let Err(error) = run() {
        eprintln!("error: {error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}
