//! The list of faults excuses differences, so each entry has to be real.

use std::panic;

use ptxjit::ptx::Tree;
use ptxjit_peers::faults::{FAULTS, strikes_within};
use ptxjit_peers::{in_kernel, original};

#[test]
fn every_listed_fault_shows_in_the_original() {
    for fault in FAULTS {
        for example in fault.examples {
            let (name, text) = (fault.name, in_kernel(example));
            let tree = Tree::parse(&text, name).unwrap();
            assert!(strikes_within(fault, tree.root()), "{name}: {example}");

            let ours = ptxjit::ptx_ir::Module::from_ptx(&text, 0).ok();
            match panic::catch_unwind(|| original(&text)) {
                Ok(theirs) => {
                    assert!(theirs.is_some(), "{name}: it refuses {example}");
                    assert_ne!(theirs, ours.map(|module| format!("{module:?}")), "{name}");
                }
                Err(_) => assert!(name.ends_with("panics") && ours.is_some(), "{name}"),
            }
        }
    }
}

#[test]
fn only_the_original_panics_on_an_unreadable_file() {
    let path = std::path::Path::new("no/such/file.ptx");
    assert!(panic::catch_unwind(|| ptx_ir::Module::from_ptx_path(path)).is_err());
    assert!(ptxjit::ptx_ir::Module::from_ptx_path(path).is_err());
}
