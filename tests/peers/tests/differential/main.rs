//! Wherever the original parses, both crates must print the same `Debug` output.

mod faults;
mod files;
mod forms;
mod opcodes;

/// Every text made of one alternative from each choice. `|` separates alternatives.
fn expand(choices: &[&str]) -> Vec<String> {
    choices.iter().fold(vec![String::new()], |starts, choice| {
        let extend = |start| choice.split('|').map(move |next| format!("{start}{next}"));
        starts.iter().flat_map(extend).collect()
    })
}
