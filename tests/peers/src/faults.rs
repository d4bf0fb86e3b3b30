//! The valid PTX that the original misreads or panics on. Nothing else may differ.

use ptxjit::ptx::{Constant, Node, NodeKind, Tree};

/// One way in which the original goes wrong.
pub struct Fault {
    /// What happens.
    pub name: &'static str,
    /// Statements that show it.
    pub examples: &'static [&'static str],
    /// Whether a node is one that it strikes.
    pub strikes: fn(Node<'_>) -> bool,
}

/// All that are known.
pub const FAULTS: &[Fault] = &[
    Fault {
        name: "membar's level becomes an operand",
        examples: &["membar.gl;", "membar.cta;", "membar.sys;"],
        strikes: |node| node.kind() == NodeKind::Opcode && node.text() == "membar",
    },
    Fault {
        name: "the x2 of a final packed type becomes an operand",
        examples: &[
            "fma.rn.bf16x2 a, b, c, d;",
            "add.f32x2 a, b, c;",
            "min.s16x2 a, b, c;",
            "max.u16x2 a, b, c;",
        ],
        strikes: |node| {
            let last = node
                .as_instruction()
                .and_then(|each| each.modifiers().last());
            matches!(last, Some(".bf16x2" | ".f32x2" | ".s16x2" | ".u16x2"))
        },
    },
    Fault {
        name: "a size is cut to 32 bits",
        examples: &[".global .b8 a[4294967297];", ".reg .b32 r<4294967297>;"],
        strikes: |node| {
            matches!(node.kind(), NodeKind::Dimension | NodeKind::Range)
                && node
                    .children()
                    .any(|size| unsigned(size) > Some(u32::MAX.into()))
        },
    },
    Fault {
        name: "a binary literal panics",
        examples: &["mov.u32 a, 0b101;"],
        strikes: |node| integer(node).is_some_and(|text| text.starts_with("0b")),
    },
    Fault {
        name: "a decimal past i64::MAX panics",
        examples: &["mov.u64 a, 18446744073709551615;"],
        strikes: |node| {
            integer(node).is_some_and(|text| !text.starts_with('0'))
                && unsigned(node) > Some(i64::MAX as u64)
        },
    },
    Fault {
        name: "the U of a literal becomes an operand",
        examples: &["mov.u32 a, 1U;", "mov.u32 a, 0xFFU;"],
        strikes: |node| integer(node).is_some_and(|text| text.ends_with('U')),
    },
    Fault {
        name: "the exponent of a float without a point becomes an operand",
        examples: &["mov.f64 a, 1e5;"],
        strikes: |node| {
            let text = node.text();
            node.kind() == NodeKind::Float && !text.contains('.') && !is_prefixed(&text)
        },
    },
    Fault {
        name: "a negative literal that starts with 0 becomes two operands",
        examples: &[
            "mov.s32 a, -0x10;",
            "mov.s32 a, -010;",
            "mov.f64 a, -0d3FF0000000000000;",
        ],
        strikes: |node| {
            matches!(node.kind(), NodeKind::Integer | NodeKind::Float)
                && node.text().strip_prefix('-').is_some_and(is_prefixed)
        },
    },
    Fault {
        name: "a subtraction becomes two operands",
        examples: &["mov.u32 a, 8-4;", "mov.u64 a, table-4;"],
        strikes: |node| {
            let mut neighbours = node.children().zip(node.children().skip(1));
            node.kind() == NodeKind::Binary
                && neighbours.any(|(minus, term)| {
                    minus.text() == "-"
                        && minus.span().end == term.span().start
                        && term.kind() == NodeKind::Integer
                })
        },
    },
    Fault {
        name: "an array indexed by a name becomes two operands",
        examples: &["ld.global.u32 a, table[i];"],
        strikes: |node| {
            let index = node
                .find_child(NodeKind::Address)
                .map(|address| address.children());
            node.kind() == NodeKind::Index
                && index.is_some_and(|mut parts| parts.any(|part| part.constant().is_none()))
        },
    },
];

fn integer(node: Node<'_>) -> Option<String> {
    (node.kind() == NodeKind::Integer).then(|| node.text().replace("0B", "0b"))
}

fn unsigned(node: Node<'_>) -> Option<u64> {
    match node.constant()? {
        Constant::Signed(value) => value.try_into().ok(),
        Constant::Unsigned(value) => Some(value),
        _ => None,
    }
}

/// Hexadecimal, octal, `0f` and `0d`.
fn is_prefixed(literal: &str) -> bool {
    matches!(literal.as_bytes(), [b'0', second, ..] if second.is_ascii_alphanumeric())
}

/// Whether `fault` strikes the statement.
pub fn strikes_within(fault: &Fault, statement: Node<'_>) -> bool {
    statement
        .descendants()
        .chain([statement])
        .any(fault.strikes)
}

/// Whether any fault strikes the statement.
pub fn is_faulty(statement: Node<'_>) -> bool {
    let mut nodes = statement.descendants().chain([statement]);
    nodes.any(|node| FAULTS.iter().any(|fault| (fault.strikes)(node)))
}

/// Turns each statement that a fault strikes into spaces, which leaves the others' spans alone.
pub fn blank_out(text: &str) -> String {
    let tree = Tree::parse(text, "compared.ptx").unwrap();
    let mut out = text.as_bytes().to_vec();
    for node in tree.root().descendants() {
        if matches!(node.kind(), NodeKind::Instruction | NodeKind::Variable) && is_faulty(node) {
            out[node.span()].fill(b' ');
        }
    }
    String::from_utf8(out).unwrap()
}
