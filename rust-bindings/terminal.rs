//! Showing text that came from a file or a compiler. Every [`Error`](crate::Error)'s message has
//! been through this already.

use crate::ffi::Bytes;
use crate::{Result, sys};

/// Spells out each control character but tab and newline, and each byte that is not UTF-8.
///
/// ```
/// assert_eq!(ptxjit::terminal::escape("\x1b[2J")?, r"\u001b[2J");
/// # Ok::<(), ptxjit::Error>(())
/// ```
#[doc(alias = "ptxjit_terminal_escape")]
pub fn escape(text: impl AsRef<[u8]>) -> Result<String> {
    convert(text.as_ref(), false)
}

/// Like [`escape`], and leaves out the middle of a line of over 1,000 bytes, and of a text of over
/// 80 lines.
pub fn escape_and_shorten(text: impl AsRef<[u8]>) -> Result<String> {
    convert(text.as_ref(), true)
}

fn convert(text: &[u8], shorten: bool) -> Result<String> {
    let data = text.as_ptr().cast();
    // SAFETY: the text outlives the call, and the new bytes are ours.
    unsafe {
        Bytes::from_call(|out, error| {
            sys::ptxjit_terminal_escape(data, text.len(), shorten, out, error)
        })
    }?
    .into_text()
}
