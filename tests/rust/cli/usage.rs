//! What all commands have in common.

use std::fs::File;
use std::io::Write;
use std::process::Stdio;

use crate::harness::{Run, ptxjit};
use crate::support::{KERNELS, KERNELS_PTX};

#[test]
fn wrong_usage_exits_with_2() {
    for (words, cause) in [
        ("", "Usage"),
        ("frobnicate", "frobnicate"),
        ("slice k.ptx", "--kernel"),
        ("compile k.ptx -o out --target pentium", "pentium"),
        ("compile k.ptx -o out --target 80 --opt-level 9", "9"),
        ("select k.fatbin", "--target"),
        ("select k.fatbin --target 90 --fallback any", "prefer-ptx"),
        ("extract k.fatbin -o -", "folder"),
        ("pack k.ptx -o out", "--target"),
        ("cache", "Usage"),
        ("cache warm --target 90", "FILE"),
        ("cache warm - - --target 90", "only once"),
        ("cache warm k.ptx --target 90 --opt-level 9", "9"),
        ("load k.ptx --no-cache --cache-dir c", "--no-cache"),
        ("link -o out", "FILE"),
        ("link - - -o out", "only once"),
        ("load k.ptx --mode quick", "quick"),
        ("load k.ptx --target 90 --threads-per-block 64", "target"),
        ("run k.ptx --kernel k --grid 0 --block 1", "--grid"),
        ("run k.ptx --kernel k --grid 1 --block 1,1,1,1", "--block"),
    ] {
        ptxjit(words).run().assert_fails(2, cause);
    }
}

#[test]
fn malformed_arguments_exit_with_2() {
    for (argument, cause) in [
        ("5", "f32:2.5"),
        ("u32[]", "f32:2.5"),
        ("u32[2", "f32:2.5"),
        ("u32[2]:1,2", "f32:2.5"),
        ("int:1", "not a type"),
        ("u8:256", "not a value of u8"),
        ("f16:1e9", "not a value of f16"),
        ("f32[]:1,,2", "not a value of f32"),
        ("u64[18446744073709551615]", "not a possible length"),
    ] {
        ptxjit("run k.ptx --kernel k --grid 1 --block 1 --arg")
            .arg(argument)
            .run()
            .assert_fails(2, cause);
    }
}

#[test]
fn a_closed_pipe_is_no_failure() {
    for words in ["inspect -", "fmt -"] {
        let piped = Stdio::piped;
        let mut child = ptxjit(words)
            .stdin(piped())
            .stdout(piped())
            .stderr(piped())
            .spawn()
            .unwrap();
        drop(child.stdout.take());
        child
            .stdin
            .take()
            .unwrap()
            .write_all(KERNELS_PTX.as_bytes())
            .unwrap();
        let output = child.wait_with_output().unwrap();
        assert!(
            output.status.success() && output.stderr.is_empty(),
            "{output:?}"
        );
    }
}

#[test]
fn a_full_disk_is_a_failure() {
    let full = File::options().write(true).open("/dev/full").unwrap();
    ptxjit("inspect")
        .arg(KERNELS)
        .stdout(full)
        .run()
        .assert_fails(1, "standard output");
}
