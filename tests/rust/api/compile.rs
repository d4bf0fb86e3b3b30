use ptxjit::{Arch, Bundle, ImageKind, JitOptions, Ptxas, Source, Status};

use crate::support::{BROKEN_LINE, BROKEN_PTX, KERNELS, contains, has_ptxas, status_of};

const SM_80: Arch = Arch::new(80);

#[test]
fn a_kernel_compiles_without_the_others() {
    if !has_ptxas() {
        return;
    }
    let source = Source::read_file(KERNELS).unwrap();
    let one = source
        .compile(
            Some("scale"),
            SM_80,
            &JitOptions::new().with_log_verbose(true),
        )
        .unwrap();
    assert!(one.cubin.starts_with(b"\x7fELF"));
    assert!(contains(&one.cubin, ".text.scale") && !contains(&one.cubin, ".text.echo"));
    assert!(one.log.contains("registers"), "{}", one.log);

    let all = source.compile(None, SM_80, &JitOptions::new()).unwrap();
    assert!(contains(&all.cubin, ".text.scale") && contains(&all.cubin, ".text.echo"));
    assert_eq!(
        status_of(source.compile(Some("absent"), SM_80, &JitOptions::new())),
        Status::NotFound
    );

    let driver_only = JitOptions::new().with_threads_per_block(64);
    assert_eq!(
        status_of(source.compile(None, SM_80, &driver_only)),
        Status::OptionConflict
    );
}

#[test]
fn a_compile_error_has_the_line_of_the_file() {
    if !has_ptxas() {
        return;
    }
    let source = Source::new(BROKEN_PTX, "broken.ptx").unwrap();
    source
        .compile(Some("good"), SM_80, &JitOptions::new())
        .unwrap();
    let error = source
        .compile(Some("bad"), SM_80, &JitOptions::new())
        .unwrap_err();
    assert_eq!(error.status(), Status::CompileFailed);
    assert_eq!(
        (error.file(), error.line()),
        (Some("broken.ptx"), Some(BROKEN_LINE))
    );
    assert!(error.log().contains("foo"), "{error}");
}

#[test]
fn ptxas_is_found_by_its_option() {
    let missing = JitOptions::new().with_ptxas_path("/nonexistent/ptxas");
    assert_eq!(status_of(Ptxas::find(&missing)), Status::NoPtxas);
    if has_ptxas() {
        let found = Ptxas::find(&JitOptions::new()).unwrap();
        assert!(
            found.version().starts_with(|c: char| c.is_ascii_digit()),
            "{found:?}"
        );
        let again = Ptxas::find(&JitOptions::new().with_ptxas_path(found.path())).unwrap();
        assert_eq!(again.path(), found.path());
    }
}

#[test]
fn a_packed_fatbin_has_each_cubin_and_the_ptx() {
    if !has_ptxas() {
        return;
    }
    let source = Source::read_file(KERNELS).unwrap();
    let (sm_90, options) = (Arch::new(90), JitOptions::new().with_log_verbose(true));
    let packed = source.pack(&[SM_80, sm_90], &options).unwrap();
    assert!(packed.log.contains("registers"), "{}", packed.log);
    let bundle = Bundle::new(&packed.fatbin, "packed").unwrap();
    let images = Vec::from_iter(
        bundle
            .images()
            .map(|image| (image.kind(), image.arch().unwrap())),
    );
    assert_eq!(
        images,
        [
            (ImageKind::Cubin, SM_80),
            (ImageKind::Cubin, sm_90),
            (ImageKind::Ptx, SM_80)
        ]
    );
    assert_eq!(
        status_of(source.pack(&[], &options)),
        Status::InvalidArgument
    );
}
