//! `ptxjit audit`

use std::io::{self, Write};
use std::num::NonZero;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};
use std::thread;

use indicatif::HumanBytes;
use ptxjit::{Arch, Bundle, Verdict, Version};
use rayon::iter::{ParallelBridge, ParallelIterator};
use serde_json::{Value, json};

use crate::failure::{Failure, Outcome};
use crate::flags::targets::{self, Targets};
use crate::output::{self, counted};
use crate::packages::search::{Excluded, Place, Search};
use crate::packages::{self, Visitor};
use crate::system::driver_settings;

/// Each may hold a large module in memory.
const MOST_THREADS: usize = 4;

#[derive(clap::Args)]
pub struct Audit {
    /// A binary, PTX, a package, a saved container image, or a folder to search for those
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
    /// Leave out each file and member whose name, as it is shown, has this in it; may repeat
    #[arg(long, value_name = "TEXT", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    exclude: Vec<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

enum Finding {
    /// An audit for each target.
    Code(Vec<ptxjit::Audit>),
    /// What to do about a file that may load code which it does not show.
    Hidden(String),
    NoCode,
}

impl Finding {
    fn may_hide_code(&self) -> bool {
        matches!(self, Self::Hidden(_)) || self.audits().iter().any(|audit| audit.may_hide_code)
    }

    fn audits(&self) -> &[ptxjit::Audit] {
        match self {
            Self::Code(audits) => audits,
            _ => &[],
        }
    }
}

struct Findings {
    targets: Vec<Arch>,
    /// For each target.
    max_ptx_versions: Vec<Option<Version>>,
    files: Vec<(Place, Finding)>,
    failures: Vec<(Place, String)>,
}

impl Audit {
    pub fn execute(self) -> Outcome {
        let excluded = Excluded(&self.exclude);
        if self
            .paths
            .iter()
            .all(|path| excluded.has_path(path, path.is_dir()))
        {
            return Err(Failure::Usage(
                "--exclude leaves out every path that is named".to_owned(),
            ));
        }
        let targets = targets::all(&self.targets)?;
        let limit = |&target| targets::max_ptx_version(&self.targets, target);
        let mut findings = Findings {
            max_ptx_versions: targets.iter().map(limit).collect::<Outcome<_>>()?,
            targets,
            files: Vec::new(),
            failures: Vec::new(),
        };
        findings.gather(&self.paths, excluded)?;

        if self.json {
            output::print_json(&findings.to_json())?;
        } else {
            output::print(|out| findings.write(out, !self.exclude.is_empty()))?;
        }
        if let Some(warning) = driver_settings::forced_jit() {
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

struct Gatherer<'a> {
    findings: &'a Findings,
    results: Mutex<Vec<(Place, Result<Finding, String>)>>,
}

impl Gatherer<'_> {
    fn keep(&self, place: &Place, result: Result<Finding, String>) {
        let mut results = self.results.lock().unwrap_or_else(PoisonError::into_inner);
        results.push((place.clone(), result));
    }
}

impl Visitor for Gatherer<'_> {
    fn visit(&self, place: &Place, bundle: &Bundle) {
        match self.findings.audit(bundle) {
            Ok(Finding::NoCode) if !place.is_named => {}
            result => self.keep(place, result.map_err(|error| error.to_string())),
        }
    }

    fn fail(&self, place: &Place, message: String) {
        self.keep(place, Err(message));
    }
}

impl Findings {
    fn gather(&mut self, paths: &[PathBuf], excluded: Excluded<'_>) -> Outcome {
        let cores = thread::available_parallelism().map_or(1, NonZero::get);
        rayon::ThreadPoolBuilder::new()
            .num_threads(cores.min(MOST_THREADS))
            .build_global()
            .map_err(|error| Failure::Work(format!("cannot start threads: {error}")))?;
        let gatherer = Gatherer {
            findings: self,
            results: Mutex::default(),
        };
        let progress = output::progress("auditing");
        let search = Search::of(paths, excluded);
        output::advance(&progress, 0, search.found.len());
        search.found.iter().par_bridge().for_each(|place| {
            packages::open(place, excluded, &gatherer);
            progress.inc(1);
        });
        let mut results = gatherer
            .results
            .into_inner()
            .unwrap_or_else(PoisonError::into_inner);
        results.sort_by(|a, b| a.0.cmp(&b.0));
        self.failures = search.failures;
        for (place, result) in results {
            match result {
                Ok(finding) => self.files.push((place, finding)),
                Err(message) => self.failures.push((place, message)),
            }
        }
        Ok(())
    }

