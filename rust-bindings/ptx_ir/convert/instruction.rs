//! Instructions, with the two whose operands move into the opcode.

use super::{opcode, operand};
use crate::ptx::{Children, Node, NodeKind};
use crate::ptx_ir::{CallInst, Instruction, Opcode, Predicate};

/// `None` if the statement is no instruction. `modifiers` is scratch space.
pub(super) fn instruction<'t>(node: Node<'t>, modifiers: &mut Vec<&'t str>) -> Option<Instruction> {
    let Some(view) = node.as_instruction() else {
        return call_prototype(node);
    };
    modifiers.clear();
    modifiers.extend(view.modifiers());
    let (name, nodes) = (view.opcode(), view.operands());

    let with_operands_inside = match (name, modifiers.as_slice()) {
        ("call", [] | [".uni"]) => call(!modifiers.is_empty(), nodes.clone()),
        ("bar", [] | [".sync"]) => bar(!modifiers.is_empty(), nodes.clone()),
        _ => None,
    };
    let (opcode, operands) = match with_operands_inside {
        Some(opcode) => (opcode, Vec::new()),
        None if name == "call" => (
            opcode::opcode(name, modifiers),
            nodes.map(operand::of_call).collect(),
        ),
        None => (opcode::opcode(name, modifiers), operand::operands(nodes)),
    };
    Some(Instruction {
        predicate: view.guard().map(|guard| Predicate {
            register: operand::name(guard.predicate),
            negated: guard.negated,
        }),
        opcode,
        operands,
        span: view.opcode_node().span(),
    })
}

fn call_prototype(node: Node<'_>) -> Option<Instruction> {
    let prototype = node
        .as_function()
        .filter(|function| function.body().is_none())?;
    let first = prototype
        .node()
        .children_of_kind(NodeKind::Modifier)
        .next()?;
    (first.word() == ".callprototype").then(|| Instruction {
        predicate: None,
        opcode: Opcode::CallPrototype {},
        operands: Vec::new(),
        span: first.span(),
    })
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
