//! Nothing outlives a command that is stopped.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::ExitStatusExt;
use std::thread::sleep;
use std::time::Duration;

use crate::harness::ptxjit;
use crate::support::KERNELS;

/// Stands for a long compile, and says who it is.
const SLOW_PTXAS: &str = "#!/bin/sh
[ $1 = --version ] && echo 'release, V13.0.88' && exit
echo $$ >> \"$0.pids\"
exec sleep 600
";

fn wait_for<T>(what: &str, mut found: impl FnMut() -> Option<T>) -> T {
    let tries = (0..6000).map(|_| sleep(Duration::from_millis(10)));
    tries
        .into_iter()
        .find_map(|()| found())
        .unwrap_or_else(|| panic!("gave up waiting for {what}"))
}

#[test]
fn a_stopped_command_takes_its_compilers_and_files_with_it() {
    for signal in [libc::SIGTERM, libc::SIGKILL] {
        for words in ["compile -t 90 -o -", "cache warm -t 80,90"] {
            let (tools, temporary) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
            let ptxas = tools.path().join("ptxas");
            fs::write(&ptxas, SLOW_PTXAS).unwrap();
            fs::set_permissions(&ptxas, fs::Permissions::from_mode(0o755)).unwrap();
            let mut command = ptxjit(words);
            command.args([KERNELS, "--ptxas"]).arg(&ptxas);
            command
                .env("TMPDIR", temporary.path())
                .env("PTXJIT_CACHE_DIR", tools.path().join("cache"));
            let mut child = command.spawn().unwrap();

            let pids = || fs::read_to_string(ptxas.with_extension("pids")).unwrap_or_default();
            let status_of = |pid: &str| fs::read_to_string(format!("/proc/{pid}/status")).ok();
            let status = wait_for("ptxas to start", || {
                status_of(pids().lines().next()?).filter(|status| status.contains("sleep"))
            });
            assert!(status.contains("SigBlk:\t0000000000000000"), "{status}");
            // SAFETY: the process is our child, and has not been waited for.
            unsafe { libc::kill(child.id().try_into().unwrap(), signal) };
            assert_eq!(child.wait().unwrap().signal(), Some(signal));
            for pid in pids().lines() {
                wait_for("ptxas to end", || {
                    status_of(pid)
                        .is_none_or(|status| status.contains("zombie"))
                        .then_some(())
                });
            }
            assert_eq!(fs::read_dir(&temporary).unwrap().count(), 0);
        }
    }
}
