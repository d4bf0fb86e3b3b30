//! What the original refuses, and where each part of it goes.

use ptxjit::ptx::Tree;
use ptxjit::ptx_ir::{Directive, Module, Opcode, Statement, Type};

use super::{body, brief, directives, instruction, variable};
use crate::support::{fixtures, real_input};

#[test]
fn an_opcode_without_a_variant_keeps_its_words() {
    for mnemonic in [
        "frob.next::year",
        "add.cc.u32",
        "shfl.sync.down.b32",
        "setp.lt.ftz.f32",
        "bar.sync",
    ] {
        let parsed = instruction(&format!("{mnemonic} a, b;"));
        let Opcode::Other { name, modifiers } = parsed.opcode else {
            panic!("{parsed:?}")
        };
        assert_eq!(name + &modifiers.concat(), mnemonic);
        assert_eq!(brief(parsed.operands), "[Register(a), Register(b)]");
    }
}

#[test]
fn every_form_of_operand_has_a_place() {
    for (operand, expected) in [
        ("!p", "Not(p)"),
        ("d|_", "Pair([Register(d), PlaceHolder])"),
        ("v.x", r#"Member(v, ".x")"#),
        ("%laneid", "Register(%laneid)"),
        ("a-4", "RegisterOffset(a, -4)"),
        ("a+2*8-1", "RegisterOffset(a, 15)"),
        ("generic(a)", r#"Generic("a", 0)"#),
        ("generic(a)+4", r#"Generic("a", 4)"#),
        ("[a-0x10]", r#"Address(AddressOffset("a", -16))"#),
        ("[256]", "Address(Immediate(256))"),
        (
            "[4294967296]",
            "Address(Other([Constant(Integer(4294967296))]))",
        ),
        (
            "[a+4, b]",
            "Address(Other([RegisterOffset(a, 4), Register(b)]))",
        ),
        ("a[3]", r#"Address(ArrayIndex("a", 3))"#),
        ("a[i]", r#"Expression("a[i]")"#),
        ("0xFF( a /* low */ )", r#"Expression("0xFF(a)")"#),
        (
            "{mode = linear}",
            r#"Vector(VectorOperand { elements: [Field("mode", Register(linear))] })"#,
        ),
    ] {
        assert_eq!(
            brief(instruction(&format!("op {operand};")).operands),
            format!("[{expected}]")
        );
    }
}

#[test]
fn a_call_with_two_results_keeps_its_lists() {
    assert_eq!(
        brief(instruction("call (a, b), f, (1);").operands),
        "[List([Register(a), Register(b)]), Register(f), List([Constant(Integer(1))])]"
    );
}

#[test]
fn details_follow_a_variable_that_needs_them() {
    let all = directives(".global .attribute(.managed) .align 16 .v4 .f32 grid[2][3], v<5>;");
    let [
        Directive::Variable(grid),
        Directive::Details(of_grid),
        Directive::Variable(v),
        Directive::Details(of_v),
    ] = &all[..]
    else {
        panic!("{all:?}")
    };
    assert_eq!(
        (grid.vector, grid.array, v.vector),
        (Some(4), Some(6), Some(5))
    );
    assert_eq!(
        *of_grid.qualifiers,
        [
            ".global",
            ".attribute(.managed)",
            ".align 16",
            ".v4",
            ".f32"
        ]
    );
    assert_eq!(
        (of_grid.name.as_str(), &of_grid.dimensions[..]),
        ("grid", &[2, 3][..])
    );
    assert_eq!((of_grid.range, of_v.range), (None, Some(5)));

    assert_eq!(
        directives(".visible .global .align 4 .u32 a[2], b;").len(),
        2
    );
    assert!(matches!(variable(".global .f8 a;").ty, Type::Other));
    assert!(brief(directives(".global .f8 a;")).contains(r#"[".global", ".f8"]"#));
}

#[test]
fn a_body_starts_with_what_the_signature_cannot_hold() {
    assert_eq!(
        brief(body(".func f(.reg .v2 .f32 p) .noreturn;")),
        "[Directive(Details(Details { name: \"p\", qualifiers: [\".reg\", \".v2\", \".f32\"], range: None, \
         dimensions: [], init: None })), Directive(Other { name: \".noreturn\", operands: [] })]"
    );
    assert!(body(".entry k() .maxntid 32 {}").is_empty());
    assert_eq!(body(".entry k() .maxntid 32 .maxnreg 16 {}").len(), 2);
}

#[test]
fn other_directives_keep_their_operands() {
    assert_eq!(
        brief(directives(
            ".alias a, b; .pragma \"x\", \"y\";\n#line 4 \"f\"\n"
        )),
        r##"[Other { name: ".alias", operands: [Register(a), Register(b)] }, Pragma("\"x\""), Pragma("\"y\""), LineMarker("#line 4 \"f\"")]"##
    );
    for (text, count) in [
        (".file 1 \"a\", 2, 3", 4),
        (".loc 1 2 3, function_name f, inlined_at 4 5 6", 9),
    ] {
        assert!(
            matches!(&directives(text)[0], Directive::Other { operands, .. } if operands.len() == count)
        );
    }
}

/// The number of operands of each instruction, less those that hold their own.
fn operand_counts(statements: &[Statement], out: &mut Vec<Option<usize>>) {
    for statement in statements {
        match statement {
            Statement::Block(inner) => operand_counts(inner, out),
            Statement::Instruction(each) => match each.opcode {
                Opcode::CallPrototype {} => {}
                Opcode::Call(_) | Opcode::Bar { .. } => out.push(None),
                _ => out.push(Some(each.operands.len())),
            },
            _ => {}
        }
    }
}

#[test]
fn every_file_converts_with_all_its_instructions_and_operands() {
    for path in fixtures().into_iter().chain(real_input()) {
        let mut counts = Vec::new();
        for directive in Module::from_ptx_path(&path).unwrap().directives {
            if let Directive::Function(function) = directive {
                operand_counts(&function.body, &mut counts);
            }
        }
        let tree = Tree::read_file(&path).unwrap();
        let written: Vec<_> = tree.functions().flat_map(|f| f.instructions()).collect();
        assert_eq!(counts.len(), written.len(), "{path:?}");
        for (count, written) in counts.into_iter().zip(written) {
            assert!(
                count.is_none_or(|count| count == written.operands().count()),
                "{written}"
            );
        }
    }
}
