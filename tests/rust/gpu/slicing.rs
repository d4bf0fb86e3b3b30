use ptxjit::{JitOptions, LaunchConfig};

use crate::support::slicing::cases;
use crate::{MODES, gpu};

#[test]
fn every_fixture_gives_its_value_in_every_mode() {
    let Some(gpu) = gpu() else { return };
    for case in cases() {
        for mode in MODES {
            let module = gpu
                .load_file(&case.path, &JitOptions::new().with_load_mode(mode))
                .unwrap();
            let mut value = gpu.alloc::<u32>(1).unwrap();
            for name in case.launch_order() {
                let kernel = module.kernel(name).unwrap();
                // SAFETY: a fixture's kernel takes a pointer to one u32, and runs on one thread.
                unsafe { kernel.launch(LaunchConfig::new(1, 1), (&mut value,)) }.unwrap();
            }
            assert_eq!(
                value.to_vec().unwrap(),
                [case.expected()],
                "{:?}, {mode}",
                case.path
            );
        }
    }
}
