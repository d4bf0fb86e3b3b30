use std::fs;

use serde_json::json;

use crate::harness::{Run, ptxjit, with_test_driver};
use crate::support::{contains, has_nvrtc, has_ptxas};

const KERNELS: &str = "tests/fixtures/cuda/kernels.cu";

#[test]
fn compile_takes_folders_and_defines_and_makes_each_kind() {
    if !has_nvrtc() {
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("inc")).unwrap();
    fs::write(folder.path().join("inc/v.h"), "#define V 40").unwrap();
    let text =
        "#include <v.h>\nextern \"C\" __global__ void k(int *out) { int idle; *out = V + A + B; }";
    fs::write(folder.path().join("a.cu"), text).unwrap();
    let compile = |words: &str| {
        let words = format!("compile -I inc -DA=2 -D B --std c++20 -t 90 {words}");
        ptxjit(&words).current_dir(&folder).run_with_stdin(text)
    };
    for (out, start) in [("a.ptx", "//"), ("a.cubin", "\x7fELF")] {
        compile(&format!("a.cu -o {out}")).assert_exits(0, "\"idle\"");
        assert!(
            fs::read(folder.path().join(out))
                .unwrap()
                .starts_with(start.as_bytes())
        );
    }
    assert!(
        compile("- --cuda --emit ptx -o -")
            .stdout()
            .contains(", 43;")
    );
    compile("a.cu -o a.ltoir").assert_exits(0, "");
    compile("a.ptx -o b.cubin").assert_fails(2, "no input is a .cu file");
    ptxjit("link a.ltoir -t 90 -o linked.cubin")
        .current_dir(&folder)
        .run()
        .assert_exits(0, "");
    assert!(contains(
        &fs::read(folder.path().join("linked.cubin")).unwrap(),
        ".text.k"
    ));
    ptxjit("compile a.cu -t 90 -o b.cubin")
        .current_dir(&folder)
        .run()
        .assert_fails(1, "--> a.cu:1");
}

#[test]
fn flags_are_taken_as_they_are_typed_for_nvcc() {
    if !has_nvrtc() {
        return;
    }
    let text = "#ifdef GONE\n#error\n#endif\nstatic_assert(__cplusplus / 100 == 2020, \"\");\n\
        __global__ void k(float *x) { *x = sinf(*x); }";
    let flags = "-std=c++20 --use_fast_math -lineinfo -DGONE -UGONE --expt-relaxed-constexpr";
    for (compiler, name) in [("auto", "by NVRTC"), ("nvcc", "by nvcc")] {
        let words =
            format!("compile - --cuda -t 90 --emit ptx -o - -v --compiler {compiler} {flags}");
        let ran = ptxjit(&words).run_with_stdin(text);
        ran.assert_exits(0, name);
        assert!(ran.stdout().contains("sin.approx") && ran.stdout().contains(".loc"));
    }
}

#[test]
fn compile_and_inspect_take_one_instance() {
    if !has_nvrtc() || !has_ptxas() {
        return;
    }
    let cubin = ptxjit(&format!("compile {KERNELS} -k scale<float,4> -t 90 -o -"))
        .run()
        .bytes();
    assert!(contains(&cubin, "_Z5scaleIfLi4EEvPT_") && !contains(&cubin, "read_bias"));
    let listing = ptxjit(&format!("inspect {KERNELS} --instance add<1> --json"))
        .run()
        .json();
    assert_eq!(listing["kernels"].as_array().unwrap().len(), 7);
    assert!(
        ptxjit(&format!("inspect {KERNELS} --why add<1>"))
            .run()
            .text()
            .contains("counter")
    );
}

#[test]
fn pack_and_link_need_no_gpu() {
    if !has_nvrtc() || !has_ptxas() {
        return;
    }
    let fatbin = ptxjit(&format!("pack {KERNELS} -t 80,90 -o -"))
        .run()
        .bytes();
    let listing = ptxjit("inspect - --json").run_with_stdin(fatbin).json();
    assert_eq!(listing["images"].as_array().unwrap().len(), 3);
    let cubin = ptxjit("link tests/images/a.cu tests/images/b.cu -t 90 -o -")
        .run()
        .bytes();
    assert!(contains(&cubin, ".text.linked"));
}

#[test]
fn load_and_run_use_what_was_warmed() {
    let Some(on_driver) = with_test_driver().filter(|_| has_nvrtc() && has_ptxas()) else {
        return;
    };
    let folder = tempfile::tempdir().unwrap();
    let run = |words: &str| {
        let mut command = on_driver(&format!("{words} {KERNELS} --json"));
        command
            .env("PTXJIT_CACHE_DIR", &*folder.path().join("cache"))
            .env_remove("PTXJIT_CACHE_DISABLE")
            .run()
            .json()
    };
    assert_eq!(run("cache warm -t 90 --instance add<1>")["failed"], 0);
    let report = run("load -k add<1> -k peek");
    assert_eq!(report["compiles"].as_array().unwrap().len(), 1);
    assert_eq!(report["compiles"][0]["from_cache"], true);
    assert_eq!(report["units"][0]["origin"], "disk_cache");

    let ran = run("run --one-kernel -k one --grid 1 --block 1 -a u32[1]");
    assert_eq!(ran["report"]["units"][0]["kernels"], json!(["one"]));
    assert!(
        ran["report"]["compiles"][1]["compiler"]
            .as_str()
            .unwrap()
            .starts_with("nvJitLink")
    );
}

#[test]
fn doctor_shows_each_compiler_or_why_there_is_none() {
    let missing = ptxjit("doctor --json")
        .env("PTXJIT_NVRTC", "/nowhere")
        .run()
        .json();
    assert!(missing["nvrtc"].is_null());
    assert!(
        missing["why_no_nvrtc"]
            .as_str()
            .unwrap()
            .contains("/nowhere")
    );
    let missing = ptxjit("doctor --json")
        .env("PTXJIT_NVCC", "/nowhere")
        .run()
        .json();
    assert!(
        missing["nvcc"].is_null()
            && missing["why_no_nvcc"]
                .as_str()
                .unwrap()
                .contains("/nowhere")
    );
    if has_nvrtc() {
        let found = ptxjit("doctor --json").run().json();
        assert!(
            found["nvcc"]["version"]
                .as_str()
                .unwrap()
                .starts_with("13.")
        );
        assert!(
            found["nvrtc"]["path"]
                .as_str()
                .unwrap()
                .contains("libnvrtc.so")
        );
    }
}
