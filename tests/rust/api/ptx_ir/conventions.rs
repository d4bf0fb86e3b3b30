//! The original's habits that programs rely on, and its faults that they should not meet.

use ptxjit::ptx_ir::{Directive, LinkingDirective, Opcode, Type};

use super::{HEADER, brief, directives, instruction, refusal, variable};

#[test]
fn declarations_keep_the_conventions() {
    let registers = variable(".reg .b32 %r<5>;");
    assert_eq!((registers.name.as_str(), registers.vector), ("%r", Some(5)));
    assert_eq!(registers.span, HEADER.len() + 10..HEADER.len() + 12);
    assert_eq!(variable(".extern .shared .b8 s[];").array, Some(0));
    assert_eq!(
        brief(variable(".global .u32 a[2] = {1, 2};").init.unwrap()),
        "Vector(VectorOperand { elements: [Constant(Integer(1)), Constant(Integer(2))] })"
    );
    assert!(matches!(
        &directives(".func f();")[0],
        Directive::FunctionDecl(f) if matches!(f.link_directive, Some(LinkingDirective::Extern))
    ));
    assert_eq!(
        brief(directives(r#".pragma "a"; .file 1 "b""#)),
        r#"[Pragma("\"a\""), File(1, "\"b\"")]"#
    );
}

#[test]
fn instructions_keep_the_conventions() {
    let cvt = instruction("@p cvt.f32.u32 a, b;");
    assert!(matches!(
        cvt.opcode,
        Opcode::Cvt {
            from: Type::F32,
            to: Type::U32,
            ..
        }
    ));
    assert_eq!(cvt.span, HEADER.len() + 16..HEADER.len() + 19);
    assert_eq!(brief(instruction("bra DONE;").operands), "[Register(DONE)]");
}

#[test]
fn no_false_operand_appears() {
    let membar = instruction("membar.gl;");
    assert!(matches!(membar.opcode, Opcode::Membar) && membar.operands.is_empty());
    let fma = instruction("fma.rn.bf16x2 a, b, c, d;");
    assert!(matches!(
        fma.opcode,
        Opcode::Fma {
            ty: Type::Bf16x2,
            ..
        }
    ));
    assert_eq!(fma.operands.len(), 4);
}

#[test]
fn every_literal_is_one_constant() {
    for (literal, value) in [
        ("0b101", "Integer(5)"),
        ("18446744073709551615", "Integer(-1)"),
        ("-9223372036854775808", "Integer(-9223372036854775808)"),
        ("1U", "Integer(1)"),
        ("-0x10", "Integer(-16)"),
        ("8-4", "Integer(4)"),
        ("WARP_SZ", "Integer(32)"),
        ("1e5", "Float(100000.0)"),
        ("-0d3FF0000000000000", "Float(-1.0)"),
    ] {
        let operands = instruction(&format!("mov.b64 a, {literal};")).operands;
        assert_eq!(brief(operands), format!("[Register(a), Constant({value})]"));
    }
}

#[test]
fn a_size_past_32_bits_is_refused() {
    assert_eq!(variable(".global .b8 a[4294967295];").array, Some(u32::MAX));
    for declaration in [
        ".global .b8 big[4294967296];",
        ".global .b8 big[65536][65536];",
        ".reg .b32 big<4294967296>;",
        ".entry k(.param .b8 big[4294967296]) {}",
    ] {
        let text = format!("{HEADER}{declaration}");
        let (message, at) = refusal(&text);
        assert!(message.contains("32 bits"), "{message}");
        assert_eq!(at, "big");
    }
}
