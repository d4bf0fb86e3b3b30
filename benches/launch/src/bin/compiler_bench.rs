//! Times CUDA C++ to PTX under each compiler, cold and warm, against nvcc by itself. It needs no GPU.
//! Each sample is a process of its own. A cold one has an empty cache, and a warm one follows it.
//!
//! Usage: `compiler-bench GGML_FOLDER CUTLASS_FOLDER [SAMPLES]`

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;
use std::{env, fs};

use ptxjit::{CudaCompiler, CudaSource, ImageKind, JitOptions, Nvcc, Nvrtc};

type Outcome<T> = Result<T, Box<dyn Error>>;

const TARGET: &str = "sm_90";
const SAMPLES: usize = 5;
const MOST_COLD_RATIO: f64 = 1.1;
const LEAST_WARM_SPEED_UP: f64 = 20.0;

/// Built in, so that the program runs away from the repository.
const CUTE_GEMM: &str = include_str!("../../../../tests/real/cute_gemm.cu");

const VECTOR_AND_LAUNCH: &str = "#include <vector>
__global__ void scale(float *values, float factor) { values[threadIdx.x] *= factor; }
void scale_all(const std::vector<float *> &buffers) {
    for (float *values : buffers)
        scale<<<1, 256>>>(values, 2.0f);
}
";

struct Case {
    file: PathBuf,
    /// For both nvcc and ptxjit.
    flags: Vec<String>,
    compiler: CudaCompiler,
}

/// Milliseconds.
#[derive(Default)]
struct Samples {
    compiler: String,
    nvcc: Vec<f64>,
    cold: Vec<f64>,
    warm: Vec<f64>,
}

fn since(start: Instant) -> f64 {
    start.elapsed().as_secs_f64() * 1e3
}

fn median(samples: &mut [f64]) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}

fn list_cases(ggml: &Path, cutlass: &Path, work: &Path) -> Outcome<[Case; 5]> {
    let (small, cute) = (work.join("vector.cu"), work.join("cute_gemm.cu"));
    fs::write(&small, VECTOR_AND_LAUNCH)?;
    fs::write(&cute, CUTE_GEMM)?;

    let include = |folder: PathBuf| format!("-I{}", folder.display());
    let mut ggml_flags = vec!["-use_fast_math".into(), "-extended-lambda".into()];
    ggml_flags.extend(["include", "src", "cublas"].map(|name| include(ggml.join(name))));
    let cute_flags = [include(cutlass.join("include"))];
    let operations = ggml.join("src/ggml-cuda");
    let case = |file, flags: &[String], compiler| Case {
        file,
        flags: flags.to_vec(),
        compiler,
    };
    Ok([
        case(small, &[], CudaCompiler::Auto),
        case(operations.join("scale.cu"), &ggml_flags, CudaCompiler::Auto),
        case(operations.join("norm.cu"), &ggml_flags, CudaCompiler::Auto),
        case(cute.clone(), &cute_flags, CudaCompiler::Auto),
        case(cute, &cute_flags, CudaCompiler::Nvcc),
    ])
}

/// Prints the time, whether the cache had the code, and the compiler.
fn take_sample(compiler: CudaCompiler, file: &str, flags: &[String]) -> Outcome<()> {
    let start = Instant::now();
    let source = CudaSource::from_file(file).with_compiler(compiler);
    let source = flags.iter().fold(source, CudaSource::with_flag);
    let compiled = source.compile(ImageKind::Ptx, TARGET.parse()?, &JitOptions::new())?;
    let (time, report) = (since(start), compiled.report());
    println!("{time} {} {}", report.is_from_cache(), report.compiler());
    Ok(())
}

fn run(command: &mut Command) -> Outcome<String> {
    let output = command.stdin(Stdio::null()).output()?;
    if !output.status.success() {
        eprint!("{}", String::from_utf8_lossy(&output.stderr));
        return Err(format!("{command:?} failed").into());
    }
    Ok(String::from_utf8(output.stdout)?)
}

impl Case {
    fn name(&self) -> String {
        let name = self.file.file_name().unwrap_or_default().to_string_lossy();
        match self.compiler {
            CudaCompiler::Auto => name.into(),
            _ => format!("{name}, pinned"),
        }
    }

