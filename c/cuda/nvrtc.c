/* NVRTC as a compiler. */
#include "base/arch.h"
#include "cuda/build.h"
#include "cuda/diagnostics.h"
#include "cuda/host_code.h"
#include "cuda/nvrtc_api.h"
#include "cuda/standard_headers.h"

#include <inttypes.h>

enum {
    FIRST_RELEASE_WITH_PCH = 128,
    FIRST_RELEASE_WITH_CACHE = 129,
    /* NVRTC stops at 100 errors, so a file with much host code takes several rounds. */
    MOST_ROUNDS = 16
};

typedef struct compilation {
    const cuda_job *job;
    cuda_build *build;
    nvrtc_api api;
    ptxjit_arch arch;
    include_survey before;
    bool uses_pch;
    arena strings;
    artifact *out;
} compilation;

/* NVRTC would go on using a precompiled header after an edit that keeps the time stamp. */
static void add_pch_flags(compilation *self, string_list *flags) {
    uint64_t key[2];
    memcpy(key, self->build->key.bytes, sizeof key);
    ptxjit_strings_add(flags, "--pch");
    ptxjit_strings_add(flags, "--pch-messages=false");
    ptxjit_strings_add(flags, "--pch-verbose=false");
    ptxjit_strings_add(flags,
                       ptxjit_arena_printf(&self->strings,
                                           "-D__PTXJIT_INPUTS=%" PRIx64 "_%" PRIx64 "_%" PRIx64,
                                           key[0], key[1], self->before.stamps));
}

static void list_flags(compilation *self, bool has_host_code, string_list *flags) {
    const cuda_build *build = self->build;
    bool is_cubin = self->job->kind == PTXJIT_IMAGE_KIND_CUBIN;
    ptxjit_strings_add(flags, ptxjit_arena_printf(&self->strings, "--gpu-architecture=%s_%s",
                                                  is_cubin ? "sm" : "compute",
                                                  &ARCH_NAME(self->arch)[strlen("sm_")]));
    /* It would raise the limit for the whole process, and our thread has stack enough. */
    ptxjit_strings_add(flags, "--modify-stack-limit=false");
    /* NVRTC's own cache starts the driver, and its hits have no log. */
    if (self->api.release >= FIRST_RELEASE_WITH_CACHE)
        ptxjit_strings_add(flags, "--no-cache");
    if (self->job->kind == PTXJIT_IMAGE_KIND_NVVM)
        ptxjit_strings_add(flags, "--dlink-time-opt");
    if (self->uses_pch)
        add_pch_flags(self, flags);
    if (!build->source->is_plain_nvrtc)
        ptxjit_strings_add(flags, "--pre-include=" PRELUDE);
    if (has_host_code) {
        ptxjit_strings_add(flags, "--device-as-default-execution-space");
        ptxjit_strings_add(flags, "--pre-include=" HOST_PRELUDE);
    }
    if (is_cubin)
        ptxjit_strings_add_all(flags, &build->cubin_flags);
    ptxjit_strings_add_all(flags, &build->flags);
    const string_list *folders = &build->toolkit->folders;
    for (size_t i = 0; i < folders->count; i++)
        ptxjit_strings_add(
            flags, ptxjit_arena_printf(&self->strings, INCLUDE_FLAG "%s", folders->items[i]));
}

static int attempt_once(compilation *self, const char *text, bool has_host_code) {
    string_list flags = {0};
    list_flags(self, has_host_code, &flags);
    nvrtc_request request = {self->build->source->name, text,
                             &self->before.headers,     &flags,
                             self->job->instances,      self->job->kind};
    int result = ptxjit_nvrtc_run(&self->api, &request, self->out);
    free((void *)flags.items);
    return result;
}

static int attempt(compilation *self, const char *text, bool has_host_code) {
    int result = attempt_once(self, text, has_host_code);
    /* Its folder may be full or gone. */
    if (result != NVRTC_OK && result != NVRTC_OUT_OF_MEMORY && self->uses_pch &&
        (strstr(self->out->log, "pch") || strstr(self->out->log, "PCH") ||
         strstr(self->out->log, "precompiled"))) {
        self->uses_pch = false;
        result = attempt_once(self, text, has_host_code);
    }
    return result;
}

/* Takes over `log`, which is that of the text as it is. `*text` stays NULL if nothing can be done.
 */
