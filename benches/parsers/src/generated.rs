//! Modules that grow in one direction each.

const HEADER: &str = ".version 8.0\n.target sm_80\n.address_size 64\n";
const REGISTERS: &str = "\t.reg .pred %p<2>;\n\t.reg .f32 %f<4>;\n\t.reg .b64 %rd<2>;\n";

/// Makes a module of about this many bytes.
type Generator = fn(usize) -> String;

pub const SHAPES: [(&str, Generator); 4] = [
    ("many kernels", many_kernels),
    ("one huge kernel", huge_kernel),
    ("one huge initializer, `1, 2`", |size| {
        initializer(size, ", ")
    }),
    ("one huge initializer, `1,2`", |size| initializer(size, ",")),
];

fn pieces(size: usize, piece: impl Fn(usize) -> String) -> String {
    let mut text = String::new();
    let mut number = 0;
    while text.len() < size {
        text += &piece(number);
        number += 1;
    }
    text
}

fn step(number: usize) -> String {
    format!(
        "$L{number:07}:\n\
         \tld.global.v2.f32 {{%f1, %f2}}, [%rd1+8];\n\
         \tfma.rn.f32 %f3, %f1, 0f40200000, %f2;\n\
         \tst.global.f32 [%rd1], %f3;\n\
         \tsetp.lt.f32 %p1, %f3, %f1;\n\
         \t@%p1 bra $L{number:07};\n"
    )
}

fn kernel(number: usize, body: &str) -> String {
    format!(
        ".visible .entry k{number:07}(.param .u64 data)\n{{\n\
         {REGISTERS}\tld.param.u64 %rd1, [data];\n{body}\tret;\n}}\n"
    )
}

fn many_kernels(size: usize) -> String {
    HEADER.to_owned() + &pieces(size, |number| kernel(number, &step(number)))
}

fn huge_kernel(size: usize) -> String {
    HEADER.to_owned() + &kernel(0, &pieces(size, step))
}

/// One digit an element is the most nodes that so many bytes can hold.
fn initializer(size: usize, separator: &str) -> String {
    let count = size / (1 + separator.len());
    let digits = ["0", "1", "2", "3", "4", "5", "6", "7", "8", "9"];
    let values: Vec<_> = digits.into_iter().cycle().take(count).collect();
    let values = values.join(separator);
    format!("{HEADER}.global .align 1 .b8 table[{count}] = {{{values}}};\n")
}
