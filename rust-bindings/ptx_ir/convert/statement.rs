//! Blocks and directives.

use super::{Result, declaration, instruction, operand};
use crate::ptx::{Children, Node, NodeKind};
use crate::ptx_ir::{Directive, Statement};

/// Appends the statements of a block to `out`.
pub(super) fn block(node: Node<'_>, out: &mut Vec<Statement>) -> Result<()> {
    // Statements are large, so counting first is cheaper than growing.
    out.reserve_exact(node.children().count());
    let mut modifiers = Vec::new();
    for child in node.children() {
        if let Some(view) = child.as_instruction() {
            instruction::push(&view, &mut modifiers, out);
            continue;
        }
        match child.kind() {
            NodeKind::Label => out.push(Statement::Label(child.word().to_owned())),
            NodeKind::Block => {
                let mut inner = Vec::new();
                block(child, &mut inner)?;
                out.push(Statement::Block(inner));
            }
            _ => match instruction::call_prototype(child) {
                Some(instruction) => out.push(Statement::Instruction(instruction)),
                None => directives(child, &mut |each| out.push(Statement::Directive(each)))?,
            },
        }
    }
    Ok(())
}

/// Converts a statement that may also stand outside a function. One can give several directives.
pub(super) fn directives(node: Node<'_>, emit: &mut dyn FnMut(Directive)) -> Result<()> {
    if let Some(function) = node.as_function() {
        emit(declaration::function(function)?);
        return Ok(());
    }
    match node.kind() {
        NodeKind::Variable => declaration::variables(node, emit)?,
        NodeKind::Section => emit(Directive::Section),
        NodeKind::LineMarker => emit(Directive::LineMarker(node.text().trim_end().to_owned())),
        _ => directive(node, emit),
    }
    Ok(())
}

fn directive(node: Node<'_>, emit: &mut dyn FnMut(Directive)) {
    let mut operands = node.children();
    match operands.next().map(Node::word) {
        Some(".loc") if operands.clone().count() == 3 => emit(Directive::Loc),
        Some(".pragma") => operands.for_each(|text| emit(Directive::Pragma(text.text().into()))),
        Some(".file") => emit(file(operands).unwrap_or_else(|| other_directive(node))),
        _ => emit(other_directive(node)),
    }
}

fn file(operands: Children<'_>) -> Option<Directive> {
    let [number, name] = operand::exactly(operands)?;
    let number = operand::integer(number)?.try_into().ok()?;
    Some(Directive::File(number, name.text().into()))
}

pub(super) fn other_directive(node: Node<'_>) -> Directive {
    let mut parts = node.children();
    Directive::Other {
        name: parts.next().map(Node::word).unwrap_or_default().to_owned(),
        operands: operand::operands(parts),
    }
}
