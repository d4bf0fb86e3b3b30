//! `ptxjit fmt`

use crate::harness::{Run, ptxjit};
use crate::support::{KERNELS, KERNELS_PTX, contains};

const HEADER: &str = ".version 8.0\n.target sm_80\n.address_size 64\n";

fn fmt(text: impl AsRef<[u8]>) -> Vec<u8> {
    ptxjit("fmt -").run_with_stdin(text).bytes()
}

#[test]
fn the_output_is_a_fixed_point_with_the_same_kernels() {
    let printed = ptxjit("fmt").arg(KERNELS).run().bytes();
    assert_eq!(fmt(KERNELS_PTX), printed);
    assert_eq!(fmt(&printed), printed);

    let inspect = |text: &[u8]| ptxjit("inspect --json -").run_with_stdin(text).json();
    assert_eq!(inspect(&printed), inspect(KERNELS_PTX.as_bytes()));
}

#[test]
fn comments_and_spacing_do_not_show() {
    let tight = fmt(format!("{HEADER}.entry k(){{next.year::x a,[b+4];ret;}}"));
    let loose = fmt(format!(
        "{HEADER}// one\n.entry  k ( )\n{{\n\n next.year::x /* two */ a ,\n [ b + 4 ] ;\tret ; }}"
    ));
    assert_eq!(tight, loose);
    assert!(contains(&tight, "next.year::x"));
}

#[test]
fn a_path_that_is_not_utf8_keeps_its_bytes() {
    let path = b"\"caf\xe9.cu\"";
    let printed = fmt([HEADER.as_bytes(), b".file 1 ", path].concat());
    assert!(printed.trim_ascii_end().ends_with(path));
}

#[test]
fn a_syntax_error_in_a_body_fails_with_its_line() {
    let line = "    add.u32 %r1, , 1;";
    let text = format!("{HEADER}.entry k() {{\n{line}\n}}\n");
    for cause in ["expected", "<stdin>:5:18", line, &format!("{:>18}", "^")] {
        ptxjit("fmt -").run_with_stdin(&text).assert_fails(1, cause);
    }
}

#[test]
fn a_missing_file_is_named() {
    ptxjit("fmt absent.ptx").run().assert_fails(1, "absent.ptx");
}
