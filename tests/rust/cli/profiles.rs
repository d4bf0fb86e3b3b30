//! The profile that `exec` keeps, and what a helper makes of it.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};

use crate::harness::{Run, ShimTest};
use crate::support::has_ptxas;

/// Too many kernels for all of them to be guessed, named k0, k1 and so on.
fn write_module(test: &ShimTest, name: &str, body: &str) -> PathBuf {
    let kernels: String = (0..40)
        .map(|n| format!(".entry k{n}() {{ {body} }}\n"))
        .collect();
    let path = test.path(name);
    fs::write(
        &path,
        format!(".version 8.0\n.target sm_80\n.address_size 64\n{kernels}"),
    )
    .unwrap();
    path
}

fn with_helpers(test: &ShimTest, flags: &str, module: impl AsRef<Path>, kernels: &str) -> Command {
    let mut command = test.ask(&format!("--jobs 2 {flags}"), module, kernels);
    command
        .env("ASK_AFTER_HELPERS", "1")
        .current_dir(test.folder.path());
    command
}

fn record(test: &ShimTest, module: impl AsRef<Path>, kernels: &str) {
    let mut command = test.ask("--profile profile", module, kernels);
    assert_eq!(command.current_dir(test.folder.path()).run().text(), "0\n");
    fs::remove_dir_all(test.path("cache")).unwrap();
}

fn origins(test: &ShimTest) -> Vec<String> {
    let origin = |unit: Value| match unit["listed"].as_bool().unwrap() {
        true => "profile".into(),
        false => unit["origin"].as_str().unwrap().into(),
    };
    test.events("unit").into_iter().map(origin).collect()
}

fn symbols(profile: impl AsRef<Path>) -> Vec<String> {
    let profile = ptxjit::Profile::new(&fs::read(profile).unwrap(), "profile").unwrap();
    profile.symbols().map(String::from).collect()
}

fn default_profiles(test: &ShimTest) -> Vec<PathBuf> {
    let files = fs::read_dir(test.path("cache/profiles"))
        .into_iter()
        .flatten();
    let mut paths: Vec<_> = files.map(|file| file.unwrap().path()).collect();
    paths.retain(|path| path.extension().unwrap() == "profile");
    paths.sort();
    paths
}

#[test]
fn a_cold_start_compiles_what_the_last_used_and_a_warm_one_starts_nothing() {
    let Some(test) = ShimTest::new() else { return };
    let module = write_module(&test, "a \"b\"\n.ptx", "ret;");
    test.ask("", &module, "k3 k30").run().text();
    assert_eq!(symbols(&default_profiles(&test)[0]), ["k3", "k30"]);

    let warm = || {
        with_helpers(&test, "", &module, "k30 k3")
            .env("FAKE_CUDA_STATE", "cached")
            .run()
    };
    warm().text();
    assert_eq!(origins(&test), ["driver cache"; 2]);
    assert!(test.events("helper").is_empty());

    test.ptxjit("cache clear").run().text();
    with_helpers(&test, "", &module, "k30 k3").run().text();
    assert_eq!(origins(&test), ["profile"; 2]);
    assert_eq!(test.ptxjit("cache info --json").run().json()["entries"], 2);
    warm().text();
    assert_eq!(origins(&test), ["disk cache"; 2]);
    assert!(test.events("helper").is_empty());
}

#[test]
fn the_first_compile_shows_that_the_drivers_cache_is_gone() {
    let Some(test) = ShimTest::new() else { return };
    let modules = ["one.ptx", "other.ptx"].map(|name| write_module(&test, name, "ret;"));
    fs::write(
        &modules[1],
        fs::read_to_string(&modules[1])
            .unwrap()
            .replace('k', "other"),
    )
    .unwrap();
    test.ask("", &modules[0], "k3 k30").run().text();
    test.ask("", &modules[1], "other9").run().text();
    with_helpers(&test, "", &modules[0], "k3 k30").run().text();
    assert_eq!(origins(&test), ["driver", "profile"]);
    with_helpers(&test, "", &modules[0], "k3 k30").run().text();
    assert_eq!(origins(&test), ["disk cache"; 2]);
    with_helpers(&test, "", &modules[1], "other9").run().text();
    assert_eq!(origins(&test), ["disk cache"]);
}

#[test]
fn a_listed_unit_that_outlasts_the_program_is_not_begun_at_every_start() {
    let Some(test) = ShimTest::new() else { return };
    let module = write_module(&test, "module.ptx", "ret;");
    record(&test, &module, "k3 k30");
    let endless = fs::read_to_string(&module)
        .unwrap()
        .replace("k30() { ", "k30() { nanosleep.u32 1000000; ");
    fs::write(&module, endless).unwrap();
    for is_first in [true, false] {
        let mut command = test.ask("--jobs 2 --profile profile", &module, "k3");
        command
            .current_dir(test.folder.path())
            .env("FAKE_CUDA_STATE", "cached")
            .run()
            .text();
        assert_eq!(test.events("helper").is_empty(), !is_first);
    }
}

