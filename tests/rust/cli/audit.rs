use std::fs;
use std::os::unix::fs::symlink;
use std::process::Command;

use serde_json::{Value, json};

use crate::harness::{Run, among_images, ptxjit};
use crate::packages::zip_of;
use crate::support::{KERNELS_PTX, images, test_driver};

#[test]
fn each_target_gets_a_line_with_its_remedy() {
    let Some(ptxjit) = among_images() else { return };
    let ran = ptxjit("audit two.so host.o --target 8.6;12.0+PTX -t sm75").run();
    ran.assert_exits(1, "1 file cannot run");
    let text = ran.stdout();
    let lines: Vec<_> = text.lines().collect();
    assert_eq!(lines.len(), 4, "{text}");
    assert_eq!(lines[0], "two.so: sm_86: runs as it is");
    assert!(lines[1].starts_with("two.so: sm_120: will be compiled (2 modules, 3 kernels, "));
    assert!(lines[1].contains("ptxjit exec"));
    assert!(lines[2].starts_with("two.so: sm_75: cannot run") && lines[2].contains("code=sm_75"));
    assert_eq!(lines[3], "host.o: holds no device code");
}

#[test]
fn compiling_fails_a_job_only_if_asked_to() {
    let Some(ptxjit) = among_images() else { return };
    let report = ptxjit("audit saxpy.ptx -t 90 --json").run().json();
    let result = &report["files"][0]["results"][0];
    let size = fs::metadata(images().unwrap().join("saxpy.ptx"))
        .unwrap()
        .len();
    assert_eq!(
        (&result["verdict"], &result["compiled_bytes"]),
        (&json!("compiles"), &json!(size))
    );
    ptxjit("audit saxpy.ptx -t 90 --fail-on-compile")
        .run()
        .assert_exits(1, "1 file will be compiled");
    ptxjit("audit saxpy.exe -t 90 --fail-on-compile")
        .run()
        .text();
}

#[test]
fn the_default_target_is_this_machine() {
    if !crate::support::has_newer_images() {
        return;
    }
    let (Some(ptxjit), Some(driver)) = (among_images(), test_driver()) else {
        return;
    };
    ptxjit("audit saxpy.so")
        .run()
        .assert_fails(1, "--target sm_90");
    let ran = ptxjit("audit saxpy.so newer/saxpy.fatbin newer/mixed.fatbin --json")
        .env("PTXJIT_DRIVER", &driver)
        .run();
    ran.assert_exits(1, "1 file cannot run");
    let report: Value = serde_json::from_str(&ran.stdout()).unwrap();
    assert_eq!(report["targets"], json!(["sm_90"]));
    let result = |file: usize| &report["files"][file]["results"][0];
    assert_eq!(
        [0, 1, 2].map(|file| result(file)["verdict"].as_str().unwrap()),
        ["runs", "cannot_run", "compiles"]
    );
    assert!(result(1)["remedy"].as_str().unwrap().contains("CUDA 13.5"));
    let text = ptxjit("audit newer/saxpy.ptx -t native,80")
        .env("PTXJIT_DRIVER", &driver)
        .run()
        .stdout();
    assert!(
        text.contains("sm_90: cannot run") && text.contains("sm_80: will be compiled"),
        "{text}"
    );
}

#[test]
fn folders_and_wheels_are_searched_and_lookalikes_passed_over() {
    let Some(images) = images() else { return };
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path();
    let library = fs::read(images.join("saxpy.so")).unwrap();
    let dll = fs::read(images.join("containers/saxpy.dll")).unwrap();
    fs::create_dir(root.join("lib")).unwrap();
    fs::write(root.join("lib/libk.so.1"), &library).unwrap();
    fs::copy(images.join("host.o"), root.join("host.o")).unwrap();
    fs::write(root.join("MZ.txt"), "MZ is Mozambique").unwrap();
    fs::write(root.join("song.ptx"), [3, 0, 1, 0xFF]).unwrap();
    for (link, to) in [
        ("lib/libk.so", "libk.so.1"),
        ("lib/up", ".."),
        ("gone", "nowhere"),
        ("self", "self"),
    ] {
        symlink(to, root.join(link)).unwrap();
    }
    assert!(
        std::process::Command::new("mkfifo")
            .arg(root.join("pipe"))
            .status()
            .unwrap()
            .success()
    );
    let wheel = zip_of(&[("k/__init__.py", b"pass"), ("k/\x1b[2J\n.dll", &dll)]);
    fs::write(root.join("k.whl"), wheel).unwrap();

    let audit = |flags: &str| {
        ptxjit(&format!("audit . -t 90 {flags}"))
            .current_dir(root)
            .env("TMPDIR", root.join("lib"))
            .run()
    };
    assert_eq!(
        audit("").text(),
        "./k.whl!k/\\u001b[2J\\n.dll: sm_90: runs as it is\n./lib/libk.so.1: sm_90: runs as it is\n"
    );
    assert_eq!(
        audit("--json").json()["files"][0]["member"],
        "k/\x1b[2J\n.dll"
    );
    assert_eq!(fs::read_dir(root.join("lib")).unwrap().count(), 3);
}

