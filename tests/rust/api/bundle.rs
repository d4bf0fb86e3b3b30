//! Reading bundles and choosing among their images.

use std::fs;

use ptxjit::jit::JitFallback::{PreferBinary, PreferPtx};
use ptxjit::jit::JitInputType;
use ptxjit::{Arch, Bundle, Compression, Image, ImageKind, Source, Status};

use crate::support::{KERNELS_PTX, images, status_of};

/// Such as `Cubin sm_90`.
fn label(image: Image<'_>) -> String {
    format!("{} {}", image.kind(), image.arch().unwrap())
}

#[test]
fn ptx_is_a_bundle_of_one() {
    let bundle = Bundle::from_static(KERNELS_PTX.as_bytes(), "k.ptx").unwrap();
    assert_eq!(
        (bundle.input_type(), bundle.fatbin_count()),
        (JitInputType::Ptx, 1)
    );
    let image = bundle.images().next().unwrap();
    assert_eq!(label(image), "Ptx sm_80");
    assert_eq!(image.ptx_version().unwrap().to_string(), "7.8");
    assert_eq!(image.extract().unwrap(), KERNELS_PTX.as_bytes());
    assert_eq!(status_of(Bundle::new(&[], "empty")), Status::InvalidInput);
}

#[test]
fn every_kind_of_file_lists_its_images() {
    let Some(images) = images() else { return };
    let all = &["Cubin sm_80", "Cubin sm_90", "Ptx sm_80"][..];
    for (file, input_type, expected) in [
        ("saxpy.cubin", JitInputType::Cubin, &["Cubin sm_90"][..]),
        ("saxpy.fatbin", JitInputType::Fatbinary, all),
        ("saxpy.o", JitInputType::Object, all),
        ("saxpy.so", JitInputType::Object, all),
        ("saxpy.exe", JitInputType::Object, all),
        ("rdc/libb.a", JitInputType::Library, &all[1..]),
        ("lto.fatbin", JitInputType::Fatbinary, &["Nvvm sm_90"]),
        ("host.o", JitInputType::Object, &[]),
    ] {
        let bundle = Bundle::read_file(images.join(file)).unwrap();
        let mut labels: Vec<_> = bundle.images().map(label).collect();
        labels.sort();
        assert_eq!(labels, expected, "{file}");
        assert_eq!(bundle.input_type(), input_type, "{file}");
    }
}

#[test]
fn compression_changes_no_image() {
    let Some(images) = images() else { return };
    let extract = |mode: &str, compression: Compression| -> Vec<Vec<u8>> {
        let bundle = Bundle::read_file(images.join(format!("cuda13/{mode}.fatbin"))).unwrap();
        assert!(
            bundle
                .images()
                .all(|image| image.compression() == compression),
            "{mode}"
        );
        bundle
            .images()
            .map(|image| image.extract().unwrap())
            .collect()
    };
    let plain = extract("none", Compression::None);
    assert_eq!(extract("speed", Compression::Lz4), plain);
    assert_eq!(extract("size", Compression::Zstd), plain);
    let source = Source::from_bytes(&plain[2], "extracted").unwrap();
    assert!(source.kernels().any(|kernel| kernel.name() == "saxpy"));
}

#[test]
fn a_truncated_file_is_refused() {
    let Some(images) = images() else { return };
    for file in ["saxpy.cubin", "saxpy.fatbin", "saxpy.o"] {
        let bytes = fs::read(images.join(file)).unwrap();
        let error = Bundle::new(&bytes[..bytes.len() / 2], file).unwrap_err();
        assert_eq!(error.status(), Status::InvalidInput);
        assert!(error.message().contains(file), "{error}");
    }
}

#[test]
fn the_strategy_decides_without_an_exact_cubin() {
    let Some(images) = images() else { return };
    let bundle = Bundle::read_file(images.join("saxpy.fatbin")).unwrap();
    for (target, strategy, expected) in [
        (90, Some(PreferPtx), "Cubin sm_90"),
        (86, None, "Cubin sm_80"),
        (86, Some(PreferBinary), "Cubin sm_80"),
        (86, Some(PreferPtx), "Ptx sm_80"),
        (120, Some(PreferBinary), "Ptx sm_80"),
    ] {
        let selection = bundle.select(0, Arch::new(target), strategy).unwrap();
        selection.check().unwrap();
        assert_eq!(label(selection.chosen().unwrap()), expected, "{selection}");
    }
    assert!(bundle.select(1, Arch::new(90), None).is_err());
}

#[test]
fn a_selection_explains_itself_after_its_bundle_is_gone() {
    let Some(images) = images() else { return };
    let bundle = Bundle::read_file(images.join("rows/cubin80+ptx75.fatbin")).unwrap();
    let [old, new] = [70, 90].map(|target| bundle.select(0, Arch::new(target), None).unwrap());
    drop(bundle);

    let usable: Vec<_> = new
        .candidates()
        .map(|each| (each.image.kind(), each.usable))
        .collect();
    assert_eq!(usable, [(ImageKind::Cubin, false), (ImageKind::Ptx, true)]);
    assert!(new.chosen().unwrap().extract().is_ok());

    let error = old.check().unwrap_err();
    assert!(old.chosen().is_none() && error.status() == Status::NoImage);
    for candidate in old.candidates() {
        assert!(error.message().contains(&*candidate.reason), "{error}");
    }
}