#[test]
fn a_path_that_is_not_utf_8_is_kept_as_it_is() {
    let Some(test) = ShimTest::new() else { return };
    let module = test.folder.path().join(OsStr::from_bytes(b"caf\xe9.ptx"));
    fs::rename(write_module(&test, "module.ptx", "ret;"), &module).unwrap();
    record(&test, &module, "k3");
    let before = fs::read(test.path("profile")).unwrap();
    with_helpers(&test, "--profile profile", &module, "k3")
        .run()
        .text();
    assert_eq!(origins(&test), ["profile"]);
    assert_eq!(fs::read(test.path("profile")).unwrap(), before);
}

#[test]
fn pythons_workers_add_to_the_profile_of_their_script() {
    let Some(test) = ShimTest::new() else { return };
    let module = write_module(&test, "module.ptx", "ret;");
    let script = r#"
import ctypes, multiprocessing, os, sys
def work(path, kernel):
    cuda, context, module = ctypes.CDLL("libcuda.so.1"), ctypes.c_void_p(), ctypes.c_void_p()
    assert not (cuda.cuInit(0) or cuda.cuDevicePrimaryCtxRetain(ctypes.byref(context), 0)
        or cuda.cuCtxPushCurrent_v2(context) or cuda.cuModuleLoad(ctypes.byref(module), path.encode())
        or cuda.cuModuleGetFunction(ctypes.byref(ctypes.c_void_p()), module, kernel.encode()))
if __name__ == "__main__":
    os.chdir("/")
    work(sys.argv[1], sys.argv[2])
    worker = multiprocessing.get_context("spawn").Process(target=work, args=(sys.argv[1], sys.argv[3]))
    worker.start()
    worker.join()
"#;
    for (folder, kernels) in [("one", "k1 k2"), ("other", "k3 k4")] {
        fs::create_dir(test.path(folder)).unwrap();
        fs::write(test.path(folder).join("main.py"), script).unwrap();
        let mut command = test.ptxjit("exec --min-size 0 --no-compile-ahead sh -c");
        command.arg(format!(
            r#"cd {folder} && python3 main.py "$0" {kernels}; :"#
        ));
        command
            .arg(&module)
            .current_dir(test.folder.path())
            .run()
            .text();
    }
    let mut listed: Vec<_> = default_profiles(&test).iter().map(symbols).collect();
    listed.sort();
    assert_eq!(listed, [["k1", "k2"], ["k3", "k4"]]);
}

#[test]
fn it_serves_a_rebuilt_module_another_gpu_and_the_bare_shim() {
    let Some(test) = ShimTest::new() else { return };
    record(&test, write_module(&test, "module.ptx", "ret;"), "k3 k30");
    let module = write_module(&test, "module.ptx", "bar.sync 0; exit;");
    let text = fs::read_to_string(test.path("profile")).unwrap();
    fs::write(test.path("profile"), text.replace("sm_90", "sm_120")).unwrap();
    test.ptxjit("shim -o").arg(test.folder.path()).run().text();
    fs::remove_file(test.path("report")).unwrap();
    let mut bare = test.prepare(Command::new(test.program("ask")));
    bare.arg(module)
        .args(["k3", "k30"])
        .env("LD_PRELOAD", test.path("libptxjit-shim.so"));
    bare.envs([
        ("PTXJIT_SHIM_PROFILE", test.path("profile")),
        ("PTXJIT_SHIM_REPORT", test.path("report")),
    ]);
    bare.envs([
        ("PTXJIT_SHIM_MIN_SIZE", "0"),
        ("PTXJIT_SHIM_JOBS", "2"),
        ("ASK_AFTER_HELPERS", "1"),
    ]);
    bare.run().text();
    assert_eq!(origins(&test), ["profile"; 2]);
}