#[test]
fn what_cannot_be_read_is_named_and_the_rest_is_audited() {
    let Some(images) = images() else { return };
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path();
    let fatbin = fs::read(images.join("saxpy.fatbin")).unwrap();
    fs::write(root.join("good.fatbin"), &fatbin).unwrap();
    fs::write(root.join("cut.fatbin"), &fatbin[..200]).unwrap();
    fs::write(root.join("cut.whl"), "PK\x03\x04").unwrap();
    let ran = ptxjit("audit . absent /dev/zero -t 90")
        .current_dir(root)
        .run();
    for cause in [
        "cut.fatbin",
        "cut.whl",
        "absent",
        "/dev/zero",
        "4 files could not be read",
    ] {
        ran.assert_exits(1, cause);
    }
    assert_eq!(ran.stdout(), "./good.fatbin: sm_90: runs as it is\n");
}

#[test]
fn a_file_is_found_by_whichever_name_tells_what_it_is() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("blob"), KERNELS_PTX).unwrap();
    symlink("blob", folder.path().join("k.ptx")).unwrap();
    let ran = ptxjit("audit -t 90 --fail-on-compile")
        .arg(folder.path())
        .run();
    ran.assert_exits(1, "1 file will be compiled");
}

#[test]
fn a_library_of_device_functions_is_judged_by_those() {
    let Some(ptxjit) = among_images() else { return };
    let text = ptxjit("audit rdc/libb.a -t 75,80,90").run().stdout();
    for verdict in [
        "sm_75: cannot run",
        "sm_80: will be compiled",
        "sm_90: runs as it is",
    ] {
        assert!(text.contains(verdict), "{text}");
    }
}

/// The result for one file of the images, and its remedy.
fn result_of(file: &str, target: &str) -> Option<(Value, String)> {
    let output = among_images()?(&format!("audit {file} -t {target} --json"))
        .run()
        .stdout();
    let result = serde_json::from_str::<Value>(&output).unwrap()["files"][0]["results"][0].take();
    let remedy = result["remedy"].as_str().unwrap_or_default().to_owned();
    Some((result, remedy))
}

#[test]
fn a_device_linked_program_is_compiled_from_its_pieces() {
    let Some((result, remedy)) = result_of("rdc/program", "120") else {
        return;
    };
    assert_eq!(result["verdict"], "compiles");
    assert_eq!(result["compiled_kernels"], 1);
    assert!(result["linked_modules"].as_u64() >= Some(2), "{result}");
    assert!(
        remedy.contains("helps less with device-linked code"),
        "{remedy}"
    );
    let (archive, _) = result_of("rdc/linked.ar", "120").unwrap();
    assert_eq!(
        [&archive["linked_modules"], &archive["unusable_modules"]],
        [2, 0]
    );
    assert_eq!(result_of("rdc/program", "90").unwrap().0["verdict"], "runs");
    assert_eq!(
        result_of("rdc/program", "75").unwrap().0["verdict"],
        "cannot_run"
    );
    let listed = among_images().unwrap()("inspect rdc/program --json")
        .run()
        .json();
    let has_kernel =
        |image: &Value| image["kind"] == "ptx" && image["kernels"][0]["name"] == "linked";
    assert!(listed["images"].as_array().unwrap().iter().any(has_kernel));
}

#[test]
fn code_among_a_programs_data_is_found() {
    let Some((text, _)) = result_of("programs/holds-ptx", "90") else {
        return;
    };
    assert_eq!(text["verdict"], "compiles");
    assert_eq!(
        [&text["embedded_modules"], &text["compiled_kernels"]],
        [1, 2]
    );
    for (target, verdict) in [("90", "runs"), ("120", "compiles"), ("75", "cannot_run")] {
        for file in ["programs/holds-fatbin", "programs/holds-fatbin-by-nvcc"] {
            assert_eq!(result_of(file, target).unwrap().0["verdict"], verdict);
        }
    }
}

#[test]
fn a_file_that_opens_the_driver_is_not_said_to_hold_nothing() {
    let Some(ptxjit) = among_images() else { return };
    for file in [
        "opens-driver",
        "opens-driver-by-nvcc",
        "holds-cubin",
        "holds-many",
    ] {
        let text = ptxjit(&format!("audit programs/{file} -t 90")).run().text();
        assert!(
            text.contains("cannot be judged here; only a run under `ptxjit exec --summary`"),
            "{text}"
        );
    }
}

#[test]
fn exec_is_not_advised_for_the_cuda_11_runtime() {
    let Some((old, remedy)) = result_of("programs/on-runtime-11", "120") else {
        return;
    };
    assert_eq!(old["old_runtime_modules"], 1);
    assert!(remedy.starts_with("`ptxjit exec` cannot help"), "{remedy}");
    for file in ["saxpy.so", "programs/on-static-runtime", "saxpy.o"] {
        let (_, remedy) = result_of(file, "120").unwrap();
        assert!(
            remedy.starts_with("that is too little to gain"),
            "{file}: {remedy}"
        );
    }
}

