//! Telling by its bytes whether a file is a package, and of what kind.

use memchr::memmem;
use ptxjit::Bundle;
use ptxjit::jit::JitInputType;

use super::compression::Compression;

/// Enough to tell every kind.
pub const START_SIZE: usize = 512;
/// Enough of either end of a program to tell what is appended to it.
pub const END_SIZE: u64 = 8 << 10;
/// What Clang writes for an object under `-flto`.
pub const BITCODE: &[u8] = b"BC\xC0\xDE";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Packing {
    /// A binary that may hold device code.
    Binary,
    /// A package may follow it.
    Script,
    Zip,
    Tar,
    Compressed(Compression),
    /// A package that we cannot open, and what to call it.
    Closed(&'static str),
    Other,
}

/// Each kind's mark, and where it stands.
#[rustfmt::skip]
const MARKS: &[(usize, &[u8], Packing)] = &[
    (0, b"PK\x03\x04", Packing::Zip),
    (0, b"PK\x05\x06", Packing::Zip),
    // Java's modules and Chrome's extensions.
    (0, b"JM\x01\0PK", Packing::Zip),
    (0, b"Cr24\x03\0\0\0", Packing::Zip),
    (0, b"\x1F\x8B\x08", Packing::Compressed(Compression::Gzip)),
    (4, b"1AY&SY", Packing::Compressed(Compression::Bzip2)),
    (0, b"\xFD7zXZ\0", Packing::Compressed(Compression::Xz)),
    // With the default settings, as it has no mark of its own.
    (0, b"\x5D\0\0\x80\0\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF", Packing::Compressed(Compression::Lzma)),
    (0, b"\x04\x22\x4D\x18", Packing::Compressed(Compression::Lz4)),
    (0, b"\x28\xB5\x2F\xFD", Packing::Compressed(Compression::Zstd)),
    // A frame that is to be skipped, as parallel compressors write first.
    (1, b"\x2A\x4D\x18", Packing::Compressed(Compression::Zstd)),
    (0, b"PK\x07\x08", Packing::Closed("a zip file in several parts")),
    (0, b"!<arch>\ndebian-binary", Packing::Closed("a Debian package")),
    (0, b"!<arch>\ndata.tar", Packing::Closed("a Debian package")),
    (0, b"\xED\xAB\xEE\xDB", Packing::Closed("an RPM package")),
    (0, b"7z\xBC\xAF\x27\x1C", Packing::Closed("a 7z archive")),
    (0, b";!@Install@!UTF-8!", Packing::Closed("a 7z archive")),
    (0, b"Rar!\x1A\x07", Packing::Closed("a RAR archive")),
    (0, b"MSCF\0\0\0\0", Packing::Closed("a Windows cabinet")),
    (4, b"\xEF\xBE\xAD\xDENullsoft", Packing::Closed("a Windows installer")),
    (0, b"zlb\x1A", Packing::Closed("a Windows installer")),
    (0, b"hsqs", Packing::Closed("a SquashFS image")),
    (32, b"SIF_MAGIC", Packing::Closed("an Apptainer image")),
    (8, b"AI\x02\0\0\0\0\0", Packing::Closed("an AppImage")),
    (0, b"07070100", Packing::Closed("a cpio archive")),
    (0, b"07070200", Packing::Closed("a cpio archive")),
    (0, b"0707070", Packing::Closed("a cpio archive")),
    (0, b"\x02\x21\x4C\x18", Packing::Closed("compressed in the legacy format of LZ4")),
    (0, b"LZIP\x01", Packing::Closed("compressed with lzip")),
    (0, b"\x1F\x9D\x90", Packing::Closed("compressed with `compress`")),
    (0, BITCODE, Packing::Binary),
    (0, b"#!", Packing::Script),
    // What macOS keeps about a file, under that file's suffix.
    (0, b"\0\x05\x16\x07", Packing::Other),
];

/// The kinds whose start has no mark, or one that other files share.
const SUFFIXES: &[(&str, Packing)] = &[
    (".ptx", Packing::Binary),
    (".whl", Packing::Zip),
    (".conda", Packing::Zip),
    (".lzma", Packing::Compressed(Compression::Lzma)),
    (".tlz", Packing::Compressed(Compression::Lzma)),
    (".iso", Packing::Closed("a disc image")),
    (".msi", Packing::Closed("a Windows installer")),
    (".tar.br", Packing::Closed("compressed with Brotli")),
];

impl Packing {
    pub fn of(start: &[u8], name: &str) -> Self {
        // In a tar this is also a link, a folder, or the mark of a file that a layer deletes.
        if start.is_empty() {
            return Self::Other;
        }
        // First, since a tar starts with a name, which can be anything.
        if is_tar_header(start) {
            return Self::Tar;
        }
        let is_marked = |at, mark| {
            start
                .get(at..)
                .is_some_and(|rest: &[u8]| rest.starts_with(mark))
        };
        if let Some(&(.., packing)) = MARKS.iter().find(|&&(at, mark, _)| is_marked(at, mark)) {
            return packing;
        }
        if Bundle::type_of_start(start) != JitInputType::Ptx {
            return Self::Binary;
        }
        let name = name.to_ascii_lowercase();
        let named = SUFFIXES.iter().find(|(suffix, _)| name.ends_with(suffix));
        named.map_or(Self::Other, |&(_, packing)| packing)
    }

    /// What other than a zip file is appended to a binary or a script, going by its last bytes.
    pub fn appended(self, end: &[u8]) -> Self {
        let has = |mark: &[u8]| memmem::find(end, mark).is_some();
        if self == Self::Script && end.contains(&0) {
            Self::Closed("a script with a package after it")
        } else if has(b"MEI\x0C\x0B\x0A\x0B\x0E") {
            Self::Closed("a program that PyInstaller has packed")
        } else if has(b"\0\0\0UPX!") {
            Self::Closed("a program that UPX has packed")
        } else {
            Self::Other
        }
    }
}

/// By its checksum, since the oldest format has no mark.
fn is_tar_header(start: &[u8]) -> bool {
    let Some(block) = start.get(..START_SIZE) else {
        return false;
    };
    let stated = tar::Header::from_byte_slice(block);
    let mut summed = stated.clone();
    summed.set_cksum();
    stated
        .cksum()
        .is_ok_and(|sum| summed.cksum().ok() == Some(sum))
}

pub fn little_endian(bytes: &[u8]) -> u64 {
    let append = |number, &byte| number << 8 | u64::from(byte);
    bytes.iter().rev().fold(0, append)
}

/// Where the last of a program's own bytes ends, going by its headers.
pub fn end_of_program(start: &[u8]) -> Option<u64> {
    let number = |at: usize, size: usize| start.get(at..at.checked_add(size)?).map(little_endian);
    // Its members go on to the end of the file.
    if start.starts_with(b"!<arch>\n") {
        return Some(u64::MAX);
    }
    if start.starts_with(b"\x7FELF\x02\x01") {
        let (section_table, sections) = (number(40, 8)?, number(60, 2)?);
        return section_table
            .checked_add(sections * 64)
            .filter(|_| sections > 0);
    }
    let header = number(60, 4).filter(|_| start.starts_with(b"MZ"))? as usize;
    let section_table = header + 24 + number(header + 20, 2)? as usize;
    let sections = (0..number(header + 6, 2)? as usize).map(|index| section_table + 40 * index);
    sections
        .filter_map(|at| Some(number(at + 16, 4)? + number(at + 20, 4)?))
        .max()
}