#[test]
fn a_template_that_has_gained_or_lost_parameters_is_still_found() {
    let Some(test) = ShimTest::new() else { return };
    let write = |tails: &[&str]| {
        let mut text = fs::read_to_string(write_module(&test, "module.ptx", "ret;")).unwrap();
        for (tile, tail) in [8, 16, 24]
            .iter()
            .flat_map(|tile| tails.iter().map(move |tail| (tile, tail)))
        {
            text += &format!(".entry _Z3mulILi{tile}E{tail}() {{ ret; }}\n");
        }
        fs::write(test.path("module.ptx"), text).unwrap();
    };
    write(&["EvPf"]);
    record(&test, "module.ptx", "_Z3mulILi16EEvPf");
    for (tails, compiled) in [(&["EvPfi"][..], 1), (&["Lb0EEvPf", "Lb1EEvPf"], 2)] {
        write(tails);
        test.ptxjit("cache clear").run().text();
        fs::copy(test.path("profile"), test.path("copy")).unwrap();
        with_helpers(&test, "--profile copy", "module.ptx", "")
            .run()
            .text();
        assert_eq!(
            test.ptxjit("cache info --json").run().json()["entries"],
            compiled
        );
        test.ask(
            "",
            test.path("module.ptx"),
            &format!("_Z3mulILi16E{}", tails[0]),
        )
        .run()
        .text();
        assert_eq!(origins(&test), ["disk cache"]);
    }
}

#[test]
fn a_module_that_is_moved_or_only_in_memory_is_served_once_it_is_loaded() {
    let Some(test) = ShimTest::new() else { return };
    let module = write_module(&test, "module.ptx", "ret;");
    record(&test, &module, "k3 k30 k20");
    fs::rename(module, test.path("moved.ptx")).unwrap();
    for variable in ["ASK_FROM_FILE", "ASK_FROM_MEMORY"] {
        test.ptxjit("cache clear").run().text();
        fs::copy(test.path("profile"), test.path("copy")).unwrap();
        with_helpers(&test, "--profile copy", "moved.ptx", "k3 k30 k20")
            .env(variable, "1")
            .run()
            .text();
        assert_eq!(origins(&test)[1..], ["profile"; 2]);
    }
}

#[test]
fn ptx_among_a_programs_strings_is_found_even_after_the_program_is_moved() {
    let Some(test) = ShimTest::new() else { return };
    for (folder, expected) in [("first", "driver"), ("second", "profile")] {
        let program = test.path(folder).join("ask");
        fs::create_dir(test.path(folder)).unwrap();
        // A copy that this process wrote could still be open in another test's child.
        Command::new("cp")
            .arg(test.program("ask"))
            .arg(&program)
            .run()
            .text();
        test.ptxjit("cache clear").run().text();
        let mut command = test.ptxjit("exec --min-size 0 --jobs 2 --report");
        command
            .arg(test.path("report"))
            .arg(&program)
            .args(["OWN", "b"]);
        command.env("ASK_AFTER_HELPERS", "1").run().text();
        assert_eq!(origins(&test), [expected]);
        fs::remove_file(program).unwrap();
    }
}

#[test]
fn a_module_that_is_too_small_to_slice_is_compiled_early_too() {
    let Some(test) = ShimTest::new() else { return };
    let module = write_module(&test, "module.ptx", "ret;");
    for action in ["passed", "whole"] {
        test.ptxjit("cache clear").run().text();
        let mut command = test.ptxjit("exec --jobs 2 --report");
        command
            .arg(test.path("report"))
            .arg(test.program("ask"))
            .arg(&module)
            .arg("k7");
        assert_eq!(command.env("ASK_AFTER_HELPERS", "1").run().text(), "0\n");
        assert_eq!(test.events("load")[0]["action"], action);
    }
    assert_eq!(origins(&test), ["profile"]);
}

#[test]
fn a_program_may_fork_close_its_files_or_need_to_be_alone_before_it_starts_the_driver() {
    let Some(test) = ShimTest::new() else { return };
    let module = write_module(&test, "module.ptx", "ret;");
    record(&test, &module, "k3 k30");
    for variable in ["ASK_TO_FORK", "ASK_TO_CLOSE", "ASK_ALONE"] {
        test.ptxjit("cache clear").run().text();
        let ran = with_helpers(&test, "--profile profile", &module, "k3 k30")
            .env(variable, "1")
            .run();
        assert_eq!(ran.text(), "0\n");
        assert!(!origins(&test).contains(&"driver".into()));
    }
}

#[test]
fn scripts_have_profiles_of_their_own_whatever_their_arguments() {
    let Some(test) = ShimTest::new() else { return };
    // To the shim, an interpreter is a program of such a name, and its script its first file.
    let python = test.path("python3.12");
    Command::new("cp")
        .arg(test.program("ask"))
        .arg(&python)
        .run()
        .text();
    let scripts = ["serve.py", "train.py"].map(|name| write_module(&test, name, "ret;"));
    for (script, kernel) in [(0, "k1"), (1, "k2"), (0, "k3")] {
        let mut command = test.ptxjit("exec --min-size 0 --no-compile-ahead");
        command
            .arg(&python)
            .arg(&scripts[script])
            .arg(kernel)
            .run()
            .text();
    }
    let listed: Vec<_> = default_profiles(&test).iter().map(symbols).collect();
    assert_eq!(listed, [vec!["k1", "k3"], vec!["k2"]]);
}

