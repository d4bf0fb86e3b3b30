//! `ptxjit cache warm`

use std::collections::BTreeSet;
use std::ops::ControlFlow;
use std::path::PathBuf;

use indicatif::HumanBytes;
use ptxjit::{Arch, Bundle, DiskCache, JitOptions, Status, WarmCounts, WarmError};
use serde_json::json;

use crate::cache::{Folder, entries};
use crate::cuda::CudaFlags;
use crate::failure::{Failure, Outcome};
use crate::flags::{BuildFlags, WarmFlags};
use crate::input::Input;
use crate::used_units::{self, Load, Place, Unit, UsedUnits};
use crate::{output, targets};

#[derive(clap::Args)]
#[command(mut_arg("targets", |targets| targets.required(false)))]
pub struct Warm {
    /// PTX, CUDA C++, a fatbin or host file with PTX inside, or - for standard input. With a report of
    /// `ptxjit exec` among them, only the units that it names are compiled, from the other files or
    /// else from those that it names, and the target defaults to the report's
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    #[command(flatten)]
    folder: Folder,
    #[command(flatten)]
    load: WarmFlags,
    #[command(flatten)]
    flags: BuildFlags,
    #[command(flatten)]
    cuda: CudaFlags,
}

/// What one or more warmings came to.
#[derive(Default)]
struct Totals {
    counts: WarmCounts,
    not_found: BTreeSet<String>,
    failure: Option<Failure>,
}

impl Totals {
    fn add(&mut self, outcome: Result<WarmCounts, WarmError>) {
        let counts = outcome.unwrap_or_else(|failure| {
            self.failure.get_or_insert(failure.error.into());
            failure.counts
        });
        self.counts.compiled += counts.compiled;
        self.counts.already_cached += counts.already_cached;
        self.counts.failed += counts.failed;
        self.counts.evicted += counts.evicted;
    }
}

/// A callback that moves a progress bar, which goes when the callback does.
fn progress(targets: &[Arch]) -> impl FnMut(usize, usize) -> ControlFlow<()> + Send + use<> {
    let bar = output::progress(format!("compiling for {}", targets::names(targets)));
    move |done, total| {
        output::advance(&bar, done, total);
        ControlFlow::Continue(())
    }
}

impl Warm {
    pub fn execute(self) -> Outcome {
        let options = self.flags.apply(self.load.apply(JitOptions::new()))?;
        let options = self.cuda.apply(options);
        let inputs = Input::several(&self.files)?;
        self.cuda.check_used(&inputs)?;
        let (sources, inputs): (Vec<_>, Vec<_>) =
            inputs.into_iter().partition(|input| self.cuda.takes(input));
        let cache = self.folder.open(options.clone())?;
        let (mut bundles, mut used) = (Vec::new(), None::<UsedUnits>);
        for input in &inputs {
            match input.bytes_if(used_units::is_report)? {
                Some(bytes) if used_units::is_report(&bytes) => {
                    used_units::read(&bytes, &input.name(), used.get_or_insert_default())?;
                }
                bytes => bundles.push(input.bundle_of(bytes.as_deref())?),
            }
        }

        let (mut totals, targets) = (Totals::default(), &targets::all(&self.flags.targets)?);
        if (used.is_none() || !sources.is_empty()) && targets.is_empty() {
            return Err(Failure::Usage(
                "--target is needed, unless one of the files is a report".into(),
            ));
        }
        for input in &sources {
            let source = self.cuda.source(input)?;
            for &target in targets {
                totals.add(cache.warm_cuda(&source, target, progress(&[target])));
            }
        }
        if used.is_none() && !bundles.is_empty() {
            totals.add(cache.warm_with_progress(&bundles, targets, progress(targets)));
        }
        if !bundles.is_empty() {
            used = used.map(used_units::forget_files);
        }
        for (load, units) in used.iter().flatten() {
            if let Err(failure) =
                self.warm_used(load, units, &bundles, options.clone(), &mut totals)
            {
                totals.failure.get_or_insert(failure);
            }
        }
        if totals.failure.is_none() || totals.counts != WarmCounts::default() {
            Self::warn(&cache, &totals, used.as_ref(), targets);
            self.print(&cache, &totals)?;
        }
        totals.failure.map_or(Ok(()), Err)
    }

