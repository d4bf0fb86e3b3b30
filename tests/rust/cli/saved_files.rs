//! Files as people save them, given by path and on standard input.

use std::fs;
use std::process::Command;

use crate::harness::{Ran, Run, ptxjit, with_test_driver};
use crate::support::KERNELS_PTX;

fn both_ways(command: impl Fn() -> Command, contents: &[u8]) -> [Ran; 2] {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, contents).unwrap();
    [
        command().arg(file.path()).run(),
        command().arg("-").run_with_stdin(contents),
    ]
}

/// The forms of one module that must all be read alike. The first is clean.
fn accepted() -> Vec<Vec<u8>> {
    let text = format!("{KERNELS_PTX}.file 1 \"größe/核.cu\"\n");
    vec![
        text.clone().into(),
        text.replace('\n', "\r\n").into(),
        format!("\u{feff}{text}").into(),
        format!("{text}\0").into(),
        text.trim_end().into(),
        format!("// größe\n{text}/* 核 */ // no newline").into(),
        [b"// caf\xe9\n", text.as_bytes()].concat(),
    ]
}

fn assert_refusals(command: impl Fn() -> Command) {
    let utf16 = |mark: &str, bytes: fn(u16) -> [u8; 2]| -> Vec<u8> {
        let text = format!("{mark}{KERNELS_PTX}");
        text.encode_utf16().flat_map(bytes).collect()
    };
    for (contents, cause) in [
        (utf16("\u{feff}", u16::to_le_bytes), "UTF-16"),
        (utf16("\u{feff}", u16::to_be_bytes), "UTF-16"),
        (utf16("", u16::to_le_bytes), "UTF-16"),
        (utf16("", u16::to_be_bytes), "UTF-16"),
        (b"__global__ void k() {}\n".into(), "CUDA C++"),
        (Vec::new(), "empty"),
        (KERNELS_PTX.replacen("ret;", "\0ret;", 1).into(), "NUL"),
        (b"\x50\xed\x55\xba\x01\0\x10\0".into(), "fatbin"),
    ] {
        for ran in both_ways(&command, &contents) {
            ran.assert_fails(1, cause);
        }
    }
}

#[test]
fn fmt_and_inspect_read_them_like_clean_ones() {
    let forms = accepted();
    for words in ["fmt", "inspect --json"] {
        let clean = ptxjit(words).arg("-").run_with_stdin(&forms[0]).text();
        for (number, form) in forms.iter().enumerate() {
            for ran in both_ways(|| ptxjit(words), form) {
                assert_eq!(ran.text(), clean, "{words}, form {number}");
            }
        }
    }
}

#[test]
fn they_load_in_every_mode() {
    let Some(ptxjit) = with_test_driver() else {
        return;
    };
    for (mode, units) in [("lazy", 1), ("eager", 4), ("whole", 1)] {
        let words = format!("load --json --kernel scale --mode {mode}");
        for form in accepted() {
            for ran in both_ways(|| ptxjit(&words), &form) {
                assert_eq!(ran.json()["units"].as_array().unwrap().len(), units);
            }
        }
    }
}

#[test]
fn fmt_and_inspect_name_what_is_not_ptx() {
    assert_refusals(|| ptxjit("fmt"));
    assert_refusals(|| ptxjit("inspect"));
}

#[test]
fn load_names_what_is_not_ptx() {
    if let Some(ptxjit) = with_test_driver() {
        assert_refusals(|| ptxjit("load"));
    }
}
