//! Input that is endless, huge or hostile to a terminal.

use std::fs::{self, File};
use std::io::Write;
use std::os::unix::fs::PermissionsExt;

use crate::harness::{Run, ptxjit, script};
use crate::support::{KERNELS, has_ptxas, images};

const CAP: &str = "ulimit -v 1500000;";

#[test]
fn endless_input_is_refused_by_its_start() {
    for words in ["inspect", "fmt", "slice -k k", "cache warm -t 90"] {
        for (source, cause) in [("yes", "is not PTX"), ("cat /dev/zero", "binary data")] {
            for file in ["-", "/dev/stdin"] {
                script(&format!("{CAP} {source} | $0 {words} {file}"))
                    .run()
                    .assert_fails(1, cause);
            }
        }
    }
}

#[test]
fn endless_ptx_ends_with_a_clear_error() {
    script("ulimit -v 300000; yes .version | $0 inspect -")
        .run()
        .assert_fails(1, "out of memory");
}

#[test]
fn a_huge_text_is_refused_by_its_size() {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(".version 8.0\n".repeat(10_000).as_bytes())
        .unwrap();
    file.as_file().set_len(3 << 30).unwrap();
    for words in ["inspect", "fmt", "slice -k k"] {
        script(&format!("{CAP} $0 {words} $1"))
            .arg(file.path())
            .run()
            .assert_fails(1, "larger than the limit");
    }
}

/// A fatbin whose one image is `size` spaces, as a zstd frame of run-length blocks.
fn fatbin_that_grows_to(size: u32) -> Vec<u8> {
    const BLOCK: u32 = 128 << 10;
    let mut frame = [
        &[0x28, 0xB5, 0x2F, 0xFD, 0x80, 0x38][..],
        &size.to_le_bytes(),
    ]
    .concat();
    for left in (0..size / BLOCK).rev() {
        frame.extend(&(BLOCK << 3 | 2 | u32::from(left == 0)).to_le_bytes()[..3]);
        frame.push(b' ');
    }
    let (stored, padded) = (frame.len() as u64, frame.len().next_multiple_of(8) as u64);
    frame.resize(padded as usize, 0);
    let words = [
        0x0010_0001_BA55_ED50,
        64 + padded,
        64 << 32 | 0x0101_0001,
        padded,
        stored,
        80 << 32 | 8 << 16,
        0,
        0x8011,
        0,
        size.into(),
    ];
    [words.map(u64::to_le_bytes).concat(), frame].concat()
}

#[test]
fn an_image_that_memory_cannot_hold_is_an_error() {
    let folder = tempfile::tempdir().unwrap();
    let extract = |size| {
        fs::write(folder.path().join("big"), fatbin_that_grows_to(size)).unwrap();
        script(&format!("{CAP} $0 extract big -o out"))
            .current_dir(&folder)
            .run()
    };
    assert_eq!(extract(1 << 20).text(), "out/big.0.sm_80.ptx\n");
    extract(1000 << 20).assert_exits(1, "out of memory");
}

#[test]
fn no_control_character_reaches_the_terminal() {
    let Some(images) = images().filter(|_| has_ptxas()) else {
        return;
    };
    let folder = tempfile::tempdir().unwrap();
    let mut fatbin = fs::read(images.join("options/fmad.fatbin")).unwrap();
    let flags = fatbin
        .windows(6)
        .position(|bytes| bytes == b"--fmad")
        .unwrap();
    fatbin[flags..][..6].copy_from_slice(b"\x1b[J\xC2\x9B\x07");
    let name = "\x1b[31m.fatbin";
    fs::write(folder.path().join(name), fatbin).unwrap();
    let ptxas = folder.path().join("ptxas");
    let noise = "#!/bin/sh\n[ $1 = --version ] && echo 'release, V13.0.88' && exit\nyes \"$(printf 'error \\033[2J')\" | head -n 50000; exit 1\n";
    File::create(&ptxas)
        .unwrap()
        .write_all(noise.as_bytes())
        .unwrap();
    fs::set_permissions(&ptxas, fs::Permissions::from_mode(0o755)).unwrap();

    let mut runs: Vec<_> = [
        "inspect",
        "inspect --json",
        "select -t 75",
        "audit -t 90",
        "slice -k mul_add",
        "cache warm -t 90",
    ]
    .map(|words| ptxjit(words).arg(name).current_dir(&folder).run())
    .into();
    runs.push(
        ptxjit("compile -t 90 -o - --ptxas")
            .arg(ptxas)
            .arg(KERNELS)
            .run(),
    );
    for ran in runs {
        let text = ran.stdout() + &ran.stderr();
        assert!(text.contains("\\u001b") && text.len() < 20_000, "{text}");
        assert!(
            !text.contains(|c: char| c.is_control() && c != '\n' && c != '\t'),
            "{text:?}"
        );
    }
}

#[test]
fn the_default_cache_is_private_whatever_the_umask() {
    if !has_ptxas() {
        return;
    }
    let home = tempfile::tempdir().unwrap();
    script("umask 002; $0 cache warm -t 90 $1")
        .arg(KERNELS)
        .env("HOME", home.path())
        .env("XDG_CACHE_HOME", "relative")
        .env_remove("PTXJIT_CACHE_DIR")
        .run()
        .text();
    let mode = |path: &std::path::Path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    let cache = home.path().join(".cache/ptxjit");
    assert_eq!([mode(cache.parent().unwrap()), mode(&cache)], [0o700; 2]);
    let entries: Vec<_> = fs::read_dir(&cache)
        .unwrap()
        .map(|entry| mode(&entry.unwrap().path()))
        .collect();
    assert!(!entries.is_empty() && entries.iter().all(|mode| mode & 0o022 == 0));
}
