// CUB without its host code. The kernels of DeviceReduce can be instantiated by name.
// The loads are first: in CUDA 12 they reach Thrust's host code if any of Thrust came before.
#include <cub/block/block_load.cuh>
#include <cub/warp/warp_load.cuh>

#include <cub/block/block_adjacent_difference.cuh>
#include <cub/block/block_discontinuity.cuh>
#include <cub/block/block_exchange.cuh>
#include <cub/block/block_histogram.cuh>
#include <cub/block/block_merge_sort.cuh>
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/block/block_shuffle.cuh>
#include <cub/block/block_store.cuh>
#include <cub/warp/warp_exchange.cuh>
#include <cub/warp/warp_merge_sort.cuh>
#include <cub/warp/warp_reduce.cuh>
#include <cub/warp/warp_scan.cuh>
#include <cub/warp/warp_store.cuh>
#if __has_include(<cub/device/dispatch/kernels/kernel_reduce.cuh>)
#include <cub/device/dispatch/kernels/kernel_reduce.cuh>
#elif __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1209
#include <cub/device/dispatch/kernels/reduce.cuh>
#endif
