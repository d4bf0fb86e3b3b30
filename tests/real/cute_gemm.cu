// A tiled GEMM in CuTe, with no host code, so that both NVRTC and nvcc compile it.
//
// c = a * b. All are dense and row-major: a is m by k, b is k by n, and c is m by n. The sizes may
// be any positive numbers, as long as each matrix has under 2^31 elements.
//
// Launch a grid of (ceil(m / 64), ceil(n / 64), 1) blocks of (256, 1, 1) threads, with no dynamic
// shared memory.
#include <cute/tensor.hpp>

using namespace cute;

using TileSide = Int<64>;
using TileDepth = Int<16>;
using Threads = Layout<Shape<_16, _16>, Stride<_16, _1>>;

// Copies this thread's share of one tile, with zeros for what is past the matrix's edge.
template <class Matrix, class Shared>
__device__ void load_tile(const Matrix &matrix, int block, int step, Shared &shared) {
    auto share = [&](auto whole) {
        Tensor tile = local_tile(whole, shape(shared), make_coord(block, step));
        return local_partition(tile, Threads{}, threadIdx.x);
    };
    Tensor from = share(matrix);
    Tensor where = share(make_identity_tensor(shape(matrix)));
    Tensor to = local_partition(shared, Threads{}, threadIdx.x);
    CUTE_UNROLL
    for (int i = 0; i < size(to); i++)
        to(i) = elem_less(where(i), shape(matrix)) ? from(i) : 0.0f;
}

extern "C" __global__ void cute_gemm(const float *a, const float *b, float *c, int m, int n,
                                     int k) {
    // CuTe's gemm takes both operands with k as the second mode.
    Tensor whole_a = make_tensor(make_gmem_ptr(a), make_shape(m, k), make_stride(k, _1{}));
    Tensor whole_b = make_tensor(make_gmem_ptr(b), make_shape(n, k), make_stride(_1{}, n));
    Tensor whole_c = make_tensor(make_gmem_ptr(c), make_shape(m, n), make_stride(n, _1{}));

    using SharedLayout = Layout<Shape<TileSide, TileDepth>>;
    __shared__ float room_a[cosize_v<SharedLayout>], room_b[cosize_v<SharedLayout>];
    Tensor shared_a = make_tensor(make_smem_ptr(room_a), SharedLayout{});
    Tensor shared_b = make_tensor(make_smem_ptr(room_b), SharedLayout{});
    Tensor rows = local_partition(shared_a, Threads{}, threadIdx.x, Step<_1, X>{});
    Tensor columns = local_partition(shared_b, Threads{}, threadIdx.x, Step<X, _1>{});

    auto share = [](auto whole) {
        Tensor tile =
            local_tile(whole, Shape<TileSide, TileSide>{}, make_coord(blockIdx.x, blockIdx.y));
        return local_partition(tile, Threads{}, threadIdx.x);
    };
    Tensor to = share(whole_c);
    Tensor where = share(make_identity_tensor(shape(whole_c)));
    Tensor sums = make_tensor<float>(shape(to));
    clear(sums);

    for (int step = 0; step < ceil_div(k, TileDepth{}); step++) {
        load_tile(whole_a, blockIdx.x, step, shared_a);
        load_tile(whole_b, blockIdx.y, step, shared_b);
        __syncthreads();
        gemm(rows, columns, sums);
        __syncthreads();
    }

    CUTE_UNROLL
    for (int i = 0; i < size(to); i++)
        if (elem_less(where(i), shape(whole_c)))
            to(i) = sums(i);
}
