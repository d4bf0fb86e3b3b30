//! A cudarc program that keeps its own modules and launches, and asks ptxjit only what to load.
//!
//! Usage: `cargo run -p ptxjit-cudarc-example --bin cudarc-units -- kernels.ptx`

use std::collections::hash_map::{Entry, HashMap};
use std::env;
use std::error::Error;
use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;

use cudarc::driver::{CudaContext, CudaFunction, CudaModule, LaunchConfig, PushKernelArg};
use cudarc::nvrtc::Ptx;
use ptxjit::{Arch, ImageKind, JitOptions, Source};

/// In place of one `CudaModule`. Kernels of a unit may share variables, so each is loaded once.
struct Kernels {
    context: Arc<CudaContext>,
    source: Source,
    units: HashMap<usize, Arc<CudaModule>>,
}

impl Kernels {
    fn load_function(&mut self, name: &str) -> Result<CudaFunction, Box<dyn Error>> {
        let (major, minor) = self.context.compute_capability()?;
        let arch = Arch::new(u32::try_from(10 * major + minor)?);
        let image = self.source.unit_image(name, arch, &JitOptions::new())?;
        let module = match self.units.entry(image.unit()) {
            Entry::Occupied(loaded) => loaded.into_mut(),
            Entry::Vacant(place) => place.insert(self.context.load_module(match image.kind() {
                ImageKind::Cubin => Ptx::from_binary(image.bytes().to_vec()),
                _ => Ptx::from_src(String::from_utf8_lossy(image.bytes())),
            })?),
        };
        println!(
            "{name}: {} bytes of {:?}",
            image.bytes().len(),
            image.kind()
        );
        Ok(module.load_function(image.symbol())?)
    }
}

fn main() -> ExitCode {
    let Some(path) = env::args_os().nth(1) else {
        eprintln!("usage: cudarc-units KERNELS.ptx");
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
    let stream = context.default_stream();
    let (x, mut y) = (stream.clone_htod(&xs)?, stream.clone_htod(&ys)?);

    let (source, units) = (Source::read_file(path)?, HashMap::new());
    let saxpy = Kernels {
        context,
        source,
        units,
    }
    .load_function("saxpy")?;

    let mut launch = stream.launch_builder(&saxpy);
    launch.arg(&a).arg(&x).arg(&mut y).arg(&n);
    // SAFETY: saxpy takes (a, x, y, n) and touches the first n floats of each buffer.
    unsafe { launch.launch(LaunchConfig::for_num_elems(n)) }?;

    // These are small whole numbers, so the GPU's results must be exact.
    for (i, got) in stream.clone_dtoh(&y)?.into_iter().enumerate() {
        let expected = a * xs[i] + ys[i];
        if got != expected {
            return Err(format!("y[{i}] is {got}, but should be {expected}").into());
        }
    }
    println!("cudarc loaded and launched saxpy, and all {n} results match the CPU's.");
    Ok(())
}
