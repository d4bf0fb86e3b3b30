//! The table of how time and memory grow with ten times the input.

use std::fs;

use ptxjit::ptx::Tree;

use crate::Result;
use crate::contender::Contender;
use crate::generated::SHAPES;
use crate::runner::Runner;

fn print_growth(small: f64, large: f64) {
    print!(" {small:.1} | {large:.1} | {:.1} |", large / small);
}

pub fn report(runner: &Runner, size: usize) -> Result {
    let megabytes = size as f64 / 1e6;
    println!("\n## Scaling from {megabytes} MB to ten times that\n");
    println!(
        "| input | parser | ms, 1x | ms, 10x | growth | peak MB, 1x | peak MB, 10x | growth \
         | tree / source |\n|---|---|{}",
        "--:|".repeat(7)
    );
    let folder = tempfile::tempdir()?;
    let [small, large] = ["small.ptx", "large.ptx"].map(|name| folder.path().join(name));
    for (shape, generate) in SHAPES {
        fs::write(&small, generate(size))?;
        fs::write(&large, generate(10 * size))?;
        let tree_bytes = Tree::read_file(&large)?.memory_size() as f64;
        let tree_bytes_per_byte = tree_bytes / fs::metadata(&large)?.len() as f64;

        for contender in Contender::OURS {
            let outcomes = runner.measure(&[(contender, &small), (contender, &large)])?;
            let samples = outcomes
                .into_iter()
                .collect::<std::result::Result<Vec<_>, _>>()
                .map_err(|failure| format!("{shape}: {}: {}", failure.verdict, failure.detail))?;
            print!("| {shape} | {} |", contender.label());
            print_growth(samples[0].seconds * 1e3, samples[1].seconds * 1e3);
            print_growth(samples[0].peak_bytes / 1e6, samples[1].peak_bytes / 1e6);
            match contender {
                Contender::Tree => println!(" {tree_bytes_per_byte:.2} |"),
                _ => println!(" |"),
            }
        }
    }
    Ok(())
}