#[test]
fn tile_ir_is_compiled_by_the_driver() {
    if !crate::support::has_newer_images() {
        return;
    }
    for target in ["90", "120"] {
        let Some((result, remedy)) = result_of("newer/tile", target) else {
            return;
        };
        assert_eq!(
            (&result["verdict"], &result["tile_modules"]),
            (&json!("compiles"), &json!(1))
        );
        assert!(remedy.contains("cannot help with Tile IR"), "{remedy}");
    }
}

#[test]
fn a_great_deal_of_ptx_stands_out() {
    let folder = tempfile::tempdir().unwrap();
    let large = format!("{KERNELS_PTX}{}", " ".repeat(65 << 20));
    fs::write(folder.path().join("large.ptx"), large).unwrap();
    fs::write(folder.path().join("small.ptx"), KERNELS_PTX).unwrap();
    let text = ptxjit("audit . -t 90").current_dir(&folder).run().text();
    let warned: Vec<_> = text.lines().map(|line| line.contains("MINUTES")).collect();
    assert_eq!(warned, [true, false, false], "{text}");
    assert!(text.contains("MINUTES: start the program with `ptxjit exec`"));
    assert!(text.ends_with("MiB are in ./large.ptx\n"), "{text}");
}

#[test]
fn relocatable_code_hides_no_module_that_cannot_run() {
    let Some((ordinary, _)) = result_of("rdc/with-ordinary.ar", "120") else {
        return;
    };
    assert_eq!(ordinary["unusable_modules"], 1);
    assert_eq!(
        result_of("rdc/with-embedded.ar", "90").unwrap().0["verdict"],
        "cannot_run"
    );
}

#[test]
fn merged_objects_count_as_an_archive_of_them_does() {
    let Some((merged, _)) = result_of("rdc/with-ordinary.merged", "80") else {
        return;
    };
    assert_eq!(merged["verdict"], "compiles");
    for archive in ["rdc/with-ordinary.ar", "rdc/merged.ar"] {
        assert_eq!(merged, result_of(archive, "80").unwrap().0, "{archive}");
    }
}

#[test]
fn a_device_link_that_is_merged_in_counts_as_a_programs_does() {
    for (target, verdict) in [("90", "runs"), ("120", "compiles")] {
        let Some((member, _)) = result_of("rdc/linked-merged.ar", target) else {
            return;
        };
        assert_eq!(member["verdict"], verdict);
        assert_eq!(member, result_of("rdc/linked.merged", target).unwrap().0);
    }
}

#[test]
fn a_stripped_library_may_await_its_device_link() {
    let Some((result, _)) = result_of("rdc/unlinked.stripped", "90") else {
        return;
    };
    assert_eq!(result["verdict"], "compiles");
}

#[test]
fn an_excluded_name_does_not_hide_the_files_other_names() {
    let Some(images) = images() else { return };
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("build")).unwrap();
    fs::copy(images.join("saxpy.so"), folder.path().join("build/k.so")).unwrap();
    symlink("build", folder.path().join("lib")).unwrap();
    let ran = ptxjit("audit . -t 90 --exclude build/")
        .current_dir(&folder)
        .run();
    assert_eq!(ran.text(), "./lib/k.so: sm_90: runs as it is\n");
}

#[test]
fn code_that_the_hosts_lto_hides_fails_the_check() {
    let Some(ptxjit) = among_images() else { return };
    for file in ["host-lto", "host-lto-merged"] {
        ptxjit(&format!("audit programs/{file} -t 90"))
            .run()
            .assert_exits(1, "was built with -flto");
    }
}

#[test]
fn bitcode_fails_the_check_if_it_registers_device_code() {
    let Some(images) = images() else { return };
    let folder = tempfile::tempdir().unwrap();
    for (symbol, code, told) in [("plain", 0, 0), ("__cudaRegisterFatBinary", 1, 2)] {
        let bitcode = [b"BC\xC0\xDE\0", symbol.as_bytes()].concat();
        fs::write(folder.path().join("lto.o"), bitcode).unwrap();
        let mut archive = Command::new("ar");
        archive.args(["rcS", "mixed.a", "lto.o"]);
        archive.arg(images.join("rdc/a.o"));
        archive.current_dir(&folder).run().text();
        let ran = ptxjit("audit . -t 90").current_dir(&folder).run();
        ran.assert_exits(code, "");
        assert_eq!(ran.stderr().matches("lto.o").count(), told);
        ptxjit("inspect mixed.a").current_dir(&folder).run().text();
    }
}

#[test]
fn excluding_every_path_is_no_pass() {
    ptxjit("audit tests Makefile -t 90 --exclude tests/ --exclude Make")
        .run()
        .assert_exits(2, "leaves out every path");
    let ran = ptxjit("audit tests abi -t 90 --exclude tests/").run();
    assert_eq!(ran.text(), "found no device code in what is not excluded\n");
}
