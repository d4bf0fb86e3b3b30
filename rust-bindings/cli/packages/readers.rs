//! The readers that unpacking needs: one that threads can share, and one with a limit.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::sync::atomic::{AtomicU64, Ordering};

use crate::system;

/// A file with a position of its own.
#[derive(Clone)]
pub struct SharedFile<'a> {
    file: &'a File,
    size: u64,
    position: u64,
}

impl<'a> SharedFile<'a> {
    pub fn new(file: &'a File) -> io::Result<Self> {
        let size = file.metadata()?.len();
        Ok(Self {
            file,
            size,
            position: 0,
        })
    }

    pub fn size(&self) -> u64 {
        self.size
    }

    /// As many of the bytes from there as the file has.
    pub fn part(&self, position: u64, count: u64) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let reader = Self {
            position: position.min(self.size),
            ..*self
        };
        reader.take(count).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    pub fn last(&self, count: u64) -> io::Result<Vec<u8>> {
        self.part(self.size.saturating_sub(count), count)
    }
}

impl Read for SharedFile<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = system::read_at(self.file, buffer, self.position)?;
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for SharedFile<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let (base, offset) = match to {
            SeekFrom::Start(position) => (position, 0),
            SeekFrom::End(offset) => (self.size, offset),
            SeekFrom::Current(offset) => (self.position, offset),
        };
        self.position = base
            .checked_add_signed(offset)
            .ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}

/// How many more bytes may be read, and what to say after that.
pub struct Allowance {
    left: AtomicU64,
    refusal: &'static str,
}

impl Allowance {
    pub fn new(bytes: u64, refusal: &'static str) -> Self {
        Self {
            left: bytes.into(),
            refusal,
        }
    }

    pub fn set(&self, bytes: u64) {
        self.left.store(bytes, Ordering::Relaxed);
    }

    pub fn spend(&self, bytes: u64) -> io::Result<()> {
        let less = |left: u64| Some(left.saturating_sub(bytes));
        match self
            .left
            .fetch_update(Ordering::Relaxed, Ordering::Relaxed, less)
        {
            Ok(left) if left > bytes => Ok(()),
            _ => Err(io::Error::other(self.refusal)),
        }
    }

    pub fn meter<R>(&self, inner: R) -> Metered<'_, R> {
        Metered {
            inner,
            allowance: self,
        }
    }
}

#[derive(Clone)]
pub struct Metered<'a, R> {
    inner: R,
    allowance: &'a Allowance,
}

impl<R: Read> Read for Metered<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.inner.read(buffer)?;
        self.allowance.spend(count as u64)?;
        Ok(count)
    }
}

impl<R: Seek> Seek for Metered<'_, R> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.inner.seek(to)
    }
}
