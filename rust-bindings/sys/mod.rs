//! The C API, as bindgen reads it. The headers in `include/ptxjit` document it.

#![allow(missing_docs, non_camel_case_types)]

include!("bindings.rs");
