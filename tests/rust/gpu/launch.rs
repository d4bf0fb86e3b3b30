use std::time::{Duration, Instant};

use ptxjit::bytemuck::{Pod, Zeroable};
use ptxjit::*;

use crate::gpu;
use crate::support::{CPP_NAMES_PTX, KERNELS_PTX, assert_refused, skip, status_of};

const LAUNCH_PTX: &str = include_str!("launch.ptx");

/// out = the cluster's x and y
const CLUSTER_PTX: &str = ".version 7.8
.target sm_90
.address_size 64
.visible .entry cluster(.param .u64 out)
{
    .reg .b32 %x, %y;
    .reg .b64 %out;
    ld.param.u64 %out, [out];
    mov.u32 %x, %cluster_nctaid.x;
    mov.u32 %y, %cluster_nctaid.y;
    st.v2.u32 [%out], {%x, %y};
    ret;
}";

fn kernel(gpu: &Context, ptx: &str, name: &str) -> Kernel {
    gpu.load(ptx, &JitOptions::new())
        .unwrap()
        .kernel(name)
        .unwrap()
}

#[test]
fn wrong_launches_are_refused_and_the_context_still_works() {
    let Some(gpu) = gpu() else { return };
    let scale = kernel(&gpu, KERNELS_PTX, "scale");
    let (bounded, exact) = (
        kernel(&gpu, LAUNCH_PTX, "last_word"),
        kernel(&gpu, LAUNCH_PTX, "aligned"),
    );
    let data = gpu.upload(&[1.5f32]).unwrap();
    let (one, args) = (LaunchConfig::new(1, 1), (2.0f32, &data, 1u32));
    // SAFETY: only the last launch is made, and it touches one float.
    unsafe {
        assert_refused(scale.launch(one, (2.0f32, &data)), "takes 3 arguments");
        assert_refused(scale.launch(one, (2.0f64, &data, 1u32)), "an f64");
        assert_refused(scale.launch(one, (2u32, &data, 1u32)), "an integer");
        assert_refused(scale.launch_raw(one, &mut []), "takes 3 arguments");
        for (config, cause) in [
            (LaunchConfig::new(0, 1), "at least 1"),
            (LaunchConfig::new([1, 65536], 1), "at most 65535"),
            (LaunchConfig::new(1, [64, 32]), "at most 1024"),
            (one.with_shared_bytes(1 << 20), "shared memory"),
            (one.with_cluster(2), "clusters"),
        ] {
            assert_refused(scale.launch(config, args), cause);
        }
        assert_refused(
            bounded.launch(LaunchConfig::new(1, 65), (&data,)),
            ".maxntid",
        );
        let block = (0u8, ByValue([0u32; 32]), 0u32, &data);
        assert_refused(exact.launch(LaunchConfig::new(1, 16), block), ".reqntid");
        scale.launch(one, args).unwrap();
    }
    assert_eq!(data.to_vec().unwrap(), [3.0]);
}

#[test]
fn an_over_aligned_value_arrives_intact() {
    #[derive(Clone, Copy)]
    #[repr(C, align(64))]
    struct Block([u32; 32]);
    // SAFETY: it is all integers, without padding.
    unsafe impl Zeroable for Block {}
    // SAFETY: the same.
    unsafe impl Pod for Block {}

    let Some(gpu) = gpu() else { return };
    let aligned = kernel(&gpu, LAUNCH_PTX, "aligned");
    let block = Block(std::array::from_fn(|i| 1000 + i as u32));
    let mut out = gpu.alloc::<u32>(34).unwrap();
    let config = LaunchConfig::new(1, aligned.best_block_size(0).unwrap());
    // SAFETY: the kernel writes 34 u32.
    unsafe { aligned.launch(config, (7u8, ByValue(block), 9u32, &mut out)) }.unwrap();
    assert_eq!(out.to_vec().unwrap(), [&block.0[..], &[7, 9]].concat());
}

