//! The commands on cubins, fatbins and host files. They run in the folder of the images.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use crate::harness::{Run, ptxjit, with_test_driver};
use crate::support::{contains, images};

fn within(folder: &Path, mut command: Command) -> Command {
    command.current_dir(folder);
    command
}

/// Such as `cubin sm_90`.
fn label(image: &Value) -> String {
    let field = |name: &str| image[name].as_str().unwrap();
    format!("{} {}", field("kind"), field("target"))
}

fn names_in(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).unwrap();
    let names = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let mut names: Vec<_> = names.collect();
    names.sort();
    names
}

#[test]
fn inspect_lists_images() {
    let Some(images) = images() else { return };
    let ptxjit = |words| within(&images, ptxjit(words));
    let fatbin = fs::read(images.join("cuda13/size.fatbin")).unwrap();
    let listing = ptxjit("inspect - --json").run_with_stdin(fatbin).json();
    let labels: Vec<_> = listing["images"]
        .as_array()
        .unwrap()
        .iter()
        .map(label)
        .collect();
    assert_eq!(labels, ["cubin sm_80", "cubin sm_90", "ptx sm_80"]);
    let ptx = &listing["images"][2];
    assert_eq!(
        (&ptx["compression"], &ptx["ptx_version"]),
        (&json!("zstd"), &json!("9.0"))
    );
    assert!(ptx["stored_size"].as_u64() < ptx["size"].as_u64());

    for (words, expected) in [
        ("inspect two.so", "fatbins: 2"),
        ("inspect options/fmad.fatbin", "fmad"),
        ("inspect lto.fatbin", "nvvm"),
        ("inspect saxpy.cubin", "sm_90"),
    ] {
        let text = ptxjit(words).run().text();
        assert!(text.contains(expected), "{text}");
    }
}

#[test]
fn select_says_which_image_loads() {
    let Some(images) = images() else { return };
    let ptxjit = |words: &str| within(&images, ptxjit(words));
    for (words, expected) in [
        (
            "saxpy.fatbin --target 90 --fallback prefer-ptx",
            "cubin sm_90",
        ),
        ("saxpy.exe --target sm_86", "cubin sm_80"),
        ("saxpy.o --target sm_86 --fallback prefer-ptx", "ptx sm_80"),
        ("rows/ptx90+ptx90a.fatbin --target 90", "ptx sm_90a"),
        ("saxpy.ptx --target 121", "ptx sm_80"),
    ] {
        let report = ptxjit(&format!("select --json {words}")).run().json();
        assert_eq!(label(&report["chosen"]), expected, "{words}");
        let images = report["images"].as_array().unwrap();
        assert!(
            images
                .iter()
                .all(|image| image["reason"].as_str().unwrap() != "")
        );
        assert_eq!(
            images
                .iter()
                .filter(|image| image["chosen"] == true)
                .count(),
            1
        );
    }
    let text = ptxjit("select saxpy.fatbin --target 90").run().text();
    assert!(
        text.starts_with("chosen: image 2 (cubin, sm_90)\n"),
        "{text}"
    );
    ptxjit("select saxpy.fatbin --target 75")
        .run()
        .assert_fails(1, "compute_75");
    ptxjit("select two.so --target 75")
        .run()
        .assert_fails(1, "2 fatbins");
    ptxjit("select two.so --target 90 --fatbin 2")
        .run()
        .assert_fails(1, "fatbin");
}

#[test]
fn select_fails_only_if_no_fatbin_has_an_image() {
    let Some(images) = images() else { return };
    let files = ["rows/cubin80.fatbin", "rows/cubin80+ptx75.fatbin"];
    let both = files
        .map(|file| fs::read(images.join(file)).unwrap())
        .concat();
    let report = ptxjit("select - --target 90 --json")
        .run_with_stdin(&both)
        .json();
    assert_eq!(label(&report["chosen"]), "ptx sm_75");
    assert_eq!(report["fatbins"][0]["chosen"], Value::Null);
    assert_eq!(report["fatbins"][1]["chosen"], report["chosen"]);
    ptxjit("select - --target 90 --fatbin 0")
        .run_with_stdin(&both)
        .assert_fails(1, "sm_80");
}

#[test]
fn extract_writes_files_of_their_own() {
    let Some(images) = images() else { return };
    let folder = tempfile::tempdir().unwrap();
    let extract = |file: &str, to: &str| {
        let mut command = within(folder.path(), ptxjit("extract -o"));
        command.arg(to).arg(images.join(file)).run().text()
    };
    assert_eq!(
        extract("saxpy.so", "a/b"),
        "a/b/saxpy.0.sm_80.ptx\na/b/saxpy.1.sm_80.cubin\na/b/saxpy.2.sm_90.cubin\n"
    );
    assert_eq!(
        fs::read(folder.path().join("a/b/saxpy.2.sm_90.cubin")).unwrap(),
        fs::read(images.join("saxpy.cubin")).unwrap()
    );
    let mut slice = within(
        folder.path(),
        ptxjit("slice a/b/saxpy.0.sm_80.ptx --kernel saxpy"),
    );
    assert!(slice.run().text().contains(".entry saxpy"));

    extract("two.so", "two");
    assert_eq!(names_in(&folder.path().join("two")).len(), 6);
    assert_eq!(extract("lto.fatbin", "lto"), "");
}

