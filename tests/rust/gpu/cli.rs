use std::env;
use std::fs::{self, File};
use std::process::Command;

use crate::support::{KERNELS_PTX, slicing};
use crate::{existing, gpu, images};

/// A function that runs the program on a line of words, and gives what it printed. Its standard
/// input is [`KERNELS_PTX`].
fn ptxjit() -> Option<impl Fn(&str) -> String> {
    gpu()?;
    // Under cargo, tests are in a folder beside the program.
    let beside = || {
        env::current_exe()
            .unwrap()
            .parent()
            .unwrap()
            .with_file_name("ptxjit")
    };
    let program = existing(env::var_os("PTXJIT_CLI").map_or_else(beside, Into::into))?;
    let stdin = tempfile::NamedTempFile::new().unwrap();
    fs::write(&stdin, KERNELS_PTX).unwrap();
    Some(move |words: &str| {
        let output = Command::new(&program)
            .args(words.split_whitespace())
            .stdin(File::open(&stdin).unwrap())
            .output()
            .unwrap();
        assert!(
            output.status.success(),
            "{words}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        String::from_utf8(output.stdout).unwrap()
    })
}

#[test]
fn run_prints_what_the_kernels_wrote() {
    let Some(ptxjit) = ptxjit() else { return };
    let scale = "--kernel scale --grid 1 --block 32 --arg f32:2.5 --arg f32[]:1,2,3 --arg u32:2";
    assert_eq!(
        ptxjit(&format!("run - {scale}")),
        "arg 1: f32[3] = 2.5, 5.0, 3.0\n"
    );
    let shape = "--kernel shape --grid 2,3 --block 4,5,6 --shared 1024 --arg u32[7]";
    assert_eq!(
        ptxjit(&format!("run - {shape}")),
        "arg 0: u32[7] = 2, 3, 1, 4, 5, 6, 1024\n"
    );
}

#[test]
fn run_launches_in_order() {
    let Some(ptxjit) = ptxjit() else { return };
    for (case, mode) in slicing::cases()
        .iter()
        .zip(["lazy", "eager", "whole"].iter().cycle())
    {
        let (path, kernels) = (case.path.display(), case.launch_order().join(" --kernel "));
        let words =
            format!("run {path} --mode {mode} --grid 1 --block 1 --arg u32[1] --kernel {kernels}");
        assert_eq!(
            ptxjit(&words),
            format!("arg 0: u32[1] = {}\n", case.expected()),
            "{words}"
        );
    }
}

#[test]
fn run_takes_a_fatbin() {
    let (Some(ptxjit), Some(images)) = (ptxjit(), images()) else {
        return;
    };
    let saxpy = "--kernel saxpy --grid 1 --block 32 -a f32:2 -a f32[]:1,2 -a f32[]:10,20 -a u32:2";
    let text = ptxjit(&format!("run {}/saxpy.fatbin {saxpy}", images.display()));
    assert!(text.ends_with("arg 2: f32[2] = 12.0, 24.0\n"), "{text}");
}

#[test]
fn link_writes_a_cubin_that_runs() {
    let (Some(ptxjit), Some(images)) = (ptxjit(), images()) else {
        return;
    };
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path().join("out.cubin");
    let (images, out) = (images.display(), out.display());
    let link = format!("link {images}/rdc/a.o {images}/rdc/libb.a -o {out}");
    ptxjit(&link);
    let run = format!("run {out} --kernel linked --grid 1 --block 1 --arg i32[1]");
    assert_eq!(ptxjit(&run), "arg 0: i32[1] = 47\n");

    ptxjit(&format!("{link} --target sm_86"));
    let listing = ptxjit(&format!("inspect {out} --json"));
    assert!(listing.contains(r#""target": "sm_86""#), "{listing}");
}

#[test]
fn load_reports_one_unit() {
    let Some(ptxjit) = ptxjit() else { return };
    let report = ptxjit("load - --kernel echo --json");
    assert!(
        report.contains(r#""mode": "lazy""#) && report.contains(r#""origin": "driver""#),
        "{report}"
    );
    assert!(
        report.contains(r#""echo""#) && !report.contains(r#""scale""#),
        "{report}"
    );
}

#[test]
fn doctor_describes_the_gpu() {
    let Some(ptxjit) = ptxjit() else { return };
    let gpu = ptxjit::Context::new(0).unwrap();
    let text = ptxjit("doctor");
    assert!(
        text.contains(&format!("{}, {}", gpu.device_name(), gpu.arch())),
        "{text}"
    );
    assert!(
        text.contains(&format!("CUDA {}", ptxjit::driver::version().unwrap())),
        "{text}"
    );
    assert!(
        text.contains(&format!("highest PTX:  {}", gpu.max_ptx_version().unwrap())),
        "{text}"
    );
}
