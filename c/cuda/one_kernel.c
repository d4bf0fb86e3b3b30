/* nvJitLink as a compiler, which optimises one kernel of a source's link-time IR. */
#include "cuda/build.h"
#include "cuda/jit_link.h"
#include "cuda/nvrtc_api.h"

ptxjit_status ptxjit_one_kernel_compile(compiler *base, const compile_job *job, artifact *out,
                                        ptxjit_error **error) {
    (void)base;
    const cuda_build *build = job->cuda->build;
    link_request request = {.toolkit = build->toolkit,
                            .pieces =
                                &(link_piece){build->source->name, compiled_code(job->cuda->ir)},
                            .count = 1,
                            .has_ir = true,
                            .maths = build->facts.maths,
                            .kernel = job->cuda->kernel};
    /* Only NVRTC can say which GPUs its release knows. */
    nvrtc_api nvrtc;
    TRY(ptxjit_nvrtc_api_open(build->toolkit, &nvrtc, error));
    TRY(ptxjit_nvrtc_choose_arch(&nvrtc, PTXJIT_IMAGE_KIND_PTX, job->arch, &request.arch, error));
    return ptxjit_jit_link(&request, out, error);
}
