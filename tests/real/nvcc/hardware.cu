// The hardware features whose instructions have operands of their own forms.
#include <cooperative_groups.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_pipeline_primitives.h>
#include <mma.h>

namespace cg = cooperative_groups;
namespace wmma = nvcuda::wmma;

__global__ void images(cudaTextureObject_t texture, cudaSurfaceObject_t surface, float x, float y) {
    bool resident;
    float4 texel = tex2D<float4>(texture, x, y, &resident);
    texel.x += tex1Dfetch<int>(texture, threadIdx.x) + tex3DLod<float>(texture, x, y, x, 2);
    texel.y += tex2DGrad<float>(texture, x, y, {x, 1}, {2, y}) + resident;
    texel.z += tex2Dgather<float4>(texture, x, y, 1).w + texCubemap<float>(texture, x, y, 1);
    texel.w += surf2DLayeredread<float>(surface, 4, 5, 6, cudaBoundaryModeClamp);
    surf2Dwrite(texel, surface, threadIdx.x * sizeof texel, 0);
}

__global__ void atomics(int *integers, double *reals, unsigned long long *wide) {
    __shared__ unsigned counter;
    atomicInc(&counter, 7);
    atomicAdd(reals, atomicMax_block(integers, -5));
    __threadfence_system();
    atomicCAS_system(wide, __ldcs(wide + 1), clock64() + counter);
}

__global__ void halves(__half2 *pairs, __nv_bfloat16 *brains) {
    pairs[0] = __hfma2(pairs[1], h2exp(pairs[2]), __floats2half2_rn(1, -2));
    brains[0] = __hmax(brains[1], __float2bfloat16(__low2float(pairs[3])));
    atomicAdd(pairs + 4, pairs[5]);
}

__global__ void matrices(const __half *a, const __half *b, float *c) {
    wmma::fragment<wmma::matrix_a, 16, 16, 16, __half, wmma::row_major> left;
    wmma::fragment<wmma::matrix_b, 16, 16, 16, __half, wmma::col_major> right;
    wmma::fragment<wmma::accumulator, 16, 16, 16, float> sum;
    wmma::fill_fragment(sum, 0);
    wmma::load_matrix_sync(left, a, 16);
    wmma::load_matrix_sync(right, b, 16);
    wmma::mma_sync(sum, left, right, sum);
    wmma::store_matrix_sync(c, sum, 16, wmma::mem_row_major);
}

__global__ void groups(int *values) {
    __shared__ int staged[32];
    auto warp = cg::tiled_partition<32>(cg::this_thread_block());
    __pipeline_memcpy_async(staged + warp.thread_rank(), values, sizeof(int));
    __pipeline_commit();
    __pipeline_wait_prior(0);
    int value = warp.shfl_xor(staged[1], 1) + warp.ballot(staged[2]) + warp.match_any(staged[3]);
    cg::this_grid().sync();
    values[cg::coalesced_threads().thread_rank()] = __syncthreads_count(value);
}

#ifdef __CUDA_ARCH_FEAT_SM100_ALL
__global__ void __cluster_dims__(2, 1, 1) clusters(int *values) {
    __shared__ int mine;
    auto cluster = cg::this_cluster();
    mine = cluster.block_rank();
    cluster.sync();
    values[0] = *cluster.map_shared_rank(&mine, 1);
}

__global__ void tensor_memory(const void *map, unsigned long long descriptor, unsigned *values) {
    __shared__ alignas(128) unsigned staged[64];
    unsigned shared = __cvta_generic_to_shared(staged), first, second;
    asm volatile("tcgen05.alloc.cta_group::1.sync.aligned.shared::cta.b32 [%0], 32;" ::"r"(shared)
                 : "memory");
    asm volatile("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes"
                 " [%0 + 128], [%1, {%2, %2}], [%0 + 8];" ::"r"(shared),
                 "l"(map), "r"(values[0]));
    asm volatile("{ .reg .pred p; elect.sync _|p, 0xffffffff;\n"
                 "@p tcgen05.mma.cta_group::1.kind::f16 [%0], %1, %1, %2, p; }" ::"r"(staged[0]),
                 "l"(descriptor), "r"(values[1]));
    asm volatile("tcgen05.ld.sync.aligned.32x32b.x2.b32 {%0, %1}, [%2];"
                 : "=r"(first), "=r"(second)
                 : "r"(staged[0]));
    asm volatile("tcgen05.wait::ld.sync.aligned;");
    asm volatile("tcgen05.dealloc.cta_group::1.sync.aligned.b32 %0, 32;" ::"r"(staged[0]));
    values[2] = first + second;
}
#endif
