//! Kernels of the candle-kernels crate against the CPU.

use std::env;
use std::path::PathBuf;

use ptxjit::{Context, JitOptions, Kernel, LaunchConfig};

use crate::{existing, gpu};

const ROWS: usize = 37;
const COLUMNS: usize = 101;
const LEN: usize = ROWS * COLUMNS;
const CONTIGUOUS: [usize; 2] = [COLUMNS, 1];
const TRANSPOSED: [usize; 2] = [1, ROWS];
const BROADCAST: [usize; 2] = [0, 1];

/// Gets a kernel, and checks that nothing else was compiled for it.
fn kernel(file: &str, name: &str) -> Option<(Context, Kernel)> {
    let gpu = gpu()?;
    let folder = PathBuf::from(env::var_os("PTXJIT_REAL_INPUT").unwrap_or("build/real".into()));
    let module = gpu
        .load_file(existing(folder.join(file))?, &JitOptions::new())
        .unwrap();
    let kernel = module.kernel(name).unwrap();
    let report = module.report().unwrap();
    assert_eq!(
        report
            .units()
            .flat_map(|unit| unit.kernels())
            .collect::<Vec<_>>(),
        [name]
    );
    Some((gpu, kernel))
}

fn ramp(start: f32, step: f32) -> Vec<f32> {
    (0..LEN).map(|i| start + step * i as f32).collect()
}

fn element(data: &[f32], strides: [usize; 2], i: usize) -> f32 {
    data[i / COLUMNS * strides[0] + i % COLUMNS * strides[1]]
}

#[test]
fn badd_f32_adds() {
    let Some((gpu, badd)) = kernel("binary.ptx", "badd_f32") else {
        return;
    };
    let (lhs, rhs) = (ramp(-100.0, 0.37), ramp(5.0, -1.9));
    let (left, right) = (gpu.upload(&lhs).unwrap(), gpu.upload(&rhs).unwrap());
    for (lhs_strides, rhs_strides) in [
        (CONTIGUOUS, CONTIGUOUS),
        (CONTIGUOUS, BROADCAST),
        (TRANSPOSED, BROADCAST),
    ] {
        let layout = gpu
            .upload(&[[ROWS, COLUMNS], lhs_strides, rhs_strides])
            .unwrap();
        let mut out = gpu.alloc::<f32>(LEN).unwrap();
        let args = (LEN, 2usize, &layout, &left, &right, &mut out);
        // SAFETY: every layout stays within LEN elements.
        unsafe { badd.launch(LaunchConfig::for_elements(LEN as u32), args) }.unwrap();
        let sums = (0..LEN).map(|i| element(&lhs, lhs_strides, i) + element(&rhs, rhs_strides, i));
        assert_eq!(out.to_vec().unwrap(), sums.collect::<Vec<_>>());
    }
}

#[test]
fn usin_f32_takes_sines() {
    let Some((gpu, usin)) = kernel("unary.ptx", "usin_f32") else {
        return;
    };
    // Large angles are reduced with a constant table, which the unit must have brought along.
    for angles in [ramp(-6.0, 0.003), ramp(2.0e5, 977.0)] {
        let input = gpu.upload(&angles).unwrap();
        for strides in [None, Some(CONTIGUOUS), Some(TRANSPOSED)] {
            let layout = strides.map(|strides| gpu.upload(&[[ROWS, COLUMNS], strides]).unwrap());
            let mut out = gpu.alloc::<f32>(LEN).unwrap();
            let args = (LEN, 2usize, layout.as_ref(), &input, &mut out);
            // SAFETY: every layout stays within LEN elements, and a null one means contiguous.
            unsafe { usin.launch(LaunchConfig::for_elements(LEN as u32), args) }.unwrap();
            for (i, got) in out.to_vec().unwrap().into_iter().enumerate() {
                let angle = element(&angles, strides.unwrap_or(CONTIGUOUS), i);
                assert!(
                    (got - angle.sin()).abs() < 1e-6,
                    "sin({angle}) is not {got}"
                );
            }
        }
    }
}