#[test]
fn extract_carries_on_past_a_damaged_image() {
    let Some(images) = images() else { return };
    let mut fatbin = fs::read(images.join("cuda13/size.fatbin")).unwrap();
    let zstd_frame = fatbin
        .windows(4)
        .position(|bytes| bytes == b"\x28\xb5\x2f\xfd");
    fatbin[zstd_frame.unwrap()] = 0;
    let folder = tempfile::tempdir().unwrap();
    let ran = ptxjit("extract - -o")
        .arg(folder.path())
        .run_with_stdin(fatbin);
    ran.assert_exits(1, "image 0 (cubin, sm_80)");
    assert_eq!(
        names_in(folder.path()),
        ["stdin.1.sm_90.cubin", "stdin.2.sm_80.ptx"]
    );
}

#[test]
fn the_wrong_kind_of_file_fails_with_the_way_out() {
    let Some(images) = images() else { return };
    let ptxjit = |words| within(&images, ptxjit(words));
    for words in ["inspect", "select --target 90", "extract -o /dev/null"] {
        ptxjit(words)
            .arg("host.o")
            .run()
            .assert_fails(1, "no device code");
    }
    let object = fs::read(images.join("saxpy.o")).unwrap();
    for words in ["fmt", "compile --target 90 -o -"] {
        ptxjit(words)
            .arg("saxpy.fatbin")
            .run()
            .assert_fails(1, "ptxjit extract");
        ptxjit(words)
            .arg("-")
            .run_with_stdin(&object)
            .assert_fails(1, "ptxjit extract");
    }
}

#[test]
fn an_archives_pieces_do_not_shift_the_numbers_that_a_load_takes() {
    let (Some(images), Some(ptxjit)) = (images(), with_test_driver()) else {
        return;
    };
    let load = ptxjit("load rdc/merged-first.ar --json -k saxpy");
    let report = within(&images, load).run().json();
    assert_eq!(
        report["units"][0]["kernels"],
        json!(["add_counter", "saxpy"])
    );
}

#[test]
fn load_reports_what_it_took() {
    if !crate::support::has_newer_images() {
        return;
    }
    let (Some(images), Some(ptxjit)) = (images(), with_test_driver()) else {
        return;
    };
    let ptxjit = |words| within(&images, ptxjit(words));
    let fatbin = fs::read(images.join("saxpy.fatbin")).unwrap();
    let report = ptxjit("load - --json --max-registers 32")
        .run_with_stdin(fatbin)
        .json();
    assert_eq!(label(&report["image"]), "cubin sm_90");
    assert_eq!(report["selection"].as_array().unwrap().len(), 3);
    assert_eq!(report["inapplicable_options"], json!(["max_registers"]));
    assert_eq!(report["units"][0]["origin"], "cubin");

    let report = ptxjit("load newer/saxpy.ptx --json").run().json();
    assert_eq!(report["units"][0]["lowered_version"], "9.0");
    ptxjit("load newer/saxpy.ptx --no-version-lowering")
        .run()
        .assert_fails(1, "9.5");
    ptxjit("load rows/cubin80.fatbin")
        .run()
        .assert_fails(1, "compute_90");
    ptxjit("load two.so").run().assert_fails(1, "--fatbin N");
    let run = "run two.so --fatbin 1 --kernel other --grid 1 --block 1 --arg u32[1]";
    assert_eq!(ptxjit(run).run().text(), "arg 0: u32[1] = 0\n");
}

#[test]
fn link_writes_a_cubin_for_the_target() {
    let (Some(images), Some(ptxjit)) = (images(), with_test_driver()) else {
        return;
    };
    let ptxjit = |words: &str| within(&images, ptxjit(words));
    let object = fs::read(images.join("rdc/a.o")).unwrap();
    let cubin = ptxjit("link - rdc/libb.a --target 86 -o -")
        .run_with_stdin(object)
        .bytes();
    let listing = ptxjit("inspect - --json").run_with_stdin(cubin).json();
    assert_eq!(label(&listing["images"][0]), "cubin sm_86");

    for (fallback, taken) in [
        ("prefer-ptx", "mark_ptx80"),
        ("prefer-binary", "mark_cubin80"),
    ] {
        let words = format!("link links/cubin80+ptx80.fatbin -t 86 --fallback {fallback} -o -");
        assert!(contains(&ptxjit(&words).run().bytes(), taken), "{words}");
    }
    ptxjit("link rdc/a.o -o -").run().assert_fails(1, "twice");
}
