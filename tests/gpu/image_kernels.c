#include "image_kernels.h"

#include <stdlib.h>

enum {
    ELEMENTS = 1000
};

ptxjit_module *load_for_sm_90(const char *name) {
    need_sm_90();
    need_ptx_version(90);
    return load_image(gpu, name, NULL);
}

void expect_buffer_holds(const ptxjit_buffer *buffer, const void *expected, const char *what) {
    size_t size = ptxjit_buffer_size(buffer);
    unsigned char *bytes = own(OWNED_MEMORY, malloc(size));
    const unsigned char *wanted = expected;
    EXPECT_OK(ptxjit_buffer_read(buffer, 0, bytes, size, error_slot()));
    for (size_t i = 0; i < size; i++) {
        CHECK(bytes[i] == wanted[i], "byte %zu of %s is %u, not %u", i, what, bytes[i], wanted[i]);
    }
}

uint32_t word_from(ptxjit_module *module, const char *kernel) {
    ptxjit_buffer *word = upload(gpu, &(uint32_t){0}, sizeof(uint32_t));
    launch_on(get_kernel(module, kernel), word, NULL);
    return read_u32(word);
}

void expect_saxpy_works(ptxjit_module *module) {
    float values[ELEMENTS];
    for (size_t i = 0; i < ELEMENTS; i++) {
        values[i] = (float)i;
    }
    ptxjit_buffer *result = upload(gpu, values, sizeof values);
    uint64_t x = ptxjit_buffer_address(upload(gpu, values, sizeof values));
    uint64_t y = ptxjit_buffer_address(result);
    float a = 2;
    uint32_t count = ELEMENTS;
    ptxjit_arg args[] = {PTXJIT_ARG(a), PTXJIT_ARG(x), PTXJIT_ARG(y), PTXJIT_ARG(count)};
    ptxjit_launch_config config = PTXJIT_LAUNCH_CONFIG(1, 1);
    ptxjit_launch_config_for_elements(&config, count);
    ptxjit_kernel *saxpy = get_kernel(module, "saxpy");
    EXPECT_OK(ptxjit_kernel_launch(saxpy, &config, args, COUNT_OF(args), error_slot()));
    EXPECT_OK(ptxjit_buffer_read(result, 0, values, sizeof values, error_slot()));
    for (size_t i = 0; i < ELEMENTS; i++) {
        CHECK_MODULE(module, values[i] == (float)(3 * i));
    }

    CHECK_MODULE(module, word_from(module, "add_counter") == 7);
    write_u32(get_variable(module, "counter"), 9);
    CHECK_MODULE(module, word_from(module, "add_counter") == 9);
}

ptxjit_buffer *mul_add_operands(void) {
    /* The product is 1 + 2^-11 + 2^-24, whose last term is rounded away in a float. */
    const float operands[] = {1 + 0x1p-12F, 1 + 0x1p-12F, -(1 + 0x1p-11F)};
    return upload(gpu, operands, sizeof operands);
}

uint32_t mul_add_result(ptxjit_module *module) {
    ptxjit_buffer *operands = mul_add_operands();
    launch_on(get_kernel(module, "mul_add"), operands, NULL);
    return read_u32(operands);
}