    fn audit(&self, bundle: &Bundle) -> ptxjit::Result<Finding> {
        let limits = self.targets.iter().zip(&self.max_ptx_versions);
        let audits = limits.map(|(&target, &limit)| bundle.audit(target, limit));
        let audits: Vec<_> = audits.collect::<ptxjit::Result<_>>()?;
        let has_code =
            bundle.images().len() > 0 || audits.iter().any(|audit| audit.embedded_modules > 0);
        Ok(match audits.first() {
            Some(first) if audits.iter().all(only_a_run_can_tell) => {
                Finding::Hidden(first.remedy.clone())
            }
            _ if has_code => Finding::Code(audits),
            _ => Finding::NoCode,
        })
    }

    /// The files that have this verdict on some target.
    fn count(&self, verdict: Verdict) -> usize {
        let has_verdict = |finding: &Finding| {
            finding
                .audits()
                .iter()
                .any(|audit| audit.verdict == verdict)
        };
        self.files
            .iter()
            .filter(|(_, finding)| has_verdict(finding))
            .count()
    }

    fn write(&self, out: &mut dyn Write, has_exclusions: bool) -> io::Result<()> {
        if self.files.is_empty() && self.failures.is_empty() {
            let scope = if has_exclusions {
                " in what is not excluded"
            } else {
                ""
            };
            return writeln!(out, "found no device code{scope}");
        }
        for (place, finding) in &self.files {
            let name = output::one_line(&place.name());
            match finding {
                Finding::NoCode => writeln!(out, "{name}: holds no device code")?,
                Finding::Hidden(remedy) => writeln!(
                    out,
                    "{name}: may load code that cannot be judged here; {remedy}"
                )?,
                Finding::Code(audits) => {
                    for (target, audit) in self.targets.iter().zip(audits) {
                        writeln!(out, "{name}: {target}: {}", describe(audit))?;
                    }
                }
            }
        }
        (0..self.targets.len()).try_for_each(|target| self.write_total(out, target))
    }

    /// Where several files will be compiled, names the one that matters most.
    fn write_total(&self, out: &mut dyn Write, target: usize) -> io::Result<()> {
        let sizes: Vec<_> = self
            .files
            .iter()
            .filter_map(|(place, finding)| Some((place, finding.audits().get(target)?)))
            .filter(|(_, audit)| audit.verdict == Verdict::Compiles)
            .map(|(place, audit)| (audit.compiled_bytes, place))
            .collect();
        let Some((most, place)) = sizes.iter().max().filter(|_| sizes.len() > 1) else {
            return Ok(());
        };
        writeln!(
            out,
            "{} in all: {} files will be compiled, with {} of PTX, of which {} are in {}",
            self.targets[target],
            sizes.len(),
            HumanBytes(sizes.iter().map(|(size, _)| size).sum()),
            HumanBytes(*most),
            output::one_line(&place.name())
        )
    }

    fn to_json(&self) -> Value {
        let files = self.files.iter().map(|(place, finding)| {
            let results = self.targets.iter().zip(finding.audits()).map(audit_json);
            let mut file = place_json(place, "results", results.collect());
            file["may_hide_code"] = finding.may_hide_code().into();
            file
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

fn only_a_run_can_tell(audit: &ptxjit::Audit) -> bool {
    audit.may_hide_code && audit.verdict == Verdict::Runs && audit.unusable_modules == 0
}

fn describe(audit: &ptxjit::Audit) -> String {
    let modules = |count| counted(count, "module");
    let mut text = match audit.verdict {
        Verdict::Runs => "runs as it is".to_owned(),
        Verdict::Compiles if audit.tile_modules == audit.compiled_modules => {
            format!(
                "will be compiled ({} of Tile IR)",
                modules(audit.tile_modules)
            )
        }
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
    if audit.verdict != Verdict::Runs && audit.embedded_modules > 0 {
        text += &format!(
            ", counting {} among its own data",
            modules(audit.embedded_modules)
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
        "member": place.member,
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
        "linked_modules": audit.linked_modules,
        "tile_modules": audit.tile_modules,
        "old_runtime_modules": audit.old_runtime_modules,
        "embedded_modules": audit.embedded_modules,
        "remedy": Some(&audit.remedy).filter(|remedy| !remedy.is_empty()),
    })
}
