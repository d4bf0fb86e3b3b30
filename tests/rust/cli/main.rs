//! Tests of the command line that need no GPU.

#[path = "../support/mod.rs"]
mod support;

mod compile;
mod doctor;
mod harness;
mod inspect;
mod launch;
mod usage;
