/* Runs one kernel out of a module of many. Without a GPU, compiles that kernel with ptxas. */
#include <ptxjit.h>

#include <stdio.h>
#include <stdlib.h>

enum {
    COUNT = 10000
};

static ptxjit_error *error;

static void check(ptxjit_status status) {
    if (status != PTXJIT_STATUS_OK) {
        fprintf(stderr, "error: %s\n", ptxjit_error_message(error));
        exit(EXIT_FAILURE);
    }
}

static bool run_on_gpu(ptxjit_context *gpu, const char *path) {
    static float xs[COUNT], ys[COUNT];
    for (int i = 0; i < COUNT; i++) {
        xs[i] = (float)i;
        ys[i] = 1.0f;
    }

    ptxjit_module *module;
    ptxjit_kernel *saxpy;
    check(ptxjit_module_load_file(gpu, path, NULL, &module, &error)); /* compiles nothing yet */
    check(ptxjit_module_get_kernel(module, "saxpy", &saxpy, &error)); /* compiles saxpy alone */

    ptxjit_buffer *x, *y;
    check(ptxjit_buffer_upload(gpu, xs, sizeof xs, &x, &error));
    check(ptxjit_buffer_upload(gpu, ys, sizeof ys, &y, &error));

    float a = 2.0f;
    uint32_t n = COUNT;
    ptxjit_arg args[] = {PTXJIT_ARG(a), PTXJIT_ARG(x), PTXJIT_ARG(y), PTXJIT_ARG(n)};
    ptxjit_launch_config config = PTXJIT_LAUNCH_CONFIG((COUNT + 255) / 256, 256);
    check(ptxjit_kernel_launch(saxpy, &config, args, sizeof args / sizeof args[0], &error));
    check(ptxjit_buffer_read(y, 0, ys, sizeof ys, &error));

    /* Small whole numbers are exact in a float, so the results must be equal. */
    int right = 0;
    for (int i = 0; i < COUNT; i++)
        right += ys[i] == a * xs[i] + 1.0f;

    ptxjit_report *report;
    check(ptxjit_module_report(module, &report, &error));
    printf("%s\n", ptxjit_report_text(report));
    printf("Launched saxpy on %s: %d of %d results are right.\n", ptxjit_context_device_name(gpu),
           right, COUNT);

    ptxjit_report_free(report);
    ptxjit_buffer_free(x);
    ptxjit_buffer_free(y);
    ptxjit_kernel_free(saxpy);
    ptxjit_module_free(module);
    return right == COUNT;
}

static void compile_without_gpu(const char *path) {
    ptxjit_source *source;
    ptxjit_arch arch;
    ptxjit_bytes *cubin;
    check(ptxjit_source_read_file(path, &source, &error));
    check(ptxjit_arch_parse("sm_90", &arch, &error));
    check(ptxjit_source_compile(source, "saxpy", arch, NULL, &cubin, NULL, &error));

    printf("ptxas compiled saxpy, 1 of %zu kernels, to an sm_90 cubin of %zu bytes.\n",
           ptxjit_source_kernel_count(source), ptxjit_bytes_size(cubin));
    printf("Nothing was launched.\n");

    ptxjit_bytes_free(cubin);
    ptxjit_source_free(source);
}

int main(int argc, char **argv) {
    if (argc != 2) {
        fprintf(stderr, "usage: %s KERNELS.ptx\n", argv[0]);
        return 2;
    }

    ptxjit_context *gpu;
    ptxjit_status status = ptxjit_context_new(0, &gpu, &error);
    if (status == PTXJIT_STATUS_NO_DRIVER || status == PTXJIT_STATUS_STUB_DRIVER ||
        status == PTXJIT_STATUS_NO_DEVICE) {
        printf("No GPU: %s\n", ptxjit_error_message(error));
        ptxjit_error_free(error);
        compile_without_gpu(argv[1]);
        return EXIT_SUCCESS;
    }
    check(status);

    bool right = run_on_gpu(gpu, argv[1]);
    ptxjit_context_free(gpu);
    return right ? EXIT_SUCCESS : EXIT_FAILURE;
}
