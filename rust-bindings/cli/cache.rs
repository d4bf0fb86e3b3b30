//! `ptxjit cache`

use std::path::PathBuf;

use indicatif::HumanBytes;
use ptxjit::{DiskCache, JitOptions, WarmCounts};
use serde_json::json;

use crate::failure::Outcome;
use crate::flags::{BuildFlags, CacheDir, WarmFlags};
use crate::input::Input;
use crate::output;

#[derive(clap::Subcommand)]
pub enum Cache {
    /// Compile every unit of the files into the cache, with ptxas and no GPU
    Warm(Warm),
    /// Show the cache's folder, entries, size and limit
    Info(Folder),
    /// Remove the cache's entries, and no other file
    Clear(Folder),
}

impl Cache {
    pub fn execute(self) -> Outcome {
        match self {
            Self::Warm(command) => command.execute(),
            Self::Info(folder) => folder.info(),
            Self::Clear(folder) => folder.clear(),
        }
    }
}

#[derive(clap::Args)]
pub struct Folder {
    #[command(flatten)]
    dir: CacheDir,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Folder {
    fn open(&self, options: JitOptions) -> Outcome<DiskCache> {
        Ok(DiskCache::new(&self.dir.apply(options))?)
    }

    fn info(self) -> Outcome {
        let cache = self.open(JitOptions::new())?;
        let usage = cache.usage()?;
        if self.json {
            return output::print_json(&json!({
                "dir": cache.dir().to_string_lossy(),
                "entries": usage.entries,
                "bytes": usage.bytes,
                "limit": cache.limit(),
            }));
        }
        output::print(|out| {
            writeln!(out, "folder:  {}", cache.dir().display())?;
            writeln!(out, "entries: {}", usage.entries)?;
            writeln!(out, "size:    {}", HumanBytes(usage.bytes))?;
            writeln!(out, "limit:   {}", HumanBytes(cache.limit()))
        })
    }

    fn clear(self) -> Outcome {
        let cache = self.open(JitOptions::new())?;
        let (dir, removed) = (cache.dir().to_string_lossy(), cache.clear()?);
        if self.json {
            return output::print_json(&json!({ "dir": dir, "removed": removed }));
        }
        output::print(|out| writeln!(out, "{dir}: removed {}", entries(removed)))
    }
}

#[derive(clap::Args)]
pub struct Warm {
    /// PTX, a fatbin or host file with PTX inside, or - for standard input
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    #[command(flatten)]
    folder: Folder,
    #[command(flatten)]
    load: WarmFlags,
    #[command(flatten)]
    flags: BuildFlags,
}

impl Warm {
    fn execute(self) -> Outcome {
        let options = self.flags.apply(self.load.apply(JitOptions::new()))?;
        let inputs = Input::several(&self.files)?;
        let cache = self.folder.open(options)?;
        let bundles = inputs
            .iter()
            .map(Input::bundle)
            .collect::<Outcome<Vec<_>>>()?;

        let bar = output::progress(format!("compiling for {}", self.flags.target_names()));
        let outcome = cache.warm_with_progress(&bundles, &self.flags.targets, |done, total| {
            output::advance(&bar, done, total);
            std::ops::ControlFlow::Continue(())
        });
        drop(bar);

        match outcome {
            Ok(counts) => self.report(&cache, counts),
            Err(failure) => {
                if failure.counts != WarmCounts::default() {
                    self.report(&cache, failure.counts)?;
                }
                Err(failure.error.into())
            }
        }
    }

    fn report(&self, cache: &DiskCache, counts: WarmCounts) -> Outcome {
        let WarmCounts {
            compiled,
            already_cached,
            failed,
            evicted,
            ..
        } = counts;
        if compiled + already_cached + failed == 0 {
            output::note(&format!(
                "warning: there is nothing to compile: on {}, loads of this input take a cubin \
                 or find no kernel\nhelp: `ptxjit select FILE --target T` shows the choice",
                self.flags.target_names()
            ));
        }
        if evicted > 0 {
            output::note(&format!(
                "warning: evicted {} to keep the cache within {}\n\
                 help: raise PTXJIT_CACHE_LIMIT to keep everything",
                entries(evicted),
                HumanBytes(cache.limit())
            ));
        }
        let dir = cache.dir().to_string_lossy();
        if self.folder.json {
            return output::print_json(&json!({
                "dir": dir,
                "compiled": compiled,
                "already_cached": already_cached,
                "failed": failed,
                "evicted": evicted,
            }));
        }
        output::print(|out| {
            writeln!(
                out,
                "{dir}: {compiled} compiled, {already_cached} already cached, {failed} failed"
            )
        })
    }
}

/// A count with its noun.
pub fn entries(count: usize) -> String {
    format!("{count} {}", if count == 1 { "entry" } else { "entries" })
}
