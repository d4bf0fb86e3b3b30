//! The scenario through the safe API. scenario.c has the same steps in the same order.

use std::ffi::{CStr, OsStr, c_char};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use ptxjit::jit::{JitCacheMode, JitFallback, JitTarget};
use ptxjit::sys::{ptxjit_error, ptxjit_status};
use ptxjit::{
    Context, CudaSource, JitOptions, KernelAttribute, LaunchConfig, Linker, LoadMode, Module,
    Result,
};

use crate::crossing::to_c_text;
use crate::finish;

/// Not a multiple of any block size.
pub const MIXED_COUNT: usize = 1001;

#[repr(C)]
pub struct mixed_input {
    pub a: f32,
    pub x: [f32; MIXED_COUNT],
    pub y: [f32; MIXED_COUNT],
    pub counter: u32,
}

#[repr(C)]
pub struct mixed_output {
    /// After saxpy from the PTX, and then from the fatbin.
    pub y: [f32; MIXED_COUNT],
    /// The PTX's counter, which was written, and the fatbin's, which was not.
    pub counters: [u32; 2],
    pub linked: u32,
    /// From CUDA C++: an instance, a kernel by itself, and a link with LTO.
    pub from_source: [u32; 3],
    pub refusal: ptxjit_status,
    pub refusal_message: [u8; 1024],
}

fn run_word_kernel(gpu: &Context, module: &Module, name: &str) -> Result<u32> {
    let kernel = module.kernel(name)?;
    let mut word = gpu.alloc::<u32>(1)?;
    // SAFETY: each such kernel touches one word.
    unsafe { kernel.launch(LaunchConfig::new(1, 1), (&mut word,)) }?;
    Ok(word.to_vec()?[0])
}

fn link(gpu: &Context, images: &Path) -> Result<u32> {
    let options = JitOptions::new()
        .with_use_disk_cache(false)
        .with_max_registers(64)
        .with_fallback_strategy(JitFallback::PreferPtx);
    let mut linker = gpu.linker(&options)?;
    linker.add_file(images.join("rdc/a.ptx"))?;
    linker.add_file(images.join("rdc/b.fatbin"))?;
    // SAFETY: nvcc wrote the inputs, and the driver the cubin.
    let module = unsafe { gpu.load_binary(linker.link()?.cubin(), &JitOptions::new()) }?;
    run_word_kernel(gpu, &module, "linked")
}

const CUDA_TEXT: &str = "#include <base.h>\n\
    template <int N> __global__ void put(unsigned *out) { *out = BASE + STEP * N; }\n\
    extern \"C\" __global__ void plain(unsigned *out) { *out = BASE; }";

fn from_source(gpu: &Context) -> Result<[u32; 3]> {
    let options = JitOptions::new().with_use_disk_cache(false);
    let source = CudaSource::new(CUDA_TEXT, "scenario.cu")
        .with_header("base.h", "#define BASE 100")
        .with_define("STEP", 10)
        .with_standard(20)
        .with_fast_math(true)
        .with_flag("-w");
    let module = gpu.load_cuda(&source, &options)?;
    module.instantiate(["put<2>"])?;
    let instance = run_word_kernel(gpu, &module, "put<2>")?;
    drop(module);

    let module = gpu.load_cuda(&source.clone().with_one_kernel(true), &options)?;
    let alone = run_word_kernel(gpu, &module, "plain")?;
    drop(module);

    let mut linker = Linker::with_lto(gpu.arch(), &options)?;
    linker.add_cuda(&source.with_instance("put<3>"))?;
    // SAFETY: NVRTC wrote the input, and nvJitLink the cubin.
    let module = unsafe { gpu.load_binary(linker.link()?.cubin(), &options) }?;
    Ok([instance, alone, run_word_kernel(gpu, &module, "put<3>")?])
}

fn run(images: &Path, input: &mixed_input, output: &mut mixed_output) -> Result<()> {
    let gpu = Context::new(0)?;
    let options = JitOptions::new()
        .with_name("scenario")
        .with_use_disk_cache(false)
        .with_load_mode(LoadMode::Eager)
        .with_worker_threads(1)
        .with_max_registers(48)
        .with_optimization_level(3)
        .with_generate_line_info(true)
        .with_log_verbose(true)
        .with_log_size(4096)
        .with_cache_mode(JitCacheMode::OptionCg);
    let ptx = gpu.load_file(images.join("saxpy.ptx"), &options)?;
    let options = JitOptions::new()
        .with_use_disk_cache(false)
        .with_target(JitTarget::try_from(gpu.arch())?)
        .with_fallback_strategy(JitFallback::PreferBinary);
    // SAFETY: nvcc wrote it.
    let fatbin = unsafe { gpu.load_binary_file(images.join("saxpy.fatbin"), &options) }?;

    let (first, second) = (ptx.kernel("saxpy")?, fatbin.kernel("saxpy")?);
    first.set_attribute(KernelAttribute::PreferredSharedMemoryCarveout, 25)?;
    let stream = gpu.stream()?;
    let x = gpu.upload(&input.x)?;
    let mut y = gpu.alloc::<f32>(MIXED_COUNT)?;
    y.write(0, &input.y)?;

    let count = MIXED_COUNT as u32;
    let plain = LaunchConfig::for_elements(count);
    let shaped = LaunchConfig::new(count.div_ceil(96), 96)
        .with_shared_bytes(512)
        .with_stream(&stream);
    // SAFETY: saxpy touches the first `count` floats of each buffer, and the last is refused.
    let refused = unsafe {
        first.launch(plain, (input.a, &x, &mut y, count))?;
        second.launch(shaped, (input.a, &x, &mut y, count))?;
        first.launch(plain, (f64::from(input.a), &x, &mut y, count))
    };
    if let Err(refusal) = refused {
        output.refusal = refusal.status().into();
        output.refusal_message = to_c_text(refusal.message());
    }
    stream.synchronize()?;
    y.read(0, &mut output.y)?;

    ptx.variable("counter")?.write(0, &[input.counter])?;
    output.counters[0] = run_word_kernel(&gpu, &ptx, "add_counter")?;
    output.counters[1] = run_word_kernel(&gpu, &fatbin, "add_counter")?;
    output.linked = link(&gpu, images)?;
    output.from_source = from_source(&gpu)?;
    gpu.synchronize()
}

/// Runs the scenario on the files in the folder `images`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mixed_scenario_in_rust(
    images: *const c_char,
    input: &mixed_input,
    output: &mut mixed_output,
    error: &mut *mut ptxjit_error,
) -> ptxjit_status {
    // SAFETY: C passes a string.
    let images = OsStr::from_bytes(unsafe { CStr::from_ptr(images) }.to_bytes());
    finish(error, || run(images.as_ref(), input, output))
}
