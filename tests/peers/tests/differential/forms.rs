//! Generated operands, calls, declarations, signatures and headers.

use ptxjit_peers::{Comparison, HEADER, in_kernel};

use crate::expand;

fn compare(patterns: &[&[&str]], wrap: fn(&str) -> String, floor: usize) {
    let mut comparison = Comparison::default();
    for text in patterns.iter().flat_map(|pattern| expand(pattern)) {
        comparison.add(&text, &wrap(&text));
    }
    comparison.finish(floor);
}

fn after_header(text: &str) -> String {
    format!("{HEADER}{text}\n")
}

#[test]
fn operands() {
    let operands = "%r1|a|$L__BB0_1|_x|_|%SP|%clock|%clock64|%laneid|%warpid|%envreg3|WARP_SZ|0|-0|7|-7\
        |017|0x1F|0XfF|0xFFFFFFFFFFFFFFFF|9223372036854775807|-9223372036854775807|0f3FC00000\
        |0F7FC00000|0fFF800000|0f00000001|0d3FF8000000000000|0D8000000000000000|1.5|a+4|a + -4\
        |%tid.x+1|[a]|[%rd1+0]|[ a + -8 ]|[a+2147483648]|[16]|[t, {x, y}]|[t, s, {x}]|a[2]|{a}|{}\
        |{a, _, 1, 0f00000000}|{{1, 2}, {3}}|!p|a.x";
    compare(
        &[
            &["|@p |@!%p1 ", "mov.b32 ", operands, "|, b", ";"],
            &[
                "mov.u32 a, ",
                "%tid|%ntid|%ctaid|%nctaid|%clusterid",
                "|.x|.y|.z|.w",
                ";",
            ],
        ],
        in_kernel,
        240,
    );
}

#[test]
fn statements() {
    compare(
        &[
            &[
                "|@p ",
                "call|call.uni",
                " | (r), | (r, s), | (), ",
                "f|%rd1",
                "|, ()|, (a)|, (a, 1, b)",
                "|, proto",
                ";",
            ],
            &[
                "bar|bar.sync|bar.arrive|bar.cta.sync",
                " 0| 15| a| 1, 64",
                ";",
            ],
            &[
                "p: .callprototype ",
                "|(.param .b32 _) ",
                "_",
                "| ()| (.param .b64 _, .reg .u32 _)",
                "| .noreturn",
                ";",
            ],
            &[
                "|L: |{ |{ L: { } ",
                "ret;|.loc 1 2 3 ret;|.pragma \"nounroll\";|.reg .b32 r;|.param .b8 p[4];",
            ],
        ],
        |text| {
            in_kernel(&format!(
                "{text}{}",
                if text.starts_with('{') { "}" } else { "" }
            ))
        },
        140,
    );
}

#[test]
fn variables() {
    let patterns: &[&[&str]] = &[
        &[
            "|.extern |.visible ",
            ".reg|.global|.shared|.const|.local|.param",
            "| .align 16",
            " .b8| .f64| .pred| .v2 .u32",
            " x",
            "|<5>|[]|[0]|[4294967295]|[2][3]",
            "| = 1| = {1, -2, 0x3}| = y",
            ";",
        ],
        &[
            ".global ",
            ".texref|.surfref|.samplerref|.u64 .align 8|.f16x2|.b128",
            " t;| tex;",
        ],
    ];
    compare(patterns, after_header, 1400);
    compare(patterns, in_kernel, 1400);
}

#[test]
fn functions() {
    compare(
        &[
            &[
                "|.visible |.extern |.weak ",
                ".entry|.func|.func (.param .b32 r)|.func (.reg .u32 r, .reg .f32 s)",
                " f",
                "|()|(.param .u32 a, .param .f64 b)",
                "| .reqntid 32| .maxntid 8, 4, 2 .minnctapersm 2| .maxnreg 32| .noreturn",
                ";| { ret; }",
            ],
            &[
                ".entry f(",
                ".param|.reg",
                "| .align 8",
                " .u64| .b8| .texref",
                "| .ptr| .ptr .global| .ptr.shared.align 4| .ptr .const",
                " p",
                "|[24]|[]",
                ") {}",
            ],
        ],
        after_header,
        380,
    );
}

#[test]
fn modules() {
    compare(
        &[&[
            ".version 1.4|.version 8.0|.version 10.12",
            " .target sm_13| .target sm_90a| .target sm_80, debug| .target sm_80, texmode_independent, debug",
            "| .address_size 32| .address_size 64",
            "| .file 1 \"dir/é b.cu\"| .file 2 \"a.cu\", 1, 2| .pragma \"x\";| .section .debug_str { L: .b8 1, 2 }",
        ]],
        str::to_owned,
        100,
    );
}
