//! Opening a file, and whatever is packed in it, down to the binaries.

mod compression;
mod packing;
mod readers;
pub mod search;
mod zip_end;

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};

use ptxjit::Bundle;
use rayon::Scope;
use rayon::iter::{ParallelBridge, ParallelIterator};
use zip::ZipArchive;
use zip::read::{ArchiveOffset, Config};

use crate::output;
use crate::packages::packing::{END_SIZE, Packing, START_SIZE};
use crate::packages::readers::{Allowance, SharedFile};
use crate::packages::search::{Excluded, Place};
use crate::packages::zip_end::ZipEnd;
use crate::system::TemporaryFile;

/// Each archive and each compression is a level.
const MOST_LEVELS: usize = 10;
const LARGEST_MEMBER: u64 = 8 << 30;
/// A file may unpack to this many times its size, and a fixed amount more.
const MOST_GROWTH: (u64, u64) = (200, 256 << 20);
/// What a member counts for, however small it is.
const MEMBER_COST: u64 = 512;
/// The crates keep these two in memory.
const LARGEST_ZIP_LIST: u64 = 64 << 20;
const LARGEST_TAR_HEADER: u64 = 16 << 20;
/// Of one file's members, how many may wait for a thread in TMPDIR.
const MOST_WAITING: usize = 4;
const MOST_FAILURES_TOLD: usize = 1000;
const BUFFER_SIZE: usize = 256 << 10;

pub trait Visitor: Sync {
    fn visit(&self, place: &Place, bundle: &Bundle);
    fn fail(&self, place: &Place, message: String);
}

/// Shows the visitor every binary in a file, from any thread, and whatever could not be read.
pub fn open(place: &Place, excluded: Excluded<'_>, visitor: &dyn Visitor) {
    let open = || {
        let file = File::open(&place.path)?;
        let most = file
            .metadata()?
            .len()
            .saturating_mul(MOST_GROWTH.0)
            .saturating_add(MOST_GROWTH.1);
        let refusal = "it unpacks to more than the limit, which is 200 times its size and 256 MiB; unpack it first";
        let unpacker = Unpacker {
            visitor,
            excluded,
            allowance: Allowance::new(most, refusal),
            waiting: 0.into(),
            failures: 0.into(),
        };
        let packing = Packing::of(&search::start_of(&file)?, &place.path.to_string_lossy());
        unpacker.report(
            place,
            unpacker.open_file(place, packing, &file, &place.path),
        );
        unpacker.allowance.spend(0)?;
        match unpacker
            .failures
            .into_inner()
            .saturating_sub(MOST_FAILURES_TOLD)
        {
            0 => Ok(()),
            more => Err(io::Error::other(format!(
                "{more} more of its members failed"
            ))),
        }
    };
    if let Err(error) = open() {
        visitor.fail(place, place.unreadable(error));
    }
}

/// For one file on the disk.
struct Unpacker<'a> {
    visitor: &'a dyn Visitor,
    excluded: Excluded<'a>,
    allowance: Allowance,
    waiting: AtomicUsize,
    failures: AtomicUsize,
}

