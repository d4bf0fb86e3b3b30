use std::fs;
use std::path::Path;

use ptxjit::{Arch, CudaCompiler, CudaSource, ImageKind, JitOptions, Linker, Nvcc, Nvrtc, Status};

use crate::support::{contains, has_nvrtc, has_ptxas, status_of};

const SM_90: Arch = Arch::new(90);

fn cached_in(folder: &Path) -> JitOptions {
    JitOptions::new().with_disk_cache_dir(folder)
}

#[test]
fn every_setting_reaches_the_compiler() {
    if !has_nvrtc() {
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("far.h"), "#define FAR 200").unwrap();
    let text = "#include <far.h>\n#include \"held.h\"\n\
        static_assert(__cplusplus / 100 == 2020);\n\
        template <int N> __global__ void k(int *out) { int idle; *out = FAR + HELD + ONE + N + FLAG; }\n\
        __global__ void maths(float *x) { *x = sqrtf(x[1]) / x[2]; }";
    let source = CudaSource::new(text, "a.cu")
        .with_include_dir(folder.path())
        .with_header("held.h", "#define HELD 30")
        .with_define("ONE", 1)
        .with_flag("-DFLAG=50000")
        .with_standard(20)
        .with_flush_to_zero(true)
        .with_precise_division(false)
        .with_precise_sqrt(false)
        .with_instance("k<4000>");
    for from_cache in [false, true] {
        let compiled = source
            .compile(ImageKind::Ptx, SM_90, &cached_in(folder.path()))
            .unwrap();
        assert!(contains(compiled.code(), ", 54231;"));
        assert!(
            contains(compiled.code(), "sqrt.approx.ftz") && !contains(compiled.code(), "div.rn")
        );
        assert_eq!(compiled.symbol("k<4000>"), Some("_Z1kILi4000EEvPi"));
        assert_eq!(compiled.symbol("k<1>"), None);
        let report = compiled.report();
        assert_eq!(
            (report.is_from_cache(), report.not_cached()),
            (from_cache, None)
        );
        assert!(report.log().contains("\"idle\"") && report.compiler().starts_with("NVRTC 1"));
    }
}

#[test]
fn nvcc_compiles_and_tells_what_it_read() {
    if !has_ptxas() {
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    let (file, header) = (folder.path().join("a.cu"), folder.path().join("v.h"));
    fs::write(&header, "#define V 42").unwrap();
    fs::write(
        &file,
        "#include \"v.h\"\n__global__ void k(int *out) { *out = V; }",
    )
    .unwrap();
    let options = cached_in(&folder.path().join("cache"));
    let source = CudaSource::from_file(&file).with_compiler(CudaCompiler::Nvcc);
    let compiled = source.compile(ImageKind::Ptx, SM_90, &options).unwrap();
    assert!(contains(compiled.code(), ", 42;"));
    let (report, nvcc) = (compiled.report(), Nvcc::find(&options).unwrap());
    assert_eq!(report.compiler(), format!("nvcc {}", nvcc.version()));
    assert!(
        report.reason().contains("asked for")
            && nvcc.path().is_file()
            && nvcc.host_compiler().is_file()
    );
    let own: Vec<_> = report
        .files()
        .filter(|path| path.starts_with(&folder))
        .collect();
    assert_eq!(own, [&file, &header]);
    assert_eq!(
        status_of(Nvcc::find(&options.with_nvcc_path("/nowhere"))),
        Status::NoNvcc
    );
}

/// The C tests hit the same entry, so both builds' SHA-256 agree.
#[test]
fn the_committed_entry_is_a_hit() {
    if !has_nvrtc() || Nvrtc::find(&JitOptions::new()).unwrap().version() != "13.0" {
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    for entry in fs::read_dir("tests/fixtures/cache/manifest")
        .unwrap()
        .flatten()
    {
        fs::write(
            folder.path().join(entry.file_name()),
            fs::read(entry.path()).unwrap(),
        )
        .unwrap();
    }
    let text = "template <int N> __global__ void k(int *out) { int unused; *out = N; }\n";
    let source = CudaSource::new(text, "test.cu")
        .with_instance("k<91>")
        .with_nvcc_compatible(false);
    let compiled = source
        .compile(ImageKind::Ptx, SM_90, &cached_in(folder.path()))
        .unwrap();
    assert!(compiled.report().is_from_cache());
}

#[test]
fn failures_have_their_status() {
    if !has_nvrtc() {
        return;
    }
    let options = JitOptions::new().with_use_disk_cache(false);
    let compile = |source: CudaSource| status_of(source.compile(ImageKind::Cubin, SM_90, &options));
    let empty = || CudaSource::new("", "a.cu");
    assert_eq!(compile(CudaSource::from_file("no such.cu")), Status::Io);
    assert_eq!(compile(CudaSource::new("?", "a.cu")), Status::CompileFailed);
    assert_eq!(compile(empty().with_instance("k<1>")), Status::NotFound);
    assert_eq!(
        compile(empty().with_define("A\0", 1)),
        Status::InvalidArgument
    );
    assert_eq!(
        compile(empty().with_one_kernel(true)),
        Status::OptionConflict
    );
    let nowhere = options.clone().with_nvrtc_path("/nowhere");
    assert_eq!(status_of(Nvrtc::find(&nowhere)), Status::NoNvrtc);
    assert_eq!(
        status_of(Linker::with_lto(SM_90, &nowhere)),
        Status::NoNvrtc
    );
}
