//! That `exec` becomes its program, and that the shim does that program no harm.

use std::ffi::OsStr;
use std::fs::{self, Permissions};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Stdio};

use crate::harness::{Run, ShimTest};
use crate::support::{BROKEN_LINE, BROKEN_PTX};

const TWO_UNITS: &str = "tests/fixtures/slicing/private_tables.ptx";

fn shell(test: &ShimTest, script: &str) -> Command {
    let mut command = test.ptxjit("exec -- sh -c");
    command.arg(script);
    command
}

fn has_sliced(test: &ShimTest) -> bool {
    test.events("load")
        .iter()
        .any(|load| load["action"] == "lazy")
}

fn reporting(test: &ShimTest, flags: &str, program: &str) -> Command {
    let mut command = test.ptxjit(&format!("exec --min-size 0 {flags} --report"));
    command.arg(test.path("report")).arg(test.program(program));
    command
}

#[test]
fn the_program_has_the_commands_process_streams_arguments_and_fate() {
    let Some(test) = ShimTest::new() else { return };
    let odd = OsStr::from_bytes(b"a b\xff$(c)");
    let ran = shell(&test, r#"cat; printf '%s|' "$@"; echo oops >&2"#)
        .args(["sh".as_ref(), "--report".as_ref(), "".as_ref(), odd])
        .run_with_stdin("in|");
    assert_eq!(ran.stderr(), "oops\n");
    assert_eq!(ran.bytes(), b"in|--report||a b\xff$(c)|");

    let child = shell(&test, "echo $$; exit 42")
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let (id, output) = (child.id(), child.wait_with_output().unwrap());
    assert_eq!(
        (output.stdout, output.status.code()),
        (format!("{id}\n").into(), Some(42))
    );
    assert_eq!(
        shell(&test, "kill -TERM $$").status().unwrap().signal(),
        Some(15)
    );
    assert_eq!(
        test.ptxjit("exec echo -v --help").run().text(),
        "-v --help\n"
    );
}

#[test]
fn the_program_inherits_what_signals_are_ignored() {
    let Some(test) = ShimTest::new() else { return };
    for traps in ["", "trap '' PIPE HUP;"] {
        let masks = |prefix: &str| {
            let mut command = test.prepare(Command::new("sh"));
            let script = format!("{traps} exec {prefix} grep -E '^Sig(Ign|Blk)' /proc/self/status");
            command
                .args(["-c", &script, env!("CARGO_BIN_EXE_ptxjit")])
                .run()
                .text()
        };
        assert_eq!(masks("\"$0\" exec --"), masks(""));
    }
}

#[test]
fn a_program_that_cannot_start_gives_a_shells_code() {
    let Some(test) = ShimTest::new() else { return };
    test.ptxjit("exec no-such-program")
        .run()
        .assert_fails(127, "cannot run `no-such-program`");
    test.ptxjit("exec ./Cargo.toml")
        .run()
        .assert_fails(126, "Permission denied");
    test.ptxjit("exec").run().assert_fails(2, "PROGRAM");
    test.ptxjit("exec --report /no/folder/report true")
        .run()
        .assert_exits(0, "warning: cannot write the report `/no/folder/report`");
    test.ptxjit("exec --shim /no/shim.so true")
        .run()
        .assert_fails(1, "cannot preload");
}

#[test]
fn a_process_without_cuda_gets_no_thread_file_or_word() {
    let Some(test) = ShimTest::new() else { return };
    let script = "ls /proc/$$/fd; grep Threads /proc/$$/status; ! grep libcuda /proc/$$/maps";
    let plain = test
        .prepare(Command::new("sh"))
        .args(["-c", script])
        .run()
        .text();
    let ran = test.ptxjit("exec --verbose sh -c").arg(script).run();
    assert_eq!(ran.stderr(), "");
    assert_eq!(ran.text(), plain);
    assert!(!test.path("cache").exists());
}

#[test]
fn other_preloads_stay_and_an_older_shim_goes() {
    let Some(test) = ShimTest::new() else { return };
    test.ptxjit("shim -o").arg(test.folder.path()).run().text();
    let (older, other) = (
        test.path("libptxjit-shim.so"),
        test.program("libother-preload.so"),
    );
    let list = format!("{} {}", older.display(), other.display());
    let preloads = shell(&test, "echo $LD_PRELOAD")
        .env("LD_PRELOAD", &list)
        .run()
        .text();
    let (first, rest) = preloads.trim().split_once(':').unwrap();
    assert_eq!(fs::read(first).unwrap(), fs::read(&older).unwrap());
    assert_eq!(rest, other.to_str().unwrap());

    let mut traps = test.ptxjit("exec --min-size 0 --report");
    traps
        .arg(test.path("report"))
        .arg(test.program("transcript-linked"));
    let ran = traps.args(["dlsym", "traps"]).env("LD_PRELOAD", list).run();
    ran.assert_exits(0, "wrapped cuMemAlloc_v2");
    assert!(has_sliced(&test));
}

#[test]
fn a_library_that_hooks_the_same_calls_sees_them_all_the_same() {
    let Some(test) = ShimTest::new() else { return };
    test.ptxjit("shim -o").arg(test.folder.path()).run().text();
    let (shim, rival) = (
        test.path("libptxjit-shim.so"),
        test.program("librival-preload.so"),
    );
    for (first, second) in [(&shim, &rival), (&rival, &shim)] {
        let _ = fs::remove_file(test.path("report"));
        let ran = test
            .prepare(Command::new(test.program("transcript-linked")))
            .args(["dlsym", "traps"])
            .env(
                "LD_PRELOAD",
                format!("{}:{}", first.display(), second.display()),
            )
            .env("PTXJIT_SHIM_MIN_SIZE", "0")
            .env("PTXJIT_SHIM_REPORT", test.path("report"))
            .run();
        ran.assert_exits(0, "wrapped cuModuleLoadData");
        assert!(has_sliced(&test));
    }
}

#[test]
fn the_shim_is_kept_where_it_can_be_preloaded_and_trusted() {
    let Some(test) = ShimTest::new() else { return };
    let kept_with = |cache: &str| {
        let mut command = shell(&test, "printf %s \"$LD_PRELOAD\"");
        command
            .env("XDG_CACHE_HOME", test.path(cache))
            .env("TMPDIR", test.path("tmp"));
        std::path::PathBuf::from(command.run().text())
    };
    for folder in ["with space", "plain", "tmp"] {
        fs::create_dir(test.path(folder)).unwrap();
    }
    assert!(kept_with("with space").starts_with(test.path("tmp")));
    let kept = kept_with("plain");
    let shim = fs::read(&kept).unwrap();
    fs::write(&kept, "torn").unwrap();
    assert_eq!(fs::read(kept_with("plain")).unwrap(), shim);
    fs::set_permissions(kept.parent().unwrap(), Permissions::from_mode(0o777)).unwrap();
    assert!(kept_with("plain").starts_with(test.path("tmp")));
}

#[test]
fn a_failure_is_explained_and_the_program_gets_the_drivers_code() {
    let Some(test) = ShimTest::new() else { return };
    let broken = test.path("broken\x1b.ptx");
    fs::write(&broken, BROKEN_PTX).unwrap();
    let place = format!("broken\\u001b.ptx:{BROKEN_LINE}:");
    let sliced = test.ask("", &broken, "good bad").run();
    let passed = test
        .ptxjit("exec")
        .arg(test.program("ask"))
        .arg(&broken)
        .run();
    for ran in [sliced, passed] {
        ran.assert_exits(0, &place);
        assert_eq!(ran.text(), "218\n");
    }
    assert_eq!(test.ask("--quiet", &broken, "bad").run().stderr(), "");
    assert_eq!(test.ask("", &broken, "good").run().stderr(), "");
}

#[test]
fn verbose_tells_each_load_and_a_wrong_setting_is_named() {
    let Some(test) = ShimTest::new() else { return };
    test.ask("--verbose", TWO_UNITS, "")
        .run()
        .assert_exits(0, "units, lazy in ");
    let ran = test
        .ask("", TWO_UNITS, "")
        .env("PTXJIT_SHIM_JOBS", "-1")
        .run();
    ran.assert_exits(0, "PTXJIT_SHIM_JOBS is `-1`");
    assert_eq!(ran.text(), "0\n");
    let ran = test
        .ask("--verbose", TWO_UNITS, "")
        .env("PTXJIT_SHIM_DISABLE", "1")
        .run();
    assert_eq!(ran.stderr(), "");
}

#[test]
fn a_closed_standard_error_does_not_kill_the_program() {
    let Some(test) = ShimTest::new() else { return };
    let (closed, open) = std::os::unix::net::UnixStream::pair().unwrap();
    drop(closed);
    let mut command = test.ask("--verbose", TWO_UNITS, "");
    assert_eq!(
        command
            .stderr(std::os::fd::OwnedFd::from(open))
            .run()
            .text(),
        "0\n"
    );
}

#[test]
fn what_a_program_does_with_the_loader_works_as_without_the_shim() {
    let Some(test) = ShimTest::new() else { return };
    for (case, library) in [
        ("close", ""),
        ("constructor", "libjoining.so"),
        ("exit", "libearly.so"),
    ] {
        let mut command = test.ptxjit("exec --min-size 0 --jobs 2");
        command
            .arg(test.program("loader"))
            .arg(case)
            .arg(test.program(library));
        assert_eq!(command.run().text(), "done\n");
    }
}

#[test]
fn another_hook_of_dlsym_is_asked_and_the_shim_still_works() {
    let Some(test) = ShimTest::new() else { return };
    reporting(&test, "", "bystander")
        .env("LD_PRELOAD", test.program("libdlsym-preload.so"))
        .run()
        .assert_exits(0, "dlsym of cuModuleLoadData");
    assert!(has_sliced(&test));
}

#[test]
fn a_library_keeps_names_that_are_also_the_drivers() {
    let Some(test) = ShimTest::new() else { return };
    assert_eq!(reporting(&test, "", "bystander").run().text(), "0\n");
    assert!(has_sliced(&test));

    let without_driver = |mut command: Command| command.env_remove("LD_LIBRARY_PATH").run().text();
    assert_eq!(
        without_driver(reporting(&test, "", "bystander")),
        without_driver(Command::new(test.program("bystander")))
    );
}

#[test]
fn where_the_shim_cannot_help_it_says_why_and_what_to_do() {
    let Some(test) = ShimTest::new() else { return };
    for (program, argument, state, cause, remedy) in [
        ("bystander", "old-runtime", "", "CUDA 11 runtime", "CUDA 12"),
        ("bystander", "open", "", "no load came through", "CUDA 12"),
        ("profiled", "open", "", "without the shim hearing", "-pg"),
        (
            "ask",
            TWO_UNITS,
            "eager",
            "eagerly by default",
            "CUDA_MODULE_LOADING=LAZY",
        ),
    ] {
        let run = |flags| {
            reporting(&test, flags, program)
                .arg(argument)
                .env("FAKE_CUDA_STATE", state)
                .run()
        };
        run("--verbose").assert_exits(0, cause);
        assert_eq!(run("").stderr(), "");
        let [note] = &test.events("no_effect")[..] else {
            panic!("`{cause}` is not told once")
        };
        assert!(note["reason"].as_str().unwrap().contains(cause));
        assert!(note["remedy"].as_str().unwrap().contains(remedy));
    }
    test.ask("", TWO_UNITS, "").run().text();
    assert!(test.events("no_effect").is_empty());
}

#[test]
fn a_probe_for_a_file_prints_nothing() {
    let Some(test) = ShimTest::new() else { return };
    let ran = test.ask("", "no-such.ptx", "").run();
    assert_eq!(ran.stderr(), "");
    assert_eq!(ran.text(), "301\n");
    assert_eq!(test.events("failure").len(), 1);
}

#[test]
fn the_report_may_be_a_pipe_with_or_without_a_reader() {
    let Some(test) = ShimTest::new() else { return };
    let through_bash = |script: &str| {
        let mut command = test.prepare(Command::new("bash"));
        command.args(["-c", script, env!("CARGO_BIN_EXE_ptxjit")]);
        command.args([test.path("pipe"), test.program("ask"), TWO_UNITS.into()]);
        command.run()
    };
    // The shell in between makes the CUDA program a child, which has closed the descriptor.
    for script in [
        r#""$0" exec --report >(cat) sh -c '"$@" 63>&-; :' sh "$2" "$3" >/dev/null; wait $!"#,
        r#"mkfifo "$1"; cat "$1" & "$0" exec --report "$1" "$2" "$3" >/dev/null; wait"#,
    ] {
        let report = through_bash(script).text();
        assert!(
            report.contains(r#""event":"exec""#) && report.contains(r#""event":"load""#),
            "{report}"
        );
    }
    let to_a_file = r#""$0" exec --report /dev/stdout "$2" "$3" >"$1.txt"; cat "$1.txt""#;
    let both = through_bash(to_a_file).text();
    assert!(both.starts_with('{') && both.ends_with("}\n0\n"), "{both}");
    let count = r#""$0" exec --report /dev/stdout ls /proc/self/fd | grep -c '^[0-9]'; ls /proc/self/fd | wc -l"#;
    let counts = through_bash(count).text();
    assert_eq!(counts.lines().next(), counts.lines().nth(1));

    let unread = through_bash(r#""$0" exec --report "$1" "$2" "$3""#);
    unread.assert_exits(0, "a pipe that nobody reads");
    assert_eq!(unread.text(), "0\n");
    let left = r#"head -n 1 "$1" >/dev/null & "$0" exec --report "$1" bash -c 'while kill -0 $0; do :; done 2>&-; exec "$@"' "$!" "$2" "$3""#;
    let left = through_bash(left);
    left.assert_exits(0, "cannot write the report");
    assert_eq!(left.text(), "0\n");
}