static int empty_host_functions(compilation *self, char *log, char **text) {
    const ptxjit_cuda_source *source = self->build->source;
    int result = NVRTC_COMPILATION;
    for (int round = 0; log && round < MOST_ROUNDS; round++) {
        text_buffer emptied = {0};
        bool changed =
            ptxjit_empty_host_functions(&emptied, *text ? *text : source->text, source->name, log);
        bool was_cut_short = strstr(log, "limit reached") != NULL;
        free(log);
        log = NULL;
        if (emptied.failed) {
            result = NVRTC_OUT_OF_MEMORY;
        } else if (changed) {
            free(*text);
            *text = ptxjit_text_take(&emptied);
            result = was_cut_short ? attempt(self, *text, false) : result;
            if (was_cut_short && result == NVRTC_COMPILATION && !(log = strdup(self->out->log)))
                result = NVRTC_OUT_OF_MEMORY;
        }
        ptxjit_text_free(&emptied);
    }
    free(log);
    return result;
}

/*
 * Host functions are first taken for unused device functions, which keeps the instances that they
 * launch. If they do more than launch, their bodies are left out.
 */
static int attempt_with_host_code(compilation *self) {
    cuda_build *build = self->build;
    char *first_log = self->out->log, *emptied = NULL;
    self->out->log = NULL;
    int result = attempt(self, build->source->text, true);
    if (result == NVRTC_COMPILATION)
        result = empty_host_functions(self, first_log, &emptied);
    else
        free(first_log);
    if (emptied && result != NVRTC_OUT_OF_MEMORY)
        result = attempt(self, emptied, true);

    mutex_lock(&build->lock);
    if (result == NVRTC_OK && !build->has_host_code) {
        build->has_host_code = true;
        build->without_host_bodies = emptied;
        emptied = NULL;
    }
    mutex_unlock(&build->lock);
    free(emptied);
    return result;
}

static ptxjit_status translate(compilation *self, ptxjit_error **error) {
    cuda_build *build = self->build;
    mutex_lock(&build->lock);
    bool has_host_code = build->has_host_code;
    const char *text =
        build->without_host_bodies ? build->without_host_bodies : build->source->text;
    mutex_unlock(&build->lock);
    int result = attempt(self, text, has_host_code);
    if (result == NVRTC_COMPILATION && !has_host_code && !build->source->is_plain_nvrtc &&
        ptxjit_log_blames_host_code(self->out->log))
        result = attempt_with_host_code(self);
    if (result == NVRTC_OK || result == NVRTC_OUT_OF_MEMORY)
        return result == NVRTC_OK ? PTXJIT_STATUS_OK : fail_memory(error);
    return ptxjit_fail_nvrtc(error, build->source, &build->toolkit->folders,
                             result == NVRTC_INVALID_OPTION ? PTXJIT_STATUS_INVALID_ARGUMENT
                                                            : PTXJIT_STATUS_COMPILE_FAILED,
                             self->out->log, self->api.describe(result));
}

/* One module must not mix code from two versions of a header. */
static ptxjit_status survey_unchanged(const cuda_build *build, include_survey *now,
                                      ptxjit_error **error) {
    survey_request request = survey_request_of(build);
    if (!ptxjit_survey_make(now, &request))
        return fail_memory(error);
    if (memcmp(&now->contents, &build->inputs.contents, sizeof now->contents) != 0)
        return FAIL(error, PTXJIT_STATUS_SOURCE_CHANGED,
                    "a file that `%s` includes has changed, or is no longer found from the working "
                    "folder, since the source was first read; load it again",
                    build->source->name);
    return PTXJIT_STATUS_OK;
}

static ptxjit_status compile(compilation *self, include_survey *after, ptxjit_error **error) {
    const cuda_build *build = self->build;
    TRY(survey_unchanged(build, &self->before, error));
    TRY(ptxjit_nvrtc_choose_arch(&self->api, self->job->kind, self->arch, &self->arch, error));
    self->uses_pch = self->job->wants_pch && self->api.release >= FIRST_RELEASE_WITH_PCH &&
                     !build->uncacheable && !build->facts.has_own_pch;
    TRY(translate(self, error));
    TRY(survey_unchanged(build, after, error));
    if (after->stamps != self->before.stamps || after->unknown || self->before.unknown)
        ptxjit_error_printf(
            &self->out->not_kept, PTXJIT_STATUS_IO,
            "an included file was written to, or could not be read, during the compile");
    else if (!self->api.is_exact)
        ptxjit_error_printf(&self->out->not_kept, PTXJIT_STATUS_IO,
                            "NVRTC's file was replaced after this process had opened it");
    return PTXJIT_STATUS_OK;
}

ptxjit_status ptxjit_nvrtc_compile(compiler *base, const compile_job *job, artifact *out,
                                   ptxjit_error **error) {
    (void)base;
    compilation self = {.job = job->cuda, .build = job->cuda->build, .arch = job->arch, .out = out};
    TRY(ptxjit_nvrtc_api_open(self.build->toolkit, &self.api, error));
    include_survey after = {0};
    ptxjit_status status = compile(&self, &after, error);
    ptxjit_survey_free(&after);
    ptxjit_survey_free(&self.before);
    ptxjit_arena_free(&self.strings);
    return status;
}
