//! Tests of the command line that need no GPU.

#[path = "../support/mod.rs"]
mod support;

mod cache;
mod compile;
mod doctor;
mod exec;
mod fmt;
mod harness;
mod images;
mod inspect;
mod launch;
mod pack;
mod reports;
mod saved_files;
mod usage;
