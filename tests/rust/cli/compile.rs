use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;

use crate::harness::{Run, ptxjit};
use crate::support::{BROKEN_LINE, BROKEN_PTX, KERNELS, KERNELS_PTX, contains, has_ptxas};

#[test]
fn every_spelling_of_a_target_gives_the_cubin() {
    if !has_ptxas() {
        return;
    }
    for target in ["sm_90", "compute_90", "90"] {
        let mut command = ptxjit("compile - --kernel scale -o - --target");
        let cubin = command.arg(target).run_with_stdin(KERNELS_PTX).bytes();
        assert!(cubin.starts_with(b"\x7fELF") && contains(&cubin, "sm_90"));
        assert!(contains(&cubin, ".text.scale") && !contains(&cubin, ".text.echo"));
    }
}

#[test]
fn the_output_is_replaced_only_on_success() {
    if !has_ptxas() {
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    let input = OsStr::from_bytes(b"-o $(x) \xff.ptx");
    let out = folder.path().join("out.cubin");
    fs::write(folder.path().join(input), BROKEN_PTX).unwrap();
    fs::write(&out, "earlier").unwrap();
    let compile = |words: &str| {
        ptxjit(&format!("compile --target 80 {words} --"))
            .arg(input)
            .current_dir(&folder)
            .run()
    };

    compile("-o out.cubin").assert_fails(1, &format!(".ptx:{BROKEN_LINE}"));
    compile("-o out.cubin --ptxas /nonexistent").assert_fails(1, "/nonexistent");
    compile("-o absent/out.cubin --kernel good").assert_fails(1, "absent/out.cubin");
    assert_eq!(fs::read(&out).unwrap(), b"earlier");

    assert_eq!(compile("-o out.cubin --kernel good").text(), "");
    assert!(contains(&fs::read(&out).unwrap(), ".text.good"));
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 2);
}

#[test]
fn a_link_is_written_through() {
    if !has_ptxas() {
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    let (link, target) = (folder.path().join("link"), folder.path().join("target"));
    symlink(&target, &link).unwrap();
    ptxjit("compile --target 80")
        .arg(KERNELS)
        .arg("-o")
        .arg(&link)
        .run()
        .text();
    assert!(link.is_symlink() && contains(&fs::read(target).unwrap(), ".text.echo"));
}

#[test]
fn the_input_is_never_the_output() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("k.ptx");
    fs::write(&path, KERNELS_PTX).unwrap();
    ptxjit("compile k.ptx --target 80 -o ./k.ptx")
        .current_dir(&folder)
        .run()
        .assert_fails(2, "would replace the input");
    assert_eq!(fs::read_to_string(path).unwrap(), KERNELS_PTX);
}
