//! Instructions, with the two whose operands move into the opcode.

use std::iter;

use super::{opcode, operand};
use crate::ptx::{self, Children, Node, NodeKind};
use crate::ptx_ir::{CallInst, Instruction, Opcode, Predicate, Span, Statement};

/// Appends an instruction to `out`. `modifiers` is scratch space.
#[inline]
pub(super) fn push<'t>(
    view: &ptx::Instruction<'t>,
    modifiers: &mut Vec<&'t str>,
    out: &mut Vec<Statement>,
) {
    modifiers.clear();
    let nodes = view.operands_after(|modifier| modifiers.push(modifier.word()));
    let (name, span) = view.opcode_node().word_and_span();

    // An instruction is over 200 bytes, so it is filled where it will stay rather than moved there.
    out.extend(iter::once_with(|| {
        Statement::Instruction(bare(Opcode::Ret, span))
    }));
    let Some(Statement::Instruction(instruction)) = out.last_mut() else {
        return;
    };
    if let Some(guard) = view.guard() {
        instruction.predicate = Some(Predicate {
            register: operand::name(guard.predicate),
            negated: guard.negated,
        });
    }
    let with_operands_inside = match (name, modifiers.as_slice()) {
        ("call", [] | [".uni"]) => call(!modifiers.is_empty(), nodes.clone()),
        ("bar", [] | [".sync"]) => bar(!modifiers.is_empty(), nodes.clone()),
        _ => None,
    };
    if let Some(opcode) = with_operands_inside {
        instruction.opcode = opcode;
        return;
    }
    instruction.opcode = opcode::opcode(name, modifiers);
    instruction.operands = match name {
        "call" => nodes.map(operand::of_call).collect(),
        _ => operand::operands(nodes),
    };
}

fn bare(opcode: Opcode, span: Span) -> Instruction {
    Instruction {
        predicate: None,
        opcode,
        operands: Vec::new(),
        span,
    }
}

/// The original counts a `.callprototype` as an instruction.
pub(super) fn call_prototype(node: Node<'_>) -> Option<Instruction> {
    let prototype = node
        .as_function()
        .filter(|function| function.body().is_none())?;
    let first = prototype
        .node()
        .children_of_kind(NodeKind::Modifier)
        .next()?;
    (first.word() == ".callprototype").then(|| bare(Opcode::CallPrototype {}, first.span()))
}

fn call(is_uniform: bool, mut nodes: Children<'_>) -> Option<Opcode> {
    let result = match nodes.next_of_kind(NodeKind::List) {
        Some(results) => Some(operand::exactly(results.children())?),
        None => None,
    };
    let function = nodes.next_of_kind(NodeKind::Name)?;
    let arguments = nodes.next_of_kind(NodeKind::List);
    let prototype = nodes.next_of_kind(NodeKind::Name);
    nodes.next().is_none().then(|| {
        Opcode::Call(CallInst {
            is_uniform,
            return_operand: result.map(|[result]| operand::operand(result)),
            function: function.word().to_owned(),
            arguments: arguments.map_or_else(Vec::new, |list| operand::operands(list.children())),
            fproto: prototype.map(|name| name.word().to_owned()),
        })
    })
}

fn bar(sync: bool, nodes: Children<'_>) -> Option<Opcode> {
    let [barrier] = operand::exactly(nodes)?;
    let thread = operand::integer(barrier)?.try_into().ok()?;
    Some(Opcode::Bar { thread, sync })
}
