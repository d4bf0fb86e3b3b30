//! Times the way from CUDA C++ to a first kernel, against cudarc's `compile_ptx` and `load_module`.
//! Each sample is a process of its own. A cold one has empty caches, and a warm one follows it.
//!
//! Usage: `source-bench CANDLE_FOLDER [COLD_SAMPLES]`

use std::error::Error;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;
use std::{env, fs};

use cudarc::driver::CudaContext;
use cudarc::nvrtc::{CompileOptions, compile_ptx_with_opts};
use ptxjit::{Context, CudaCompiler, CudaSource, JitOptions, Nvrtc};

type Outcome<T> = Result<T, Box<dyn Error>>;

/// Milliseconds to the kernel, and of one step: NVRTC under cudarc, and the unit under ptxjit.
type Sample = [f64; 2];

const WARM_SAMPLES: usize = 5;
const FILES: [(&str, &str); 3] = [
    ("unary", "usin_f32"),
    ("binary", "badd_f32"),
    ("quantized", "dequantize_block_q8_0_f32"),
];

/// The least that NVRTC needs to compile candle's files by itself.
const STAND_INS: [(&str, &str); 3] = [
    ("stdint.h", "#include <cuda/std/cstdint>\n"),
    (
        "math.h",
        "#define M_SQRT1_2 0.70710678118654752440\n#define M_2_SQRTPI 1.12837916709551257390\n",
    ),
    ("cmath", "#include <math.h>\n"),
];

const CUB_HEADERS: [&str; 2] = ["cub/block/block_reduce.cuh", "cub/cub.cuh"];
const CUB_KERNEL: &str = "
template <class T, int N> __global__ void sum(T *values) {
    __shared__ typename cub::BlockReduce<T, N>::TempStorage room;
    T total = cub::BlockReduce<T, N>(room).Sum(values[threadIdx.x]);
    if (threadIdx.x == 0)
        *values = total;
}";

fn since(start: Instant) -> f64 {
    start.elapsed().as_secs_f64() * 1e3
}

fn through_cudarc(file: &Path, kernel: &str, stand_ins: &Path) -> Outcome<Sample> {
    let nvrtc_folders = env::var("NVRTC_FOLDERS")?;
    let folders = [file.parent().ok_or("the file has no folder")?, stand_ins];
    let folders = folders.iter().map(|folder| folder.display().to_string());
    let gpu = CudaContext::new(0)?;
    let (major, minor) = gpu.compute_capability()?;
    let options = CompileOptions {
        include_paths: folders
            .chain(nvrtc_folders.lines().map(String::from))
            .collect(),
        options: vec![format!("-arch=compute_{major}{minor}")],
        ..CompileOptions::default()
    };

    let start = Instant::now();
    let ptx = compile_ptx_with_opts(fs::read_to_string(file)?, options)?;
    let compiled = since(start);
    gpu.load_module(ptx)?.load_function(kernel)?;
    Ok([since(start), compiled])
}

fn through_ptxjit(file: &Path, kernel: &str, one_kernel: bool) -> Outcome<Sample> {
    let gpu = Context::new(0)?;
    let start = Instant::now();
    let source = CudaSource::from_file(file).with_one_kernel(one_kernel);
    let module = gpu.load_cuda(&source, &JitOptions::new())?;
    module.kernel(kernel)?;
    let total = since(start);
    let unit = module
        .report()?
        .units()
        .map(|unit| unit.elapsed().as_secs_f64() * 1e3)
        .sum();
    Ok([total, unit])
}

/// The second instance, and the first.
fn cub_instances(header: &Path) -> Outcome<Sample> {
    let text = format!("#include <{}>{CUB_KERNEL}", header.display());
    // Only NVRTC has precompiled headers, so a fallback to nvcc would time something else.
    let source = CudaSource::new(text, "sum.cu").with_compiler(CudaCompiler::Nvrtc);
    let module = Context::new(0)?.load_cuda(&source, &JitOptions::new())?;
    let time = |name| -> Outcome<f64> {
        let start = Instant::now();
        module.kernel(name)?;
        Ok(since(start))
    };
    let first = time("sum<float, 128>")?;
    Ok([time("sum<int, 256>")?, first])
}

fn take_sample(way: &str, file: &Path, kernel: &str, folder: &Path) -> Outcome<Sample> {
    match way {
        "cudarc" => through_cudarc(file, kernel, folder),
        "default" | "one-kernel" => through_ptxjit(file, kernel, way == "one-kernel"),
        _ => cub_instances(file),
    }
}

struct Bench {
    nvrtc: Nvrtc,
    cold_samples: usize,
}

