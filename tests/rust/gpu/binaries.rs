//! Cubins, fatbins, host files, PTX that is newer than the driver, and linking.

use ptxjit::{Context, JitOptions, LaunchConfig, Module, Origin, Status, Version};

use crate::{MODES, gpu, images, skip};

/// The `.version` of the files in `newer/`.
const NEWER: Version = Version { major: 9, minor: 2 };

/// The images hold cubins for sm_90 and no later.
fn hopper() -> Option<Context> {
    gpu().and_then(|gpu| match gpu.arch().number() {
        90 => Some(gpu),
        _ => skip("the GPU is not sm_90"),
    })
}

fn older_driver() -> Option<Context> {
    let gpu = gpu()?;
    if gpu.max_ptx_version().unwrap() >= NEWER {
        crate::support::skip("the driver takes the newest PTX that the tests have");
        return None;
    }
    Some(gpu)
}

#[track_caller]
fn check_saxpy(gpu: &Context, module: &Module) {
    let x = gpu.upload(&[1.0f32, 2.0, 3.0]).unwrap();
    let mut y = gpu.upload(&[10.0f32, 20.0, 30.0]).unwrap();
    let (saxpy, config) = (
        module.kernel("saxpy").unwrap(),
        LaunchConfig::for_elements(3),
    );
    // SAFETY: the first launch is refused, and the second touches three floats of each buffer.
    unsafe {
        let error = saxpy
            .launch(config, (2.0f64, &x, &mut y, 3u32))
            .unwrap_err();
        assert_eq!(error.status(), Status::InvalidLaunch);
        saxpy.launch(config, (2.0f32, &x, &mut y, 3u32)).unwrap();
    }
    assert_eq!(y.to_vec().unwrap(), [12.0, 24.0, 36.0]);
    assert_eq!(
        module.variable::<u32>("counter").unwrap().to_vec().unwrap(),
        [7]
    );
}

#[test]
fn every_kind_of_file_loads_and_runs() {
    let (Some(gpu), Some(images)) = (hopper(), images()) else {
        return;
    };
    for file in [
        "saxpy.cubin",
        "saxpy.fatbin",
        "saxpy.o",
        "saxpy.so",
        "saxpy.exe",
        "cuda13/speed.fatbin",
        "cuda13/size.fatbin",
    ] {
        // SAFETY: NVIDIA's tools wrote the file.
        let module =
            unsafe { gpu.load_binary_file(images.join(file), &JitOptions::new()) }.unwrap();
        check_saxpy(&gpu, &module);
        let report = module.report().unwrap();
        assert!(
            report.units().all(|unit| unit.origin() == Origin::Cubin),
            "{report}"
        );
    }
}

#[test]
fn newer_ptx_runs_with_a_lower_version() {
    let (Some(gpu), Some(images)) = (older_driver(), images()) else {
        return;
    };
    for mode in MODES {
        let options = JitOptions::new().with_load_mode(mode);
        let module = gpu
            .load_file(images.join("newer/saxpy.ptx"), &options)
            .unwrap();
        check_saxpy(&gpu, &module);
        for unit in module.report().unwrap().units() {
            assert_eq!(unit.lowered_version(), gpu.max_ptx_version().ok(), "{mode}");
        }
    }
}

#[test]
fn newer_ptx_that_cannot_be_lowered_names_both_versions() {
    let (Some(gpu), Some(images)) = (older_driver(), images()) else {
        return;
    };
    // `needs` uses an instruction of PTX 9.1.
    let limit = gpu.max_ptx_version().unwrap();
    let lowering_helps = limit.major == 9 && limit.minor >= 1;
    for (kernel, lower) in [("saxpy", false), ("needs", !lowering_helps)] {
        let options = JitOptions::new().with_allow_version_lowering(lower);
        let module = gpu.load_file(images.join(format!("newer/{kernel}.ptx")), &options);
        let error = module.and_then(|module| module.kernel(kernel)).unwrap_err();
        assert_eq!(error.status(), Status::DriverTooOld, "{error}");
        let written = ptxjit::Source::read_file(images.join(format!("newer/{kernel}.ptx")))
            .unwrap()
            .version();
        for version in [written.unwrap(), limit] {
            assert!(error.message().contains(&version.to_string()), "{error}");
        }
    }
}

#[test]
fn files_that_call_each_other_link_and_run() {
    let (Some(gpu), Some(images)) = (hopper(), images()) else {
        return;
    };
    let options = JitOptions::new();
    for (a, b) in [
        ("a.ptx", "b.ptx"),
        ("a.cubin", "b.fatbin"),
        ("a.o", "b.o"),
        ("a.ptx", "libb.a"),
    ] {
        let mut linker = gpu.linker(&options).unwrap();
        let mut out = gpu.alloc::<i32>(1).unwrap();
        // SAFETY: nvcc wrote the inputs, and the kernel writes one int.
        unsafe {
            linker.add_file(images.join("rdc").join(a)).unwrap();
            let error = linker.link().unwrap_err();
            assert_eq!(error.status(), Status::LinkFailed, "{error}");
            assert!(error.message().contains("twice"), "{error}");

            linker.add_file(images.join("rdc").join(b)).unwrap();
            let module = gpu
                .load_binary(linker.link().unwrap().cubin(), &options)
                .unwrap();
            let kernel = module.kernel("linked").unwrap();
            kernel.launch(LaunchConfig::new(1, 1), (&mut out,)).unwrap();
        }
        assert_eq!(out.to_vec().unwrap(), [47], "{a} and {b}");
    }
}
