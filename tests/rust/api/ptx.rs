//! The borrowed syntax tree.

use std::{fs, thread};

use ptxjit::Status;
use ptxjit::ptx::{Constant, NodeKind, Tree};

use crate::support::{KERNELS, KERNELS_PTX, UNPARSABLE_PTX, fixtures, status_of};

const HEADER: &str = ".version 8.0\n.target sm_80\n.address_size 64\n";

#[test]
fn every_kind_of_the_c_table_has_a_variant() {
    let mut count = 0;
    // SAFETY: the call only stores a count.
    unsafe { ptxjit::sys::ptxjit_node_kind_values(&mut count) };
    assert_eq!(NodeKind::values().len(), count);
    for kind in NodeKind::values() {
        assert_eq!(kind.name(), format!("{kind:?}"));
    }
}

#[test]
fn nodes_point_into_the_callers_text() {
    let tree = Tree::parse(KERNELS_PTX, "kernels.ptx").unwrap();
    assert_eq!(tree.root().kind(), NodeKind::Module);
    assert!(tree.memory_size() > 0);
    for node in tree.root().descendants() {
        assert!(std::ptr::eq(&*node.text(), &KERNELS_PTX[node.span()]));
        assert!(std::ptr::eq(
            node.bytes(),
            KERNELS_PTX[node.span()].as_bytes()
        ));
    }
}

#[test]
fn descendants_come_before_their_children() {
    use NodeKind::*;
    let text = format!("{HEADER}.global .u32 a[2] = {{~1}};");
    let tree = Tree::parse(&text, "order.ptx").unwrap();
    let variable = tree.root().find_child(Variable).unwrap();
    let kinds: Vec<_> = variable.descendants().map(|node| node.kind()).collect();
    assert_eq!(
        kinds,
        [
            Modifier,
            Modifier,
            Declarator,
            Name,
            Dimension,
            Integer,
            Initializer,
            Vector,
            Unary,
            Operator,
            Integer
        ]
    );
    assert_eq!(variable.children().count(), 3);
    assert_eq!(variable.children().last(), variable.find_child(Declarator));
    assert_eq!(variable.find_child(Name), None);
}

#[test]
fn views_describe_functions_and_instructions() {
    let text = format!(
        "{HEADER}.extern .func (.param .b32 r) helper(.param .b8 blob[12]);
        .visible .entry k(.param .u64 p) .maxntid 32 {{
            @!%p1 frob.next::year.u32 %r1|%p2, [p+4];
            {{ @%p2 ret; }}
            exit;
        }}"
    );
    let tree = Tree::parse(&text, "views.ptx").unwrap();
    let [helper, kernel] = tree.functions().collect::<Vec<_>>()[..] else {
        panic!("not two functions")
    };
    assert!(!helper.is_kernel() && helper.body().is_none());
    assert_eq!(helper.returns().next().unwrap().unwrap().name, "r");
    assert_eq!(
        helper.parameters().next().unwrap().unwrap().element_count,
        Some(12)
    );
    assert!(kernel.is_kernel() && kernel.name() == "k");
    assert!(kernel.modifiers().eq([".visible", ".entry"]));
    assert!(
        kernel
            .directives()
            .map(|node| node.text())
            .eq([".maxntid 32"])
    );

    let all: Vec<_> = kernel.instructions().collect();
    assert!(
        all.iter()
            .map(|each| each.opcode())
            .eq(["frob", "ret", "exit"])
    );
    assert!(
        all.iter()
            .map(|each| each.guard().map(|guard| guard.negated))
            .eq([Some(true), Some(false), None])
    );
    assert_eq!(all[0].guard().unwrap().predicate.text(), "%p1");
    assert!(all[0].modifiers().eq([".next::year", ".u32"]));
    assert!(all[0].has_modifier(".u32") && !all[0].has_modifier(".next"));
    assert!(
        all[0]
            .operands()
            .map(|node| node.text())
            .eq(["%r1|%p2", "[p+4]"])
    );
    assert_eq!(all[2].to_string().trim(), "exit;");
}

