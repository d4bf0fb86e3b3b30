//! A node, and the ways to walk from it.

use std::borrow::Cow;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::iter::FusedIterator;
use std::ops::Range;
use std::ptr::{self, NonNull};

use super::tree::{ascii, borrow};
use super::{NodeKind, Tree};
use crate::{Result, ffi, sys};

/// A piece of a [`Tree`]. Two are equal if they are the same node of the same tree.
///
/// `Display` prints it as PTX in a standard layout, and [`text`](Self::text) gives it as written.
#[derive(Clone, Copy)]
#[doc(alias = "ptxjit_node")]
pub struct Node<'t> {
    pub(super) tree: &'t Tree<'t>,
    pub(super) raw: NonNull<sys::ptxjit_node>,
}

// SAFETY: a node is a shared reference into a tree, which is `Sync`.
unsafe impl Send for Node<'_> {}
// SAFETY: as above.
unsafe impl Sync for Node<'_> {}

impl<'t> Node<'t> {
    /// # Safety
    ///
    /// `raw` must be a node of `tree`.
    #[inline]
    pub(super) unsafe fn from_raw(tree: &'t Tree<'t>, raw: NonNull<sys::ptxjit_node>) -> Self {
        Self { tree, raw }
    }

    /// # Safety
    ///
    /// `raw` must be null, or a node of the same tree.
    #[inline]
    pub(super) unsafe fn relative(self, raw: *const sys::ptxjit_node) -> Option<Self> {
        NonNull::new(raw.cast_mut()).map(|raw| Self { raw, ..self })
    }

    /// What the node is.
    #[inline]
    #[doc(alias = "ptxjit_node_get_kind")]
    pub fn kind(self) -> NodeKind {
        // SAFETY: the node is live.
        let number = unsafe { sys::ptxjit_node_get_kind(self.raw.as_ptr()) };
        // The C core is compiled into this crate, so it has no kind that the enum lacks.
        NodeKind::try_from(number).unwrap_or(NodeKind::LineMarker)
    }

    /// Its bytes in the input. A statement includes its semicolon.
    #[inline]
    #[doc(alias("ptxjit_node_start", "ptxjit_node_end"))]
    pub fn span(self) -> Range<usize> {
        let raw = self.raw.as_ptr();
        // SAFETY: the node is live.
        unsafe { sys::ptxjit_node_start(raw)..sys::ptxjit_node_end(raw) }
    }

    /// Its part of the input, with any comments inside it.
    #[inline]
    #[doc(alias = "ptxjit_tree_text")]
    pub fn bytes(self) -> &'t [u8] {
        let (tree, raw) = (self.tree.raw.as_ptr(), self.raw.as_ptr());
        // SAFETY: the node belongs to the tree, which lives for 't.
        unsafe { borrow(sys::ptxjit_tree_text(tree, raw)) }
    }

    /// Like [`bytes`](Self::bytes), as text. It is borrowed unless a string or a comment in it is
    /// not UTF-8; such bytes become U+FFFD.
    #[inline]
    pub fn text(self) -> Cow<'t, str> {
        self.known_text(self.span())
            .map_or_else(|| String::from_utf8_lossy(self.bytes()), Cow::Borrowed)
    }

    /// The text of a leaf other than a string or a line marker.
    #[inline]
    pub(crate) fn word(self) -> &'t str {
        self.word_and_span().0
    }

    #[inline]
    pub(crate) fn word_and_span(self) -> (&'t str, Range<usize>) {
        let span = self.span();
        let known = self.known_text(span.clone());
        (known.unwrap_or_else(|| ascii(self.bytes())), span)
    }

    #[inline]
    fn known_text(self, span: Range<usize>) -> Option<&'t str> {
        self.tree.utf8?.get(span)
    }

    /// Its children, in the order of the text.
    #[inline]
    #[doc(alias = "ptxjit_node_next_child")]
    pub fn children(self) -> Children<'t> {
        // SAFETY: the node is live, and its child is in the same tree.
        let next =
            unsafe { self.relative(sys::ptxjit_node_next_child(self.raw.as_ptr(), ptr::null())) };
        Children { parent: self, next }
    }

    /// Everything beneath it in the order of the text, each node before its children.
    pub fn descendants(self) -> Descendants<'t> {
        Descendants(vec![self.children()])
    }

    /// Its first child of a kind.
    #[doc(alias = "ptxjit_node_find_child")]
    pub fn find_child(self, kind: NodeKind) -> Option<Self> {
        // SAFETY: the node is live, and its child is in the same tree.
        unsafe { self.relative(sys::ptxjit_node_find_child(self.raw.as_ptr(), kind.into())) }
    }

    /// Its children of a kind.
    pub fn children_of_kind(self, kind: NodeKind) -> impl Iterator<Item = Self> + Clone {
        self.children().filter(move |child| child.kind() == kind)
    }

    /// The node as PTX in a standard layout. It fails only if memory runs out.
    #[doc(alias = "ptxjit_tree_print")]
    pub fn print(self) -> Result<Vec<u8>> {
        let (tree, raw) = (self.tree.raw.as_ptr(), self.raw.as_ptr());
        // SAFETY: the node belongs to the tree, and the bytes are ours to free.
        unsafe {
            ffi::Bytes::from_call(|out, error| sys::ptxjit_tree_print(tree, raw, out, error))
        }?
        .into_vec()
    }
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.raw == other.raw
    }
}

impl Eq for Node<'_> {}

impl Hash for Node<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.raw.hash(state);
    }
}

impl fmt::Display for Node<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.print() {
            Ok(printed) => f.pad(&String::from_utf8_lossy(&printed)),
            // `to_string` would panic on an error, and the text as written says the same.
            Err(_) => f.pad(&self.text()),
        }
    }
}

impl fmt::Debug for Node<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}@{:?}", self.kind(), self.span())?;
        if self.children().next().is_none() {
            write!(f, " {:?}", self.text())?;
        }
        Ok(())
    }
}

/// The iterator of [`Node::children`].
#[derive(Clone, Debug)]
pub struct Children<'t> {
    parent: Node<'t>,
    next: Option<Node<'t>>,
}

impl<'t> Children<'t> {
    /// Takes the next child if it is of this kind.
    #[inline]
    pub(crate) fn next_of_kind(&mut self, kind: NodeKind) -> Option<Node<'t>> {
        self.next.filter(|next| next.kind() == kind)?;
        self.next()
    }
}

impl<'t> Iterator for Children<'t> {
    type Item = Node<'t>;

    #[inline]
    fn next(&mut self) -> Option<Node<'t>> {
        let child = self.next?;
        let parent = self.parent.raw.as_ptr();
        // SAFETY: both nodes are live, and the one is a child of the other.
        self.next =
            unsafe { child.relative(sys::ptxjit_node_next_child(parent, child.raw.as_ptr())) };
        Some(child)
    }
}

impl FusedIterator for Children<'_> {}

/// The iterator of [`Node::descendants`].
#[derive(Clone, Debug)]
pub struct Descendants<'t>(Vec<Children<'t>>);

impl<'t> Iterator for Descendants<'t> {
    type Item = Node<'t>;

    fn next(&mut self) -> Option<Node<'t>> {
        loop {
            if let Some(node) = self.0.last_mut()?.next() {
                self.0.push(node.children());
                return Some(node);
            }
            self.0.pop();
        }
    }
}

impl FusedIterator for Descendants<'_> {}
