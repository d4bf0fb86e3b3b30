//! The owned types of ptx-ir. tests/peers compares them with the original; these tests cover what
//! it cannot read, and pin the conventions without it.

mod additions;
mod conventions;
mod input;
mod limits;

use ptxjit::ptx_ir::{Directive, Instruction, Module, Statement, VariableDecl};

const HEADER: &str = ".version 8.7\n.target sm_90\n.address_size 64\n";

#[track_caller]
fn directives(text: &str) -> Vec<Directive> {
    Module::from_ptx(&format!("{HEADER}{text}"), 0)
        .unwrap()
        .directives
}

#[track_caller]
fn variable(text: &str) -> VariableDecl {
    match directives(text).remove(0) {
        Directive::Variable(variable) => variable,
        other => panic!("{other:?}"),
    }
}

#[track_caller]
fn body(function: &str) -> Vec<Statement> {
    match directives(function).remove(0) {
        Directive::Function(function) | Directive::FunctionDecl(function) => function.body,
        other => panic!("{other:?}"),
    }
}

#[track_caller]
fn instruction(text: &str) -> Instruction {
    match body(&format!(".entry k() {{ {text} }}")).remove(0) {
        Statement::Instruction(instruction) => instruction,
        other => panic!("{other:?}"),
    }
}

/// `Debug` output with each `Identifier("a", 1..2)` cut down to `a`.
fn brief(value: impl std::fmt::Debug) -> String {
    let full = format!("{value:?}");
    let mut pieces = full.split("Identifier(\"");
    let mut out = pieces.next().unwrap().to_owned();
    for piece in pieces {
        out += piece.split_once('"').unwrap().0;
        out += piece.split_once(')').unwrap().1;
    }
    out
}

/// The message of the diagnostic for `text`, and the text under its label.
#[track_caller]
fn refusal(text: &str) -> (String, &str) {
    let diagnostic = Module::from_ptx(text, 3).unwrap_err();
    assert_eq!(diagnostic.labels[0].file_id, 3);
    (
        diagnostic.message,
        &text[diagnostic.labels[0].range.clone()],
    )
}
