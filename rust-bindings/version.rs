//! Versions of the library, of CUDA and of PTX.

use std::fmt;

use crate::{ffi, sys};

/// The version of the C core, such as `0.1.0`.
#[doc(alias = "ptxjit_version")]
pub fn version() -> &'static str {
    // SAFETY: the string is static.
    unsafe { ffi::name(sys::ptxjit_version()) }
}

/// A version of CUDA or of the PTX language, displayed like `13.0`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Version {
    /// The number before the dot.
    pub major: u32,
    /// The number after the dot.
    pub minor: u32,
}

impl Version {
    pub(crate) fn from_ptx(number: u32) -> Self {
        Self {
            major: number / 10,
            minor: number % 10,
        }
    }

    /// C writes the lack of a PTX version as 0.
    pub(crate) fn if_ptx(number: u32) -> Option<Self> {
        (number != 0).then(|| Self::from_ptx(number))
    }

    pub(crate) fn to_ptx(version: Option<Self>) -> u32 {
        version.map_or(0, |Self { major, minor }| {
            major.saturating_mul(10).saturating_add(minor)
        })
    }

    pub(crate) fn from_cuda(number: u32) -> Self {
        Self {
            major: number / 1000,
            minor: number % 1000 / 10,
        }
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.major, self.minor)
    }
}
