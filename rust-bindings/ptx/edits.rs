//! Changing PTX by the nodes of its tree.

use std::ffi::c_char;
use std::fmt;
use std::marker::PhantomData;
use std::ptr::NonNull;

use super::{Node, Tree};
use crate::ffi::{self, Bytes, ErrorSlot};
use crate::{Result, sys};

/// Changes to a tree's text, which take effect together. A node of another tree is refused.
///
/// ```
/// use ptxjit::ptx::Tree;
///
/// let tree = Tree::parse(".version 8.0 .target sm_80 .entry k() { trap; }", "k.ptx")?;
/// let trap = tree.functions().next().unwrap().instructions().next().unwrap();
/// let mut edits = tree.edits()?;
/// edits.replace(trap.node(), "ret;")?;
/// assert_eq!(edits.apply()?, b".version 8.0 .target sm_80 .entry k() { ret; }");
/// # Ok::<(), ptxjit::Error>(())
/// ```
#[doc(alias = "ptxjit_edits")]
pub struct Edits<'t> {
    raw: NonNull<sys::ptxjit_edits>,
    tree: PhantomData<&'t Tree<'t>>,
}

// SAFETY: any thread may use or free the changes.
unsafe impl Send for Edits<'_> {}
// SAFETY: adding a change takes `&mut self`.
unsafe impl Sync for Edits<'_> {}

impl Drop for Edits<'_> {
    fn drop(&mut self) {
        // SAFETY: the wrapper is the handle's only owner.
        unsafe { sys::ptxjit_edits_free(self.raw.as_ptr()) }
    }
}

impl Tree<'_> {
    /// Starts a set of changes.
    #[doc(alias = "ptxjit_edits_new")]
    pub fn edits(&self) -> Result<Edits<'_>> {
        // SAFETY: the tree is live, and stays borrowed.
        let raw = unsafe {
            ffi::handle(|out, error| sys::ptxjit_edits_new(self.raw.as_ptr(), out, error))
        }?;
        Ok(Edits {
            raw,
            tree: PhantomData,
        })
    }
}

type Change = unsafe extern "C" fn(
    *mut sys::ptxjit_edits,
    *const sys::ptxjit_node,
    *const c_char,
    ErrorSlot,
) -> sys::ptxjit_status;

impl<'t> Edits<'t> {
    /// Puts `text` in a node's place. A statement's text includes its semicolon, and a label's
    /// leaves out its colon.
    #[doc(alias = "ptxjit_edits_replace")]
    pub fn replace(&mut self, node: Node<'t>, text: &str) -> Result<()> {
        self.add(sys::ptxjit_edits_replace, node, text)
    }

    /// Puts `text` before a node, as its sibling: on a line of its own beside a statement, and with
    /// a comma in a list. Several at one place keep the order that they were added in.
    #[doc(alias = "ptxjit_edits_insert_before")]
    pub fn insert_before(&mut self, node: Node<'t>, text: &str) -> Result<()> {
        self.add(sys::ptxjit_edits_insert_before, node, text)
    }

    /// The same, after the node.
    #[doc(alias = "ptxjit_edits_insert_after")]
    pub fn insert_after(&mut self, node: Node<'t>, text: &str) -> Result<()> {
        self.add(sys::ptxjit_edits_insert_after, node, text)
    }

    /// Removes a node, with its comma or a label's colon.
    #[doc(alias = "ptxjit_edits_remove")]
    pub fn remove(&mut self, node: Node<'t>) -> Result<()> {
        // SAFETY: the handle and the node are live, and the call checks whose node it is.
        unsafe {
            ffi::call(|error| sys::ptxjit_edits_remove(self.raw.as_ptr(), node.raw.as_ptr(), error))
        }
    }

    /// The text with all the changes, and otherwise byte for byte as it was.
    ///
    /// It fails if a node that is replaced or removed has another such change, or any change inside
    /// it, and if the new text does not parse.
    #[doc(alias = "ptxjit_edits_apply")]
    pub fn apply(&self) -> Result<Vec<u8>> {
        // SAFETY: the handle is live, and the new bytes are ours.
        unsafe {
            Bytes::from_call(|out, error| sys::ptxjit_edits_apply(self.raw.as_ptr(), out, error))
        }?
        .into_vec()
    }

    fn add(&mut self, change: Change, node: Node<'t>, text: &str) -> Result<()> {
        let text = ffi::c_string(text, "new text")?;
        // SAFETY: the handle and the node are live. The call checks whose node it is, and copies
        // the text.
        unsafe {
            ffi::call(|error| change(self.raw.as_ptr(), node.raw.as_ptr(), text.as_ptr(), error))
        }
    }
}

impl fmt::Debug for Edits<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Edits").finish_non_exhaustive()
    }
}
