//! `load` and `run`. On the test driver a launch changes nothing, so buffers come back as given.

use serde_json::{Value, json};

use crate::harness::{Run, ptxjit, with_test_driver};
use crate::support::{BROKEN_LINE, BROKEN_PTX, CPP_NAMES_PTX, KERNELS, KERNELS_PTX};

const RUN_SHAPE: &str = "run --kernel shape --grid 2,3 --block 4,5,6 --shared 64 --arg";

fn compiled(report: &Value) -> Vec<&str> {
    let units = report["units"].as_array().unwrap().iter();
    let kernels = units.flat_map(|unit| unit["kernels"].as_array().unwrap());
    let mut names: Vec<_> = kernels.map(|name| name.as_str().unwrap()).collect();
    names.sort_unstable();
    names
}

#[test]
fn no_driver_is_a_failure() {
    ptxjit("load").arg(KERNELS).run().assert_fails(1, "driver");
    ptxjit(RUN_SHAPE)
        .args(["u32[7]", KERNELS])
        .run()
        .assert_fails(1, "driver");
}

#[test]
fn load_compiles_what_the_mode_says() {
    let Some(ptxjit) = with_test_driver() else {
        return;
    };
    let all = ["count", "echo", "scale", "shape"];
    for (words, mode, kernels) in [
        (
            "--kernel scale --kernel echo",
            "lazy",
            &["echo", "scale"][..],
        ),
        ("--mode lazy", "lazy", &[]),
        ("", "eager", &all),
        ("--kernel scale --kernel echo --mode whole", "whole", &all),
    ] {
        let report = ptxjit(&format!("load - --json {words}"))
            .run_with_stdin(KERNELS_PTX)
            .json();
        assert_eq!(report["mode"], mode);
        assert_eq!(compiled(&report), kernels);
        assert_eq!(report["image"], json!({"kind": "ptx", "target": "sm_80"}));
    }
    assert!(
        ptxjit("load --kernel scale")
            .arg(KERNELS)
            .run()
            .text()
            .contains("scale")
    );
}

#[test]
fn load_and_run_report_failures() {
    let Some(ptxjit) = with_test_driver() else {
        return;
    };
    ptxjit("load -")
        .run_with_stdin(BROKEN_PTX)
        .assert_fails(1, &format!("<stdin>:{BROKEN_LINE}"));
    ptxjit("load --kernel absent")
        .arg(KERNELS)
        .run()
        .assert_fails(1, "absent");
    ptxjit("load --device 7")
        .arg(KERNELS)
        .run()
        .assert_fails(1, "7");
    ptxjit(RUN_SHAPE)
        .args(["u32:1", KERNELS])
        .run()
        .assert_fails(1, "argument 1");
}

#[test]
fn run_prints_each_buffer() {
    let Some(ptxjit) = with_test_driver() else {
        return;
    };
    for (argument, printed) in [
        ("u32[2]", "u32[2] = 0, 0"),
        ("u8[0]", "u8[0] ="),
        ("i8[]:-128,127", "i8[2] = -128, 127"),
        (
            "u64[]:18446744073709551615",
            "u64[1] = 18446744073709551615",
        ),
        ("f16[]:0.5,-inf", "f16[2] = 0.5, -inf"),
        ("bf16[]:3", "bf16[1] = 3.0"),
        ("f64[]:1e300,nan", "f64[2] = 1e300, NaN"),
    ] {
        assert_eq!(
            ptxjit(RUN_SHAPE).args([argument, KERNELS]).run().text(),
            format!("arg 0: {printed}\n")
        );
    }
    let mut scale = ptxjit("run --kernel scale --kernel scale --grid 1 --block 32 --json");
    let result = scale
        .args([
            KERNELS,
            "--arg=f32:2.5",
            "--arg=f32[]:0.1,inf",
            "--arg=u32:2",
        ])
        .run()
        .json();
    assert_eq!(
        result["buffers"],
        json!([{"arg": 1, "type": "f32", "values": [0.1, "inf"]}])
    );
    assert_eq!(compiled(&result["report"]), ["scale"]);
}

#[test]
fn run_checks_the_launch() {
    let Some(ptxjit) = with_test_driver() else {
        return;
    };
    let run = |words: &str| {
        let scale = format!("run {KERNELS} -k scale --block 1 {words} -a f32[1] -a u32:1");
        ptxjit(&scale).run()
    };
    run("--grid 4 --cluster 2 --cooperative --shared 100000 -a f32:1").text();
    for (words, cause) in [
        (
            "--grid 1 -a f64:2.5",
            ".f32 (4 bytes), but an f64 (8 bytes)",
        ),
        ("--grid 1 -a u32:3", ".f32 (4 bytes), but an integer"),
        ("--grid 3 --cluster 2 -a f32:1", "does not divide"),
        ("--grid 1000000 --cooperative -a f32:1", "must run at once"),
    ] {
        run(words).assert_fails(1, cause);
    }
}

#[test]
fn load_and_run_take_cpp_names() {
    let Some(ptxjit) = with_test_driver() else {
        return;
    };
    let run = |words| ptxjit(words).run_with_stdin(CPP_NAMES_PTX);
    let report = run("load - --json -k scale<float> -k scale<double>").json();
    assert_eq!(compiled(&report), ["_Z5scaleIdEvPT_i", "_Z5scaleIfEvPT_i"]);
    run("run - -k scale<float> --grid 1 --block 1 -a f32[1] -a i32:1").text();
    run("load - -k scale").assert_fails(1, "scale<double>");
}
