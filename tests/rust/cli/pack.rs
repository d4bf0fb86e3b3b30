use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;

use serde_json::{Value, json};

use crate::harness::{Run, ptxjit};
use crate::support::{BROKEN_LINE, BROKEN_PTX, KERNELS_PTX, has_ptxas};

#[test]
fn inspect_lists_what_was_packed() {
    if !has_ptxas() {
        return;
    }
    let fatbin = ptxjit("pack - -t sm_80 -t compute_90 -o -")
        .run_with_stdin(KERNELS_PTX)
        .bytes();
    let listing = ptxjit("inspect - --json").run_with_stdin(fatbin).json();
    let images = listing["images"].as_array().unwrap().iter();
    assert_eq!(
        Value::from_iter(images.map(|image| json!([image["kind"], image["target"]]))),
        json!([["cubin", "sm_80"], ["cubin", "sm_90"], ["ptx", "sm_80"]])
    );
}

#[test]
fn the_output_is_replaced_only_on_success() {
    if !has_ptxas() {
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    let input = OsStr::from_bytes(b"-o $(x),file=\xff.ptx");
    let out = folder.path().join("a,b.fatbin");
    fs::write(&out, "earlier").unwrap();
    let pack = |text: &str, words: &str| {
        fs::write(folder.path().join(input), text).unwrap();
        ptxjit(&format!("pack -o a,b.fatbin {words} --"))
            .arg(input)
            .current_dir(&folder)
            .run()
    };

    pack(BROKEN_PTX, "-t 80").assert_fails(1, &format!(".ptx:{BROKEN_LINE}"));
    pack(KERNELS_PTX, "-t 80 -t 75").assert_fails(1, "sm_75");
    pack(KERNELS_PTX, "-t 80 --ptxas /nonexistent").assert_fails(1, "/nonexistent");
    ptxjit("pack -t 80 -o")
        .args([&out, &out])
        .run()
        .assert_fails(2, "would replace the input");
    assert_eq!(fs::read(&out).unwrap(), b"earlier");

    assert_eq!(pack(KERNELS_PTX, "-t 80").text(), "");
    assert_eq!(
        ptxjit("inspect --json").arg(out).run().json()["type"],
        "fatbin"
    );
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 2);
}
