#include "launches.h"

#include <string.h>

ptxjit_launch_config config_of(launch_shape shape) {
    ptxjit_launch_config config = PTXJIT_LAUNCH_CONFIG(1, 1);
    memcpy(config.grid, shape.grid, sizeof config.grid);
    memcpy(config.block, shape.block, sizeof config.block);
    memcpy(config.cluster, shape.cluster, sizeof config.cluster);
    config.shared_bytes = shape.shared_bytes;
    config.cooperative = shape.cooperative;
    return config;
}

ptxjit_status try_shape(const ptxjit_kernel *kernel, launch_shape shape, const ptxjit_buffer *out) {
    ptxjit_launch_config config = config_of(shape);
    return LAUNCH(kernel, &config, PTXJIT_ARG(out));
}

int32_t get_attribute(const ptxjit_kernel *kernel, ptxjit_kernel_attribute attribute) {
    int32_t value = 0;
    EXPECT_OK(ptxjit_kernel_get_attribute(kernel, attribute, &value, error_slot()));
    return value;
}

void set_attribute(ptxjit_kernel *kernel, ptxjit_kernel_attribute attribute, int32_t value) {
    EXPECT_OK(ptxjit_kernel_set_attribute(kernel, attribute, value, error_slot()));
}

/* clang-format off */
#define GRID(...) {.grid = {__VA_ARGS__}, .block = {1, 1, 1}}
#define BLOCK(...) {.grid = {1, 1, 1}, .block = {__VA_ARGS__}}
#define CLUSTER(blocks, ...) {.grid = {blocks, 1, 1}, .block = {1, 1, 1}, .cluster = {__VA_ARGS__}}
#define SHARED(bytes) {.grid = {1, 1, 1}, .block = {1, 1, 1}, .shared_bytes = (bytes)}

const wrong_shape wrong_shapes[] = {
    {"plain", "the grid's size in x is 0, but must be at least 1", GRID(0, 1, 1), GRID(1, 1, 1)},
    {"plain", "allows at most 2147483647", GRID(1U << 31, 1, 1), GRID(65536, 1, 1)},
    {"plain", "the grid's size in y is 65536", GRID(1, 65536, 1), GRID(1, 65535, 1)},
    {"plain", "the grid's size in z is 65536", GRID(1, 1, 65536), GRID(1, 1, 65535)},
    {"plain", "the block's size in y is 0", BLOCK(1, 0, 1), BLOCK(1, 1024, 1)},
    {"plain", "the block's size in x is 1025", BLOCK(1025, 1, 1), BLOCK(1024, 1, 1)},
    {"plain", "allows at most 64", BLOCK(1, 1, 65), BLOCK(1, 1, 64)},
    {"plain", "a 32x33x1 block has 1056 threads", BLOCK(32, 33, 1), BLOCK(32, 32, 1)},
    {"at_most_128", "its `.maxntid 64, 2, 1` allows at most 128",
     BLOCK(129, 1, 1), BLOCK(128, 1, 1)},
    {"hungry", "registers a thread, it allows at most", BLOCK(1024, 1, 1), BLOCK(512, 1, 1)},
    {"exactly_32x2", "the block is 64x1x1, but its `.reqntid` requires 32x2x1",
     BLOCK(64, 1, 1), BLOCK(32, 2, 1)},
    {"in_pairs", "the cluster is 4x1x1, but its `.reqnctapercluster` requires 2x1x1",
     CLUSTER(4, 4, 1, 1), CLUSTER(4, 2, 1, 1)},
    {"in_pairs", "a 3x1x1 grid does not divide into its `.reqnctapercluster` 2x1x1 clusters",
     GRID(3, 1, 1), GRID(4, 1, 1)},
    {"in_clusters", "its `.explicitcluster` requires a cluster size",
     GRID(4, 1, 1), CLUSTER(4, 4, 1, 1)},
    {"at_most_4_blocks", "its `.maxclusterrank` allows at most 4 blocks",
     CLUSTER(8, 8, 1, 1), CLUSTER(8, 4, 1, 1)},
    {"plain", "a 6x1x1 grid does not divide into the launch's 4x1x1 clusters",
     CLUSTER(6, 4, 1, 1), CLUSTER(6, 3, 1, 1)},
    {"plain", "the cluster's size in y is 0", CLUSTER(2, 2, 0, 0), CLUSTER(2, 2, 1, 1)},
    {"plain", "allows at most 232448 in all", SHARED(232449), SHARED(232448)},
    {"plain", "4294967296 bytes of dynamic", SHARED((size_t)1 << 32), SHARED(0)},
    {"with_static", "228353 bytes of dynamic and 4096 of static", SHARED(228353), SHARED(228352)},
};
/* clang-format on */

const size_t wrong_shape_count = COUNT_OF(wrong_shapes);