impl Unpacker<'_> {
    /// Whatever fails once the allowance is spent is told of once, for the whole file.
    fn report(&self, place: &Place, result: io::Result<()>) {
        if let (Err(error), Ok(())) = (result, self.allowance.spend(0)) {
            self.fail(place, place.unreadable(error));
        }
    }

    fn fail(&self, place: &Place, message: String) {
        if !self.excluded.has(&place.name())
            && self.failures.fetch_add(1, Ordering::Relaxed) < MOST_FAILURES_TOLD
        {
            self.visitor.fail(place, message);
        }
    }

    fn open_file(
        &self,
        place: &Place,
        packing: Packing,
        file: &File,
        path: &Path,
    ) -> io::Result<()> {
        let shared = SharedFile::new(file)?;
        match packing {
            Packing::Zip => return self.open_zip(place, shared),
            Packing::Tar | Packing::Compressed(_) => {
                let mut reader = BufReader::with_capacity(BUFFER_SIZE, shared);
                return rayon::in_place_scope(|scope| self.open_stream(place, &mut reader, scope));
            }
            Packing::Closed(what) => return Err(not_opened(what)),
            _ => {}
        }
        let appended = appended_to(&shared, packing)?;
        let is_package = appended != Packing::Other;
        let mut place = place.clone();
        // A package's front must not be said to hold nothing.
        place.is_named &= !is_package;
        if packing == Packing::Binary || place.is_named {
            self.open_binary(&place, path);
        }
        if is_package {
            self.open_file(&place, appended, file, path)?;
        }
        Ok(())
    }

    fn open_binary(&self, place: &Place, path: &Path) {
        // SAFETY: the command only reads, and its manual asks that files stay as they are meanwhile.
        match unsafe { Bundle::map_file(path, &output::one_line(&place.name())) } {
            Ok(bundle) => self.visitor.visit(place, &bundle),
            Err(_) if !place.is_named && search::is_a_lookalike(path).unwrap_or(false) => {}
            Err(error) => self.fail(place, error.to_string()),
        }
    }

    fn open_zip(&self, place: &Place, file: SharedFile<'_>) -> io::Result<()> {
        let list = Allowance::new(
            LARGEST_ZIP_LIST,
            "it has no list of members within the limit of 64 MiB",
        );
        let starts_with_a_member = file.part(0, 4)? == b"PK\x03\x04";
        // By itself the crate takes the first list that it finds, which may be in a program's data.
        let shift = ZipEnd::find(&file, 0)?.and_then(|end| end.shift);
        let archive_offset = shift.map_or(ArchiveOffset::Detect, ArchiveOffset::Known);
        let zip = ZipArchive::with_config(Config { archive_offset }, list.meter(file))?;
        // The list that was found is then that of a zip file within.
        if starts_with_a_member && zip.offset() > 0 {
            return Err(io::Error::other(
                "it is cut short, or is several zip files in one",
            ));
        }
        list.set(u64::MAX);
        let inside = deeper(place)?;
        (0..zip.len()).par_bridge().try_for_each(|index| {
            self.allowance.spend(MEMBER_COST)?;
            let mut zip = zip.clone();
            let member = inside.member(index, zip.name_for_index(index).unwrap_or_default());
            let result = zip
                .by_index(index)
                .map_err(io::Error::from)
                .and_then(|contents| {
                    let mut contents = self.allowance.meter(contents);
                    rayon::in_place_scope(|scope| self.open_stream(&member, &mut contents, scope))
                });
            self.report(&member, result);
            Ok(())
        })
    }

    fn open_stream<'s>(
        &'s self,
        place: &Place,
        reader: &mut dyn Read,
        scope: &Scope<'s>,
    ) -> io::Result<()> {
        if self.excluded.has(&place.name()) {
            return Ok(());
        }
        let start = search::start_of(&mut *reader)?;
        let packing = Packing::of(&start, &place.unpacked_name());
        let mut whole = start.as_slice().chain(reader);
        match packing {
            Packing::Other => Ok(()),
            Packing::Closed(what) => Err(not_opened(what)),
            Packing::Tar => self.open_tar(&deeper(place)?, &mut whole, scope),
            Packing::Compressed(compression) => {
                let decoder = compression.decoder(BufReader::with_capacity(BUFFER_SIZE, whole))?;
                let inside = Place {
                    decompressions: place.decompressions + 1,
                    ..deeper(place)?
                };
                self.open_stream(&inside, &mut self.allowance.meter(decoder), scope)
            }
            Packing::Binary | Packing::Script | Packing::Zip => {
                self.open_copy(place.clone(), packing, copy_of(whole)?, scope);
                Ok(())
            }
        }
    }

    /// On another thread if one may be free, while this one goes on unpacking.
    fn open_copy<'s>(
        &'s self,
        place: Place,
        packing: Packing,
        copy: TemporaryFile,
        scope: &Scope<'s>,
    ) {
        let open = move || {
            self.report(
                &place,
                self.open_file(&place, packing, copy.as_file(), &copy.path()),
            );
            self.waiting.fetch_sub(1, Ordering::Relaxed);
        };
        if self.waiting.fetch_add(1, Ordering::Relaxed) < MOST_WAITING {
            scope.spawn(move |_| open());
        } else {
            open();
        }
    }

    fn open_tar<'s>(
        &'s self,
        place: &Place,
        reader: &mut dyn Read,
        scope: &Scope<'s>,
    ) -> io::Result<()> {
        let header = Allowance::new(
            LARGEST_TAR_HEADER,
            "a member's header, or the padding before it, is larger than the limit of 16 MiB",
        );
        let mut tar =
            tar::Archive::new(header.meter(BufReader::with_capacity(BUFFER_SIZE, reader)));
        // Archives can be joined, and only the very end has the checksum of a compression.
        tar.set_ignore_zeros(true);
        for (index, entry) in tar.entries()?.enumerate() {
            let mut entry = entry?;
            header.set(u64::MAX);
            self.allowance.spend(MEMBER_COST)?;
            let member = place.member(index, &String::from_utf8_lossy(&entry.path_bytes()));
            if entry.header().entry_type().is_gnu_sparse() {
                if entry.pax_extensions()?.is_some() {
                    return Err(io::Error::other(
                        "it has a sparse member with two kinds of header",
                    ));
                }
                // Its holes come from no decoder. The crate skips what is left of it with the next header.
                header.set(LARGEST_TAR_HEADER.saturating_add(entry.header().entry_size()?));
                let result = self.open_stream(&member, &mut self.allowance.meter(entry), scope);
                self.report(&member, result);
                continue;
            }
            self.report(&member, self.check_hard_link(place, &entry));
            let is_sparse = is_sparse_by_pax(&mut entry)?;
            let size = entry.size();
            let mut contents = entry.take(size);
            let result = if is_sparse {
                Err(not_opened("a sparse file in a PAX archive"))
            } else {
                self.open_stream(&member, &mut contents, scope)
            };
            // If the rest cannot be read, the fault is the archive's.
            io::copy(&mut contents, &mut io::sink())?;
            if contents.limit() > 0 {
                return Err(io::Error::other("it is cut short"));
            }
            self.report(&member, result);
            header.set(LARGEST_TAR_HEADER);
        }
        Ok(())
    }

    /// A tar has a file's contents only under the first of its names.
    fn check_hard_link(&self, tar: &Place, entry: &tar::Entry<'_, impl Read>) -> io::Result<()> {
        let is_hard_link = entry.header().entry_type().is_hard_link();
        let target = entry.link_name_bytes().filter(|_| is_hard_link);
        match target.map(|name| tar.member(0, &String::from_utf8_lossy(&name)).name()) {
            Some(name) if self.excluded.has(&name) => Err(io::Error::other(
                "it is a hard link to a member that is excluded; exclude both or neither",
            )),
            _ => Ok(()),
        }
    }
}

