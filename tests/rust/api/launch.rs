//! Launches, events and arrays, on the test driver.

use std::ffi::c_void;
use std::ptr;

use ptxjit::half::f16;
use ptxjit::hiprt::hipArray_Format::*;
use ptxjit::*;

use crate::allocations;
use crate::runtime::{last_args, last_launch, on_test_driver};
use crate::support::{CPP_NAMES_PTX, KERNELS, assert_refused, status_of};

fn kernel(gpu: &Context, name: &str) -> Kernel {
    gpu.load_file(KERNELS, &JitOptions::new())
        .unwrap()
        .kernel(name)
        .unwrap()
}

/// A kernel with `count` parameters of one type.
fn taking(gpu: &Context, count: usize, ptx_type: &str) -> Kernel {
    let params: Vec<_> = (0..count)
        .map(|i| format!(".param {ptx_type} p{i}"))
        .collect();
    let params = params.join(", ");
    let ptx =
        format!(".version 7.8\n.target sm_80\n.address_size 64\n.entry k({params}) {{ ret; }}");
    gpu.load(&ptx, &JitOptions::new())
        .unwrap()
        .kernel("k")
        .unwrap()
}

/// Only for the test driver, which runs nothing.
fn launch(kernel: &Kernel, args: impl KernelArgs) -> Result<()> {
    // SAFETY: no kernel runs.
    unsafe { kernel.launch(LaunchConfig::new(1, 1), args) }
}

