//! Loading binary images and linking, on the test driver.

use std::fs;

use ptxjit::*;

use crate::runtime::on_test_driver;
use crate::support::{KERNELS_PTX, images, status_of};

on_test_driver! {
    fn safe_loads_refuse_binary_images(gpu) {
        let Some(images) = images() else { return };
        for file in ["saxpy.cubin", "saxpy.fatbin", "saxpy.o", "rdc/libb.a"] {
            let error = gpu.load_file(images.join(file), &JitOptions::new()).unwrap_err();
            assert_eq!(error.status(), Status::InvalidInput);
            assert!(error.message().contains("load_binary_file"), "{error}");
        }
        let (archive, options) = ("!<arch>\n", JitOptions::new());
        for result in [gpu.load(archive, &options), gpu.load_static(archive, &options)] {
            let error = result.unwrap_err();
            assert!(error.message().contains("not PTX"), "{error}");
        }
        let error = gpu.load_file("Cargo.toml", &options).unwrap_err();
        assert!(!error.message().contains("load_binary"), "{error}");
    }

    fn a_cubin_has_signatures_but_no_source(gpu) {
        let Some(images) = images() else { return };
        let options = JitOptions::new().with_max_registers(32);
        // SAFETY: nvcc wrote the file.
        let module = unsafe { gpu.load_binary_file(images.join("saxpy.so"), &options) }.unwrap();
        assert!(module.source().is_none());
        let saxpy = module.signatures().find(|kernel| kernel.name() == "saxpy").unwrap();
        assert_eq!(saxpy.params().flat_map(Symbol::size).collect::<Vec<_>>(), [4, 8, 8, 4]);

        module.kernel("saxpy").unwrap();
        let report = module.report().unwrap();
        assert_eq!((report.image_kind(), report.image_arch()), (ImageKind::Cubin, Some(Arch::new(90))));
        assert_eq!(report.inapplicable_options().collect::<Vec<_>>(), ["max_registers"]);
        assert_eq!(report.selection().lines().count(), 3);
        assert_eq!(report.units().next().unwrap().origin(), Origin::Cubin);
    }

    fn a_fatbin_gives_its_ptx_or_says_why_not(gpu) {
        let Some(images) = images() else { return };
        let load = |file: &str, options: JitOptions| {
            // SAFETY: NVIDIA's tools wrote the files.
            unsafe { gpu.load_binary(&fs::read(images.join(file)).unwrap(), &options) }
        };
        let module = load("rows/cubin80+ptx75.fatbin", JitOptions::new()).unwrap();
        assert_eq!(module.source().unwrap().target(), Some(Arch::new(75)));
        assert_eq!(status_of(load("rows/cubin80.fatbin", JitOptions::new())), Status::NoImage);
        assert!(load("two.so", JitOptions::new()).is_err());
        load("two.so", JitOptions::new().with_fatbin(1)).unwrap().kernel("other").unwrap();
    }

    fn newer_ptx_is_lowered_unless_that_is_forbidden(gpu) {
        let ptx = KERNELS_PTX.replace(".version 7.8", ".version 9.9");
        let eager = JitOptions::new().with_load_mode(LoadMode::Eager);
        let report = gpu.load(&ptx, &eager).unwrap().report().unwrap();
        let unit = report.units().next().unwrap();
        assert_eq!(unit.lowered_version(), gpu.max_ptx_version().ok());
        assert!(unit.notes().contains("9.9"), "{}", unit.notes());
        let strict = eager.with_allow_version_lowering(false);
        assert_eq!(status_of(gpu.load(&ptx, &strict)), Status::DriverTooOld);
    }

    fn a_failed_link_names_the_symbol_and_can_be_mended(gpu) {
        let Some(images) = images() else { return };
        let options = JitOptions::new();
        let mut linker = gpu.linker(&options).unwrap();
        linker.add(fs::read(images.join("rdc/a.ptx")).unwrap(), "first").unwrap();
        assert_eq!(status_of(linker.add_file(images.join("links/cubin80.fatbin"))), Status::NoImage);
        // SAFETY: the one input is PTX.
        let error = unsafe { linker.link() }.unwrap_err();
        assert_eq!(error.status(), Status::LinkFailed);
        assert!(error.message().contains("twice"), "{error}");

        linker.add_file(images.join("rdc/libb.a")).unwrap();
        // SAFETY: nvcc wrote the archive's objects.
        let linked = unsafe { linker.link() }.unwrap();
        drop(linker);
        assert!(linked.to_string().contains("first"), "{linked}");
        // SAFETY: the driver wrote the cubin.
        unsafe { gpu.load_binary(linked.cubin(), &options) }.unwrap().kernel("linked").unwrap();
    }
}
