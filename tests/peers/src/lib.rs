//! Holds `ptxjit::ptx_ir` against the crate ptx-ir.

pub mod faults;

/// The start of a module.
pub const HEADER: &str = ".version 8.7\n.target sm_90\n.address_size 64\n";

/// A module whose one kernel holds `statements`.
pub fn in_kernel(statements: &str) -> String {
    format!("{HEADER}.entry k() {{\n{statements}\n}}\n")
}

/// The `Debug` output of the original, or `None` if it refuses the text.
pub fn original(text: &str) -> Option<String> {
    let module = ptx_ir::Module::from_ptx(text, 0).ok()?;
    Some(format!("{module:?}"))
}

/// Our `Debug` output. We must refuse nothing.
#[track_caller]
pub fn ours(text: &str) -> String {
    match ptxjit::ptx_ir::Module::from_ptx(text, 0) {
        Ok(module) => format!("{module:?}"),
        Err(error) => panic!("{error:?} in\n{text:.500}"),
    }
}

/// Counts the texts that both crates read, and collects those that they read differently.
#[derive(Default)]
pub struct Comparison {
    compared: usize,
    refused: usize,
    differences: Vec<String>,
}

impl Comparison {
    /// Compares the crates on `text`, less its statements with a listed fault. Returns whether the
    /// original read it.
    pub fn add(&mut self, name: &str, text: &str) -> bool {
        let text = faults::blank_out(text);
        let ours = ours(&text);
        let Some(original) = original(&text) else {
            self.refused += 1;
            return false;
        };
        self.compared += 1;
        if ours != original {
            let same = ours.bytes().zip(original.bytes());
            let from = same.take_while(|(a, b)| a == b).count().saturating_sub(80);
            let near =
                |all: &str| format!("{:.240}", String::from_utf8_lossy(&all.as_bytes()[from..]));
            let (ours, original) = (near(&ours), near(&original));
            self.differences.push(format!(
                "{name}\n  ours:     {ours}\n  original: {original}"
            ));
        }
        true
    }

    /// Fails on any difference, or if so few were compared that agreeing means little.
    #[track_caller]
    pub fn finish(self, floor: usize) {
        let Self {
            compared,
            refused,
            differences,
        } = self;
        println!("compared {compared}; the original refused {refused} more");
        let shown = differences[..differences.len().min(30)].join("\n");
        assert!(
            differences.is_empty(),
            "{} differ:\n{shown}",
            differences.len()
        );
        assert!(compared >= floor, "only {compared} were compared");
    }
}
