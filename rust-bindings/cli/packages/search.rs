//! Finding the files in folders that may hold device code.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::mem;
use std::path::{Path, PathBuf};

use memchr::memmem;
use ptxjit::Bundle;
use ptxjit::jit::JitInputType;
use rayon::iter::{IntoParallelRefIterator, ParallelIterator};
use walkdir::{DirEntry, WalkDir};

use crate::output;
use crate::packages::packing::{BITCODE, Packing, START_SIZE};
use crate::system::{self, FileId};

const FATBIN_MAGIC: [u8; 4] = [0x50, 0xED, 0x55, 0xBA];
const LONGEST_MEMBER_NAME: usize = 4096;

/// A file, or a member of a package. Places sort in the order of the search.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    /// The file's number, and the member's in each archive.
    pub numbers: Vec<usize>,
    pub path: PathBuf,
    /// Its name in each archive, with `!` between them. This is text, and never a path.
    pub member: Option<String>,
    /// How many archives and compressions it lies within.
    pub level: usize,
    /// Whether the user named this very file.
    pub is_named: bool,
    /// How many compressions of this very file or member have been opened.
    pub decompressions: usize,
}

impl Place {
    fn file(path: &Path, is_named: bool) -> Self {
        Self {
            path: path.to_owned(),
            is_named,
            ..Self::default()
        }
    }

    pub fn member(&self, number: usize, name: &str) -> Self {
        let skipped = name.chars().count().saturating_sub(LONGEST_MEMBER_NAME);
        let outer = self
            .member
            .iter()
            .flat_map(|outer| outer.chars().chain(['!']));
        Self {
            numbers: [self.numbers.as_slice(), &[number]].concat(),
            decompressions: 0,
            member: Some(outer.chain(name.chars().skip(skipped)).collect()),
            ..self.clone()
        }
    }

    pub fn name(&self) -> String {
        match &self.member {
            Some(member) => format!("{}!{member}", self.path.display()),
            None => self.path.display().to_string(),
        }
    }

    /// Its own name, less the suffixes of the compressions that have been opened.
    pub fn unpacked_name(&self) -> String {
        let name = self
            .member
            .as_deref()
            .or(self.path.to_str())
            .unwrap_or_default();
        let mut name = name.to_ascii_lowercase();
        let suffixes = [".gz", ".bz2", ".xz", ".lzma", ".tlz", ".lz4", ".zst"];
        for _ in 0..self.decompressions {
            let suffix = suffixes.iter().find(|suffix| name.ends_with(*suffix));
            name.truncate(name.len() - suffix.map_or(0, |suffix| suffix.len()));
        }
        name
    }

    pub fn unreadable(&self, cause: impl std::fmt::Display) -> String {
        format!("cannot read `{}`: {cause}", output::one_line(&self.name()))
    }
}

/// Texts that a name must not have in it.
#[derive(Clone, Copy)]
pub struct Excluded<'a>(pub &'a [String]);

impl Excluded<'_> {
    pub fn has(self, name: &str) -> bool {
        self.0.iter().any(|text| name.contains(text))
    }

    /// A folder's name ends in a separator, as it does in the names of its files.
    pub fn has_path(self, path: &Path, is_folder: bool) -> bool {
        if is_folder {
            return self.has(&path.join("").to_string_lossy());
        }
        self.has(&path.to_string_lossy())
    }
}

/// The places worth opening, and those that could not be searched.
#[derive(Default)]
pub struct Search {
    pub found: Vec<Place>,
    pub failures: Vec<(Place, String)>,
}

