//! `audit` of packages. Each holds a library that cannot run on the target, and so must fail.

use std::fs;
use std::io::{Cursor, Read, Write};
use std::process::Command;

use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::harness::{Ran, Run, ptxjit, script};
use crate::support::images;

type Members<'a> = [(&'a str, &'a [u8])];

pub fn zip_of(members: &Members) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in members {
        zip.start_file(*name, SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// The names go in unchecked.
fn tar_of(members: &Members) -> Vec<u8> {
    let mut tar = tar::Builder::new(Vec::new());
    for (name, bytes) in members {
        let mut header = tar::Header::new_gnu();
        header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
        header.set_size(bytes.len() as u64);
        header.set_cksum();
        tar.append(&header, *bytes).unwrap();
    }
    tar.into_inner().unwrap()
}

fn all_of(mut reader: impl Read) -> Vec<u8> {
    let mut bytes = Vec::new();
    reader.read_to_end(&mut bytes).unwrap();
    bytes
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    all_of(flate2::read::GzEncoder::new(bytes, Default::default()))
}

fn zstd(bytes: &[u8]) -> Vec<u8> {
    zstd::encode_all(bytes, 1).unwrap()
}

fn lz4(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = lz4::EncoderBuilder::new().build(Vec::new()).unwrap();
    encoder.write_all(bytes).unwrap();
    encoder.finish().0
}

fn lzma(bytes: &[u8]) -> Vec<u8> {
    let options = liblzma::stream::LzmaOptions::new_preset(6).unwrap();
    let stream = liblzma::stream::Stream::new_lzma_encoder(&options).unwrap();
    all_of(liblzma::read::XzEncoder::new_stream(bytes, stream))
}

fn library() -> Option<Vec<u8>> {
    Some(fs::read(images()?.join("saxpy.so")).unwrap())
}

/// Audits a folder with this one file, and checks that nothing else is in it afterwards.
fn audit(name: &str, bytes: &[u8]) -> Ran {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join(name), bytes).unwrap();
    let ran = ptxjit("audit . -t 75")
        .current_dir(&folder)
        .env("TMPDIR", folder.path())
        .run();
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    ran
}

#[track_caller]
fn assert_found(name: &str, bytes: &[u8], member: &str) {
    let ran = audit(name, bytes);
    assert_eq!(ran.stderr(), "error: 1 file cannot run\n", "{name}");
    let text = ran.stdout();
    assert!(
        text.starts_with(&format!("./{name}{member}: sm_75: cannot run")),
        "{text}"
    );
}

#[track_caller]
fn assert_refused(name: &str, bytes: &[u8], cause: &str) {
    let ran = audit(name, bytes);
    ran.assert_exits(1, cause);
    assert!(!ran.stdout().contains("no device code"));
}

#[test]
fn what_people_ship_is_opened_whatever_its_name() {
    let Some(library) = library() else { return };
    let members = [("README", &b"text"[..]), ("lib/k.so", &library)];
    let (zip, tar) = (zip_of(&members), tar_of(&members));
    let (front, back) = tar.split_at(2000);
    for (name, bytes) in [
        ("k.jar", zip.clone()),
        ("k.nupkg", zip.clone()),
        ("k.pyz", [b"#!/usr/bin/env python3\n", &zip[..]].concat()),
        ("k.tar", tar.clone()),
        ("k.tgz", gzip(&tar)),
        ("two-streams", [gzip(front), gzip(back)].concat()),
        (
            "joined",
            [tar_of(&members[..1]), tar_of(&members[1..])].concat(),
        ),
        ("k.tar.zst", zstd(&tar)),
        ("k.tar.lz4", [lz4(front), lz4(back)].concat()),
        ("lzma", [lzma(front), lzma(back)].concat()),
        ("large-blocks", [&tar[..], &vec![0; 2 << 20]].concat()),
        ("padded", [gzip(&tar), vec![0; 1000]].concat()),
        ("k.jmod", [b"JM\x01\0", &zip[..]].concat()),
        (
            "signed",
            [&fs::read("/bin/sh").unwrap(), &zip[..], &[0; 8]].concat(),
        ),
        (
            "k.tar.bz2",
            all_of(bzip2::read::BzEncoder::new(&tar[..], Default::default())),
        ),
        ("k.txz", all_of(liblzma::read::XzEncoder::new(&tar[..], 1))),
    ] {
        assert_found(name, &bytes, "!lib/k.so");
    }
    assert_found("k.so.LZMA.gz", &gzip(&lzma(&library)), "");
    assert_found("k.so.gz", &gzip(&library), "");
    assert_found(
        "k.conda",
        &zip_of(&[("pkg.tar.zst", &zstd(&tar))]),
        "!pkg.tar.zst!lib/k.so",
    );
    let layer = gzip(&tar_of(&[("app.jar", &zip)]));
    let image = tar_of(&[("index.json", b"{}"), ("blobs/sha256/0a", &layer)]);
    assert_found("image", &image, "!blobs/sha256/0a!app.jar!lib/k.so");
}

#[test]
fn each_format_of_the_real_tar_is_read() {
    let Some(images) = images() else { return };
    let folder = tempfile::tempdir().unwrap();
    let long_name = "long".repeat(40);
    for (format, name) in [
        ("v7", "k"),
        ("ustar", "k"),
        ("gnu", &long_name),
        ("pax", &long_name),
    ] {
        fs::copy(images.join("saxpy.so"), folder.path().join(name)).unwrap();
        let ran = script(&format!(
            "tar --format={format} -czf k.tgz {name} && $0 audit k.tgz -t 90"
        ))
        .current_dir(&folder)
        .run();
        assert_eq!(ran.text(), format!("k.tgz!{name}: sm_90: runs as it is\n"));
    }
}

#[test]
fn a_members_name_is_only_text() {
    let Some(library) = library() else { return };
    for name in ["../k.so", "/k.so", "./out/$(k).so"] {
        for bytes in [zip_of(&[(name, &library)]), tar_of(&[(name, &library)])] {
            assert_found("k", &bytes, &format!("!{name}"));
        }
    }
}

#[test]
fn a_package_that_is_not_opened_fails_the_check() {
    for (start, kind) in [
        (&b"!<arch>\ndebian-binary   "[..], "a Debian package"),
        (b"\xED\xAB\xEE\xDB\x03", "an RPM package"),
        (
            &[fs::read("/bin/sh").unwrap(), gzip(b"")].concat(),
            "a program with a package after it",
        ),
        (b"7z\xBC\xAF\x27\x1C\0", "a 7z archive"),
        (
            b"#!/bin/sh\nexit\n\x1F\x8B\x08\0",
            "a script with a package after it",
        ),
    ] {
        let cause = format!("it is {kind}, which is not opened; unpack it first");
        assert_refused("k", start, &cause);
        assert_refused("k.tgz", &gzip(&tar_of(&[("inner", start)])), &cause);
    }
}

#[test]
fn a_damaged_package_fails_the_check() {
    let members = [("notes", &[b'x'; 5000][..])];
    let (tar, zip) = (tar_of(&members), zip_of(&members));
    let mut wrong_sum = gzip(&tar);
    let at = wrong_sum.len() - 6;
    wrong_sum[at] ^= 1;
    for bytes in [
        &tar[..3000],
        &zip[..zip.len() - 30],
        &gzip(&tar)[..60],
        &zstd(&tar)[..40],
        &wrong_sum,
        &lz4(&tar)[..50],
        // All that is left of this one is the list of a zip file in it.
        &[&zip[..40], &zip].concat(),
    ] {
        assert_refused("k", bytes, "1 file could not be read");
    }
}

#[test]
fn ten_levels_are_opened_and_no_more() {
    let Some(mut bytes) = library() else { return };
    for _ in 0..10 {
        bytes = zip_of(&[("in", &bytes)]);
    }
    assert_found("k", &bytes, &"!in".repeat(10));
    assert_refused("k", &gzip(&bytes), "more than 10 levels deep");
}

#[test]
fn a_package_that_grows_without_bound_is_refused() {
    let mut header = tar::Header::new_gnu();
    header.set_size(1 << 40);
    header.set_cksum();
    let terabyte = zstd(&vec![0; 64 << 20]).repeat(16 << 10);
    let bomb = zstd(&[zstd(header.as_bytes()), terabyte].concat());
    assert_refused("k", &bomb, "it unpacks to more than the limit");
}

#[test]
fn what_only_has_a_packages_name_is_passed_over() {
    assert_eq!(
        audit("t.LZMA.gz", &gzip(&lzma(b"text"))).text(),
        "found no device code\n"
    );
    let members = [
        (".wh.k.whl", &b""[..]),
        (".conda", b""),
        ("._k.whl", b"\0\x05\x16\x07\0\x02"),
    ];
    assert_eq!(
        audit("k", &tar_of(&members)).text(),
        "found no device code\n"
    );
}

#[test]
fn a_sparse_member_is_read_or_refused() {
    let Some(images) = images() else { return };
    let folder = tempfile::tempdir().unwrap();
    fs::copy(images.join("saxpy.so"), folder.path().join("k")).unwrap();
    let audit = |format| {
        let steps = "truncate -s 3M k && truncate -s 40G log && tar --sparse -cf k.tar log k";
        script(&format!(
            "{steps} --format={format} && $0 audit k.tar -t 90"
        ))
        .current_dir(&folder)
        .run()
    };
    assert_eq!(audit("gnu").text(), "k.tar!k: sm_90: runs as it is\n");
    audit("pax").assert_exits(1, "a sparse file in a PAX archive, which is not opened");
}

#[test]
fn failures_take_a_line_each_up_to_a_thousand_and_can_be_excluded() {
    let tar = tar_of(&[("two\nlines.iso", &b"x"[..]); 1005]);
    let errors = audit("k", &tar).stderr();
    assert_eq!(errors.lines().count(), 1002);
    assert!(errors.contains("5 more of its members failed"));
    let mut file = tempfile::NamedTempFile::new().unwrap();
    let members = [
        vec![("tests/a.iso", &b"x"[..]); 1005],
        vec![("b.iso", b"x")],
    ];
    file.write_all(&tar_of(&members.concat())).unwrap();
    let ran = ptxjit("audit -t 90 --exclude !tests/")
        .arg(file.path())
        .run();
    ran.assert_exits(1, "1 file could not be read");
}

#[test]
fn a_library_that_is_cut_before_its_code_fails_the_check() {
    let Some(library) = library() else { return };
    assert_refused("k.so", &library[..4000], "is truncated");
}

#[test]
fn a_sparse_member_cannot_lift_the_limit_on_headers() {
    let mut tar = tar::Builder::new(Vec::new());
    tar.append_pax_extensions([("size", &b"0"[..])]).unwrap();
    let mut header = tar::Header::new_gnu();
    header.set_entry_type(tar::EntryType::GNUSparse);
    header.set_size(1 << 32);
    header.as_gnu_mut().unwrap().set_real_size(0);
    header.set_cksum();
    tar.append(&header, &b""[..]).unwrap();
    assert_refused("k", &tar.into_inner().unwrap(), "two kinds of header");
}

#[test]
fn a_hard_link_to_an_excluded_member_is_no_pass() {
    let mut tar = tar::Builder::new(Vec::new());
    let mut header = tar::Header::new_gnu();
    header.set_size(0);
    tar.append_data(&mut header, "tests/k.so", &b""[..])
        .unwrap();
    header.set_entry_type(tar::EntryType::Link);
    tar.append_link(&mut header, "lib/k.so", "tests/k.so")
        .unwrap();
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(&tar.into_inner().unwrap()).unwrap();
    let audit = |flags| {
        ptxjit(&format!("audit -t 90 {flags}"))
            .arg(file.path())
            .run()
    };
    audit("--exclude tests/").assert_exits(1, "hard link to a member that is excluded");
    assert_eq!(
        audit("--exclude k.so").text(),
        "found no device code in what is not excluded\n"
    );
}

#[test]
fn a_zip_file_after_a_script_may_have_a_long_comment() {
    let mut zip = zip_of(&[("a.iso", b"x")]);
    zip.truncate(zip.len() - 2);
    let comment = [b'c'; u16::MAX as usize];
    let script = [&b"#!/bin/sh\n"[..], &zip, &u16::MAX.to_le_bytes(), &comment].concat();
    assert_refused("k", &script, "a disc image");
}

#[test]
fn a_zip_file_after_a_program_may_have_padding_on_both_sides() {
    let program = fs::read("/bin/true").unwrap();
    // The second list is longer than any last record, and the third needs Zip64.
    for count in [0, 2000, 1 << 16] {
        let names: Vec<_> = (0..count).map(|n| n.to_string()).collect();
        let mut members: Vec<_> = names.iter().map(|name| (name.as_str(), &[][..])).collect();
        members.push(("a.iso", b"x"));
        let padded = [&program, &[0; 100][..], &zip_of(&members), &[0; 512]].concat();
        assert_refused("k", &padded, "a disc image");
    }
}

#[test]
fn a_zip_file_among_a_programs_data_is_no_package_and_hides_none() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("own"), zip_of(&[("own.iso", b"x")])).unwrap();
    let mut link = Command::new("ld");
    link.args(["-r", "-b", "binary", "own", "-o", "holder"]);
    link.current_dir(&folder).run().text();
    let holder = fs::read(folder.path().join("holder")).unwrap();
    assert_eq!(audit("k", &holder).text(), "found no device code\n");
    let both = [holder, zip_of(&[("added.iso", b"x")])].concat();
    assert_refused("k", &both, "k!added.iso");
}
