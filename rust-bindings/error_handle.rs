//! The C object behind an [`Error`](crate::Error), kept so that the error can go back to C whole.

use std::ffi::{c_char, c_int};
use std::mem::ManuallyDrop;
use std::ptr::{self, NonNull};

use crate::ffi::{ErrorSlot, owned_handle};
use crate::{Status, sys};

// From c/base/error.h. They are not public, but this crate always builds its own core.
unsafe extern "C" {
    fn ptxjit_error_printf(error: ErrorSlot, status: u32, format: *const c_char, ...);
    fn ptxjit_fail_again(error: ErrorSlot, kept: *mut sys::ptxjit_error) -> u32;
}

pub(crate) struct ErrorHandle {
    raw: NonNull<sys::ptxjit_error>,
}

owned_handle!(ErrorHandle, ptxjit_error_free);

impl ErrorHandle {
    pub(crate) fn new(status: Status, message: &str) -> Self {
        let length = c_int::try_from(message.len()).unwrap_or(c_int::MAX);
        let (format, mut raw) = (c"%.*s".as_ptr(), ptr::null_mut());
        // SAFETY: the format reads at most `length` bytes. Even without memory an error is stored.
        unsafe {
            ptxjit_error_printf(&mut raw, status.into(), format, length, message.as_ptr());
            Self::from_raw(NonNull::new_unchecked(raw))
        }
    }

    /// # Safety
    ///
    /// `raw` must be an error that is the caller's to free.
    pub(crate) unsafe fn from_raw(raw: NonNull<sys::ptxjit_error>) -> Self {
        Self { raw }
    }

    pub(crate) fn as_ptr(&self) -> *mut sys::ptxjit_error {
        self.raw.as_ptr()
    }

    pub(crate) fn into_raw(self) -> *mut sys::ptxjit_error {
        ManuallyDrop::new(self).as_ptr()
    }
}

impl Clone for ErrorHandle {
    fn clone(&self) -> Self {
        let mut shared = ptr::null_mut();
        // SAFETY: the error is live, and the call stores it with one more owner.
        unsafe {
            ptxjit_fail_again(&mut shared, self.as_ptr());
            Self::from_raw(NonNull::new_unchecked(shared))
        }
    }
}