impl Search {
    /// Follows links, and takes a file that has several names once.
    pub fn of(paths: &[PathBuf], excluded: Excluded<'_>) -> Self {
        let (mut search, mut folders) = (Self::default(), HashSet::new());
        for root in paths {
            // An excluded name must not be taken for the file's one name.
            let is_new = |entry: &DirEntry| {
                let (path, is_folder) = (entry.path(), entry.file_type().is_dir());
                !excluded.has_path(path, is_folder)
                    && (!is_folder || FileId::of(path).map_or(true, |id| folders.insert(id)))
            };
            let walk = WalkDir::new(root)
                .follow_links(true)
                .sort_by_key(|entry| (entry.path_is_symlink(), entry.file_name().to_owned()));
            for entry in walk.into_iter().filter_entry(is_new) {
                match entry {
                    Ok(entry) => search.add_entry(&entry),
                    Err(error) => search.add_walk_error(root, &error),
                }
            }
        }
        search
            .failures
            .retain(|(place, _)| !excluded.has(&place.name()));
        let files = mem::take(&mut search.found);
        let wanted: Vec<_> = files.par_iter().map(id_if_wanted).collect();
        let mut taken = HashSet::new();
        for (place, id) in files.into_iter().zip(wanted) {
            match id.map(|id| id.is_some_and(|id| taken.insert(id))) {
                Ok(true) => search.found.push(Place {
                    numbers: vec![search.found.len()],
                    ..place
                }),
                Ok(false) => {}
                Err(error) => search.fail(place, error),
            }
        }
        search
    }

    fn fail(&mut self, place: Place, cause: impl std::fmt::Display) {
        let message = place.unreadable(cause);
        self.failures.push((place, message));
    }

    fn add_walk_error(&mut self, root: &Path, error: &walkdir::Error) {
        let path = error.path().unwrap_or(root);
        // A link in a folder that leads nowhere, or back up, hides nothing.
        let leads_nowhere = |cause: &io::Error| {
            cause.kind() == ErrorKind::NotFound || cause.raw_os_error() == Some(system::LINK_LOOP)
        };
        if let Some(cause) = error
            .io_error()
            .filter(|cause| error.depth() == 0 || !leads_nowhere(cause))
        {
            self.fail(Place::file(path, error.depth() == 0), cause);
        }
    }

    fn add_entry(&mut self, entry: &DirEntry) {
        let place = Place::file(entry.path(), entry.depth() == 0);
        if entry.file_type().is_file() {
            self.found.push(place);
        } else if place.is_named && !entry.path().is_dir() {
            self.fail(place, "it is neither a regular file nor a folder");
        }
    }
}

/// Only one of a file's names may tell what it is.
fn id_if_wanted(place: &Place) -> io::Result<Option<FileId>> {
    let packing = Packing::of(
        &start_of(File::open(&place.path)?)?,
        &place.path.to_string_lossy(),
    );
    (place.is_named || packing != Packing::Other)
        .then(|| FileId::of(&place.path))
        .transpose()
}

pub fn start_of(file: impl Read) -> io::Result<Vec<u8>> {
    let mut start = Vec::with_capacity(START_SIZE);
    file.take(START_SIZE as u64).read_to_end(&mut start)?;
    Ok(start)
}

/// Folders hold files that only start like ours, such as 32-bit programs. One
/// of those is no failure, but a damaged file with device code is.
pub fn is_a_lookalike(path: &Path) -> io::Result<bool> {
    const BLOCK: u64 = 1 << 20;
    let mut file = File::open(path)?;
    let mut block = start_of(&file)?;
    let marks: &[&[u8]] = match Bundle::type_of_start(&block) {
        _ if block.starts_with(BITCODE) => &[b"__cudaRegister"],
        JitInputType::Cubin => return Ok(false),
        JitInputType::Ptx => &[b".version"],
        _ => &[&FATBIN_MAGIC, b".target sm_", b"__cudaRegister", b"libcuda"],
    };
    while !marks
        .iter()
        .any(|mark| memmem::find(&block, mark).is_some())
    {
        block.drain(..block.len().saturating_sub(START_SIZE));
        if (&mut file).take(BLOCK).read_to_end(&mut block)? == 0 {
            return Ok(true);
        }
    }
    Ok(false)
}