#[test]
fn processes_add_to_one_profile_at_once_and_a_killed_one_loses_nothing() {
    let Some(test) = ShimTest::new() else { return };
    let module = write_module(&test, "module.ptx", "ret;");
    symlink("real", test.path("link")).unwrap();
    let script = r#"for n in 0 1 2 3; do ASK_TO_DIE=1 "$0" "$1" k$n k1$n k2$n k39 & done; wait"#;
    let mut command = test.ptxjit("exec --min-size 0 --profile link sh -c");
    command.arg(script).arg(test.program("ask")).arg(module);
    command.current_dir(test.folder.path()).run();
    assert_eq!(symbols(test.path("real")).len(), 13);
    assert!(default_profiles(&test).is_empty());
}

#[test]
fn it_can_be_switched_off_and_never_spoils_another_file() {
    let Some(test) = ShimTest::new() else { return };
    let module = write_module(&test, "module.ptx", "ret;");
    for flag in ["--no-profile", "--no-cache"] {
        test.ask(flag, &module, "k1").run().text();
        assert!(!test.path("cache").exists());
    }
    let before = fs::read(&module).unwrap();
    for (path, cause) in [
        ("module.ptx", "it is not a profile"),
        ("/proc/none/profile", "cannot add to the profile"),
    ] {
        let ran = with_helpers(&test, &format!("--profile {path}"), &module, "k1 k2").run();
        ran.assert_exits(0, cause);
        assert_eq!(
            (ran.stdout().as_str(), ran.stderr().lines().count()),
            ("0\n", 1)
        );
    }
    assert_eq!(fs::read(&module).unwrap(), before);
    test.ptxjit("exec --profile - true")
        .run()
        .assert_fails(2, "standard input");
}

#[test]
fn it_helps_without_a_cache() {
    let Some(test) = ShimTest::new() else { return };
    let module = write_module(&test, "module.ptx", "ret;");
    record(&test, &module, "k3 k30");
    with_helpers(&test, "--no-cache --profile profile", &module, "k3 k30")
        .run()
        .text();
    assert_eq!(origins(&test), ["driver", "profile"]);
    with_helpers(&test, "--no-cache --profile profile", &module, "k3 k30")
        .env("CUDA_CACHE_DISABLE", "1")
        .run()
        .text();
    assert_eq!(origins(&test), ["profile"; 2]);
    assert!(!test.path("cache").exists());
}

#[test]
fn cache_warm_takes_a_profile_and_without_ptxas_the_drivers_compiler() {
    let Some(test) = ShimTest::new() else { return };
    let module = write_module(&test, "module.ptx", "ret;");
    record(&test, &module, "k3 k30");
    let warm = || {
        let mut command = test.ptxjit("cache warm --json");
        for variable in ["PTXJIT_PTXAS", "PATH", "CUDA_HOME", "CUDA_PATH"] {
            command.env_remove(variable);
        }
        command.arg(test.path("profile")).run()
    };
    assert_eq!(warm().json()["compiled"], 2);
    test.ask("", &module, "k3 k30 k1").run().text();
    assert_eq!(origins(&test), ["disk cache", "disk cache", "driver"]);

    write_module(&test, "module.ptx", "foo;");
    warm().assert_exits(1, "module.ptx:");
    fs::remove_file(module).unwrap();
    warm().assert_exits(0, "lacks 2 of the profile's symbols");
}

#[test]
fn a_stored_profile_of_format_1_is_read_whole() {
    let Some(test) = ShimTest::new().filter(|_| has_ptxas()) else {
        return;
    };
    let module = test.path("four.ptx");
    let kernels = ["a", "b", "c", "_ZN3cub17CUB_300000_SM_9001kILi3EEEvv"]
        .map(|name| format!(".entry {name}() {{ ret; }}\n"));
    fs::write(
        &module,
        format!(
            ".version 8.0\n.target sm_80\n.address_size 64\n{}",
            kernels.concat()
        ),
    )
    .unwrap();
    let ran = test
        .ptxjit("cache warm --json tests/fixtures/records/format1.profile")
        .arg(module)
        .run()
        .json();
    assert_eq!(ran["compiled"], 4);
    assert_eq!(ran["not_found"], json!(["scale<float, 128>"]));
    test.ptxjit("cache warm -")
        .run_with_stdin(r#"{"ptxjit_profile":2}"#)
        .assert_fails(1, "later version");
}