    fn warm_used(
        &self,
        load: &Load,
        units: &BTreeSet<Unit>,
        given: &[Bundle],
        options: JitOptions,
        totals: &mut Totals,
    ) -> Outcome {
        let cache = self.folder.open(load.apply(options)?)?;
        let targets = &if self.flags.targets.is_empty() {
            vec![load.target.parse()?]
        } else {
            targets::all(&self.flags.targets)?
        };
        let Place::File(path) = &load.place else {
            let texts = units
                .iter()
                .map(|unit| Bundle::new(unit.text.as_bytes(), "<report>"));
            let texts = texts.collect::<ptxjit::Result<Vec<_>>>()?;
            totals.add(cache.warm_with_progress(&texts, targets, progress(targets)));
            return Ok(());
        };
        let named = given.is_empty().then(|| Bundle::read_file(path));
        let named = named.transpose().map_err(unreadable)?;
        let symbols: Vec<_> = units
            .iter()
            .map(|unit| (unit.text.as_str(), unit.module_bytes))
            .collect();
        let outcome = cache.warm_symbols(
            given.iter().chain(&named),
            &symbols,
            targets,
            progress(targets),
        );
        if let Ok((_, not_found)) = &outcome {
            totals
                .not_found
                .extend(not_found.iter().map(|&symbol| symbol.into()));
        }
        totals.add(outcome.map(|(counts, _)| counts));
        Ok(())
    }

    fn warn(cache: &DiskCache, totals: &Totals, used: Option<&UsedUnits>, targets: &[Arch]) {
        let counts = totals.counts;
        if let Some(first) = totals.not_found.first() {
            output::note(&format!(
                "warning: the target's PTX lacks {} of the report's symbols, such as `{}`\n\
                 help: the files may have changed since, or have cubins for this target",
                totals.not_found.len(),
                first.escape_debug()
            ));
        } else if used.is_some_and(UsedUnits::is_empty) {
            output::note(
                "warning: there is nothing to compile: the program used no PTX that the shim took over\n\
                 help: the report's `load` events say why",
            );
        } else if counts.compiled + counts.already_cached + counts.failed == 0 {
            output::note(&format!(
                "warning: there is nothing to compile: on {}, loads of this input take a cubin \
                 or find no kernel\nhelp: `ptxjit select FILE --target T` shows the choice",
                Some(targets::names(targets))
                    .filter(|names| !names.is_empty())
                    .unwrap_or("the report's target".into())
            ));
        }
        if counts.evicted > 0 {
            output::note(&format!(
                "warning: evicted {} to keep the cache within {}\n\
                 help: raise PTXJIT_CACHE_LIMIT to keep everything",
                entries(counts.evicted),
                HumanBytes(cache.limit())
            ));
        }
    }

    fn print(&self, cache: &DiskCache, totals: &Totals) -> Outcome {
        let WarmCounts {
            compiled,
            already_cached,
            failed,
            evicted,
            ..
        } = totals.counts;
        let dir = cache.dir().to_string_lossy();
        if self.folder.json {
            let mut summary = json!({
                "dir": dir,
                "compiled": compiled,
                "already_cached": already_cached,
                "failed": failed,
                "evicted": evicted,
            });
            if !totals.not_found.is_empty() {
                summary["not_found"] = json!(totals.not_found);
            }
            return output::print_json(&summary);
        }
        output::print(|out| {
            writeln!(
                out,
                "{dir}: {compiled} compiled, {already_cached} already cached, {failed} failed"
            )?;
            if compiled + already_cached > 0 {
                writeln!(
                    out,
                    "These entries serve only programs that use ptxjit or run under `ptxjit exec`."
                )?;
            }
            Ok(())
        })
    }
}

fn unreadable(error: ptxjit::Error) -> Failure {
    if error.status() != Status::Io {
        return error.into();
    }
    Failure::Work(format!(
        "{error}\nhelp: the report names that file; if it is elsewhere now, pass it after the report"
    ))
}
