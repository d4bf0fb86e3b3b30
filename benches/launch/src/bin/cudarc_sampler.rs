//! Takes one sample for `load-bench` through cudarc, and writes it as the `sample` of `sample.h`.
//!
//! Usage: `cudarc-sampler --take-sample cudarc FILE KERNEL...`

use std::error::Error;
use std::io::{self, Write};
use std::time::Instant;
use std::{env, fs};

use cudarc::driver::{CudaContext, result};
use cudarc::nvrtc::Ptx;

const MIB: f64 = 1024.0 * 1024.0;

fn peak_host_mib() -> Option<f64> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let (_, rest) = status.split_once("VmHWM:")?;
    let kib: f64 = rest.split_whitespace().next()?.parse().ok()?;
    Some(kib / 1024.0)
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = env::args().skip(3).collect();
    let [path, first, others @ ..] = arguments.as_slice() else {
        return Err("only load-bench runs this".into());
    };
    let context = CudaContext::new(0)?;
    // The spare byte saves cudarc a reallocation when it appends the NUL.
    let mut text = fs::read_to_string(path)?;
    text.reserve_exact(1);
    let ptx = Ptx::from_src(text);
    let free_before = result::mem_get_info()?.0 as f64;
    let host_before = peak_host_mib().unwrap_or(f64::NAN);

    let start = Instant::now();
    let module = context.load_module(ptx)?;
    module.load_function(first)?;
    let first_ms = start.elapsed().as_secs_f64() * 1e3;
    for name in others {
        module.load_function(name)?;
    }
    let all_ms = start.elapsed().as_secs_f64() * 1e3;

    let host = peak_host_mib().unwrap_or(f64::NAN) - host_before;
    let device = (free_before - result::mem_get_info()?.0 as f64) / MIB;
    let sample = [first_ms, all_ms, device, host].map(f64::to_ne_bytes);
    let mut out = io::stdout();
    out.write_all(sample.as_flattened())?;
    Ok(out.flush()?)
}
