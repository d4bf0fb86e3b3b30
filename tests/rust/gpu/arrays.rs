use ptxjit::bytemuck::{Pod, cast, cast_slice};
use ptxjit::half::f16;
use ptxjit::hiprt::hipArray_Format::{self, *};
use ptxjit::*;

use crate::gpu;

/// With a thread for each element, of 4 bytes: writes `words` through a surface, or reads a texture
/// into four words an element.
const TEMPLATE: &str = ".version 7.8
.target sm_80
.address_size 64
.visible .entry write(.param .u64 object, .param .u64 words)
{
    PROLOGUE
    mad.wide.u32 %at, %i, 4, %at;
    ld.b32 %v0, [%at];
    shl.b32 %x, %x, 2;
    sust.b.GEOMETRY.b32.trap [%object, {PLACE}], {%v0};
    ret;
}
.visible .entry read(.param .u64 object, .param .u64 words)
{
    PROLOGUE
    cvt.rn.f32.u32 %x, %x;
    cvt.rn.f32.u32 %y, %y;
    cvt.rn.f32.u32 %z, %z;
    add.f32 %x, %x, 0.5;
    add.f32 %y, %y, 0.5;
    add.f32 %z, %z, 0.5;
    tex.GEOMETRY.v4.TYPE.f32 {%v0, %v1, %v2, %v3}, [%object, {PLACE}];
    mad.wide.u32 %at, %i, 16, %at;
    st.v4.b32 [%at], {%v0, %v1, %v2, %v3};
    ret;
}";

const PROLOGUE: &str = ".reg .b32 %x, %y, %z, %i, %size, %v<4>;
    .reg .b64 %object, %at;
    ld.param.u64 %object, [object];
    ld.param.u64 %at, [words];
    mov.u32 %x, %tid.x;
    mov.u32 %y, %tid.y;
    mov.u32 %z, %tid.z;
    mov.u32 %size, %ntid.y;
    mad.lo.u32 %i, %z, %size, %y;
    mov.u32 %size, %ntid.x;
    mad.lo.u32 %i, %i, %size, %x;";

/// Gives channel number `i` the `value(i)` through a surface, and expects `widen` of that from a
/// texture.
fn round_trip<T: Pod, const CHANNELS: usize>(
    format: hipArray_Format,
    extent: &[usize],
    (config, read_as): (TextureConfig, &str),
    value: fn(u8) -> T,
    widen: fn(T) -> u32,
) {
    let Some(gpu) = gpu() else { return };
    let ptx = TEMPLATE
        .replace("PROLOGUE", PROLOGUE)
        .replace("GEOMETRY", &format!("{}d", extent.len()))
        .replace(
            "PLACE",
            ["%x", "%x, %y", "%x, %y, %z, %z"][extent.len() - 1],
        )
        .replace("TYPE", read_as);
    let module = gpu.load(&ptx, &JitOptions::new()).unwrap();
    let (write, read) = (
        module.kernel("write").unwrap(),
        module.kernel("read").unwrap(),
    );
    let block = [0, 1, 2].map(|axis| extent.get(axis).map_or(1, |&size| size as u32));
    let launch = LaunchConfig::new(1, block);

    let count: usize = extent.iter().product();
    let values: Vec<T> = (1..=(count * CHANNELS) as u8).map(value).collect();
    let array = gpu.array(format, CHANNELS as u32, extent).unwrap();
    let (surface, texture) = (array.surface().unwrap(), array.texture(config).unwrap());
    let from = gpu.upload(&values).unwrap();
    let mut to = gpu.alloc::<[u32; 4]>(count).unwrap();
    // SAFETY: each thread touches its own element of the array and of the buffer.
    unsafe {
        write.launch(launch, (&surface, &from)).unwrap();
        read.launch(launch, (&texture, &mut to)).unwrap();
    }
    drop((surface, texture));

    assert_eq!(array.to_vec::<u8>().unwrap(), cast_slice::<T, u8>(&values));
    let texels = to.to_vec().unwrap();
    let got = texels.iter().flat_map(|texel| &texel[..CHANNELS]).copied();
    let expected = values.into_iter().map(widen);
    assert_eq!(got.collect::<Vec<_>>(), expected.collect::<Vec<_>>());
}

fn plain(read_as: &str) -> (TextureConfig, &str) {
    (TextureConfig::default(), read_as)
}

#[test]
fn integers_go_through_surfaces_and_textures() {
    let (bytes, shorts) = (HIP_AD_FORMAT_UNSIGNED_INT8, HIP_AD_FORMAT_SIGNED_INT16);
    round_trip::<u8, 4>(bytes, &[7, 5], plain("u32"), |i| i, u32::from);
    round_trip::<i16, 2>(
        shorts,
        &[9],
        plain("s32"),
        |i| -i16::from(i),
        |x| cast(i32::from(x)),
    );
}

#[test]
fn floats_go_through_surfaces_and_textures() {
    let (floats, halves) = (HIP_AD_FORMAT_FLOAT, HIP_AD_FORMAT_HALF);
    round_trip::<f32, 1>(floats, &[5, 3, 2], plain("f32"), f32::from, cast);
    round_trip::<f16, 2>(halves, &[3, 4], plain("f32"), f16::from, |x| {
        cast(x.to_f32())
    });
}

#[test]
fn a_texture_can_normalize_values() {
    let config = TextureConfig::default().with_normalized_values(true);
    let (value, widen) = (|i| i % 2 * 255, |x| cast(f32::from(x / 255)));
    round_trip::<u8, 4>(
        HIP_AD_FORMAT_UNSIGNED_INT8,
        &[3, 2],
        (config, "f32"),
        value,
        widen,
    );
}
