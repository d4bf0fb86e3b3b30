//! Tests of the command line that need no GPU.

#[path = "../support/mod.rs"]
mod support;

mod compile;
mod doctor;
mod fmt;
mod harness;
mod images;
mod inspect;
mod launch;
mod saved_files;
mod usage;
