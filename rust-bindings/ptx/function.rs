//! The typed view of a function.

use std::fmt;

use super::{Instruction, Node, NodeKind, Variable};
use crate::Result;

/// An `.entry`, a `.func` or a `.callprototype`, with or without a body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Function<'t> {
    node: Node<'t>,
    name: Node<'t>,
}

impl<'t> Node<'t> {
    /// The typed view, if this is a [`Function`](NodeKind::Function).
    pub fn as_function(self) -> Option<Function<'t>> {
        if self.kind() != NodeKind::Function {
            return None;
        }
        let name = self.find_child(NodeKind::Name)?;
        Some(Function { node: self, name })
    }
}

impl<'t> Function<'t> {
    /// The whole function.
    pub fn node(self) -> Node<'t> {
        self.node
    }

    /// Its name, which is `_` for a `.callprototype`.
    pub fn name(self) -> &'t str {
        self.name.word()
    }

    /// The dotted words before its name, such as `.visible` and `.entry`.
    pub fn modifiers(self) -> impl Iterator<Item = &'t str> + Clone {
        self.node
            .children_of_kind(NodeKind::Modifier)
            .map(Node::word)
    }

    /// Whether it is an `.entry`.
    pub fn is_kernel(self) -> bool {
        self.modifiers().any(|word| word == ".entry")
    }

    /// Its parameters. See [`Node::variables`].
    pub fn parameters(self) -> impl Iterator<Item = Result<Variable<'t>>> {
        self.variables_in(NodeKind::Parameters)
    }

    /// Its results. See [`Node::variables`].
    pub fn returns(self) -> impl Iterator<Item = Result<Variable<'t>>> {
        self.variables_in(NodeKind::Returns)
    }

    fn variables_in(self, list: NodeKind) -> impl Iterator<Item = Result<Variable<'t>>> {
        let list = self.node.find_child(list).into_iter();
        list.flat_map(Node::children).flat_map(Node::variables)
    }

    /// Its [`Directive`](NodeKind::Directive)s, such as `.maxntid 256` and `.attribute(...)`.
    pub fn directives(self) -> impl Iterator<Item = Node<'t>> + Clone {
        self.node.children_of_kind(NodeKind::Directive)
    }

    /// Its [`Block`](NodeKind::Block), unless it is only declared.
    pub fn body(self) -> Option<Node<'t>> {
        self.node.find_child(NodeKind::Block)
    }

    /// Its instructions in the order of the text, with those of inner blocks.
    pub fn instructions(self) -> impl Iterator<Item = Instruction<'t>> + Clone {
        let body = self.body().into_iter();
        body.flat_map(Node::descendants)
            .filter_map(Node::as_instruction)
    }
}

impl fmt::Display for Function<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.node.fmt(f)
    }
}
