//! Files as people save them, and diagnostics.

use std::fs;

use ptxjit::ptx_ir::codespan_reporting::{diagnostic::Severity, files::SimpleFiles, term};
use ptxjit::ptx_ir::{Directive, Module};

use super::{HEADER, refusal};

fn from_file(bytes: &[u8]) -> Result<Module, String> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("saved.ptx");
    fs::write(&path, bytes).unwrap();
    Module::from_ptx_path(&path)
}

#[test]
fn spans_count_from_the_start_of_the_file_as_saved() {
    let clean = format!("{HEADER}// größe\n.global .u32 size;\n");
    for text in [
        format!("\u{FEFF}{clean}"),
        clean.replace('\n', "\r\n"),
        format!("{clean}\0"),
        clean.trim_end().to_owned(),
    ] {
        for module in [
            Module::from_ptx(&text, 0).unwrap(),
            from_file(text.as_bytes()).unwrap(),
        ] {
            let [Directive::Variable(variable)] = &module.directives[..] else {
                panic!("{module:?}")
            };
            assert_eq!(&text[variable.span.clone()], "size");
        }
    }
}

#[test]
fn a_diagnostic_points_at_the_fault() {
    for (text, cause, at) in [
        (
            format!("\u{FEFF}{HEADER}.entry 5 {{}}"),
            "expected a name",
            "5",
        ),
        (format!("{HEADER}.entry k() {{ ret;"), "the text ends", ""),
        (format!("{HEADER}.global .u32 é;"), "0xC3", "é"),
        (format!("{HEADER}\0.global .u32 a;"), "NUL", "\0"),
        (HEADER.replace("64", "48"), "32 or 64", "48"),
        (".version 8.0 .global .u32 a;".into(), ".target", ".version"),
    ] {
        let (message, found) = refusal(&text);
        assert!(
            message.contains(cause) && !message.contains('\n'),
            "{message}"
        );
        assert_eq!(found, at, "{message}");
    }
    assert!(
        Module::from_ptx("", 0)
            .unwrap_err()
            .message
            .contains("empty")
    );
}

#[test]
fn codespan_renders_a_diagnostic() {
    let text = format!("{HEADER}.entry 5 {{}}");
    let mut files = SimpleFiles::new();
    let diagnostic = Module::from_ptx(&text, files.add("bad.ptx", &text)).unwrap_err();
    assert_eq!(diagnostic.severity, Severity::Error);
    let mut out = term::termcolor::Buffer::no_color();
    term::emit(&mut out, &Default::default(), &files, &diagnostic).unwrap();
    assert!(String::from_utf8_lossy(out.as_slice()).contains("bad.ptx:4:8"));
}

#[test]
fn errors_in_a_file_name_the_place() {
    for (line, place) in [
        (".entry 5 {}", "saved.ptx:5:8"),
        (".global .b8 a[4294967296];", "saved.ptx:5:13"),
    ] {
        let error =
            from_file(&[HEADER.as_bytes(), b"// caf\xE9\n", line.as_bytes()].concat()).unwrap_err();
        assert!(error.contains(place) && error.contains(line), "{error}");
    }
}

#[test]
fn an_unreadable_file_is_an_error() {
    for path in ["no/such.ptx", "tests/rust"] {
        assert!(
            Module::from_ptx_path(path.as_ref())
                .unwrap_err()
                .contains(path)
        );
    }
}
