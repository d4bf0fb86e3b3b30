//! Compiles the C core into the crate, and for the command, the shim that it carries.

use std::path::PathBuf;
use std::process::Command;
use std::{env, fs, io};

/// The list that CMake reads too.
const SOURCES: &str = include_str!("c/sources.txt");

fn main() -> io::Result<()> {
    let groups: &[&str] = match target("OS").as_str() {
        "linux" => &["core", "posix", "linux"],
        "macos" => &["core", "posix", "macos"],
        "windows" => &["core", "win32"],
        _ => &[],
    };
    if groups.is_empty() || target("POINTER_WIDTH") != "64" {
        println!("cargo::error=ptxjit builds on 64-bit Linux, Windows and macOS");
        return Ok(());
    }

    embed_files()?;
    compiler().files(sources(groups)).compile("ptxjit");
    if env::var_os("CARGO_FEATURE_CLI").is_some() {
        build_shim()?;
    }

    if target("OS") == "linux" {
        println!("cargo::rustc-link-lib=pthread");
        println!("cargo::rustc-link-lib=dl");
    }
    println!("cargo::rerun-if-changed=c");
    println!("cargo::rerun-if-changed=include");
    // Crates with C of their own find our headers through DEP_PTXJIT_INCLUDE.
    let include = env::current_dir()?.join("include");
    println!("cargo::metadata=include={}", include.display());
    Ok(())
}

fn target(key: &str) -> String {
    env::var(format!("CARGO_CFG_TARGET_{key}")).unwrap_or_default()
}

fn out_dir() -> PathBuf {
    env::var_os("OUT_DIR").unwrap_or_default().into()
}

fn sources(groups: &[&str]) -> impl Iterator<Item = &'static str> {
    let lines = SOURCES.lines().filter_map(|line| line.split_once(' '));
    lines.filter_map(|(group, file)| groups.contains(&group).then_some(file))
}

fn compiler() -> cc::Build {
    let mut build = cc::Build::new();
    build
        .includes(["include", "c"])
        .include(out_dir())
        .includes(folders("DEP_ZSTD_INCLUDE"))
        .includes(folders("DEP_LZ4_INCLUDE"))
        .std("c11")
        .define("_GNU_SOURCE", None)
        .define("_DARWIN_C_SOURCE", None);
    let tool = build.get_compiler();
    if tool.is_like_msvc() {
        build
            .define("_CRT_SECURE_NO_WARNINGS", None)
            .define("_CRT_NONSTDC_NO_WARNINGS", None)
            .flag("/utf-8");
        if !tool.is_like_clang_cl() {
            build.flag("/experimental:c11atomics");
        }
    } else if target("OS") != "windows" {
        build.flag("-fvisibility=hidden").flag("-pthread");
    }
    // Start-up time is the point of the library, so debug builds of a program get fast C too.
    if matches!(env::var("OPT_LEVEL").as_deref(), Ok("0" | "1")) {
        build.opt_level(2);
    }
    build
}

/// Writes the rows of c/base/embedded.c, as cmake/EmbeddedFiles.cmake does.
fn embed_files() -> io::Result<()> {
    let headers = fs::read_dir("c/cuda/headers")?.map(|entry| Ok(entry?.path()));
    let mut files = headers.collect::<io::Result<Vec<_>>>()?;
    files.sort();
    if target("OS") == "linux" {
        files.push(build_watcher()?);
    }
    let mut rows = String::new();
    for path in files {
        let (name, bytes) = (path.file_name().unwrap_or_default(), fs::read(&path)?);
        let numbers: String = bytes.iter().map(|byte| format!("{byte},")).collect();
        rows += &format!("EMBEDDED_FILE({name:?}, {}, {numbers}0)\n", bytes.len());
    }
    fs::write(out_dir().join("embedded_files.inc"), rows)
}

/// It runs in other programs, so it is built without a sanitizer that `CFLAGS` may ask for.
fn build_watcher() -> io::Result<PathBuf> {
    let watcher = out_dir().join("watcher.so");
    let mut build = cc::Build::new().get_compiler().to_command();
    build.args(["-D_GNU_SOURCE", "-O2", "-fno-sanitize=all", "-shared", "-s"]);
    build.args(sources(&["watcher"])).args(["-ldl", "-o"]);
    run(build.arg(&watcher))?;
    Ok(watcher)
}

/// Links it as cmake/Shim.cmake does. Where there can be no shim, the file is left empty.
fn build_shim() -> io::Result<()> {
    let out = out_dir();
    let shim = out.join("libptxjit-shim.so");
    if target("OS") != "linux"
        || target("ENV") != "gnu"
        || !matches!(target("ARCH").as_str(), "x86_64" | "aarch64")
    {
        return fs::write(shim, []);
    }
    let objects = compiler()
        .files(sources(&["shim", "no-demangler"]))
        .compile_intermediates();
    let mut link = cc::Build::new().get_compiler().to_command();
    link.args(["-shared", "-s", "-o"]).arg(&shim).args(objects);
    link.arg(out.join("libptxjit.a"));
    for folder in ["DEP_ZSTD_ROOT", "DEP_LZ4_ROOT"]
        .into_iter()
        .flat_map(folders)
    {
        link.arg("-L").arg(folder);
    }
    link.args(["-l:libzstd.a", "-l:liblz4.a", "-pthread", "-ldl"]);
    link.arg("-Wl,--version-script=c/shim/exports.map");
    link.arg("-Wl,-e,ptxjit_helper_main,-z,now,-z,nodelete,--gc-sections,--no-undefined");
    run(&mut link)?;

    let loosen = out.join("loosen_imports");
    let host = env::var("HOST").unwrap_or_default();
    let mut build = cc::Build::new().target(&host).get_compiler().to_command();
    run(build.args(sources(&["loosen"])).arg("-o").arg(&loosen))?;
    run(Command::new(loosen).arg(shim))
}

fn run(command: &mut Command) -> io::Result<()> {
    if !command.status()?.success() {
        return Err(io::Error::other(format!("this failed: {command:?}")));
    }
    Ok(())
}

/// The folders that a dependency exports. zstd-sys has none when it takes the system's library.
fn folders(variable: &str) -> Vec<PathBuf> {
    let folders = env::var(variable).unwrap_or_default();
    folders.split_terminator(';').map(PathBuf::from).collect()
}
