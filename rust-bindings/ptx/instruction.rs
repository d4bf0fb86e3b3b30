//! The typed view of an instruction.

use std::{fmt, iter};

use super::{Children, Node, NodeKind};

/// An instruction, such as `@%p1 ld.global.u32 %r1, [%rd1];`.
#[derive(Clone, Debug)]
pub struct Instruction<'t> {
    node: Node<'t>,
    guard: Option<Node<'t>>,
    opcode: Node<'t>,
    /// The modifiers, then the operands.
    rest: Children<'t>,
}

/// The `@p` or `@!p` before an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Guard<'t> {
    /// The predicate's [`Name`](NodeKind::Name).
    pub predicate: Node<'t>,
    /// Whether the instruction runs when the predicate is false.
    pub negated: bool,
}

impl<'t> Node<'t> {
    /// The typed view, if this is an [`Instruction`](NodeKind::Instruction).
    #[inline]
    pub fn as_instruction(self) -> Option<Instruction<'t>> {
        let mut rest = self.children();
        Some(Instruction {
            node: self,
            guard: rest.next_of_kind(NodeKind::Guard),
            opcode: rest.next_of_kind(NodeKind::Opcode)?,
            rest,
        })
    }
}

impl<'t> Instruction<'t> {
    /// The whole instruction.
    pub fn node(&self) -> Node<'t> {
        self.node
    }

    /// The predicate that it depends on.
    #[inline]
    pub fn guard(&self) -> Option<Guard<'t>> {
        let condition = self.guard?.children().next()?;
        let negated = condition.find_child(NodeKind::Name);
        Some(Guard {
            predicate: negated.unwrap_or(condition),
            negated: negated.is_some(),
        })
    }

    /// The first word: the `ld` of `ld.global.u32`.
    pub fn opcode(&self) -> &'t str {
        self.opcode.word()
    }

    /// The node of that word.
    pub fn opcode_node(&self) -> Node<'t> {
        self.opcode
    }

    /// The words after the opcode, with their dots.
    pub fn modifiers(&self) -> impl Iterator<Item = &'t str> + Clone + use<'t> {
        let mut rest = self.rest.clone();
        iter::from_fn(move || rest.next_of_kind(NodeKind::Modifier).map(Node::word))
    }

    /// Whether one of the modifiers is this, with or without its dot: `".global"` or `"global"`.
    pub fn has_modifier(&self, modifier: &str) -> bool {
        self.modifiers()
            .any(|word| word == modifier || word.strip_prefix('.') == Some(modifier))
    }

    /// The operands, with destinations first.
    pub fn operands(&self) -> Children<'t> {
        self.operands_after(|_| {})
    }

    /// Visits the modifiers on the way to the operands, which saves a second walk.
    #[inline]
    pub(crate) fn operands_after(&self, mut visit: impl FnMut(Node<'t>)) -> Children<'t> {
        let mut rest = self.rest.clone();
        while let Some(modifier) = rest.next_of_kind(NodeKind::Modifier) {
            visit(modifier);
        }
        rest
    }
}

impl fmt::Display for Instruction<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.node.fmt(f)
    }
}
