//! The tables that compare the parsers on real files.

use std::fs;
use std::path::{Path, PathBuf};

use ptxjit::ptx::Tree;

use crate::Result;
use crate::contender::Contender;
use crate::runner::{Outcome, Runner};

const MOST_TREE_BYTES_PER_BYTE: f64 = 5.0;

struct Row {
    name: String,
    bytes: f64,
    tree_bytes_per_byte: f64,
    outcomes: Vec<(Contender, Outcome)>,
}

impl Row {
    fn measure(runner: &Runner, file: &Path) -> Result<Self> {
        let tree_bytes = Tree::read_file(file)?.memory_size() as f64;
        let bytes = fs::metadata(file)?.len() as f64;
        let jobs: Vec<_> = contenders().map(|contender| (contender, file)).collect();
        Ok(Self {
            name: file
                .file_stem()
                .unwrap_or_default()
                .to_string_lossy()
                .into(),
            bytes,
            tree_bytes_per_byte: tree_bytes / bytes,
            outcomes: contenders().zip(runner.measure(&jobs)?).collect(),
        })
    }

    fn seconds(&self, wanted: Contender) -> Option<f64> {
        let (_, outcome) = self.outcomes.iter().find(|(each, _)| *each == wanted)?;
        Some(outcome.as_ref().ok()?.seconds)
    }

    fn print(&self) {
        print!("| {} | {} |", self.name, self.bytes);
        for (_, outcome) in &self.outcomes {
            match outcome {
                Ok(sample) => print!(" {:.1} |", self.bytes / sample.seconds / 1e6),
                Err(failure) => print!(" {} |", failure.verdict),
            }
        }
        println!(" {:.2} |", self.tree_bytes_per_byte);
    }
}

fn contenders() -> impl Iterator<Item = Contender> {
    Contender::OURS.into_iter().chain(Contender::PEERS)
}

fn verdict(met: bool) -> &'static str {
    if met { "met" } else { "MISSED" }
}

/// How many times as fast as a peer we mean to be.
fn target(ours: Contender, peer: Contender) -> f64 {
    match (ours, peer) {
        (Contender::Tree, Contender::PtxIr) => 10.0,
        (Contender::OurPtxIr, Contender::PtxIr) => 2.0,
        _ => 1.0,
    }
}

fn print_ratio(rows: &[Row], ours: Contender, peer: Contender) {
    let both = |row: &Row| row.seconds(ours).zip(row.seconds(peer));
    let times: Vec<_> = rows.iter().filter_map(both).collect();
    print!("| {} | {} | {} |", ours.label(), peer.label(), times.len());
    let ratios = times.iter().map(|(ours, theirs)| theirs / ours);
    let Some(lowest) = ratios.reduce(f64::min) else {
        return println!(" | | | no file to compare on |");
    };
    let ratio =
        times.iter().map(|time| time.1).sum::<f64>() / times.iter().map(|time| time.0).sum::<f64>();
    let target = target(ours, peer);
    let verdict = verdict(ratio >= target);
    println!(" {ratio:.1} | {lowest:.1} | {target} | {verdict} |");
}

fn print_failures(rows: &[Row]) {
    for row in rows {
        for (contender, outcome) in &row.outcomes {
            if let Err(failure) = outcome {
                let (label, verdict, detail) =
                    (contender.label(), failure.verdict, &failure.detail);
                println!("- {}: {label} {verdict}: {detail}", row.name);
            }
        }
    }
}

pub fn report(runner: &Runner, files: &[PathBuf]) -> Result {
    let labels: Vec<_> = contenders().map(Contender::label).collect();
    println!("\n## Speed in MB/s\n");
    println!("| file | bytes | {} | tree / source |", labels.join(" | "));
    println!("|---|{}", "--:|".repeat(labels.len() + 2));
    let rows = files
        .iter()
        .map(|file| Row::measure(runner, file).inspect(Row::print))
        .collect::<Result<Vec<_>>>()?;
    let sizes = rows.iter().map(|row| row.tree_bytes_per_byte);
    let largest = sizes.fold(0.0, f64::max);
    println!(
        "\nThe largest tree is {largest:.2} times its source. \
         Target {MOST_TREE_BYTES_PER_BYTE}: {}.",
        verdict(largest <= MOST_TREE_BYTES_PER_BYTE)
    );

    println!("\n## Times as fast, on the files that both read\n");
    println!("| ours | peer | files | in total | on the worst file | target | |");
    println!("|---|---|--:|--:|--:|--:|---|");
    for peer in Contender::PEERS {
        for ours in Contender::OURS {
            print_ratio(&rows, ours, peer);
        }
    }

    println!("\n## Files that were not read\n");
    print_failures(&rows);
    Ok(())
}
