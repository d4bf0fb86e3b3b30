use ptxjit::jit::{JitCacheMode, JitFallback, JitOptions, JitTarget};
use ptxjit::{LoadMode, Status};

use crate::support::status_of;

#[test]
fn every_option_is_accepted() {
    let common = JitOptions::default()
        .with_load_mode(LoadMode::Eager)
        .with_name("mine.ptx")
        .with_worker_threads(2)
        .with_ptxas_path("ptxas")
        .with_allow_ptxas(true)
        .with_allow_version_lowering(false)
        .with_use_disk_cache(true)
        .with_disk_cache_dir("cache")
        .with_disk_cache_limit(1 << 40)
        .with_fatbin(1)
        .with_log_size(4096)
        .with_fallback_strategy(JitFallback::PreferBinary)
        .with_log_verbose(true)
        .with_cache_mode(JitCacheMode::OptionCg)
        .with_position_independent_code(true)
        .with_split_compile(0);
    for options in [
        common
            .clone()
            .with_max_registers(32)
            .with_target(JitTarget::Compute90a),
        common
            .clone()
            .with_threads_per_block(128)
            .with_target_from_cuda_context(),
        common
            .clone()
            .with_min_cta_per_sm(2)
            .with_max_threads_per_block(256)
            .with_override_directive_values(true),
        common
            .clone()
            .with_optimization_level(0)
            .with_generate_line_info(true),
        common.with_generate_debug_info(true),
    ] {
        assert!(
            options.check().is_ok(),
            "{options:?}: {:?}",
            options.check()
        );
    }
}

#[test]
fn bad_values_are_refused() {
    let new = JitOptions::new;
    for options in [
        new().with_optimization_level(5),
        new().with_max_registers(0),
        new().with_max_registers(256),
        new().with_max_threads_per_block(1025),
        new().with_log_size(255),
        new().with_name("a\0b"),
        new().with_ptxas_path("a\0b"),
    ] {
        assert_eq!(
            status_of(options.check()),
            Status::InvalidArgument,
            "{options:?}"
        );
    }
}

#[test]
fn contradictions_are_refused() {
    let new = JitOptions::new;
    for options in [
        new()
            .with_target(JitTarget::Compute80)
            .with_threads_per_block(64),
        new()
            .with_target(JitTarget::Compute80)
            .with_target_from_cuda_context(),
        new().with_max_registers(32).with_min_cta_per_sm(2),
        new()
            .with_threads_per_block(64)
            .with_max_threads_per_block(64),
    ] {
        assert_eq!(
            status_of(options.check()),
            Status::OptionConflict,
            "{options:?}"
        );
    }
}

#[test]
fn the_last_value_wins() {
    assert!(
        JitOptions::new()
            .with_optimization_level(9)
            .with_optimization_level(1)
            .check()
            .is_ok()
    );
}
