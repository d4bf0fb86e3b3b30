/* One module, used by many threads and by its own prefetch workers. */
#include "gpu_test.h"

#include <pthread.h>
#include <sched.h>

enum {
    THREADS = 16
};

static const char *const adders[] = {"add_one", "add_ten", "add_hundred"};

typedef struct job {
    ptxjit_module *module;
    pthread_barrier_t *start;
    size_t first;
    uint64_t address;
    ptxjit_error *error;
} job;

/* Launches all three adders, beginning with a different one than its neighbours do. */
static void *run_job(void *argument) {
    job *self = argument;
    ptxjit_launch_config config = PTXJIT_LAUNCH_CONFIG(1, 1);
    ptxjit_arg arg = PTXJIT_ARG(self->address);
    pthread_barrier_wait(self->start);
    for (size_t i = 0; i < COUNT_OF(adders) && !self->error; i++) {
        const char *name = adders[(self->first + i) % COUNT_OF(adders)];
        ptxjit_kernel *kernel = NULL;
        if (ptxjit_module_get_kernel(self->module, name, &kernel, &self->error) ==
            PTXJIT_STATUS_OK) {
            ptxjit_kernel_launch(kernel, &config, &arg, 1, &self->error);
        }
        ptxjit_kernel_free(kernel);
    }
    return NULL;
}

static void sixteen_threads_share_one_module(void) {
    ptxjit_module *module = load_with(gpu, PTX_ADDERS, NULL);
    ptxjit_buffer *numbers[THREADS];
    pthread_t threads[THREADS];
    job jobs[THREADS];
    pthread_barrier_t start;
    for (size_t i = 0; i < THREADS; i++) {
        numbers[i] = new_buffer(gpu, 4);
        jobs[i] = (job){module, &start, i, ptxjit_buffer_address(numbers[i]), NULL};
    }
    pthread_barrier_init(&start, NULL, THREADS);
    for (size_t i = 0; i < THREADS; i++) {
        CHECK(pthread_create(&threads[i], NULL, run_job, &jobs[i]) == 0, "no thread");
    }
    for (size_t i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
    }
    pthread_barrier_destroy(&start);

    for (size_t i = 0; i < THREADS; i++) {
        CHECK(!jobs[i].error, "%s", ptxjit_error_message(jobs[i].error));
        CHECK_EQUAL(read_u32(numbers[i]), 111);
    }
    const ptxjit_report *report = get_report(module);
    CHECK(ptxjit_report_unit_count(report) == COUNT_OF(adders),
          "not one compile for each unit:\n%s", ptxjit_report_text(report));
}

static size_t units_compiled(const ptxjit_module *module) {
    ptxjit_report *report = get_report(module);
    size_t count = ptxjit_report_unit_count(report);
    release(report);
    return count;
}

static void prefetched_kernels_compile_unasked_and_run(void) {
    ptxjit_module *module = load_with(gpu, PTX_ADDERS, NULL);
    EXPECT_OK(ptxjit_module_prefetch(module, adders, 2, error_slot()));
    while (units_compiled(module) < 2) {
        sched_yield();
    }
    ptxjit_buffer *number = new_buffer(gpu, 4);
    launch_on(get_kernel(module, "add_one"), number, NULL);
    launch_on(get_kernel(module, "add_ten"), number, NULL);
    CHECK_EQUAL(read_u32(number), 11);
    CHECK_EQUAL(units_compiled(module), 2);
}

static void a_kernel_outlives_a_module_freed_during_prefetch(void) {
    ptxjit_module *module = load_with(gpu, PTX_ADDERS, NULL);
    ptxjit_kernel *kernel = get_kernel(module, "add_hundred");
    EXPECT_OK(ptxjit_module_prefetch(module, adders, 3, error_slot()));
    release(module);
    ptxjit_buffer *number = new_buffer(gpu, 4);
    launch_on(kernel, number, NULL);
    CHECK_EQUAL(read_u32(number), 100);
}

int main(void) {
    gpu_begin();
    GPU_CASE(sixteen_threads_share_one_module);
    GPU_CASE(prefetched_kernels_compile_unasked_and_run);
    GPU_CASE(a_kernel_outlives_a_module_freed_during_prefetch);
    return gpu_end();
}
