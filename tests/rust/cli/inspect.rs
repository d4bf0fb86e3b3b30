//! `inspect` and `slice`.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;

use serde_json::json;

use crate::harness::{Run, ptxjit};
use crate::support::{CPP_NAMES_PTX, KERNELS, KERNELS_PTX, UNPARSABLE_PTX};

#[test]
fn inspect_lists_the_module() {
    assert_eq!(
        ptxjit("inspect").arg(KERNELS).run().text(),
        "version: 7.8
target: sm_80
address size: 64
units: 4
kernels: 4
  unit 0  scale(.f32, .u64, .u32)
  unit 1  count()
  unit 2  echo(.u64, .u8, .b16, .b8 [8 bytes])
  unit 3  shape(.u64)
variables: 3
  .global counter: .u32
  .const steps: .u32 [12 bytes]
  .shared scratch: .b8
"
    );
}

const POINTERS: &str = "tests/fixtures/slicing/pointer_among_others.ptx";

#[test]
fn inspect_says_why_kernels_share_a_unit() {
    let why = |kernel: &str, file: &str| ptxjit("inspect --why").args([kernel, file]).run();
    assert_eq!(
        why("k3", POINTERS).text(),
        "`k3` is in unit 0, which has 3 kernels:
  k1
  k3
  k4
they are joined by:
  line 27: `twice` has its address taken
  line 54: `k3` calls through a pointer
"
    );
    assert_eq!(why("k2", POINTERS).text(), "`k2` is alone in unit 1\n");
    let whole = why("k2", "tests/fixtures/slicing/helper_defined.ptx").text();
    assert!(whole.contains("whole module:\n  line 8: `__cuda_sm20_div_u64`"));
    why("k6", POINTERS).assert_fails(1, "k6");
}

#[test]
fn inspect_writes_joins_as_json() {
    let why = ptxjit("inspect --json --why k4").arg(POINTERS).run().json();
    assert_eq!(why["kernels"], json!(["k1", "k3", "k4"]));
    assert_eq!(
        why["joins"][0],
        json!({"name": "twice", "line": 27, "reason": "has its address taken"})
    );
    let listing = ptxjit("inspect --json").arg(POINTERS).run().json();
    assert_eq!(listing["units"][0]["joins"], why["joins"]);
    assert_eq!(listing["units"][1]["joins"], json!([]));
}

#[test]
fn inspect_writes_json() {
    let listing = ptxjit("inspect - --json")
        .run_with_stdin(KERNELS_PTX)
        .json();
    assert_eq!(
        listing["kernels"][1],
        json!({"name": "count", "cpp_name": null, "params": [], "params_known": true, "unit": 1})
    );
    assert_eq!(listing["kernels"][0]["params"][0]["type"], "f32");
    assert_eq!(listing["variables"][1]["size"], 12);
}

#[test]
fn cpp_names_are_shown_and_taken() {
    let unit = ptxjit("slice - --kernel scale<double>")
        .run_with_stdin(CPP_NAMES_PTX)
        .text();
    let name = "void scale<double>(double*, int)";
    let listing = ptxjit("inspect - --json").run_with_stdin(&unit).json();
    assert_eq!(listing["kernels"][0]["cpp_name"], name);
    let text = ptxjit("inspect -").run_with_stdin(&unit).text();
    let lines = format!("  unit 0  _Z5scaleIdEvPT_i(.u64, .u32)\n          = {name}\n");
    assert!(text.contains(&lines), "{text}");
}

#[test]
fn a_slice_can_be_inspected() {
    let unit = ptxjit("slice --kernel echo").arg(KERNELS).run().text();
    let listing = ptxjit("inspect - --json").run_with_stdin(unit).json();
    assert_eq!(listing["kernels"].as_array().unwrap().len(), 1);
    assert_eq!(listing["kernels"][0]["name"], "echo");
}

#[test]
fn bad_input_fails_with_its_cause() {
    for command in ["inspect", "slice --kernel k"] {
        ptxjit(command)
            .arg("-")
            .run_with_stdin(UNPARSABLE_PTX)
            .assert_fails(1, "<stdin>:4:8");
        ptxjit(command)
            .arg("-")
            .run_with_stdin("")
            .assert_fails(1, "empty");
        ptxjit(command)
            .arg("-")
            .run_with_stdin(b"\xff\xfe\0\x01")
            .assert_fails(1, "<stdin>");
        ptxjit(command)
            .arg("absent.ptx")
            .run()
            .assert_fails(1, "absent.ptx");
        ptxjit(command).arg("tests").run().assert_fails(1, "tests");
    }
    ptxjit("slice --kernel absent")
        .arg(KERNELS)
        .run()
        .assert_fails(1, "absent");
}

#[test]
fn any_file_name_works() {
    let folder = tempfile::tempdir().unwrap();
    for name in [&b"a b;$(c).ptx"[..], b"--json", b"%s%n\n", b"\xff.ptx"].map(OsStr::from_bytes) {
        fs::write(folder.path().join(name), KERNELS_PTX).unwrap();
        let listing = ptxjit("inspect --json --")
            .arg(name)
            .current_dir(&folder)
            .run()
            .json();
        assert_eq!(listing["unit_count"], 4, "{name:?}");
    }
}
