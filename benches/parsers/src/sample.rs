//! One measurement, which a process of its own takes and prints.

use std::path::Path;
use std::{fmt, fs};

use crate::Result;
use crate::contender::Contender;

/// A file smaller than this is parsed several times, or paging the code in would dominate.
const BYTES_PER_SAMPLE: usize = 1_000_000;
const MOST_REPEATS: usize = 25;

#[derive(Clone, Copy)]
pub struct Sample {
    pub seconds: f64,
    /// How far parsing raised the resident memory.
    pub peak_bytes: f64,
}

impl Sample {
    pub fn from_line(line: &str) -> Option<Self> {
        let (seconds, peak_bytes) = line.trim().split_once(' ')?;
        Some(Self {
            seconds: seconds.parse().ok()?,
            peak_bytes: peak_bytes.parse().ok()?,
        })
    }

    pub fn median(samples: &[Self]) -> Self {
        Self {
            seconds: median(samples.iter().map(|sample| sample.seconds).collect()),
            peak_bytes: median(samples.iter().map(|sample| sample.peak_bytes).collect()),
        }
    }
}

impl fmt::Display for Sample {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.seconds, self.peak_bytes)
    }
}

pub fn take(contender: Contender, file: &Path) -> Result<Sample> {
    let text = fs::read_to_string(file)?;
    let repeats = (BYTES_PER_SAMPLE / text.len().max(1)).clamp(1, MOST_REPEATS);
    let resident = status_bytes("VmRSS:")?;
    let times = (0..repeats).map(|_| Ok(contender.time(&text)?.as_secs_f64()));
    Ok(Sample {
        seconds: median(times.collect::<Result<_>>()?),
        peak_bytes: status_bytes("VmHWM:")? - resident,
    })
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

fn status_bytes(field: &str) -> Result<f64> {
    let status = fs::read_to_string("/proc/self/status")?;
    let value = status.lines().find_map(|line| line.strip_prefix(field));
    match value {
        Some(value) => Ok(value.trim_end_matches("kB").trim().parse::<f64>()? * 1024.0),
        // Some sandboxes leave fields out. The times are still good.
        None => Ok(f64::NAN),
    }
}