on_test_driver! {
    fn a_wrong_argument_is_shown_at_its_declaration(gpu) {
        let error = launch(&kernel(&gpu, "scale"), (2.0f64, DevicePtr(0), 1u32)).unwrap_err();
        assert_eq!(
            error.message().trim_end(),
            "\
kernel `scale`, argument 1 of 3: the kernel takes .f32 (4 bytes), but an f64 (8 bytes) was given
  --> tests/rust/support/kernels.ptx:11:35
   |
11 | .visible .entry scale(.param .f32 factor, .param .u64 data, .param .u32 n)
   |                                   ^^^^^^"
        );
    }

    fn arguments_carry_their_kind_and_value(gpu) {
        let (integer, float) = (taking(&gpu, 1, ".u64"), taking(&gpu, 1, ".f64"));
        let (buffer, mut other) = (gpu.alloc::<u8>(1).unwrap(), gpu.alloc::<u8>(1).unwrap());
        let array = gpu.array(HIP_AD_FORMAT_FLOAT, 1, &[4]).unwrap();
        let (texture, surface) = (array.texture(Default::default()).unwrap(), array.surface().unwrap());
        let other_address = other.address();
        let cases: [(&dyn KernelArg, u64, &str); 10] = [
            (&-1i64, u64::MAX, "an integer"),
            (&texture, texture.as_raw(), "an integer"),
            (&surface, surface.as_raw(), "an integer"),
            (&buffer, buffer.address(), "a pointer"),
            (&Some(&buffer), buffer.address(), "a pointer"),
            (&Some(&mut other), other_address, "a pointer"),
            (&None::<&Buffer<u8>>, 0, "a pointer"),
            (&DevicePtr(1 << 40), 1 << 40, "a pointer"),
            (&ptr::without_provenance::<f32>(64), 64, "a pointer"),
            (&ptr::null_mut::<c_void>(), 0, "a pointer"),
        ];
        for (arg, bits, kind) in cases {
            launch(&integer, [arg]).unwrap();
            assert_eq!(last_args(), bits.to_le_bytes());
            assert_refused(launch(&float, [arg]), kind);
        }
        launch(&float, (ByValue([1u32, 2]),)).unwrap();
        assert_refused(launch(&float, (f16::ONE,)), "a half");
        assert_refused(launch(&float, (ByValue(()),)), "0 bytes");
        assert_refused(launch(&integer, (1.0f64,)), "an f64");
    }

    fn a_launch_allocates_nothing(gpu) {
        let (scale, wide) = (kernel(&gpu, "scale"), taking(&gpu, 64, ".u8"));
        let data = gpu.alloc::<f32>(1).unwrap();
        let boxes: Vec<Box<dyn KernelArg>> = vec![Box::new(2f32), Box::new(&data), Box::new(1u32)];
        let before = allocations::so_far();
        launch(&scale, (2f32, &data, 1u32)).unwrap();
        launch(&scale, &boxes).unwrap();
        launch(&wide, [7u8; 64]).unwrap();
        launch(&wide, [7u8; 64].as_slice()).unwrap();
        assert_eq!(allocations::so_far(), before);
    }

    fn lists_of_any_length_arrive(gpu) {
        for count in [0, 64, 65] {
            let list: Vec<u8> = (0..count).collect();
            launch(&taking(&gpu, list.len(), ".u8"), &list).unwrap();
            assert_eq!(last_args(), list);
        }
    }

    fn raw_values_clusters_and_cooperation_reach_the_driver(gpu) {
        let (kernel, mut value) = (taking(&gpu, 1, ".u16"), 0x0102u16);
        let config = LaunchConfig::new([4, 3], 32).with_cluster([2, 3]).with_cooperative(true);
        // SAFETY: the value is a u16, and the test driver runs nothing.
        unsafe {
            kernel.launch_raw(config, &mut [(&raw mut value).cast()]).unwrap();
            assert_refused(kernel.launch_raw(config, &mut []), "takes 1 argument");
            assert_refused(kernel.launch(config.with_cluster(3), (value,)), "does not divide");
        }
        assert_eq!(last_args(), [2, 1]);
        assert_eq!((last_launch().cluster, last_launch().cooperative), ([2, 3, 1], true));
    }

    fn attributes_and_occupancy_can_be_asked_for(gpu) {
        let scale = kernel(&gpu, "scale");
        scale.set_attribute(KernelAttribute::MaxDynamicSharedSizeBytes, 70_000).unwrap();
        assert_eq!(scale.attribute(KernelAttribute::MaxDynamicSharedSizeBytes).unwrap(), 70_000);
        assert_eq!(status_of(scale.set_attribute(KernelAttribute::NumRegs, 1)), Status::InvalidArgument);
        let threads = scale.best_block_size(0).unwrap();
        assert!(scale.resident_blocks(threads, 0).unwrap() > 0);
        assert_refused(scale.resident_blocks(threads, 1 << 20).map(drop), "shared memory");
    }

    fn events_are_timed_only_forwards(gpu) {
        let (start, end) = (gpu.event().unwrap(), gpu.event().unwrap());
        assert_eq!(status_of(start.elapsed(&end)), Status::InvalidArgument);
        start.record(None).unwrap();
        end.record(&gpu.stream().unwrap()).unwrap();
        end.synchronize().unwrap();
        assert!(!start.elapsed(&end).unwrap().is_zero());
        assert!(end.elapsed(&start).unwrap_err().message().contains("before the start"));
    }

    fn kernels_are_found_by_cpp_name(gpu) {
        let module = gpu.load(CPP_NAMES_PTX, &JitOptions::new()).unwrap();
        let scale = module.kernel("scale<float>").unwrap();
        assert_eq!(scale.name(), "_Z5scaleIfEvPT_i");
        assert_eq!(scale.signature().unwrap().cpp_name().unwrap(), "void scale<float>(float*, int)");
        assert_eq!(status_of(module.kernel("scale")), Status::AmbiguousName);
    }

    fn arrays_hold_every_format(gpu) {
        for &format in hiprt::hipArray_Format::values() {
            for (channels, extent) in [(4, &[6][..]), (2, &[4, 3]), (1, &[4, 3, 2])] {
                let mut array = gpu.array(format, channels, extent).unwrap();
                assert_eq!((array.format(), array.channels(), array.extent()), (format, channels, extent));
                assert_eq!(array.size(), 24 * format.size());
                let data: Vec<u16> = (1..=array.size() as u16 / 2).collect();
                array.write(&data).unwrap();
                assert_eq!(array.to_vec::<u16>().unwrap(), data);
            }
        }
    }

    fn impossible_arrays_and_textures_are_refused(gpu) {
        let new = |channels, extent| gpu.array(HIP_AD_FORMAT_UNSIGNED_INT8, channels, extent);
        let mut array = new(2, &[3]).unwrap();
        for result in [
            new(3, &[4]).map(drop),
            new(1, &[]).map(drop),
            new(1, &[4, 0]).map(drop),
            new(1, &[1; 4]).map(drop),
            array.write(&[0u8; 5]),
            array.read(&mut [0u8; 7]),
            array.to_vec::<u32>().map(drop),
            array.to_vec::<()>().map(drop),
        ] {
            assert_eq!(status_of(result), Status::InvalidArgument);
        }
        let wrap = TextureConfig::default().with_address(AddressMode::Wrap);
        let linear = TextureConfig::default().with_filter(FilterMode::Linear);
        assert_eq!(status_of(array.texture(wrap)), Status::OptionConflict);
        assert_eq!(status_of(array.texture(linear)), Status::OptionConflict);
        array.texture(wrap.with_normalized_coordinates(true)).unwrap();
        array.texture(linear.with_normalized_values(true)).unwrap();
    }
}
