//! A cudarc program that keeps its context, stream and buffers, and loads and launches through
//! ptxjit.
//!
//! Usage: `cargo run -p ptxjit-cudarc-example -- kernels.ptx`

use std::env;
use std::error::Error;
use std::path::Path;
use std::process::ExitCode;

use cudarc::driver::{CudaContext, DevicePtr as _, DevicePtrMut as _};
use ptxjit::{Context, DevicePtr, JitOptions, LaunchConfig};

fn main() -> ExitCode {
    let Some(path) = env::args_os().nth(1) else {
        eprintln!("usage: with-cudarc KERNELS.ptx");
        return ExitCode::from(2);
    };
    if let Err(error) = run(path.as_ref()) {
        eprintln!("error: {error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

fn run(path: &Path) -> Result<(), Box<dyn Error>> {
    let (a, n) = (2.0f32, 100_000u32);
    let xs: Vec<f32> = (0..n).map(|i| i as f32).collect();
    let ys: Vec<f32> = (0..n).map(|i| (i % 7) as f32).collect();

    // cudarc would panic where there is no driver.
    ptxjit::driver::device_count()?;
    let context = CudaContext::new(0)?;
    let stream = context.new_stream()?;
    let (x, mut y) = (stream.clone_htod(&xs)?, stream.clone_htod(&ys)?);

    // SAFETY: cudarc's context and stream are declared first, so they are dropped last.
    let (gpu, queue) = unsafe {
        let gpu = Context::adopt(context.cu_ctx().cast())?;
        let queue = gpu.adopt_stream(stream.cu_stream().cast())?;
        (gpu, queue)
    };
    // In place of load_module and load_function.
    let module = gpu.load_file(path, &JitOptions::default())?;
    let saxpy = module.kernel("saxpy")?;

    // In place of launch_builder. The guards record each buffer's use in the stream when they are
    // dropped, so they must live until the launch is queued.
    {
        let (x, _reading) = x.device_ptr(&stream);
        let (y, _writing) = y.device_ptr_mut(&stream);
        let config = LaunchConfig::for_elements(n).with_stream(&queue);
        // SAFETY: saxpy takes (a, x, y, n) and touches the first n floats of each buffer.
        unsafe { saxpy.launch(config, (a, DevicePtr(x), DevicePtr(y), n))? };
    }
    let results = stream.clone_dtoh(&y)?;
    stream.synchronize()?;

    // These are small whole numbers, so the GPU's results must be exact.
    for (i, got) in results.into_iter().enumerate() {
        let expected = a * xs[i] + ys[i];
        if got != expected {
            return Err(format!("y[{i}] is {got}, but should be {expected}").into());
        }
    }
    println!(
        "saxpy ran on cudarc's stream and buffers on {}, and all {n} results match the CPU's.",
        gpu.device_name()
    );
    Ok(())
}
