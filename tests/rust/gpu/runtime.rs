use std::any::Any;
use std::thread;

use ptxjit::half::f16;
use ptxjit::*;

use crate::support::{BROKEN_LINE, BROKEN_PTX, KERNELS_PTX, status_of};
use crate::{MODES, gpu};

fn load(gpu: &Context) -> Module {
    gpu.load_static(KERNELS_PTX, &JitOptions::new()).unwrap()
}

/// Launches the kernel `scale` on a stream.
fn scale(kernel: &Kernel, factor: f32, data: &mut Buffer<f32>, stream: &Stream) {
    let n = u32::try_from(data.len()).unwrap();
    let config = LaunchConfig::for_elements(n).with_stream(stream);
    // SAFETY: the kernel touches the first n floats.
    unsafe { kernel.launch(config, (factor, data, n)) }.unwrap();
}

#[test]
fn arguments_and_shape_reach_the_kernel() {
    let Some(gpu) = gpu() else { return };
    let module = load(&gpu);
    let (echo, shape) = (
        module.kernel("echo").unwrap(),
        module.kernel("shape").unwrap(),
    );
    let mut out = gpu.alloc::<u32>(7).unwrap();

    let args = (&mut out, 7u8, f16::ONE, ByValue([8u32, 9]));
    // SAFETY: the kernel writes four u32.
    unsafe { echo.launch(LaunchConfig::new(1, 1), args) }.unwrap();
    assert_eq!(out.to_vec().unwrap(), [7, 0x3c00, 8, 9, 0, 0, 0]);

    let list: Vec<&dyn KernelArg> = vec![&out];
    let config = LaunchConfig::new([2, 3, 4], [5, 6, 7]).with_shared_bytes(1024);
    // SAFETY: every thread writes the same seven u32.
    unsafe { shape.launch(config, &list) }.unwrap();
    assert_eq!(out.to_vec().unwrap(), [2, 3, 4, 5, 6, 7, 1024]);
}

#[test]
fn variables_are_the_ones_that_kernels_see() {
    let Some(gpu) = gpu() else { return };
    for mode in MODES {
        let module = gpu
            .load(KERNELS_PTX, &JitOptions::new().with_load_mode(mode))
            .unwrap();
        let counter = module.variable::<u32>("counter").unwrap();
        let mut steps = module.variable::<u32>("steps").unwrap();
        assert_eq!(steps.to_vec().unwrap(), [1, 2, 3]);
        steps.write(1, &[10]).unwrap();
        // SAFETY: the kernel only adds to the counter, atomically.
        unsafe {
            module
                .kernel("count")
                .unwrap()
                .launch(LaunchConfig::new(1, 4), ())
        }
        .unwrap();
        drop(module);
        assert_eq!(counter.to_vec().unwrap(), [47], "{mode}");
    }
}

#[test]
fn threads_share_a_module_and_compile_once() {
    let Some(gpu) = gpu() else { return };
    let module = load(&gpu);
    thread::scope(|scope| {
        for factor in (1..=8u8).map(f32::from) {
            let (gpu, module) = (&gpu, &module);
            scope.spawn(move || {
                let (kernel, stream) = (module.kernel("scale").unwrap(), gpu.stream().unwrap());
                let mut data = gpu.upload(&vec![1.0; 100_000]).unwrap();
                scale(&kernel, factor, &mut data, &stream);
                scale(&kernel, factor, &mut data, &stream);
                assert!(data.to_vec().unwrap().iter().all(|&x| x == factor * factor));
                stream.synchronize().unwrap();
            });
        }
    });
    assert_eq!(module.report().unwrap().units().len(), 1);
}

#[test]
fn prefetched_kernels_compile_once() {
    let Some(gpu) = gpu() else { return };
    let names = ["scale", "echo", "shape"];
    load(&gpu).prefetch(names).unwrap(); // This module is dropped while it compiles.

    let module = load(&gpu);
    assert_eq!(
        status_of(module.prefetch(["count", "absent"])),
        Status::NotFound
    );
    module.prefetch(names).unwrap();
    for name in names {
        assert_eq!(module.kernel(name).unwrap().name(), name);
    }
    let report = module.report().unwrap();
    assert_eq!(
        report.units().map(UnitReport::origin).collect::<Vec<_>>(),
        [Origin::Driver; 3]
    );
}

#[test]
fn handles_drop_in_any_order_under_running_work() {
    for order in 0..24 {
        let Some(gpu) = gpu() else { return };
        let (module, stream) = (load(&gpu), gpu.stream().unwrap());
        let kernel = module.kernel("scale").unwrap();
        let mut data = gpu.upload(&vec![1.5; 1 << 20]).unwrap();
        scale(&kernel, 2.0, &mut data, &stream);

        let mut handles: Vec<Box<dyn Any>> = vec![
            Box::new(gpu),
            Box::new(module),
            Box::new(stream),
            Box::new(kernel),
        ];
        // Read in the factorial base, `order` is a permutation.
        let mut rest = order;
        for left in (1..=handles.len()).rev() {
            handles.remove(rest % left);
            rest /= left;
        }
        assert!(
            data.to_vec().unwrap().iter().all(|&x| x == 3.0),
            "order {order}"
        );
    }
}

#[test]
fn raw_handles_can_be_adopted() {
    let Some(owner) = gpu() else { return };
    let (stream, data) = (
        owner.stream().unwrap(),
        owner.upload(&[1.0f32, 2.0]).unwrap(),
    );
    {
        // SAFETY: the owners outlive this block.
        let (gpu, stream, mut tail) = unsafe {
            let gpu = Context::adopt(owner.as_raw()).unwrap();
            let stream = gpu.adopt_stream(stream.as_raw()).unwrap();
            let tail = gpu.adopt_buffer(data.address() + 4, 1).unwrap();
            (gpu, stream, tail)
        };
        scale(
            &load(&gpu).kernel("scale").unwrap(),
            4.0,
            &mut tail,
            &stream,
        );
    }
    stream.synchronize().unwrap();
    assert_eq!(data.to_vec().unwrap(), [1.0, 8.0]);
}

#[test]
fn a_compile_error_has_the_line_of_the_file() {
    let Some(gpu) = gpu() else { return };
    for mode in MODES {
        let options = JitOptions::new()
            .with_name("broken.ptx")
            .with_load_mode(mode);
        let loaded = gpu.load(BROKEN_PTX, &options);
        let error = if mode == LoadMode::Lazy {
            let module = loaded.unwrap();
            module.kernel("good").unwrap();
            module.kernel("bad").unwrap_err()
        } else {
            loaded.unwrap_err()
        };
        assert_eq!(error.status(), Status::CompileFailed, "{mode}: {error}");
        assert_eq!(
            (error.file(), error.line()),
            (Some("broken.ptx"), Some(BROKEN_LINE)),
            "{mode}"
        );
        assert!(error.log().contains("foo"), "{mode}: {error}");
    }
}
