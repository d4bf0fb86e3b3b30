//! One program, compiled against each crate. Only the `use` line differs.

mod original {
    use ptx_ir::*;
    include!("program.rs");
}

mod ours {
    use ptxjit::ptx_ir::*;
    include!("program.rs");
}