fn is_sparse_by_pax(entry: &mut tar::Entry<'_, impl Read>) -> io::Result<bool> {
    // The crate would read all of such a header, whatever its size.
    if entry.header().entry_type().is_pax_global_extensions()
        || entry.header().entry_type().is_pax_local_extensions()
    {
        return Ok(false);
    }
    let mut records = entry.pax_extensions()?.into_iter().flatten().flatten();
    Ok(records.any(|record| record.key_bytes().starts_with(b"GNU.sparse.")))
}

fn appended_to(file: &SharedFile<'_>, packing: Packing) -> io::Result<Packing> {
    let end = packing::end_of_program(&file.part(0, END_SIZE)?);
    if ZipEnd::find(file, end.unwrap_or(0))?.is_some() {
        return Ok(Packing::Zip);
    }
    let by_the_end = packing.appended(&file.last(END_SIZE)?);
    let Some(end) = end.filter(|_| by_the_end == Packing::Other) else {
        return Ok(by_the_end);
    };
    Ok(match Packing::of(&file.part(end, START_SIZE as u64)?, "") {
        Packing::Zip => Packing::Zip,
        Packing::Tar | Packing::Compressed(_) | Packing::Closed(_) => {
            Packing::Closed("a program with a package after it")
        }
        _ => Packing::Other,
    })
}

fn not_opened(what: &str) -> io::Error {
    io::Error::other(format!(
        "it is {what}, which is not opened; unpack it first"
    ))
}

fn deeper(place: &Place) -> io::Result<Place> {
    if place.level == MOST_LEVELS {
        return Err(not_opened("packed more than 10 levels deep"));
    }
    Ok(Place {
        level: place.level + 1,
        is_named: false,
        ..place.clone()
    })
}

fn copy_of(contents: impl Read) -> io::Result<TemporaryFile> {
    let copy = TemporaryFile::new().map_err(|error| {
        io::Error::other(format!("cannot make a temporary file in TMPDIR: {error}"))
    })?;
    let limit = Allowance::new(LARGEST_MEMBER, "it is larger than the limit of 8 GiB");
    io::copy(
        &mut BufReader::with_capacity(BUFFER_SIZE, limit.meter(contents)),
        &mut copy.as_file(),
    )?;
    Ok(copy)
}
