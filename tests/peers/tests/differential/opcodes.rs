//! Every opcode of the original with its modifiers, and with those just outside its grammar.

use ptxjit::ptx_ir::{Directive, Module, Opcode, Statement};
use ptxjit_peers::{Comparison, in_kernel};

use crate::expand;

const TYPES: &str = ".b8|.b16|.b32|.b64|.b128|.s8|.s16|.s32|.s64|.u8|.u16|.u32|.u64|.f16|.f16x2|.f32\
    |.f64|.tf32|.bf16|.pred";
const ROUNDING: &str = "|.rn|.rna|.rz|.rm|.rp";
const COMPARISONS: &str = ".lt|.le|.gt|.ge|.eq|.ne|.equ|.neu|.ltu|.leu|.gtu|.geu|.lo|.hs|.nan|.num";
const SPACES: &str =
    ".reg|.sreg|.const|.global|.local|.param|.shared|.tex|.shared::cluster|.param::entry";
const ORDERS: &str = "|.weak|.volatile|.relaxed.gpu|.relaxed.sys|.acquire.cta|.release.cluster|.acq_rel.gpu|.mmio.relaxed.sys";

/// Each pattern is a row of choices, and `|` separates the alternatives of one.
const PATTERNS: &[&[&str]] = &[
    &[
        "mov|and|or|xor|not|shl|shr|min|max|rem|clz|popc|bfe|selp|ld|ldu|st|atom|abs|neg|add|sub|mul|mul24|mad|fma|div|rcp|sqrt|rsqrt|sin|cos|ex2|lg2|tanh|prmt",
        "|.approx|.ftz|.NaN|.cc|.relu",
        TYPES,
    ],
    &[
        "add|sub|mul|mul24|mad|fma",
        "|.hi|.lo|.wide",
        ROUNDING,
        "|.ftz",
        "|.sat",
        ".f32|.s32",
    ],
    &[
        "div|rcp|sqrt|rsqrt|sin|cos|ex2|lg2",
        "|.full",
        "|.approx",
        ROUNDING,
        "|.ftz",
        ".f32|.f64",
    ],
    &[
        "add|mul|mad|fma|div|cvt",
        ".ftz.rn|.sat.ftz|.rn.lo|.f32.rn|.approx.full",
        "|.f32|.f32.f32",
    ],
    &["cvt", "|.rn|.rzi", TYPES, TYPES],
    &[
        "cvt",
        ROUNDING,
        "|.ftz",
        "|.sat|.relu|.satfinite",
        ".f16.f32|.e4m3x2.f32",
    ],
    &["cvt", ".rni|.rzi|.rmi|.rpi", "|.ftz", "|.sat", ".s32.f32"],
    &["cvta|isspacep", "|.to", SPACES, "|.u32|.u64"],
    &[
        "setp|set",
        COMPARISONS,
        "|.and",
        "|.ftz",
        ".f32|.s64|.u32.f32|.f32.s16",
    ],
    &["slct", "|.ftz", TYPES, ".s32|.f32"],
    &["shf", ".l|.r", "|.wrap|.clamp", ".b32|.b64"],
    &["vote", "|.sync", ".all|.any|.uni|.ballot", ".pred|.b32"],
    &["shfl", "|.sync", ".bfly|.up|.down|.idx", ".b32"],
    &[
        "ld|st",
        ORDERS,
        "|.global|.shared::cta|.local|.param::func|.const",
        "|.v2|.v4|.v8",
        ".f32",
    ],
    &[
        "ld|ldu|st",
        ".global",
        "|.ca|.cg|.cs|.lu|.cv|.wb|.wt",
        "|.nc",
        "|.L1::evict_last|.L1::no_allocate|.L2::128B|.L2::cache_hint",
        ".b64",
    ],
    &[
        "st",
        ".async|.bulk",
        "|.weak",
        ".shared::cluster",
        "|.mbarrier::complete_tx::bytes",
        "|.b32",
    ],
    &[
        "atom",
        ORDERS,
        "|.global|.shared",
        ".add|.add.noftz|.cas|.exch|.min|.max|.inc|.dec|.and|.or|.xor",
        ".u32|.v2.f32",
    ],
    &["atom", ".global.v2.f32.add|.u32.global.add"],
    &[
        "tex",
        "|.base|.level|.grad",
        ".1d|.2d|.3d|.a1d|.a2d|.cube|.acube|.2dms|.a2dms",
        ".v4.f32|.v2.f16x2",
        "|.s32|.f32",
    ],
    &[
        "mma",
        "|.sp",
        ".sync.aligned|.sync",
        ".m16n8k8|.m16n8k16|.m16n8k32|.m8n8k4",
        ".row.col|.col.row",
        "|.satfinite",
        ".f32.f16.bf16.f64|.s32.s8.u8.s32|.f32.e4m3.e5m2.f32",
    ],
    &[
        "ldmatrix.sync.aligned",
        ".m8n8|.m8n16|.m16n16",
        ".x1|.x2|.x4",
        "|.trans",
        "|.shared|.shared::cta",
        ".b16|.b8",
    ],
    &[
        "cp.async",
        ".commit_group|.wait_group|.wait_all|.bulk.commit_group|.mbarrier.arrive.b64",
    ],
    &[
        "cp.async",
        ".ca|.cg",
        ".shared|.shared::cta",
        ".global",
        "|.L2::128B",
    ],
    &["bra|ret|exit|trap|brx.idx", "|.uni"],
];

fn mnemonics() -> impl Iterator<Item = String> {
    PATTERNS.iter().flat_map(|pattern| expand(pattern))
}

#[test]
fn opcodes_agree_or_keep_every_modifier() {
    let mut comparison = Comparison::default();
    let mut lossy = Vec::new();
    for mnemonic in mnemonics() {
        let text = in_kernel(&format!("{mnemonic} a, b;"));
        if !comparison.add(&mnemonic, &text) && spelled_out(&text).as_ref() != Some(&mnemonic) {
            lossy.push(mnemonic);
        }
    }
    comparison.finish(5000);
    assert!(
        lossy.is_empty(),
        "refused by the original, and not kept as text: {lossy:?}"
    );
}

/// The first instruction's mnemonic, if it is an `Other`.
fn spelled_out(text: &str) -> Option<String> {
    let module = Module::from_ptx(text, 0).unwrap();
    let Directive::Function(kernel) = &module.directives[0] else {
        return None;
    };
    let Statement::Instruction(instruction) = &kernel.body[0] else {
        return None;
    };
    let Opcode::Other { name, modifiers } = &instruction.opcode else {
        return None;
    };
    Some(format!("{name}{}", modifiers.concat()))
}
