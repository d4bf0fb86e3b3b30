//! Finding a zip file by its last record, whatever stands before and after it.

use std::io;

use super::packing::little_endian;
use super::readers::SharedFile;

const RECORD_SIZE: usize = 22;
/// With the longest comment.
const LARGEST_RECORD: u64 = RECORD_SIZE as u64 + u16::MAX as u64;
/// Zip64's record and its locator, which stand between the list of members and the last record.
const ZIP64_SIZE: u64 = 76;

pub struct ZipEnd {
    /// What to add to the offsets that it states, if its list of members was found.
    pub shift: Option<u64>,
}

impl ZipEnd {
    /// One that starts before `appended_at` is a program's own data, unless it ends the file.
    pub fn find(file: &SharedFile<'_>, appended_at: u64) -> io::Result<Option<Self>> {
        let last = file.last(LARGEST_RECORD)?;
        for (index, record) in last.windows(RECORD_SIZE).enumerate().rev() {
            if !record.starts_with(b"PK\x05\x06") {
                continue;
            }
            let rest = (last.len() - index) as u64;
            let at = file.size().saturating_sub(rest);
            let shift = shift_of(file, at, record)?;
            let ends_the_file = rest == RECORD_SIZE as u64 + little_endian(&record[20..]);
            if ends_the_file || (at >= appended_at && shift.is_some()) {
                return Ok(Some(Self { shift }));
            }
        }
        Ok(None)
    }
}

fn shift_of(file: &SharedFile<'_>, at: u64, record: &[u8]) -> io::Result<Option<u64>> {
    let wide_at = at.saturating_sub(ZIP64_SIZE);
    let wide = file.part(wide_at, ZIP64_SIZE)?;
    let (list_end, size, stated) = match wide.get(40..56) {
        Some(fields) if wide.starts_with(b"PK\x06\x06") => (wide_at, &fields[..8], &fields[8..]),
        _ => (at, &record[12..16], &record[16..20]),
    };
    Ok(match list_end.checked_sub(little_endian(size)) {
        Some(list) if file.part(list, 4)? == b"PK\x01\x02" => {
            list.checked_sub(little_endian(stated))
        }
        _ => None,
    })
}
