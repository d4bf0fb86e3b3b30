/* Exiting and forking. */
#include "gpu_test.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* From before the compiler is even loaded until the workers are in full swing. */
static const char *const delays_ms[] = {"0", "1", "4", "12", "30", "60", "120", "250"};
static const char *delay_ms;

/* Leaves the workers running and everything unfreed. */
static void start_prefetching_everything(void) {
    ptxjit_module *module = load_real("unary.ptx");
    const ptxjit_source *source = ptxjit_module_source(module);
    size_t count = ptxjit_source_kernel_count(source);
    const char **names = own(OWNED_MEMORY, calloc(count, sizeof *names));
    CHECK(names, "there is no memory");
    for (size_t i = 0; i < count; i++) {
        names[i] = ptxjit_signature_name(ptxjit_source_kernel(source, i));
    }
    EXPECT_OK(ptxjit_module_prefetch(module, names, count, error_slot()));
}

static void exit_during_prefetch(void) {
    expect_rerun_passes(delay_ms);
}

static void use_after_fork_is_refused(void) {
    ptxjit_module *module = load_with(gpu, PTX_ADDERS, NULL);
    ptxjit_kernel *kernel = get_kernel(module, "add_one");
    ptxjit_buffer *number = new_buffer(gpu, 4);
    pid_t child = fork();
    if (child == 0) {
        ptxjit_context *context = NULL;
        uint32_t value = 0;
        EXPECT_ERROR(ptxjit_context_new(0, &context, error_slot()), PTXJIT_STATUS_FORKED, "fork");
        EXPECT_ERROR(ptxjit_module_get_kernel(module, "add_ten", &kernel, error_slot()),
                     PTXJIT_STATUS_FORKED, "fork");
        EXPECT_ERROR(ptxjit_buffer_read(number, 0, &value, sizeof value, error_slot()),
                     PTXJIT_STATUS_FORKED, "fork");
        release_all();
        ptxjit_context_free(gpu);
        _exit(EXIT_SUCCESS);
    }
    expect_child_passes(child);
    launch_on(kernel, number, NULL);
    CHECK_EQUAL(read_u32(number), 1);
}

int main(int argc, char **argv) {
    gpu_begin();
    if (argc > 1) {
        start_prefetching_everything();
        usleep((useconds_t)(1000 * strtoul(argv[1], NULL, 10)));
        return EXIT_SUCCESS;
    }
    for (size_t i = 0; i < COUNT_OF(delays_ms); i++) {
        char name[64];
        delay_ms = delays_ms[i];
        (void)snprintf(name, sizeof name, "exit_during_prefetch, after %s ms", delay_ms);
        gpu_case(name, exit_during_prefetch);
    }
    GPU_CASE(use_after_fork_is_refused);
    return gpu_end();
}