#[test]
fn variables_are_described_one_name_at_a_time() {
    let text = format!(
        "{HEADER}.visible .global .attribute(.managed) .align 16 .v4 .f32 grid[2][3], v<5>, s = 1;"
    );
    let tree = Tree::parse(&text, "variables.ptx").unwrap();
    let all: Vec<_> = tree.variables().map(Result::unwrap).collect();
    assert!(
        all.iter()
            .map(|each| (each.name, each.element_count, each.range))
            .eq([
                ("grid", Some(6), None),
                ("v", None, Some(5)),
                ("s", None, None)
            ])
    );
    for each in &all {
        assert_eq!(
            (each.linkage, each.state_space, each.ty),
            (Some(".visible"), Some(".global"), Some(".f32"))
        );
        assert_eq!(
            (each.alignment, each.vector, each.managed),
            (Some(16), Some(4), true)
        );
        assert_eq!(&text[each.span.clone()], each.name);
    }
    assert_eq!(all[2].init.unwrap().text(), "1");

    let text = format!("{HEADER}.global .b8 vast[4294967296][4294967296];");
    let tree = Tree::parse(&text, "vast.ptx").unwrap();
    assert!(tree.variables().next().unwrap().is_err());
}

#[test]
fn constants_are_evaluated_with_their_types() {
    for (expression, expected) in [
        ("-(1 + 2) * 4", Some(Constant::Signed(-12))),
        ("7U", Some(Constant::Unsigned(7))),
        ("0f3FC00000", Some(Constant::Single(1.5))),
        ("0.5 + 2.0", Some(Constant::Double(2.5))),
        ("1 / 0", None),
        ("other", None),
    ] {
        let text = format!("{HEADER}.global .b64 a = {expression};");
        let tree = Tree::parse(&text, "constant.ptx").unwrap();
        let init = tree.variables().next().unwrap().unwrap().init.unwrap();
        assert_eq!(init.constant(), expected, "{expression}");
        assert_eq!(
            init.evaluate().map_err(|error| error.status()),
            expected.ok_or(Status::InvalidArgument)
        );
    }
}

#[test]
fn every_method_takes_every_kind_of_node() {
    for path in fixtures() {
        let tree = Tree::read_file(&path).unwrap();
        for node in tree.root().descendants().chain([tree.root()]) {
            let kind = node.kind();
            assert_eq!(
                node.as_instruction().is_some(),
                kind == NodeKind::Instruction
            );
            assert_eq!(node.as_function().is_some(), kind == NodeKind::Function);
            assert_eq!(
                node.variables().next().is_some(),
                kind == NodeKind::Variable
            );
            assert_eq!(node.evaluate().is_ok(), node.constant().is_some());
            assert!(!node.to_string().is_empty(), "{node:?} in {path:?}");
            assert!(format!("{node:?}").starts_with(kind.name()));
        }
    }
}

#[test]
fn printing_is_a_fixed_point() {
    let printed = Tree::read_file(KERNELS).unwrap().to_string();
    let again = Tree::parse(&printed, "printed.ptx").unwrap();
    assert_eq!(again.print().unwrap(), printed.as_bytes());
    assert!(again.functions().count() > 0);
}

#[test]
fn strings_need_not_be_utf8() {
    let bytes = [HEADER.as_bytes(), b".file 1 \"caf\xE9.cu\"\n\0"].concat();
    let tree = Tree::parse_bytes(&bytes, "latin1.ptx").unwrap();
    let string = tree.root().descendants().last().unwrap();
    assert_eq!(string.bytes(), b"\"caf\xE9.cu\"");
    assert_eq!(string.text(), "\"caf\u{FFFD}.cu\"");
    assert_eq!(tree.input(), &bytes[..bytes.len() - 1]);
    assert!(tree.print().unwrap().contains(&0xE9));
}

#[test]
fn a_tree_from_a_file_owns_its_text_and_crosses_threads() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("gone.ptx");
    fs::write(&path, KERNELS_PTX).unwrap();
    let tree = Tree::read_file(&path).unwrap();
    fs::write(&path, "").unwrap();
    let input = thread::spawn(move || tree.input().to_vec()).join().unwrap();
    assert_eq!(input, KERNELS_PTX.as_bytes());
}

#[test]
fn errors_say_where_and_why() {
    let error = Tree::parse(UNPARSABLE_PTX, "bad.ptx").unwrap_err();
    assert_eq!(
        (error.status(), error.file(), error.line()),
        (Status::Syntax, Some("bad.ptx"), Some(4))
    );
    assert_eq!(&UNPARSABLE_PTX[error.span().unwrap()], "5");

    let missing = Tree::read_file("no/such.ptx").unwrap_err();
    assert_eq!((missing.status(), missing.span()), (Status::Io, None));
    assert_eq!(
        status_of(Tree::parse("", "empty.ptx")),
        Status::InvalidInput
    );
    assert_eq!(
        status_of(Tree::parse(HEADER, "a\0b")),
        Status::InvalidArgument
    );
}
