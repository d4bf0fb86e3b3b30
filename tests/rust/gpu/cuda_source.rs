//! CUDA C++ by both compilers and both routes, against the CPU.

use std::env;
use std::path::PathBuf;

use ptxjit::{Context, CudaCompiler, CudaSource, JitOptions, LaunchConfig, Module};

use crate::{existing, gpu};

fn by_both_routes(source: &CudaSource, check: impl Fn(&Context, &Module)) {
    let Some(gpu) = gpu() else { return };
    for compiler in [CudaCompiler::Nvrtc, CudaCompiler::Nvcc] {
        for one_kernel in [false, true] {
            let source = source
                .clone()
                .with_compiler(compiler)
                .with_one_kernel(one_kernel);
            check(&gpu, &gpu.load_cuda(&source, &JitOptions::new()).unwrap());
        }
    }
}

fn run_on(gpu: &Context, module: &Module, kernel: &str, word: u32) -> u32 {
    let mut word = gpu.upload(&[word]).unwrap();
    // SAFETY: each kernel of kernels.cu touches one word.
    unsafe {
        module
            .kernel(kernel)
            .unwrap()
            .launch(LaunchConfig::new(1, 1), (&mut word,))
    }
    .unwrap();
    word.to_vec().unwrap()[0]
}

#[test]
fn templates_constants_and_counters() {
    by_both_routes(
        &CudaSource::from_file("tests/fixtures/cuda/kernels.cu"),
        |gpu, module| {
            assert_eq!(run_on(gpu, module, "scale<unsigned, 128>", 3), 384);

            assert_eq!(run_on(gpu, module, "read_bias", 0), 7);
            module.variable("bias").unwrap().write(0, &[9u32]).unwrap();
            assert_eq!(run_on(gpu, module, "read_bias", 0), 9);

            module.instantiate(["add<10>", "add<20>"]).unwrap();
            assert_eq!(run_on(gpu, module, "add<10>", 0), 10);
            assert_eq!(run_on(gpu, module, "add<20>", 0), 30);
            assert_eq!(run_on(gpu, module, "bump", 0), 31);
            assert_eq!(run_on(gpu, module, "peek", 0), 31);
        },
    );
}

#[test]
fn candles_sine() {
    let folder = PathBuf::from(env::var_os("PTXJIT_CANDLE").unwrap_or("build/candle".into()));
    let Some(file) = gpu().and_then(|_| existing(folder.join("unary.cu"))) else {
        return;
    };
    by_both_routes(&CudaSource::from_file(file), |gpu, module| {
        let xs: Vec<f32> = (0..1000).map(|i| 0.013 * i as f32 - 6.0).collect();
        let (x, mut y) = (
            gpu.upload(&xs).unwrap(),
            gpu.alloc::<f32>(xs.len()).unwrap(),
        );
        let sine = module.kernel("usin_f32").unwrap();
        // SAFETY: without a layout it touches the first 1000 floats of each buffer.
        unsafe {
            sine.launch(
                LaunchConfig::for_elements(1000),
                (1000u64, 0u64, 0u64, &x, &mut y),
            )
        }
        .unwrap();
        for (x, y) in xs.into_iter().zip(y.to_vec().unwrap()) {
            assert!((f64::from(y) - f64::from(x).sin()).abs() < 3e-7, "{x}: {y}");
        }
    });
}

#[test]
fn cubs_sum_of_squares() {
    let source = CudaSource::from_file("tests/fixtures/cuda/cub_reduce.cu");
    let name = "cub::detail::reduce::DeviceReduceSingleTileKernel<Chain<cub::AgentReducePolicy<256, 4, \
        double, 1, cub::BLOCK_REDUCE_WARP_REDUCTIONS, cub::LOAD_DEFAULT>>, const double *, double *, \
        unsigned, cuda::std::plus<>, double, double, Square>";
    by_both_routes(&source, |gpu, module| {
        let xs: Vec<f64> = (0..1000).map(|i| f64::from(i % 17)).collect();
        let (x, mut sum) = (gpu.upload(&xs).unwrap(), gpu.alloc::<f64>(1).unwrap());
        let kernel = module.kernel(name).unwrap();
        // SAFETY: it reads 1000 doubles and writes one. The bytes stand for its empty functors.
        unsafe {
            kernel.launch(
                LaunchConfig::new(1, 256),
                (&x, &mut sum, 1000u32, 0u8, 0.0f64, 0u8),
            )
        }
        .unwrap();
        assert_eq!(
            sum.to_vec().unwrap(),
            [xs.iter().map(|x| x * x).sum::<f64>()]
        );
    });
}
