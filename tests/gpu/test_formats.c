/* Every format, channel count and number of dimensions, through a texture and a surface. */
#include "gpu_test.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* Odd sizes, so that rows are padded on the GPU and no two axes can be confused. */
enum {
    WIDTH = 37,
    HEIGHT = 5,
    DEPTH = 3,
    MOST_BYTES = WIDTH * HEIGHT * DEPTH * 16
};

typedef struct layout {
    ptxjit_array_format format;
    uint32_t channels;
    int dimensions;
} layout;

static int type_of(ptxjit_array_format format) {
    if (format == PTXJIT_ARRAY_FORMAT_HALF || format == PTXJIT_ARRAY_FORMAT_FLOAT) {
        return 'f';
    }
    return format >= PTXJIT_ARRAY_FORMAT_SIGNED_INT8 ? 's' : 'u';
}

/* Any bits, but for floats only normal numbers, which a texture must not alter. */
static void fill(unsigned char *bytes, size_t size, ptxjit_array_format format) {
    static uint32_t state = 1;
    size_t step = ptxjit_array_format_size(format);
    for (size_t i = 0; i < size; i++) {
        state = state * 1664525 + 1013904223;
        bytes[i] = (unsigned char)(state >> 24);
        if (type_of(format) == 'f' && i % step == step - 1) {
            bytes[i] = (unsigned char)((bytes[i] & 0x9f) | 0x20);
        }
    }
}

/* The word that a texture gives for one channel. */
static uint32_t widen(const unsigned char *channel, ptxjit_array_format format) {
    uint32_t bits = 0, size = (uint32_t)ptxjit_array_format_size(format);
    memcpy(&bits, channel, size);
    if (format == PTXJIT_ARRAY_FORMAT_HALF) {
        float value = ldexpf((float)(1024 + (bits & 1023)), (int)(bits >> 10 & 31) - 25);
        value = bits >> 15 ? -value : value;
        memcpy(&bits, &value, sizeof bits);
    } else if (type_of(format) == 's') {
        uint32_t sign = size == 1 ? 0x80 : size == 2 ? 0x8000 : 0;
        bits = (bits ^ sign) - sign;
    }
    return bits;
}

static ptxjit_launch_config thread_for_each_element(layout of) {
    ptxjit_launch_config config = PTXJIT_LAUNCH_CONFIG(of.dimensions > 1 ? HEIGHT : 1, WIDTH);
    config.grid[1] = of.dimensions > 2 ? DEPTH : 1;
    return config;
}

static bool array_holds(const ptxjit_array *array, const unsigned char *expected,
                        const char *step) {
    unsigned char bytes[MOST_BYTES];
    EXPECT_OK(ptxjit_array_read(array, bytes, ptxjit_array_size(array), error_slot()));
    for (size_t i = 0; i < ptxjit_array_size(array); i++) {
        if (bytes[i] != expected[i]) {
            printf("%s, byte %zu is %#x, not %#x\n", step, i, bytes[i], expected[i]);
            return false;
        }
    }
    return true;
}

static bool texture_gives(ptxjit_module *module, ptxjit_array *array, layout of,
                          const unsigned char *expected, const char *step) {
    uint32_t words[MOST_BYTES / 4];
    ptxjit_buffer *out = new_buffer(gpu, sizeof words);
    ptxjit_launch_config config = thread_for_each_element(of);
    EXPECT_OK(LAUNCH(get_kernel(module, "read_texture"), &config,
                     PTXJIT_ARG(new_texture(array, NULL)), PTXJIT_ARG(of.dimensions),
                     PTXJIT_ARG(type_of(of.format)), PTXJIT_ARG(out)));
    EXPECT_OK(ptxjit_buffer_read(out, 0, words, sizeof words, error_slot()));
    size_t size = ptxjit_array_format_size(of.format);
    for (size_t i = 0; i * size < ptxjit_array_size(array); i++) {
        size_t element = i / of.channels, channel = i % of.channels;
        uint32_t word = words[4 * element + channel],
                 wanted = widen(expected + i * size, of.format);
        if (word != wanted) {
            printf("%s, the texture gives %#x, not %#x, for channel %zu of element %zu\n", step,
                   word, wanted, channel, element);
            return false;
        }
    }
    return true;
}

static bool works(ptxjit_module *module, layout of) {
    ptxjit_array *array = new_array(gpu, of.format, of.channels, WIDTH,
                                    of.dimensions > 1 ? HEIGHT : 0, of.dimensions > 2 ? DEPTH : 0);
    size_t size = ptxjit_array_size(array);
    unsigned char bytes[MOST_BYTES] = {0};
    bool right = array_holds(array, bytes, "when new");

    fill(bytes, size, of.format);
    EXPECT_OK(ptxjit_array_write(array, bytes, size, error_slot()));
    right &= array_holds(array, bytes, "after a copy");
    right &= texture_gives(module, array, of, bytes, "after a copy");

    fill(bytes, size, of.format);
    ptxjit_launch_config config = thread_for_each_element(of);
    int element_size = (int)(of.channels * ptxjit_array_format_size(of.format));
    EXPECT_OK(LAUNCH(get_kernel(module, "write_surface"), &config, PTXJIT_ARG(new_surface(array)),
                     PTXJIT_ARG(of.dimensions), PTXJIT_ARG(element_size),
                     PTXJIT_ARG(upload(gpu, bytes, size))));
    right &= array_holds(array, bytes, "after a surface write");
    return texture_gives(module, array, of, bytes, "after a surface write") && right;
}

static void every_layout_comes_back_right(void) {
    size_t count = 0, faults = 0;
    const ptxjit_array_format *formats = ptxjit_array_format_values(&count);
    CHECK_EQUAL(count, 8);
    ptxjit_module *module = load_image(gpu, "kernels/arrays.ptx", NULL);
    for (size_t i = 0; i < count * 9; i++) {
        layout each = {formats[i / 9], 1U << (i / 3 % 3), (int)(1 + i % 3)};
        if (!works(module, each)) {
            printf("  in a %dD array of %u x %s\n", each.dimensions, each.channels,
                   ptxjit_array_format_name(each.format));
            faults++;
        }
    }
    CHECK_EQUAL(faults, 0);
}

/* Each array is likely to get the memory that the one before it dirtied. */
static void an_array_in_used_memory_is_zero(void) {
    unsigned char bytes[MOST_BYTES];
    for (size_t i = 0; i < 4; i++) {
        ptxjit_array *array = new_array(gpu, PTXJIT_ARRAY_FORMAT_FLOAT, 4, WIDTH, HEIGHT, DEPTH);
        CHECK(array_holds(array, memset(bytes, 0, sizeof bytes), "when new"), "in round %zu", i);
        EXPECT_OK(
            ptxjit_array_write(array, memset(bytes, 1, sizeof bytes), sizeof bytes, error_slot()));
        release(array);
    }
}

int main(void) {
    gpu_begin();
    GPU_CASE(every_layout_comes_back_right);
    GPU_CASE(an_array_in_used_memory_is_zero);
    return gpu_end();
}
