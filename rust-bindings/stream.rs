//! Queues of GPU work.

use std::ffi::c_void;
use std::ptr::{self, NonNull};

use crate::ffi::{self, owned_handle};
use crate::{Context, Result, sys};

/// A CUDA stream, made by [`Context::stream`]. Work already queued still runs after it is dropped.
#[derive(Debug)]
#[doc(alias = "ptxjit_stream")]
pub struct Stream {
    pub(crate) raw: NonNull<sys::ptxjit_stream>,
}

owned_handle!(Stream, ptxjit_stream_free);

impl Context {
    /// Makes a stream. It runs beside other streams, but buffer reads and writes wait for it.
    #[doc(alias = "ptxjit_stream_new")]
    pub fn stream(&self) -> Result<Stream> {
        // SAFETY: the handle is live.
        let raw = unsafe {
            ffi::handle(|out, error| sys::ptxjit_stream_new(self.raw.as_ptr(), out, error))
        }?;
        Ok(Stream { raw })
    }

    /// Wraps a `CUstream`, which stays the caller's. Buffer reads and writes do not wait for a
    /// non-blocking stream, so synchronize such a stream first.
    ///
    /// # Safety
    ///
    /// `cu_stream` must be a stream of this context that outlives the handle.
    #[doc(alias = "ptxjit_stream_adopt")]
    pub unsafe fn adopt_stream(&self, cu_stream: *mut c_void) -> Result<Stream> {
        // SAFETY: the handle is live, and the caller vouches for the stream.
        let raw = unsafe {
            ffi::handle(|out, error| {
                sys::ptxjit_stream_adopt(self.raw.as_ptr(), cu_stream, out, error)
            })
        }?;
        Ok(Stream { raw })
    }
}

impl Stream {
    /// The C API takes null for the default stream.
    #[inline]
    pub(crate) fn or_default(stream: Option<&Self>) -> *const sys::ptxjit_stream {
        stream.map_or(ptr::null(), |stream| stream.raw.as_ptr())
    }

    /// The `CUstream`.
    #[doc(alias = "ptxjit_stream_raw")]
    pub fn as_raw(&self) -> *mut c_void {
        // SAFETY: the handle is live.
        unsafe { sys::ptxjit_stream_raw(self.raw.as_ptr()) }
    }

    /// Waits for all work in the stream.
    #[doc(alias = "ptxjit_stream_synchronize")]
    pub fn synchronize(&self) -> Result<()> {
        // SAFETY: the handle is live.
        unsafe { ffi::call(|error| sys::ptxjit_stream_synchronize(self.raw.as_ptr(), error)) }
    }
}
