//! Compiles the C core into the crate.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    if env::var("CARGO_CFG_TARGET_OS").as_deref() != Ok("linux") {
        println!("cargo::error=ptxjit supports only Linux");
        return Ok(());
    }

    let mut sources = Vec::new();
    find_sources(Path::new("c"), &mut sources)?;
    sources.sort();

    let mut build = cc::Build::new();
    build
        .files(sources)
        .includes(["include", "c"])
        .includes(include_folders("DEP_ZSTD_INCLUDE"))
        .includes(include_folders("DEP_LZ4_INCLUDE"))
        .std("c11")
        .define("_GNU_SOURCE", None)
        .flag("-fvisibility=hidden")
        .flag("-pthread");
    // Start-up time is the point of the library, so debug builds of a program get fast C too.
    if matches!(env::var("OPT_LEVEL").as_deref(), Ok("0" | "1")) {
        build.opt_level(2);
    }
    build.compile("ptxjit");

    println!("cargo::rustc-link-lib=pthread");
    println!("cargo::rustc-link-lib=dl");
    println!("cargo::rerun-if-changed=c");
    println!("cargo::rerun-if-changed=include");
    // Crates with C of their own find our headers through DEP_PTXJIT_INCLUDE.
    let include = env::current_dir()?.join("include");
    println!("cargo::metadata=include={}", include.display());
    Ok(())
}

/// The header folders that a dependency exports. zstd-sys has none when it takes the system's library.
fn include_folders(variable: &str) -> Vec<PathBuf> {
    let folders = env::var(variable).unwrap_or_default();
    folders.split_terminator(';').map(PathBuf::from).collect()
}

fn find_sources(folder: &Path, sources: &mut Vec<PathBuf>) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() {
            find_sources(&path, sources)?;
        } else if path.extension().is_some_and(|extension| extension == "c") {
            sources.push(path);
        }
    }
    Ok(())
}
