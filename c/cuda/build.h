/* A CUDA C++ source with all that it takes to compile it, again and again. Any thread may use one.
 */
#ifndef PTXJIT_CUDA_BUILD_H
#define PTXJIT_CUDA_BUILD_H

#include "cache/load_tools.h"
#include "cuda/compiled.h"
#include "cuda/survey.h"
#include "cuda/toolkit.h"

typedef struct cuda_build cuda_build;

typedef struct cuda_job {
    cuda_build *build;
    ptxjit_image_kind kind;
    const string_list *instances;
    /* More compiles are likely to follow, one at a time. */
    bool wants_pch;
    /* Set for nvJitLink, which makes PTX of the kernels whose symbols contain `kernel`. */
    const ptxjit_compiled *ir;
    const char *kernel;
} cuda_job;

/* It points into itself, so it must not move. */
struct cuda_build {
    ptxjit_cuda_source *source;
    /* The user's, and what the source's flags ask of the step from PTX to machine code. */
    ptxjit_options *options;
    /* One of those flags that no JIT option can stand for, or NULL. */
    const char *unmapped_flag;
    ptxjit_nvrtc *toolkit;
    /* All but the toolkit's folders, whose place is no part of a key. */
    string_list flags;
    /* The user's JIT options, for a cubin. */
    string_list cubin_flags;
    flag_facts facts;
    include_survey inputs;
    /* Why nothing is cached, or NULL. */
    const char *uncacheable;
    digest key;
    arena strings;

    compiler nvrtc;
    compiler linker;
    load_tools cache;
    caching_compiler cached_nvrtc;
    caching_compiler cached_linker;

    /* What an earlier compile found out about host code. The text is set only once. */
    os_mutex lock;
    bool has_host_code;
    char *without_host_bodies;
};

ptxjit_status ptxjit_build_open(const ptxjit_cuda_source *source, const ptxjit_options *options,
                                cuda_build **out, ptxjit_error **error);
void ptxjit_build_free(cuda_build *self);
/* Refuses flags that only NVRTC's own cubin would honour. */
ptxjit_status ptxjit_build_check_for_ptx(const cuda_build *self, ptxjit_error **error);
/* Takes the result from the disk cache, or compiles it. */
ptxjit_status ptxjit_build_run(const cuda_job *job, ptxjit_arch arch, ptxjit_compiled **out,
                               ptxjit_error **error);

/* Makes a cubin of the whole source for any job. It borrows its arguments. */
typedef struct cubin_maker {
    compiler base;
    cuda_build *build;
    const string_list *instances;
} cubin_maker;

cubin_maker ptxjit_cubin_maker(cuda_build *build, const string_list *instances);

/* nvrtc.c and one_kernel.c: the `compile` of the two compilers. */
ptxjit_status ptxjit_nvrtc_compile(compiler *base, const compile_job *job, artifact *out,
                                   ptxjit_error **error);
ptxjit_status ptxjit_one_kernel_compile(compiler *base, const compile_job *job, artifact *out,
                                        ptxjit_error **error);

static inline survey_request survey_request_of(const cuda_build *self) {
    return (survey_request){self->source, &self->facts, &self->toolkit->folders};
}

#endif
