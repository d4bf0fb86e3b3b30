use std::collections::HashSet;
use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;

use ptxjit::*;

use crate::support::{KERNELS_PTX, UNPARSABLE_PTX, slicing, status_of};

#[test]
fn the_core_has_the_crates_version() {
    assert_eq!(version(), env!("CARGO_PKG_VERSION"));
}

#[test]
fn the_outline_lists_kernels_and_variables() {
    let source = Source::from_static(KERNELS_PTX, "kernels.ptx").unwrap();
    source.check_outline().unwrap();
    assert_eq!(source.version(), Some(Version { major: 7, minor: 8 }));
    assert_eq!(
        (source.target(), source.address_size()),
        (Some(Arch::new(80)), 64)
    );

    let kernels: Vec<_> = source.kernels().collect();
    let names: Vec<_> = kernels.iter().map(|kernel| kernel.name()).collect();
    assert_eq!(names, ["scale", "count", "echo", "shape"]);
    let pair = kernels[2].params().nth(3).unwrap();
    assert_eq!(
        (pair.name(), pair.space(), pair.element_type()),
        ("pair", "param", "b8")
    );
    assert_eq!(
        (pair.size(), pair.alignment(), pair.range()),
        (Some(8), Some(4), None)
    );

    let variables: Vec<_> = source
        .variables()
        .map(|v| (v.name(), v.space(), v.size()))
        .collect();
    assert_eq!(
        variables,
        [
            ("counter", "global", Some(4)),
            ("steps", "const", Some(12)),
            ("scratch", "shared", None)
        ]
    );
}

#[test]
fn a_unit_is_a_module_of_its_own() {
    let source = Source::new(&String::from(KERNELS_PTX), "kernels.ptx").unwrap();
    assert_eq!(
        (source.unit_count().unwrap(), source.whole_reason().unwrap()),
        (4, None)
    );
    let text = source.unit_text(source.unit_of("count").unwrap()).unwrap();
    let unit = Source::new(&text, "unit").unwrap();
    assert_eq!(
        unit.kernels().map(Signature::name).collect::<Vec<_>>(),
        ["count"]
    );
    assert!(
        unit.variables()
            .any(|variable| variable.name() == "counter")
    );

    assert!(source.unit_text(4).is_err());
    assert_eq!(status_of(source.unit_of("absent")), Status::NotFound);
    assert_eq!(
        status_of(source.unit_of("count\0")),
        Status::InvalidArgument
    );
}

#[test]
fn fixtures_are_cut_as_their_comments_say() {
    for case in slicing::cases() {
        let source = Source::read_file(&case.path).unwrap();
        let units = |kernels: &[&str]| {
            kernels
                .iter()
                .map(|kernel| source.unit_of(kernel).unwrap())
                .collect::<HashSet<_>>()
                .len()
        };
        for kernels in case.lines("together") {
            assert_eq!(units(&kernels), 1, "{:?}: {kernels:?}", case.path);
        }
        for kernels in case.lines("apart") {
            assert_eq!(
                units(&kernels),
                kernels.len(),
                "{:?}: {kernels:?}",
                case.path
            );
        }
    }
    let uncuttable = Source::read_file("tests/fixtures/slicing/helper_defined.ptx").unwrap();
    assert!(uncuttable.whole_reason().unwrap().is_some());
}

#[test]
fn text_without_an_outline_is_one_unit() {
    let source = Source::new(UNPARSABLE_PTX, "odd.ptx").unwrap();
    assert_eq!(
        (source.kernels().len(), source.unit_count().unwrap()),
        (0, 1)
    );
    let error = source.check_outline().unwrap_err();
    assert_eq!(
        (error.status(), error.file()),
        (Status::Syntax, Some("odd.ptx"))
    );
    assert_eq!(
        (error.line(), error.column(), error.cuda_result()),
        (Some(4), Some(8), None)
    );
    assert!(error.to_string().contains("odd.ptx:4:8"), "{error}");
}

#[test]
fn what_is_not_text_is_refused() {
    for text in ["", "\x7fELF\x02\x01\x01", ".version 7.8\0.target sm_80"] {
        assert_eq!(
            status_of(Source::new(text, "x")),
            Status::InvalidInput,
            "{text:?}"
        );
    }
}

#[test]
fn paths_need_not_be_utf8() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(OsStr::from_bytes(b"\xff\xfe.ptx"));
    assert_eq!(status_of(Source::read_file(&path)), Status::Io);
    fs::write(&path, KERNELS_PTX).unwrap();
    assert_eq!(Source::read_file(&path).unwrap().kernels().len(), 4);
    assert_eq!(
        status_of(Source::read_file("a\0b")),
        Status::InvalidArgument
    );
}