#[test]
fn large_shared_memory_needs_no_opt_in() {
    let Some(gpu) = gpu() else { return };
    let last_word = kernel(&gpu, LAUNCH_PTX, "last_word");
    let mut out = gpu.alloc::<usize>(1).unwrap();
    // The first passes the default of 48 KiB only together with the static memory.
    for bytes in [46 << 10, 90 << 10, 64] {
        let config = LaunchConfig::new(1, 1).with_shared_bytes(bytes);
        // SAFETY: the kernel writes one u32.
        unsafe { last_word.launch(config, (&mut out,)) }.unwrap();
        assert_eq!(out.to_vec().unwrap(), [bytes]);
    }
    let read = |attribute| last_word.attribute(attribute).unwrap();
    assert_eq!(read(KernelAttribute::MaxDynamicSharedSizeBytes), 90 << 10);
    assert_eq!(read(KernelAttribute::SharedSizeBytes), 4096);
    assert_eq!(read(KernelAttribute::MaxThreadsPerBlock), 64);
}

#[test]
fn blocks_run_in_clusters() {
    let Some(gpu) = gpu() else { return };
    if gpu.arch().number() < 90 {
        return skip("clusters need sm_90");
    }
    let mut out = gpu.alloc::<u32>(2).unwrap();
    let config = LaunchConfig::new([4, 6], 32).with_cluster([2, 3]);
    // SAFETY: every thread writes the same two u32.
    unsafe { kernel(&gpu, CLUSTER_PTX, "cluster").launch(config, (&mut out,)) }.unwrap();
    assert_eq!(out.to_vec().unwrap(), [2, 3]);
}

#[test]
fn a_cooperative_grid_runs_at_once() {
    let Some(gpu) = gpu() else { return };
    let meet = kernel(&gpu, LAUNCH_PTX, "meet");
    let threads = meet.best_block_size(0).unwrap();
    let blocks = meet.resident_blocks(threads, 0).unwrap();
    let grid = |blocks: u32| LaunchConfig::new(blocks, threads).with_cooperative(true);
    // Starting at the grid's size, no block waits, so a launch that is wrongly made cannot hang.
    let full = gpu.upload(&[blocks + 1]).unwrap();
    let arrived = gpu.alloc::<u32>(1).unwrap();
    // SAFETY: the kernel only adds to one u32, atomically.
    unsafe {
        assert_refused(meet.launch(grid(blocks + 1), (&full,)), "must run at once");
        meet.launch(grid(blocks), (&arrived,)).unwrap();
    }
    assert_eq!(arrived.to_vec().unwrap(), [blocks]);
}

#[test]
fn events_time_a_launch() {
    let Some(gpu) = gpu() else { return };
    let (scale, stream) = (kernel(&gpu, KERNELS_PTX, "scale"), gpu.stream().unwrap());
    let (start, end) = (gpu.event().unwrap(), gpu.event().unwrap());
    assert_eq!(status_of(start.elapsed(&end)), Status::InvalidArgument);

    let n = 1u32 << 24;
    let mut data = gpu.alloc::<f32>(n as usize).unwrap();
    let config = LaunchConfig::for_elements(n).with_stream(&stream);
    let on_host = Instant::now();
    start.record(&stream).unwrap();
    // SAFETY: the kernel touches the first n floats.
    unsafe { scale.launch(config, (2.0f32, &mut data, n)) }.unwrap();
    end.record(&stream).unwrap();
    let time = start.elapsed(&end).unwrap();
    assert!(
        Duration::ZERO < time && time <= on_host.elapsed(),
        "{time:?}"
    );
    assert_eq!(status_of(end.elapsed(&start)), Status::InvalidArgument);
}

#[test]
fn cpp_names_find_the_right_kernel() {
    let Some(gpu) = gpu() else { return };
    let mut out = gpu.alloc::<u32>(1).unwrap();
    for (name, size) in [("scale<float>", 4), ("scale<double>(double*, int)", 8)] {
        let scale = kernel(&gpu, CPP_NAMES_PTX, name);
        // SAFETY: the kernel writes one u32.
        unsafe { scale.launch(LaunchConfig::new(1, 1), (&mut out, 0)) }.unwrap();
        assert_eq!(out.to_vec().unwrap(), [size]);
    }
}