impl Bench {
    fn sample(&self, way: &str, file: &Path, kernel: &str, folder: &Path) -> Outcome<Sample> {
        let libraries = self.nvrtc.path().parent().map(Path::to_owned).into_iter();
        let inherited = env::var_os("LD_LIBRARY_PATH").unwrap_or_default();
        let headers: Vec<_> = self
            .nvrtc
            .include_dirs()
            .map(Path::to_string_lossy)
            .collect();
        let output = Command::new(env::current_exe()?)
            .args([
                "--take-sample".as_ref(),
                way.as_ref(),
                file,
                kernel.as_ref(),
                folder,
            ])
            .env(
                "LD_LIBRARY_PATH",
                env::join_paths(libraries.chain(env::split_paths(&inherited)))?,
            )
            .env("NVRTC_FOLDERS", headers.join("\n"))
            .env("PTXJIT_NVRTC", self.nvrtc.path())
            .env("PTXJIT_CACHE_DIR", folder.join("ptxjit"))
            .env("CUDA_CACHE_PATH", folder.join("driver"))
            .env_remove("PTXJIT_CACHE_DISABLE")
            .env_remove("CUDA_CACHE_DISABLE")
            .envs((way == "cub-without-pch").then_some(("NVRTC_DISABLE_PCH", "1")))
            .stderr(Stdio::inherit())
            .output()?;
        let text = String::from_utf8(output.stdout)?;
        let (total, step) = text
            .trim()
            .split_once(' ')
            .ok_or(format!("a sample of {way} failed"))?;
        Ok([total.parse()?, step.parse()?])
    }

    /// The median cold sample, and the median of the warm ones that followed the last.
    fn measure(&self, way: &str, file: &Path, kernel: &str) -> Outcome<(Sample, Sample)> {
        let (mut cold, mut warm) = (Vec::new(), Vec::new());
        while cold.len() < self.cold_samples {
            let folder = tempfile::tempdir()?;
            for (name, text) in STAND_INS {
                fs::write(folder.path().join(name), text)?;
            }
            cold.push(self.sample(way, file, kernel, folder.path())?);
            while cold.len() == self.cold_samples && warm.len() < WARM_SAMPLES {
                warm.push(self.sample(way, file, kernel, folder.path())?);
            }
        }
        Ok((median(cold), median(warm)))
    }

    fn compare(&self, file: &Path, kernel: &str) -> Outcome<()> {
        let ([cudarc, nvrtc], [cudarc_warm, _]) = self.measure("cudarc", file, kernel)?;
        println!(
            "\n{} to {kernel}, in ms",
            file.file_name().unwrap_or_default().to_string_lossy()
        );
        println!(
            "  cudarc      cold {cudarc:8.0}          warm {cudarc_warm:7.1}          NVRTC alone {nvrtc:.0}"
        );
        for way in ["default", "one-kernel"] {
            let ([cold, unit], [warm, _]) = self.measure(way, file, kernel)?;
            println!(
                "  {way:<10}  cold {cold:8.0} {:6.1}x  warm {warm:7.1} {:6.1}x  {:.2} of NVRTC alone plus the unit's {unit:.0}",
                cudarc / cold,
                cudarc_warm / warm,
                cold / (nvrtc + unit)
            );
        }
        Ok(())
    }
}

fn median(mut samples: Vec<Sample>) -> Sample {
    samples.sort_by(|a, b| a[0].total_cmp(&b[0]));
    samples[samples.len() / 2]
}

fn main() -> Outcome<()> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let (candle, cold_samples) = match arguments.as_slice() {
        [flag, way, file, kernel, folder] if flag == "--take-sample" => {
            let [total, step] = take_sample(way, file.as_ref(), kernel, folder.as_ref())?;
            println!("{total} {step}");
            return Ok(());
        }
        [candle] => (Path::new(candle), 1),
        [candle, count] => (Path::new(candle), count.parse::<usize>()?.max(1)),
        _ => return Err("usage: source-bench CANDLE_FOLDER [COLD_SAMPLES]".into()),
    };
    let nvrtc = Nvrtc::find(&JitOptions::new())?;
    println!(
        "{}, NVRTC {}",
        Context::new(0)?.device_name(),
        nvrtc.version()
    );
    let bench = Bench {
        nvrtc,
        cold_samples,
    };
    for (name, kernel) in FILES {
        bench.compare(&candle.join(name).with_extension("cu"), kernel)?;
    }
    println!("\nA second instance of a CUB kernel");
    for header in CUB_HEADERS {
        let ([with, first], _) = bench.measure("cub", header.as_ref(), "")?;
        let ([without, _], _) = bench.measure("cub-without-pch", header.as_ref(), "")?;
        println!(
            "  <{header}>: {with:.0} ms after a first of {first:.0}, and {without:.0} ms without precompiled headers: {:.1}x",
            without / with
        );
    }
    Ok(())
}
