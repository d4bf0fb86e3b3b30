//! `ptxjit audit`

use std::io::{self, Write};
use std::num::NonZero;
use std::path::PathBuf;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{iter, thread};

use indicatif::{HumanBytes, ProgressBar};
use ptxjit::{Arch, Verdict, Version};
use serde_json::{Value, json};

use crate::binaries::{Opener, Place, Search};
use crate::driver_settings;
use crate::failure::{Failure, Outcome};
use crate::output::{self, counted};
use crate::targets::{self, Targets};

/// Each may hold a large module in memory.
const MOST_THREADS: usize = 4;

#[derive(clap::Args)]
pub struct Audit {
    /// A binary, PTX, a wheel, or a folder to search for those
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// An architecture such as sm_90 or 9.0; may repeat, or be a list such as 80,90
    #[arg(
        short,
        long = "target",
        value_name = "TARGET",
        default_value = "native"
    )]
    targets: Vec<Targets>,
    /// Exit with 1 if anything will be compiled, and not only if something cannot run
    #[arg(long)]
    fail_on_compile: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

/// An audit for each target, or none for a file without device code.
type Audits = Vec<ptxjit::Audit>;

struct Findings {
    targets: Vec<Arch>,
    /// For each target.
    max_ptx_versions: Vec<Option<Version>>,
    files: Vec<(Place, Audits)>,
    failures: Vec<(Place, String)>,
}

impl Audit {
    pub fn execute(self) -> Outcome {
        let targets = targets::all(&self.targets)?;
        let limit = |&target| targets::max_ptx_version(&self.targets, target);
        let mut findings = Findings {
            max_ptx_versions: targets.iter().map(limit).collect::<Outcome<_>>()?,
            targets,
            files: Vec::new(),
            failures: Vec::new(),
        };
        let progress = output::progress("auditing");
        findings.gather(Search::of(&self.paths), &progress);
        drop(progress);

        if self.json {
            output::print_json(&findings.to_json())?;
        } else {
            output::print(|out| findings.write(out))?;
        }
        for warning in driver_settings::forced_jit() {
            output::note(&format!(
                "warning: this leaves out that {}",
                warning.message
            ));
        }
        for (_, message) in &findings.failures {
            output::note(&format!("error: {message}"));
        }
        self.judge(&findings)
    }

    fn judge(&self, findings: &Findings) -> Outcome {
        let compiled = if self.fail_on_compile {
            findings.count(Verdict::Compiles)
        } else {
            0
        };
        let faults = [
            (findings.count(Verdict::CannotRun), "cannot run"),
            (compiled, "will be compiled"),
            (findings.failures.len(), "could not be read"),
        ];
        let faults: Vec<_> = faults
            .iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, what)| format!("{} {what}", counted(*count, "file")))
            .collect();
        if faults.is_empty() {
            return Ok(());
        }
        Err(Failure::Work(faults.join(", and ")))
    }
}

impl Findings {
    fn gather(&mut self, search: Search, progress: &ProgressBar) {
        let (places, next) = (&search.found, AtomicUsize::new(0));
        let results: Vec<_> = places.iter().map(|_| OnceLock::new()).collect();
        output::advance(progress, 0, places.len());
        let work = || {
            let mut opener = Opener::default();
            let claims = iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
            for index in claims.take_while(|&index| index < places.len()) {
                results[index].get_or_init(|| self.audit(&mut opener, &places[index]));
                progress.inc(1);
            }
        };
        thread::scope(|scope| {
            for _ in 1..thread::available_parallelism()
                .map_or(1, NonZero::get)
                .min(MOST_THREADS)
            {
                // This thread does whatever another that cannot start would have done.
                let _ = thread::Builder::new().spawn_scoped(scope, work);
            }
            work();
        });
        self.failures = search.failures;
        for (place, result) in search
            .found
            .into_iter()
            .zip(results.into_iter().filter_map(OnceLock::into_inner))
        {
            match result {
                Ok(audits) if audits.is_empty() && !place.is_named => {}
                Ok(audits) => self.files.push((place, audits)),
                Err(message) => self.failures.push((place, message)),
            }
        }
    }

