/* NVRTC's functions, and one run of it. */
#ifndef PTXJIT_CUDA_NVRTC_API_H
#define PTXJIT_CUDA_NVRTC_API_H

#include "cuda/source.h"
#include "cuda/toolkit.h"
#include "os/library_watch.h"

/* nvrtcResult. */
enum {
    NVRTC_OK = 0,
    NVRTC_OUT_OF_MEMORY = 1,
    NVRTC_INVALID_OPTION = 5,
    NVRTC_COMPILATION = 6
};

/* Both of NVIDIA's libraries hand out a result in two calls. */
typedef struct result_getter {
    int (*size)(void *owner, size_t *size);
    int (*get)(void *owner, char *out);
} result_getter;

/* A function of either library, and the place of its pointer in that library's struct. */
typedef struct api_function {
    size_t offset;
    const char *name;
} api_function;

/* False if the library lacks it, which leaves the pointer NULL. */
bool ptxjit_api_bind(void *api, api_function function, void *library);

typedef struct nvrtc_api {
    /* 100 * major + minor. */
    uint32_t release;
    bool is_exact;
    int (*version)(int *major, int *minor);
    int (*arch_count)(int *count);
    int (*archs)(int *numbers);
    const char *(*describe)(int result);
    int (*create)(void **program, const char *text, const char *name, int header_count,
                  const char *const *texts, const char *const *names);
    int (*destroy)(void **program);
    int (*add_name)(void *program, const char *name);
    int (*compile)(void *program, int count, const char *const *flags);
    int (*symbol_of)(void *program, const char *name, const char **symbol);
    result_getter log, ptx, cubin, ir;
    /* NULL before 13.3. */
    int (*install_headers)(const char *folder, unsigned flags, const char **log);
} nvrtc_api;

ptxjit_status ptxjit_nvrtc_api_open(const ptxjit_nvrtc *toolkit, nvrtc_api *out,
                                    ptxjit_error **error);
ptxjit_status ptxjit_nvrtc_choose_arch(const nvrtc_api *api, ptxjit_image_kind kind,
                                       ptxjit_arch wanted, ptxjit_arch *out, ptxjit_error **error);

typedef struct nvrtc_request {
    const char *name;
    const char *text;
    const header_list *headers;
    const string_list *flags;
    const string_list *instances;
    ptxjit_image_kind kind;
    library_watch *watch;
    /* It is set if the watch may have missed something. */
    bool *missed_calls;
} nvrtc_request;

/* Empties `out` first, and returns an nvrtcResult. There is a log unless memory ran out. */
int ptxjit_nvrtc_run(const nvrtc_api *api, const nvrtc_request *request, artifact *out);

/* Appends a result, as text without its NULs or as bytes. False if the library has none. */
bool ptxjit_get_result(const result_getter *getter, void *owner, bool is_text, text_buffer *out);
/* Runs one of NVIDIA's compilers, which recurse deeply. False if no thread can be had. */
bool ptxjit_run_on_compiler_stack(void *(*run)(void *), void *argument);

#endif
