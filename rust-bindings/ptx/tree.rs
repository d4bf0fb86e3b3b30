//! Parsing, and the owner of the nodes.

use std::fmt;
use std::path::Path;
use std::ptr::NonNull;
use std::slice;

use super::{Function, Node, Variable};
use crate::{Result, ffi, sys};

/// A parsed module. It keeps everything but comments and spacing, and points into its text.
///
/// `Display` prints it as PTX in a standard layout.
///
/// The text cannot be dropped first:
///
/// ```compile_fail,E0505
/// let text = String::from(".version 8.0 .target sm_80");
/// let tree = ptxjit::ptx::Tree::parse(&text, "gone.ptx").unwrap();
/// drop(text);
/// ```
#[doc(alias = "ptxjit_tree")]
pub struct Tree<'src> {
    pub(super) raw: NonNull<sys::ptxjit_tree>,
    /// The input, where it is known to be UTF-8, which spares each node a check.
    pub(super) utf8: Option<&'src str>,
}

impl Drop for Tree<'_> {
    fn drop(&mut self) {
        // SAFETY: the wrapper is the handle's only owner.
        unsafe { sys::ptxjit_tree_free(self.raw.as_ptr()) }
    }
}

// SAFETY: any thread may free a tree.
unsafe impl Send for Tree<'_> {}
// SAFETY: a tree never changes.
unsafe impl Sync for Tree<'_> {}

impl<'src> Tree<'src> {
    /// Parses `text` without copying it. Errors call it `name`.
    #[doc(alias = "ptxjit_tree_parse_borrowed")]
    pub fn parse(text: &'src str, name: &str) -> Result<Self> {
        let mut tree = Self::parse_bytes(text.as_bytes(), name)?;
        tree.utf8 = Some(text);
        Ok(tree)
    }

    /// Like [`parse`](Self::parse), for text whose comments and strings need not be UTF-8.
    pub fn parse_bytes(text: &'src [u8], name: &str) -> Result<Self> {
        let name = ffi::c_string(name, "source name")?;
        let data = text.as_ptr().cast();
        // SAFETY: the text stays borrowed for as long as the tree lives, and the name is copied.
        let raw = unsafe {
            ffi::handle(|out, error| {
                sys::ptxjit_tree_parse_borrowed(data, text.len(), name.as_ptr(), out, error)
            })
        }?;
        Ok(Self { raw, utf8: None })
    }

    /// The [`Module`](super::NodeKind::Module) node.
    #[doc(alias = "ptxjit_tree_root")]
    pub fn root(&self) -> Node<'_> {
        // SAFETY: the handle is live, and every tree has a root.
        unsafe {
            let root = sys::ptxjit_tree_root(self.raw.as_ptr());
            Node::from_raw(self, NonNull::new_unchecked(root.cast_mut()))
        }
    }

    /// The text that was parsed, without final NULs. Spans count from its start, which may be a
    /// byte-order mark.
    #[doc(alias = "ptxjit_tree_input")]
    pub fn input(&self) -> &[u8] {
        // SAFETY: the handle is live, and the text lives as long.
        unsafe { borrow(sys::ptxjit_tree_input(self.raw.as_ptr())) }
    }

    /// The module's kernels, functions and prototypes, in the order of the text.
    pub fn functions(&self) -> impl Iterator<Item = Function<'_>> {
        self.root().children().filter_map(Node::as_function)
    }

    /// The module-level variables, one for each declared name. See [`Node::variables`].
    pub fn variables(&self) -> impl Iterator<Item = Result<Variable<'_>>> {
        self.root().children().flat_map(Node::variables)
    }

    /// The module as PTX in a standard layout.
    #[doc(alias = "ptxjit_tree_print")]
    pub fn print(&self) -> Result<Vec<u8>> {
        self.root().print()
    }

    /// The bytes that the nodes take.
    #[doc(alias = "ptxjit_tree_memory_size")]
    pub fn memory_size(&self) -> usize {
        // SAFETY: the handle is live.
        unsafe { sys::ptxjit_tree_memory_size(self.raw.as_ptr()) }
    }
}

impl Tree<'static> {
    /// Reads and parses a file. The tree owns the text.
    #[doc(alias = "ptxjit_tree_parse_file")]
    pub fn read_file(path: impl AsRef<Path>) -> Result<Self> {
        let path = ffi::c_path(path.as_ref())?;
        // SAFETY: the path outlives the call.
        let raw = unsafe {
            ffi::handle(|out, error| sys::ptxjit_tree_parse_file(path.as_ptr(), out, error))
        }?;
        Ok(Self { raw, utf8: None })
    }
}

impl fmt::Display for Tree<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.root().fmt(f)
    }
}

impl fmt::Debug for Tree<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Tree")
            .field("input_size", &self.input().len())
            .field("memory_size", &self.memory_size())
            .finish_non_exhaustive()
    }
}

/// # Safety
///
/// `text` must come from a tree that lives for `'a`.
pub(super) unsafe fn borrow<'a>(text: sys::ptxjit_text) -> &'a [u8] {
    // SAFETY: the caller's promise. The data is never null.
    unsafe { slice::from_raw_parts(text.data.cast(), text.size) }
}

/// Views a token other than a string, which the lexer keeps to ASCII.
pub(super) fn ascii(token: &[u8]) -> &str {
    std::str::from_utf8(token).unwrap_or_default()
}
