/* Exiting and forking. */
#include "gpu_test.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* From before the compiler is even loaded until the workers are in full swing. */
static const char *const delays_ms[] = {"0", "1", "4", "12", "30", "60", "120", "250"};
static char how_to_exit[16];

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
    expect_rerun_passes(how_to_exit);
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

static void *exit_now(void *unused) {
    exit(EXIT_SUCCESS);
    return unused;
}

/* `how` is a delay, and the first letter of the thread that exits. */
static void *prefetch_and_exit(void *how) {
    char *thread = NULL;
    start_prefetching_everything();
    usleep((useconds_t)(1000 * strtoul(how, &thread, 10)));
    pthread_t other;
    if (*thread == 'b' && pthread_create(&other, NULL, exit_now, NULL) == 0) {
        pthread_join(other, NULL);
    }
    return exit_now(NULL);
}

int main(int argc, char **argv) {
    gpu_begin();
    if (argc > 1) {
        pthread_t other;
        if (strchr(argv[1], 'p') && pthread_create(&other, NULL, prefetch_and_exit, argv[1]) == 0) {
            pthread_join(other, NULL);
        }
        prefetch_and_exit(argv[1]);
    }
    const char *const threads[] = {"main", "prefetching", "bystanding"};
    for (size_t i = 0; i < COUNT_OF(delays_ms) * COUNT_OF(threads); i++) {
        const char *delay = delays_ms[i / COUNT_OF(threads)],
                   *thread = threads[i % COUNT_OF(threads)];
        char name[96];
        (void)snprintf(how_to_exit, sizeof how_to_exit, "%s%c", delay, thread[0]);
        (void)snprintf(name, sizeof name, "exit_during_prefetch, on the %s thread after %s ms",
                       thread, delay);
        gpu_case(name, exit_during_prefetch);
    }
    GPU_CASE(use_after_fork_is_refused);
    return gpu_end();
}
