//! The parsers that are compared.

use std::hint::black_box;
use std::time::{Duration, Instant};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Contender {
    Tree,
    OurPtxIr,
    PtxIr,
    PtxSyntax,
    SingePtx,
}

impl Contender {
    pub const OURS: [Self; 2] = [Self::Tree, Self::OurPtxIr];
    pub const PEERS: [Self; 3] = [Self::PtxIr, Self::PtxSyntax, Self::SingePtx];

    pub fn label(self) -> &'static str {
        match self {
            Self::Tree => "C tree",
            Self::OurPtxIr => "our ptx_ir",
            Self::PtxIr => "ptx-ir 0.1.1",
            Self::PtxSyntax => "ptx-syntax 0.5.0",
            Self::SingePtx => "singe-ptx 0.1.0-alpha.7",
        }
    }

    /// How long one parse takes, or why the text was refused.
    pub fn time(self, text: &str) -> Result<Duration, String> {
        match self {
            Self::Tree => time(|| ptxjit::ptx::Tree::parse(text, "input")).map_err(describe),
            Self::OurPtxIr => {
                time(|| ptxjit::ptx_ir::Module::from_ptx(text, 0)).map_err(|error| error.message)
            }
            Self::PtxIr => {
                time(|| ptx_ir::Module::from_ptx(text, 0)).map_err(|error| error.message)
            }
            Self::PtxSyntax => time(|| ptx_syntax::parse_ptx(text)).map_err(describe),
            Self::SingePtx => time(|| singe_ptx::parser::parse_module(text)).map_err(describe),
        }
    }
}

fn describe(error: impl ToString) -> String {
    error.to_string()
}

/// The clock stops before the drop, which would favour an arena.
fn time<T, E>(parse: impl FnOnce() -> Result<T, E>) -> Result<Duration, E> {
    let start = Instant::now();
    let result = black_box(parse());
    let elapsed = start.elapsed();
    result.map(|_| elapsed)
}
