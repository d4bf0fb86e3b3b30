use std::ffi::OsStr;
use std::fs::{self, Permissions};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;

use serde_json::json;

use crate::harness::{Run, ptxjit, with_test_driver};
use crate::support::{BROKEN_LINE, BROKEN_PTX, KERNELS, KERNELS_PTX, KERNELS_UNITS, has_ptxas};

/// `ptxjit cache WORDS`, on the cache in `folder`.
fn cache(folder: impl AsRef<Path>, words: &str) -> Command {
    let mut command = ptxjit(&format!("cache {words}"));
    command.env("PTXJIT_CACHE_DIR", folder.as_ref());
    command
}

#[test]
fn warm_info_and_clear_agree() {
    if !has_ptxas() {
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    let (dir, units) = (folder.path(), 2 * KERNELS_UNITS);
    fs::write(dir.join("notes.txt"), "mine").unwrap();
    assert_eq!(
        cache(dir, "warm --json -t sm_80 -t 90 -j 2")
            .arg(KERNELS)
            .run()
            .json(),
        json!({"dir": dir, "compiled": units, "already_cached": 0, "failed": 0, "evicted": 0})
    );
    let again = cache(dir, "warm - --target 80,90").run_with_stdin(KERNELS_PTX);
    assert_eq!(again.stderr(), "");
    let text = again.text();
    assert!(text.contains(&format!("0 compiled, {units} already cached, 0 failed\n")));
    assert!(text.contains("serve only programs that use ptxjit or run under `ptxjit exec`"));

    let info = cache(dir, "info --json").run().json();
    assert_eq!(
        (&info["entries"], &info["limit"]),
        (&json!(units), &json!(1 << 30))
    );
    assert!(
        cache(dir, "info")
            .run()
            .text()
            .contains(&format!("entries: {units}"))
    );
    let findings = ptxjit("doctor --json --cache-dir").arg(dir).run().json();
    assert_eq!(findings["cache"]["bytes"], info["bytes"]);

    assert_eq!(
        cache(dir, "clear --json").run().json(),
        json!({"dir": dir, "removed": units})
    );
    assert_eq!(fs::read_dir(dir).unwrap().count(), 1);
    assert_eq!(fs::read(dir.join("notes.txt")).unwrap(), b"mine");
}

#[test]
fn a_broken_kernel_fails_once_the_rest_is_cached() {
    if !has_ptxas() {
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    let (input, dir) = (
        OsStr::from_bytes(b"-t $(x), \xff.ptx"),
        OsStr::from_bytes(b"a b\xff"),
    );
    fs::write(folder.path().join(input), BROKEN_PTX).unwrap();
    let mut command = ptxjit("cache warm --target 90 --cache-dir");
    command
        .args([dir, "--".as_ref(), input])
        .current_dir(&folder);
    command
        .run()
        .assert_exits(1, &format!(".ptx:{BROKEN_LINE}"));
    assert_eq!(
        cache(folder.path().join(dir), "info --json").run().json()["entries"],
        1
    );
}

#[test]
fn warming_warns_of_eviction_and_of_nothing_to_do() {
    if !has_ptxas() {
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    let mut small = cache(&folder, "warm --target 90");
    small.arg(KERNELS).env("PTXJIT_CACHE_LIMIT", "6K");
    small.run().assert_exits(1, "raise PTXJIT_CACHE_LIMIT");

    let fatbin = ptxjit("pack -t 80 -o -").arg(KERNELS).run().bytes();
    let warm =
        |words: &str| cache(&folder, &format!("warm - --json {words}")).run_with_stdin(&fatbin);
    warm("-t 86").assert_exits(0, "nothing to compile");
    assert_eq!(
        warm("-t 86 --fallback prefer-ptx --mode whole").json()["compiled"],
        1
    );
    warm("-t 90 --ptxas /nonexistent").assert_fails(1, "/nonexistent");
}

#[test]
fn a_folder_that_anyone_can_write_to_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    fs::set_permissions(&folder, Permissions::from_mode(0o777)).unwrap();
    cache(&folder, "info").run().assert_fails(1, "every user");
    if has_ptxas() {
        cache(&folder, "warm -t 90")
            .arg(KERNELS)
            .run()
            .assert_fails(1, "every user");
    }
    let text = ptxjit("doctor --cache-dir").arg(folder.path()).run().text();
    assert!(
        text.contains("to do: Set PTXJIT_CACHE_DIR to a private folder"),
        "{text}"
    );
}

#[test]
fn loads_use_the_cache_and_mention_only_trouble() {
    let Some(ptxjit) = with_test_driver().filter(|_| has_ptxas()) else {
        return;
    };
    let folder = tempfile::tempdir().unwrap();
    let start = |words: &str| {
        ptxjit(words)
            .arg(KERNELS)
            .env("PTXJIT_CACHE_DIR", folder.path())
            .run()
    };
    let unit =
        |flags: &str| start(&format!("load --json -k scale {flags}")).json()["units"][0].take();
    let run = || start("run -k count --grid 1 --block 1");
    assert_eq!(run().stderr(), "");

    start("cache warm --target 90").text();
    let hit = unit("");
    assert_eq!(hit["origin"], "disk_cache");
    assert!(hit["compiler"].as_str().unwrap().starts_with("ptxas "));
    for flags in ["--no-cache", "--cache-dir /nonexistent", "-O 1"] {
        let miss = unit(flags);
        assert!(
            miss["origin"] == "driver" && miss["compiler"].is_null(),
            "{miss}"
        );
    }
    assert_eq!(run().stderr(), "");

    for entry in fs::read_dir(&folder).unwrap() {
        fs::write(entry.unwrap().path(), "torn").unwrap();
    }
    run().assert_exits(0, "note: the disk cache was not used");
}
