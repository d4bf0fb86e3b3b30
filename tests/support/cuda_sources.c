#include "cuda_sources.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

ptxjit_cuda_source *new_cuda(const char *text) {
    ptxjit_cuda_source *source = NULL;
    EXPECT_OK(ptxjit_cuda_source_new(text, strlen(text), "test.cu", &source, error_slot()));
    return own(OWNED_CUDA_SOURCE, source);
}

ptxjit_cuda_source *read_cuda(const char *path) {
    ptxjit_cuda_source *source = NULL;
    EXPECT_OK(ptxjit_cuda_source_read_file(path, &source, error_slot()));
    return own(OWNED_CUDA_SOURCE, source);
}

void add_header(ptxjit_cuda_source *source, const char *name, const char *text) {
    CUDA(source, add_header, name, text, strlen(text));
}

bool has_read(const ptxjit_compile_report *report, const char *end) {
    const char *path = NULL;
    for (size_t i = 0; (path = ptxjit_compile_report_file(report, i)); i++) {
        if (strlen(path) >= strlen(end) && strcmp(path + strlen(path) - strlen(end), end) == 0) {
            return true;
        }
    }
    return false;
}

ptxjit_options *with_nvrtc(const char *root) {
    ptxjit_options *options = new_options(PTXJIT_LOAD_MODE_LAZY);
    SET_OPTION(options, nvrtc_path, root);
    return options;
}

const char *candle_path(const char *name) {
    const char *folder = getenv("PTXJIT_CANDLE");
    return formatted("%s/%s.cu", folder ? folder : "build/candle", name);
}

ptxjit_compiled *compile_cuda(const ptxjit_cuda_source *source, ptxjit_image_kind kind,
                              const ptxjit_options *options) {
    ptxjit_compiled *compiled = NULL;
    EXPECT_OK(ptxjit_cuda_source_compile(source, kind, SM(90), options, &compiled, error_slot()));
    return own(OWNED_COMPILED, compiled);
}

ptxjit_status try_cuda(const ptxjit_cuda_source *source, const ptxjit_options *options) {
    ptxjit_compiled *compiled = NULL;
    ptxjit_status status = ptxjit_cuda_source_compile(source, PTXJIT_IMAGE_KIND_PTX, SM(90),
                                                      options, &compiled, error_slot());
    ptxjit_compiled_free(compiled);
    return status;
}

const char *ptx_of(const ptxjit_cuda_source *source, const ptxjit_options *options) {
    return ptxjit_compiled_data(compile_cuda(source, PTXJIT_IMAGE_KIND_PTX, options));
}

ptxjit_module *load_cuda(ptxjit_context *context, const ptxjit_cuda_source *source,
                         const ptxjit_options *options) {
    ptxjit_module *module = NULL;
    EXPECT_OK(ptxjit_module_load_cuda(context, source, options, &module, error_slot()));
    return own(OWNED_MODULE, module);
}

ptxjit_status try_get(ptxjit_module *module, const char *kernel) {
    ptxjit_kernel *found = NULL;
    ptxjit_status status = ptxjit_module_get_kernel(module, kernel, &found, error_slot());
    ptxjit_kernel_free(found);
    return status;
}

ptxjit_linker *new_lto_linker(const ptxjit_options *options) {
    ptxjit_linker *linker = NULL;
    EXPECT_OK(ptxjit_linker_new_lto(SM(90), options, &linker, error_slot()));
    return own(OWNED_LINKER, linker);
}

const char *write_text(const char *name, const char *text) {
    for (const char *slash = strchr(name, '/'); slash; slash = strchr(slash + 1, '/')) {
        mkdir(scratch_path(formatted("%.*s", (int)(slash - name), name)), 0755);
    }
    write_bytes(scratch_path(name), text, strlen(text), 0644);
    return scratch_path(name);
}

void edit_unnoticed(const char *name, const char *text) {
    rewrite_unnoticed(scratch_path(name), text);
}

/* nvJitLink loses a few bytes in each link. LeakSanitizer calls this by its name. */
/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
const char *__lsan_default_suppressions(void) {
    return "leak:libnvJitLink.so\n";
}
