//! Reading, from a report of `ptxjit exec`, the units that the program used.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use ptxjit::{JitOptions, LoadMode};
use serde_json::{Deserializer, Value};

use crate::failure::{Failure, Outcome};
use crate::output;

const BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";
pub const LARGEST_REPORT: usize = u32::MAX as usize;

/// What units were compiled with, and where they lie.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Load {
    pub target: String,
    pub place: Place,
    is_whole: bool,
    options: BTreeMap<String, u32>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub enum Place {
    File(PathBuf),
    /// The program had the module in memory, so the report holds each unit's PTX.
    Report,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Unit {
    /// A symbol of the unit, or if it lies in the report, its PTX.
    pub text: String,
    pub module_bytes: Option<u64>,
}

pub type UsedUnits = BTreeMap<Load, BTreeSet<Unit>>;

/// No PTX or binary starts with a brace.
pub fn is_report(start: &[u8]) -> bool {
    without_mark(start).trim_ascii_start().starts_with(b"{")
}

fn without_mark(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(bytes)
}

/// The records, without those that a kill or a full disk cut short.
fn records(report: &[u8], name: &str) -> Result<Vec<Value>, String> {
    const START: &[u8] = b"{\"ptxjit_report\"";
    let (mut rest, mut records, mut torn) = (without_mark(report), Vec::new(), 0);
    while !rest.trim_ascii_start().is_empty() {
        rest = rest.trim_ascii_start();
        let mut values = Deserializer::from_slice(rest).into_iter();
        let size = match values.next() {
            Some(Ok(record)) => {
                records.push(record);
                values.byte_offset()
            }
            Some(Err(error)) if records.is_empty() => return Err(error.to_string()),
            _ => {
                torn += 1;
                let next = rest[1..]
                    .windows(START.len())
                    .position(|bytes| bytes == START);
                next.map_or(rest.len(), |place| place + 1)
            }
        };
        rest = &rest[size..];
    }
    if torn > 0 {
        output::note(&format!(
            "warning: `{name}` has damaged records, which are left out: {torn}"
        ));
    }
    Ok(records)
}

pub fn read(report: &[u8], name: &str, used: &mut UsedUnits) -> Outcome {
    let refuse = |why| Failure::Work(format!("`{name}` is not a report of `ptxjit exec`: {why}"));
    for (index, event) in records(report, name).map_err(refuse)?.iter().enumerate() {
        if event["ptxjit_report"] != 1 {
            return Err(refuse(format!(
                "record {} lacks \"ptxjit_report\": 1",
                index + 1
            )));
        }
        if event["event"] == "use" {
            let (load, unit) = read_use(event)
                .ok_or_else(|| refuse(format!("record {} is an incomplete use", index + 1)))?;
            used.entry(load).or_default().insert(unit);
        }
    }
    Ok(())
}

/// For when other files stand in for those of the report, and are searched once for them all.
pub fn forget_files(used: UsedUnits) -> UsedUnits {
    let mut merged = UsedUnits::new();
    for (mut load, units) in used {
        if let Place::File(path) = &mut load.place {
            *path = PathBuf::new();
        }
        merged.entry(load).or_default().extend(units);
    }
    merged
}

fn read_use(event: &Value) -> Option<(Load, Unit)> {
    let (place, text, module_bytes) = match event["ptx"].as_str() {
        Some(ptx) => (Place::Report, ptx, None),
        None => (
            Place::File(event["file"].as_str()?.into()),
            event["symbol"].as_str()?,
            event["module_bytes"].as_u64(),
        ),
    };
    let options = event["options"].as_object()?.iter();
    let options =
        options.map(|(name, value)| Some((name.clone(), value.as_u64()?.try_into().ok()?)));
    let load = Load {
        target: event["target"].as_str()?.into(),
        // A unit's own text is compiled as it stands.
        is_whole: event["whole"].as_bool()? || place == Place::Report,
        place,
        options: options.collect::<Option<_>>()?,
    };
    let text = text.into();
    Some((load, Unit { text, module_bytes }))
}

impl Load {
    /// Adds the program's options, without which its loads would not find the entries.
    pub fn apply(&self, mut options: JitOptions) -> Outcome<JitOptions> {
        if self.is_whole {
            options = options.with_load_mode(LoadMode::Whole);
        }
        for (name, &value) in &self.options {
            let unknown =
                || Failure::Work(format!("the report has the unknown option {name}={value}"));
            options = match name.as_str() {
                "max_registers" => options.with_max_registers(value),
                "optimization_level" => options.with_optimization_level(value),
                "min_cta_per_sm" => options.with_min_cta_per_sm(value),
                "max_threads_per_block" => options.with_max_threads_per_block(value),
                "generate_debug_info" => options.with_generate_debug_info(value != 0),
                "generate_line_info" => options.with_generate_line_info(value != 0),
                "position_independent_code" => options.with_position_independent_code(value != 0),
                "override_directive_values" => options.with_override_directive_values(value != 0),
                "cache_mode" => options.with_cache_mode(value.try_into().map_err(|_| unknown())?),
                // None of these changes the code of PTX that was chosen.
                "log_verbose"
                | "split_compile"
                | "binary_loader_thread_count"
                | "fallback_strategy" => options,
                _ => return Err(unknown()),
            };
        }
        Ok(options)
    }
}
