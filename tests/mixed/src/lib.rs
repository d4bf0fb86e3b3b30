//! What the C programs in this folder call. cbindgen declares it for them in `rust_side.h`.

mod crossing;
mod scenario;

use ptxjit::{Result, Status, sys};

/// Ends an entry point as a C API call ends: with a status, and the error in its slot.
fn finish(
    error: &mut *mut sys::ptxjit_error,
    body: impl FnOnce() -> Result<()>,
) -> sys::ptxjit_status {
    let Err(failure) = body() else {
        return Status::Ok.into();
    };
    let status = failure.status().into();
    *error = failure.into_handle();
    status
}