    fn through_nvcc(&self, nvcc: &Nvcc, work: &Path) -> Outcome<f64> {
        let start = Instant::now();
        run(Command::new(nvcc.path())
            .args(["-ptx", "-arch", TARGET])
            // ptxjit gives nvcc these two by default.
            .args(["-std=c++17", "--expt-relaxed-constexpr"])
            .args(&self.flags)
            .arg(&self.file)
            .arg("-o")
            .arg(work.join("nvcc.ptx")))?;
        Ok(since(start))
    }

    /// The time, and the compiler.
    fn through_ptxjit(&self, work: &Path, is_warm: bool) -> Outcome<(f64, String)> {
        let text = run(Command::new(env::current_exe()?)
            .args(["--take-sample", &self.compiler.to_string()])
            .arg(&self.file)
            .args(&self.flags)
            .env("PTXJIT_CACHE_DIR", work.join("ptxjit"))
            .env_remove("PTXJIT_CACHE_DISABLE"))?;
        let [time, is_from_cache, compiler, ..] = text.split(' ').collect::<Vec<_>>()[..] else {
            return Err(format!("a sample of {} printed `{text}`", self.name()).into());
        };
        if is_from_cache.parse::<bool>()? != is_warm {
            let kind = if is_warm { "warm" } else { "cold" };
            return Err(format!("a {kind} sample of {} was not {kind}", self.name()).into());
        }
        Ok((time.parse()?, compiler.into()))
    }
}

impl Samples {
    fn add(&mut self, case: &Case, nvcc: &Nvcc) -> Outcome<()> {
        let work = tempfile::tempdir()?;
        self.nvcc.push(case.through_nvcc(nvcc, work.path())?);
        let (cold, compiler) = case.through_ptxjit(work.path(), false)?;
        self.compiler = compiler;
        self.cold.push(cold);
        self.warm.push(case.through_ptxjit(work.path(), true)?.0);
        Ok(())
    }

    fn print(mut self, name: &str) {
        let [nvcc, cold, warm] =
            [&mut self.nvcc, &mut self.cold, &mut self.warm].map(|times| median(times));
        let (compiler, ratio, speed_up) = (self.compiler, cold / nvcc, cold / warm);
        let mark = |is_missed| if is_missed { '*' } else { ' ' };
        println!(
            "{name:<21} {compiler:<8} {nvcc:10.0} {cold:7.0} {ratio:6.2}x{} {warm:7.1} {speed_up:6.0}x{}",
            mark(compiler == "nvcc" && ratio > MOST_COLD_RATIO),
            mark(speed_up < LEAST_WARM_SPEED_UP)
        );
    }
}

fn main() -> Outcome<()> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let (ggml, cutlass, count) = match arguments.as_slice() {
        [flag, compiler, file, flags @ ..] if flag == "--take-sample" => {
            return take_sample(compiler.parse()?, file, flags);
        }
        [ggml, cutlass] => (ggml, cutlass, SAMPLES),
        [ggml, cutlass, count] => (ggml, cutlass, count.parse::<usize>()?.max(1)),
        _ => return Err("usage: compiler-bench GGML_FOLDER CUTLASS_FOLDER [SAMPLES]".into()),
    };
    let nvcc = Nvcc::find(&JitOptions::new())?;
    let nvrtc = Nvrtc::find(&JitOptions::new())?;
    println!(
        "nvcc {}, NVRTC {}: to PTX for {TARGET}, in ms, the median of {count}",
        nvcc.version(),
        nvrtc.version()
    );

    let sources = tempfile::tempdir()?;
    let cases = list_cases(ggml.as_ref(), cutlass.as_ref(), sources.path())?;
    // This brings the compiler and the headers into the page cache, for whoever would go first.
    for case in &cases {
        case.through_nvcc(&nvcc, sources.path())?;
    }
    // They take turns, so that a change in the machine's load hits all.
    let mut rows = cases.map(|case| (case, Samples::default()));
    for _ in 0..count {
        for (case, samples) in &mut rows {
            samples.add(case, &nvcc)?;
        }
    }

    println!("\nsource                compiler nvcc alone    cold  of nvcc    warm  faster");
    for (case, samples) in rows {
        samples.print(&case.name());
    }
    println!(
        "\nA * misses a target: cold at most {MOST_COLD_RATIO}x of nvcc where nvcc compiles, and warm {LEAST_WARM_SPEED_UP}x faster than cold."
    );
    Ok(())
}