    fn audit(&self, opener: &mut Opener, place: &Place) -> Result<Audits, String> {
        let Some(bundle) = opener.open(place)? else {
            return Ok(Vec::new());
        };
        let audit = |(&target, &limit)| {
            bundle
                .audit(target, limit)
                .map_err(|error| error.to_string())
        };
        self.targets
            .iter()
            .zip(&self.max_ptx_versions)
            .map(audit)
            .collect()
    }

    /// The files that have this verdict on some target.
    fn count(&self, verdict: Verdict) -> usize {
        let has_verdict = |audits: &Audits| audits.iter().any(|audit| audit.verdict == verdict);
        self.files
            .iter()
            .filter(|(_, audits)| has_verdict(audits))
            .count()
    }

    fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        if self.files.is_empty() && self.failures.is_empty() {
            return writeln!(out, "found no device code");
        }
        for (place, audits) in &self.files {
            let name = output::one_line(&place.name());
            if audits.is_empty() {
                writeln!(out, "{name}: holds no device code")?;
            }
            for (target, audit) in self.targets.iter().zip(audits) {
                writeln!(out, "{name}: {target}: {}", describe(audit))?;
            }
        }
        Ok(())
    }

    fn to_json(&self) -> Value {
        let files = self.files.iter().map(|(place, audits)| {
            let results = self.targets.iter().zip(audits).map(audit_json);
            place_json(place, "results", results.collect())
        });
        let errors = self
            .failures
            .iter()
            .map(|(place, message)| place_json(place, "message", message.as_str().into()));
        json!({
            "targets": self.targets.iter().map(Arch::to_string).collect::<Value>(),
            "max_ptx_version": self.max_ptx_versions.iter().flatten().next().map(Version::to_string),
            "files": files.collect::<Value>(),
            "errors": errors.collect::<Value>(),
        })
    }
}

fn describe(audit: &ptxjit::Audit) -> String {
    let modules = |count| counted(count, "module");
    let mut text = match audit.verdict {
        Verdict::Runs => "runs as it is".to_owned(),
        Verdict::Compiles => format!(
            "will be compiled ({}, {}, {} of PTX)",
            modules(audit.compiled_modules),
            counted(audit.compiled_kernels, "kernel"),
            HumanBytes(audit.compiled_bytes)
        ),
        _ if audit.too_new_modules > 0 => format!(
            "cannot run (PTX newer than the driver in {})",
            modules(audit.too_new_modules)
        ),
        _ => format!(
            "cannot run (no code for this GPU in {})",
            modules(audit.unusable_modules)
        ),
    };
    if audit.verdict != Verdict::CannotRun && audit.unusable_modules > 0 {
        text += &format!(
            ", but for {} with no code for this GPU",
            modules(audit.unusable_modules)
        );
    }
    if !audit.remedy.is_empty() {
        text += &format!("; {}", audit.remedy);
    }
    text
}

fn place_json(place: &Place, key: &str, value: Value) -> Value {
    json!({
        "path": place.path.to_string_lossy(),
        "member": place.member.as_ref().map(|(_, name)| name),
        key: value,
    })
}

fn audit_json((target, audit): (&Arch, &ptxjit::Audit)) -> Value {
    json!({
        "target": target.to_string(),
        "verdict": match audit.verdict {
            Verdict::Runs => "runs",
            Verdict::Compiles => "compiles",
            _ => "cannot_run",
        },
        "ready_modules": audit.ready_modules,
        "compiled_modules": audit.compiled_modules,
        "compiled_kernels": audit.compiled_kernels,
        "compiled_bytes": audit.compiled_bytes,
        "too_new_modules": audit.too_new_modules,
        "unusable_modules": audit.unusable_modules,
        "remedy": Some(&audit.remedy).filter(|remedy| !remedy.is_empty()),
    })
}
