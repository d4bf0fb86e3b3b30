//! The typed view of a declared name.

use std::ops::Range;

use super::tree::{ascii, borrow};
use super::{Node, NodeKind};
use crate::{Result, ffi, sys};

/// One declared variable or parameter. Words keep their dots.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[doc(alias = "ptxjit_variable_decl")]
pub struct Variable<'t> {
    /// The name. For a range like `%r<5>` it is the stem.
    pub name: &'t str,
    /// Where the name is.
    pub span: Range<usize>,
    /// Such as `.global`, without any `::` part.
    pub state_space: Option<&'t str>,
    /// Such as `.visible`.
    pub linkage: Option<&'t str>,
    /// The element type, such as `.u32`.
    pub ty: Option<&'t str>,
    /// Its own `.align`, not that of what a `.ptr` points to.
    pub alignment: Option<u32>,
    /// The 4 of `.v4`.
    pub vector: Option<u32>,
    /// The 5 of `%r<5>`.
    pub range: Option<u64>,
    /// For an array, the product of its dimensions, or 0 if one is left empty.
    pub element_count: Option<u64>,
    /// The initial value, an operand.
    pub init: Option<Node<'t>>,
    /// Whether it has `.attribute(.managed)`.
    pub managed: bool,
    /// The [`Variable`](NodeKind::Variable) node, which has the qualifiers.
    pub declaration: Node<'t>,
    /// The [`Declarator`](NodeKind::Declarator) node, which has the dimensions.
    pub declarator: Node<'t>,
}

impl<'t> Node<'t> {
    /// Each name that a [`Variable`](NodeKind::Variable) node declares; nothing for other kinds.
    /// An item is an error if a number in it is out of range.
    #[doc(alias = "ptxjit_tree_variable_decl")]
    pub fn variables(self) -> impl Iterator<Item = Result<Variable<'t>>> {
        let declaration = (self.kind() == NodeKind::Variable).then_some(self);
        declaration
            .into_iter()
            .flat_map(|node| node.children_of_kind(NodeKind::Declarator))
            .map(move |declarator| describe(self, declarator))
    }
}

fn describe<'t>(declaration: Node<'t>, declarator: Node<'t>) -> Result<Variable<'t>> {
    let tree = declaration.tree.raw.as_ptr();
    let (parent, child) = (declaration.raw.as_ptr(), declarator.raw.as_ptr());
    // SAFETY: zero suits every field, and the call fills them with parts of a tree that lives for
    // 't.
    unsafe {
        let mut raw: sys::ptxjit_variable_decl = std::mem::zeroed();
        raw.struct_size = size_of_val(&raw);
        ffi::call(|error| sys::ptxjit_tree_variable_decl(tree, parent, child, &mut raw, error))?;
        let word = |text: sys::ptxjit_text| (text.size != 0).then(|| ascii(borrow(text)));
        Ok(Variable {
            name: word(raw.name).unwrap_or_default(),
            span: raw.name_start..raw.name_start + raw.name.size,
            state_space: word(raw.state_space),
            linkage: word(raw.linkage),
            ty: word(raw.type_),
            alignment: (raw.alignment != 0).then_some(raw.alignment),
            vector: (raw.vector != 0).then_some(raw.vector),
            range: raw.has_range.then_some(raw.range),
            element_count: (raw.dimension_count != 0).then_some(raw.element_count),
            init: declaration.relative(raw.init),
            managed: raw.managed,
            declaration,
            declarator,
        })
    }
}
