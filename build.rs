//! Compiles the C core into the crate, and for the command, the shim that it carries.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

const SHIM_FOLDER: &str = "c/shim";
/// The crate has demangler.rs and sha256.rs in their place, so as to need no system package.
const ONLY_FOR_CMAKE: [&str; 2] = ["c/names/libiberty.c", "c/cuda/libmd.c"];

fn main() -> io::Result<()> {
    if env::var("CARGO_CFG_TARGET_OS").as_deref() != Ok("linux") {
        println!("cargo::error=ptxjit supports only Linux");
        return Ok(());
    }

    let mut sources = Vec::new();
    find_sources(Path::new("c"), &mut sources)?;
    sources.retain(|source| !ONLY_FOR_CMAKE.map(Path::new).contains(&source.as_path()));
    sources.sort();
    let (shim, core): (Vec<_>, Vec<_>) = sources
        .into_iter()
        .partition(|source| source.starts_with(SHIM_FOLDER));

    compiler().files(core).compile("ptxjit");
    if env::var_os("CARGO_FEATURE_CLI").is_some() {
        build_shim(shim)?;
    }

    println!("cargo::rustc-link-lib=pthread");
    println!("cargo::rustc-link-lib=dl");
    println!("cargo::rerun-if-changed=c");
    println!("cargo::rerun-if-changed=include");
    // Crates with C of their own find our headers through DEP_PTXJIT_INCLUDE.
    let include = env::current_dir()?.join("include");
    println!("cargo::metadata=include={}", include.display());
    Ok(())
}

fn compiler() -> cc::Build {
    let mut build = cc::Build::new();
    build
        .includes(["include", "c"])
        .includes(folders("DEP_ZSTD_INCLUDE"))
        .includes(folders("DEP_LZ4_INCLUDE"))
        .std("c11")
        .define("_GNU_SOURCE", None)
        .flag("-fvisibility=hidden")
        .flag("-pthread");
    // Start-up time is the point of the library, so debug builds of a program get fast C too.
    if matches!(env::var("OPT_LEVEL").as_deref(), Ok("0" | "1")) {
        build.opt_level(2);
    }
    build
}

/// Links it as cmake/Shim.cmake does. Where there can be no shim, the file is left empty.
fn build_shim(sources: Vec<PathBuf>) -> io::Result<()> {
    let out = PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default());
    let shim = out.join("libptxjit-shim.so");
    let target = |key| env::var(format!("CARGO_CFG_TARGET_{key}")).unwrap_or_default();
    if target("ENV") != "gnu" || !matches!(target("ARCH").as_str(), "x86_64" | "aarch64") {
        return fs::write(shim, []);
    }
    let objects = compiler().files(sources).compile_intermediates();
    let mut link = cc::Build::new().get_compiler().to_command();
    link.args(["-shared", "-s", "-o"]).arg(shim).args(objects);
    link.arg(out.join("libptxjit.a"));
    for folder in ["DEP_ZSTD_ROOT", "DEP_LZ4_ROOT"]
        .into_iter()
        .flat_map(folders)
    {
        link.arg("-L").arg(folder);
    }
    link.args(["-l:libzstd.a", "-l:liblz4.a", "-pthread", "-ldl"]);
    link.arg(format!("-Wl,--version-script={SHIM_FOLDER}/exports.map"));
    link.arg("-Wl,-Bsymbolic-functions,-z,nodelete,--gc-sections,--no-undefined");
    if !link.status()?.success() {
        return Err(io::Error::other(format!("cannot link the shim: {link:?}")));
    }
    Ok(())
}

/// The folders that a dependency exports. zstd-sys has none when it takes the system's library.
fn folders(variable: &str) -> Vec<PathBuf> {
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
