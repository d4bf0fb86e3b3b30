//! Holds `ptxjit::ptx_ir` against the crate ptx-ir.
