//! Operands and initial values.

use super::word;
use crate::ptx::{self, Children, Node, NodeKind};
use crate::ptx_ir::{AddressOperand, Constant, Operand, Register, Span, VectorOperand};

/// The one name that is a constant.
const WARP_SIZE: &str = "WARP_SZ";

pub(super) fn operands(nodes: Children<'_>) -> Vec<Operand> {
    let mut out = Vec::with_capacity(nodes.clone().count());
    for node in nodes {
        // Most operands are names. Building them in place is measurably faster.
        if node.kind() == NodeKind::Name {
            out.push(name_operand(node));
        } else {
            out.push(operand(node));
        }
    }
    out
}

#[inline(always)]
fn name_operand(node: Node<'_>) -> Operand {
    match node.word_and_span() {
        ("_", _) => Operand::PlaceHolder,
        (WARP_SIZE, _) => computed(node),
        (word, span) => Operand::Register(named(word, span)),
    }
}

pub(super) fn operand(node: Node<'_>) -> Operand {
    match node.kind() {
        NodeKind::Name => name_operand(node),
        NodeKind::Address => Operand::Address(address(node)),
        NodeKind::Vector => Operand::Vector(VectorOperand {
            elements: operands(node.children()),
        }),
        NodeKind::String => Operand::String(node.text().into()),
        _ => computed(node),
    }
}

fn computed(node: Node<'_>) -> Operand {
    constant(node)
        .map(Operand::Constant)
        .or_else(|| compound(node))
        .unwrap_or_else(|| Operand::Expression(printed(node)))
}

/// In a call, `(1)` is a list and not a constant.
pub(super) fn of_call(node: Node<'_>) -> Operand {
    match node.kind() {
        NodeKind::List => Operand::List(operands(node.children())),
        _ => operand(node),
    }
}

pub(super) fn name(node: Node<'_>) -> Register {
    let (word, span) = node.word_and_span();
    named(word, span)
}

#[inline(always)]
fn named(word: &str, span: Span) -> Register {
    match word::special_register(word, "") {
        Some(special) => Register::Special(special, span),
        None => Register::Identifier(word.to_owned(), span),
    }
}

pub(super) fn integer(node: Node<'_>) -> Option<i64> {
    match constant(node)? {
        Constant::Integer(value) => Some(value),
        Constant::Float(_) => None,
    }
}

pub(super) fn printed(node: Node<'_>) -> String {
    node.to_string().trim().to_owned()
}

/// The nodes, if there are just `N`.
pub(super) fn exactly<const N: usize>(mut nodes: Children<'_>) -> Option<[Node<'_>; N]> {
    let mut out = [nodes.next()?; N];
    for slot in &mut out[1..] {
        *slot = nodes.next()?;
    }
    nodes.next().is_none().then_some(out)
}

fn constant(node: Node<'_>) -> Option<Constant> {
    Some(match node.constant()? {
        ptx::Constant::Signed(value) => Constant::Integer(value),
        ptx::Constant::Unsigned(value) => Constant::Integer(value as i64),
        ptx::Constant::Single(value) => Constant::Float(value.into()),
        ptx::Constant::Double(value) => Constant::Float(value),
    })
}

fn as_name(node: Node<'_>) -> Option<Node<'_>> {
    (node.kind() == NodeKind::Name && node.word() != WARP_SIZE).then_some(node)
}

fn identifier(node: Node<'_>) -> Option<String> {
    as_name(node).map(|name| name.word().to_owned())
}

/// The forms with a name in them that have a variant.
fn compound(node: Node<'_>) -> Option<Operand> {
    match node.kind() {
        NodeKind::Binary => pair(node).or_else(|| {
            let (base, offset) = base_and_offset(node)?;
            generic(base, offset).or_else(|| Some(Operand::RegisterOffset(register(base)?, offset)))
        }),
        NodeKind::Member => register(node).map(Operand::Register).or_else(|| {
            let [base, member] = exactly(node.children())?;
            Some(Operand::Member(
                Box::new(name(as_name(base)?)),
                member.word().to_owned(),
            ))
        }),
        NodeKind::Unary => {
            let [operator, predicate] = exactly(node.children())?;
            register(predicate)
                .filter(|_| operator.word() == "!")
                .map(Operand::Not)
        }
        NodeKind::Index => {
            let [array, brackets] = exactly(node.children())?;
            let [index] = exactly(brackets.children())?;
            let index = integer(index)?.try_into().ok()?;
            Some(Operand::Address(AddressOperand::ArrayIndex(
                identifier(array)?,
                index,
            )))
        }
        NodeKind::Field => {
            let [field, value] = exactly(node.children())?;
            Some(Operand::Field(identifier(field)?, Box::new(operand(value))))
        }
        _ => generic(node, 0),
    }
}

/// A name, or a member like `%tid.x` that is a register of its own.
fn register(node: Node<'_>) -> Option<Register> {
    if node.kind() != NodeKind::Member {
        return as_name(node).map(name);
    }
    let [base, member] = exactly(node.children())?;
    let special = word::special_register(as_name(base)?.word(), member.word())?;
    Some(Register::Special(special, node.span()))
}

fn pair(node: Node<'_>) -> Option<Operand> {
    let [first, operator, second] = exactly(node.children())?;
    let is_destination = |node: Node<'_>| matches!(node.kind(), NodeKind::Name | NodeKind::Vector);
    (operator.word() == "|" && is_destination(first) && is_destination(second))
        .then(|| Operand::Pair(Box::new([operand(first), operand(second)])))
}

fn generic(node: Node<'_>, offset: i64) -> Option<Operand> {
    let [function, arguments] = exactly(node.children())?;
    if node.kind() != NodeKind::Call || as_name(function)?.word() != "generic" {
        return None;
    }
    let [variable] = exactly(arguments.children())?;
    Some(Operand::Generic(identifier(variable)?, offset))
}

/// Splits `base + 8 - 4`.
fn base_and_offset(node: Node<'_>) -> Option<(Node<'_>, i64)> {
    let mut terms = (node.kind() == NodeKind::Binary).then(|| node.children())?;
    let (base, mut offset) = (terms.next()?, 0i64);
    while let (Some(operator), Some(term)) = (terms.next(), terms.next()) {
        offset = match operator.word() {
            "+" => offset.wrapping_add(integer(term)?),
            "-" => offset.wrapping_sub(integer(term)?),
            _ => return None,
        };
    }
    Some((base, offset))
}

fn address(node: Node<'_>) -> AddressOperand {
    simple_address(node.children())
        .unwrap_or_else(|| AddressOperand::Other(operands(node.children())))
}

fn simple_address(mut parts: Children<'_>) -> Option<AddressOperand> {
    let first = parts.next()?;
    if parts.clone().next().is_some() {
        return Some(AddressOperand::List(identifier(first)?, operands(parts)));
    }
    identifier(first)
        .map(AddressOperand::Address)
        .or_else(|| {
            let (base, offset) = base_and_offset(first)?;
            Some(AddressOperand::AddressOffset(identifier(base)?, offset))
        })
        .or_else(|| {
            integer(first)?
                .try_into()
                .ok()
                .map(AddressOperand::Immediate)
        })
}
