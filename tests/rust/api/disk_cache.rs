use std::env;
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::panic::{self, AssertUnwindSafe};
use std::path::Path;

use ptxjit::*;

use crate::runtime::on_test_driver;
use crate::support::{
    BROKEN_LINE, BROKEN_PTX, KERNELS, KERNELS_PTX, KERNELS_UNITS, has_ptxas, status_of,
};

const SM_90: &[Arch] = &[Arch::new(90)];

fn options_in(folder: impl AsRef<Path>) -> JitOptions {
    JitOptions::new().with_disk_cache_dir(folder.as_ref())
}

fn cache_in(folder: impl AsRef<Path>) -> DiskCache {
    DiskCache::new(&options_in(folder)).unwrap()
}

fn kernels() -> Bundle {
    Bundle::read_file(KERNELS).unwrap()
}

/// The report of a load that compiled only `scale`.
fn load_scale(gpu: &Context, options: &JitOptions) -> Report {
    let module = gpu.load_static(KERNELS_PTX, options).unwrap();
    module.kernel("scale").unwrap();
    module.report().unwrap()
}

#[test]
fn tests_stay_out_of_the_users_cache() {
    let cache = DiskCache::new(&JitOptions::new()).unwrap();
    assert!(cache.dir().starts_with(env::temp_dir()), "{cache:?}");
}

#[test]
fn a_missing_folder_is_empty_and_is_not_made() {
    let parent = tempfile::tempdir().unwrap();
    let dir = parent.path().join("cache");
    let cache = DiskCache::new(&options_in(&dir).with_disk_cache_limit(5000)).unwrap();
    assert_eq!((cache.dir(), cache.limit()), (dir.as_path(), 5000));
    assert_eq!(cache.usage().unwrap(), CacheUsage::default());
    assert_eq!(cache.clear().unwrap(), 0);
    assert!(!dir.exists());
}

#[test]
fn bad_requests_are_refused() {
    for options in [
        options_in("a\0b"),
        JitOptions::new().with_disk_cache_limit(0),
    ] {
        assert_eq!(status_of(DiskCache::new(&options)), Status::InvalidArgument);
    }
    let folder = tempfile::tempdir().unwrap();
    let failure = cache_in(&folder).warm([&kernels()], &[]).unwrap_err();
    assert_eq!(Error::from(failure).status(), Status::InvalidArgument);
}

#[test]
fn each_unit_is_compiled_once_for_each_target() {
    if !has_ptxas() {
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    let cache = cache_in(&folder);
    let first = cache.warm([&kernels()], SM_90).unwrap();
    assert_eq!((first.compiled, first.already_cached), (KERNELS_UNITS, 0));

    let (mut calls, total) = (Vec::new(), 2 * KERNELS_UNITS);
    let second = cache
        .warm_with_progress(&[kernels()], &[80, 90].map(Arch::new), |done, total| {
            calls.push((done, total));
            std::ops::ControlFlow::Continue(())
        })
        .unwrap();
    assert_eq!(
        (second.compiled, second.already_cached),
        (KERNELS_UNITS, KERNELS_UNITS)
    );
    assert_eq!(calls, Vec::from_iter((1..=total).map(|done| (done, total))));

    let usage = cache.usage().unwrap();
    assert!(usage.entries == total && usage.bytes > 0, "{usage:?}");
    assert_eq!(cache.clear().unwrap(), total);
    assert_eq!(cache.usage().unwrap(), CacheUsage::default());
}

#[test]
fn a_failure_comes_with_the_counts() {
    if !has_ptxas() {
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    let broken = Bundle::new(BROKEN_PTX.as_bytes(), "broken.ptx").unwrap();
    let WarmError { error, counts, .. } = cache_in(&folder).warm([&broken], SM_90).unwrap_err();
    assert_eq!(
        (error.status(), error.line()),
        (Status::CompileFailed, Some(BROKEN_LINE))
    );
    assert_eq!((counts.compiled, counts.failed), (1, 1));
}

#[test]
fn progress_cancels_by_breaking_or_panicking() {
    if !has_ptxas() {
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    let cache = DiskCache::new(&options_in(&folder).with_worker_threads(1)).unwrap();
    let mut calls = 0;
    let outcome = panic::catch_unwind(AssertUnwindSafe(|| {
        cache.warm_with_progress([&kernels()], SM_90, |_, _| {
            calls += 1;
            // Unlike `panic!`, this prints nothing from the worker thread.
            panic::resume_unwind(Box::new(42u8));
        })
    }));
    assert_eq!(outcome.unwrap_err().downcast_ref(), Some(&42u8));
    assert_eq!(calls, 1);
    assert_eq!(cache.usage().unwrap().entries, 1);

    let stop = |_, _| std::ops::ControlFlow::Break(());
    let stopped = cache
        .warm_with_progress([&kernels()], SM_90, stop)
        .unwrap_err();
    assert_eq!(stopped.error.status(), Status::Cancelled);
}

on_test_driver! {
    fn a_load_takes_its_unit_from_a_moved_cache(gpu) {
        if !has_ptxas() {
            return;
        }
        let parent = tempfile::tempdir().unwrap();
        let (built, moved) = (parent.path().join("built"), parent.path().join("moved"));
        cache_in(&built).warm([&kernels()], SM_90).unwrap();
        fs::rename(built, &moved).unwrap();

        let options = options_in(moved).with_ptxas_path("/nonexistent");
        let report = load_scale(&gpu, &options);
        let unit = report.units().next().unwrap();
        let ptxas = format!("ptxas {}", Ptxas::find(&JitOptions::new()).unwrap().version());
        assert_eq!((unit.origin(), unit.compiler()), (Origin::DiskCache, Some(&*ptxas)));

        for missing in [options.clone().with_use_disk_cache(false), options.with_max_registers(32)] {
            let report = load_scale(&gpu, &missing);
            let unit = report.units().next().unwrap();
            assert_eq!((unit.origin(), unit.compiler()), (Origin::Driver, None));
        }
    }

    fn a_folder_that_anyone_can_write_to_is_refused(gpu) {
        if !has_ptxas() {
            return;
        }
        let folder = tempfile::tempdir().unwrap();
        let cache = cache_in(&folder);
        cache.warm([&kernels()], SM_90).unwrap();
        fs::set_permissions(&folder, Permissions::from_mode(0o777)).unwrap();

        assert_eq!(status_of(cache.usage()), Status::UntrustedCache);
        let failure = cache.warm([&kernels()], SM_90).unwrap_err();
        assert_eq!(failure.error.status(), Status::UntrustedCache);
        let report = load_scale(&gpu, &options_in(&folder));
        let unit = report.units().next().unwrap();
        assert_eq!(unit.origin(), Origin::Driver);
        assert!(unit.notes().contains("every user"), "{report}");
    }
}
