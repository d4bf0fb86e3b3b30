#include "cuda/build.h"

#include "base/arch.h"
#include "compile/ptxas_flags.h"
#include "cuda/sha256.h"
#include "os/clock.h"
#include "os/file.h"

/* It goes into every key. Change it when the same inputs come to be compiled in another way. */
#define RECIPE "ptxjit 1"

enum {
    INSTANCES_SHOWN = 3
};

static bool gather_flags(cuda_build *self) {
    const ptxjit_cuda_source *source = self->source;
    const jit_settings *jit = &self->options->jit;
    for (size_t i = 0; i < SETTING_COUNT; i++)
        if (source->settings[i])
            ptxjit_strings_add(&self->flags, source->settings[i]);
    ptxjit_strings_add_all(&self->flags, &source->flags);
    if (!ptxjit_flags_read(&self->facts, &self->flags))
        return false;
    if (jit->value[JIT_GENERATE_DEBUG_INFO] && !self->facts.has_debug_info)
        ptxjit_strings_add(&self->flags, "--device-debug");
    if (jit->value[JIT_GENERATE_LINE_INFO] && !self->facts.has_line_info)
        ptxjit_strings_add(&self->flags, "--generate-line-info");
    for (jit_option option = 0; option < JIT_OPTION_COUNT; option++) {
        char flag[PTXAS_FLAG_SIZE];
        if (option != JIT_GENERATE_DEBUG_INFO && option != JIT_GENERATE_LINE_INFO &&
            ptxjit_ptxas_flag_write(jit, option, flag))
            ptxjit_strings_add(&self->cubin_flags,
                               ptxjit_arena_printf(&self->strings, "--ptxas-options=%s", flag));
    }
    return !self->flags.failed && !self->cubin_flags.failed;
}

static ptxjit_status carry_flags_to_ptxas(cuda_build *self, ptxjit_error **error) {
    text_buffer *flags = &self->facts.for_ptxas;
    text_puts(flags, self->facts.has_debug_info  ? " --device-debug"
                     : self->facts.has_line_info ? " --generate-line-info"
                                                 : "");
    span unmapped;
    TRY(ptxjit_ptxas_flags_merge(&self->options->jit, ptxjit_text_view(flags), false, &unmapped,
                                 error));
    if (unmapped.size)
        self->unmapped_flag = ptxjit_arena_string(&self->strings, unmapped.data, unmapped.size);
    return flags->failed || (unmapped.size && !self->unmapped_flag) ? fail_memory(error)
                                                                    : PTXJIT_STATUS_OK;
}

/* False if memory ran out. */
static bool find_uncacheable(cuda_build *self) {
    static const char *const variables[] = {"NVRTC_APPEND_FLAGS", "NV_NVVM_VERSION"};
    const char *flag = self->facts.uncacheable;
    self->uncacheable = self->inputs.unknown;
    if (!self->toolkit->compiler.has_build_id)
        self->uncacheable = "NVRTC's library has no build ID";
    for (size_t i = 0; i < COUNT_OF(variables); i++)
        if (ptxjit_environment_get(variables[i]))
            return (self->uncacheable =
                        ptxjit_arena_printf(&self->strings, "%s is set", variables[i]));
    return !flag || (self->uncacheable = ptxjit_arena_printf(
                         &self->strings, "the flag `%s` has NVRTC use other files", flag));
}

static void add_list(text_buffer *ledger, const string_list *list) {
    uint64_t count = list->count;
    ledger_add(ledger, (span){(const char *)&count, sizeof count});
    for (size_t i = 0; i < list->count; i++)
        ledger_add(ledger, span_of(list->items[i]));
}

static bool make_key(cuda_build *self) {
    const jit_settings *jit = &self->options->jit;
    text_buffer ledger = {0};
    ledger_add(&ledger, span_of(RECIPE));
    ledger_add(&ledger, span_of(self->toolkit->compiler.identity));
    ledger_add(&ledger, span_of(self->source->name));
    ledger_add_digest(&ledger, self->inputs.contents);
    add_list(&ledger, &self->flags);
    /* Line info holds absolute paths. */
    if (jit->value[JIT_GENERATE_DEBUG_INFO] || jit->value[JIT_GENERATE_LINE_INFO]) {
        char *here = ptxjit_file_absolute_path("");
        ledger.failed |= !here;
        ledger_add(&ledger, span_of(here ? here : ""));
        add_list(&ledger, &self->toolkit->folders);
        free(here);
    }
    return ledger_close(&ledger, &self->key);
}

static ptxjit_status identify_nvrtc(compiler *base, const char **identity, ptxjit_error **error) {
    (void)error;
    *identity =
        ((cuda_build *)((char *)base - offsetof(cuda_build, nvrtc)))->toolkit->compiler.identity;
    return PTXJIT_STATUS_OK;
}

static ptxjit_status identify_linker(compiler *base, const char **identity, ptxjit_error **error) {
    (void)error;
    *identity =
        ((cuda_build *)((char *)base - offsetof(cuda_build, linker)))->toolkit->linker.identity;
    return PTXJIT_STATUS_OK;
}

static ptxjit_status prepare(cuda_build *self, ptxjit_error **error) {
    if (!self->source || !self->options || !gather_flags(self))
        return fail_memory(error);
    TRY(carry_flags_to_ptxas(self, error));
    TRY(ptxjit_toolkit_find(self->options, &self->toolkit, error));
    survey_request request = survey_request_of(self);
    if (!ptxjit_survey_make(&self->inputs, &request) || !find_uncacheable(self) || !make_key(self))
        return fail_memory(error);
    TRY(ptxjit_load_tools_open(&self->cache, self->options, error));
    if (uses_disk_cache(&self->cache)) {
        self->cached_nvrtc = ptxjit_load_tools_wrap(&self->cache, self->options, &self->nvrtc);
        self->cached_linker = ptxjit_load_tools_wrap(&self->cache, self->options, &self->linker);
    }
    return PTXJIT_STATUS_OK;
}

ptxjit_status ptxjit_build_open(const ptxjit_cuda_source *source, const ptxjit_options *options,
                                cuda_build **out, ptxjit_error **error) {
    TRY(ptxjit_options_check(options, error));
    cuda_build *self = malloc(sizeof *self);
    if (!self)
        return fail_memory(error);
    *self = (cuda_build){.source = ptxjit_cuda_source_copy(source),
                         .options = ptxjit_options_copy(options),
                         .nvrtc = {identify_nvrtc, ptxjit_nvrtc_compile},
                         .linker = {identify_linker, ptxjit_one_kernel_compile},
                         .lock = OS_MUTEX_INIT};
    ptxjit_status status = prepare(self, error);
    if (status == PTXJIT_STATUS_OK)
        *out = self;
    else
        ptxjit_build_free(self);
    return status;
}

void ptxjit_build_free(cuda_build *self) {
    if (!self)
        return;
    ptxjit_load_tools_free(&self->cache);
    ptxjit_survey_free(&self->inputs);
    ptxjit_flag_facts_free(&self->facts);
    free((void *)self->flags.items);
    free((void *)self->cubin_flags.items);
    free(self->without_host_bodies);
    ptxjit_nvrtc_free(self->toolkit);
    ptxjit_options_free(self->options);
    ptxjit_cuda_source_free(self->source);
    ptxjit_arena_free(&self->strings);
    free(self);
}

ptxjit_status ptxjit_build_check_for_ptx(const cuda_build *self, ptxjit_error **error) {
    if (self->unmapped_flag)
        return FAIL(error, PTXJIT_STATUS_OPTION_CONFLICT,
                    "no JIT option can stand for the ptxas flag `%s`, so it would be lost; compile "
                    "`%s` to a cubin instead",
                    self->unmapped_flag, self->source->name);
    return PTXJIT_STATUS_OK;
}

static bool make_job_key(const cuda_job *job, ptxjit_arch arch, digest *out) {
    const cuda_build *build = job->build;
    text_buffer ledger = {0};
    ledger_add_digest(&ledger, build->key);
    ledger_add(&ledger, span_of(ptxjit_image_kind_name(job->kind)));
    ledger_add(&ledger, span_of(ARCH_NAME(arch)));
    add_list(&ledger, job->instances);
    if (job->kind == PTXJIT_IMAGE_KIND_CUBIN)
        add_list(&ledger, &build->cubin_flags);
    if (job->ir) {
        ledger_add(&ledger, span_of(build->toolkit->linker.identity));
        ledger_add(&ledger, span_of(job->kernel));
        ledger_add_digest(&ledger, digest_of(compiled_code(job->ir)));
    }
    return ledger_close(&ledger, out);
}

static ptxjit_status run(const cuda_job *job, ptxjit_arch arch, artifact *out,
                         ptxjit_error **error) {
    cuda_build *build = job->build;
    digest key;
    if (!make_job_key(job, arch, &key))
        return fail_memory(error);
    compiler *maker = job->ir ? &build->linker : &build->nvrtc;
    if (uses_disk_cache(&build->cache) && !build->uncacheable)
        maker = job->ir ? &build->cached_linker.base : &build->cached_nvrtc.base;
    TRY(maker->compile(maker, &(compile_job){.arch = arch, .cuda = job, .inputs = &key}, out,
                       error));
    const ptxjit_nvrtc *toolkit = build->toolkit;
    memcpy(out->made_by, job->ir ? toolkit->linker.identity : toolkit->compiler.identity,
           sizeof out->made_by);
    ptxjit_text_view(&out->code);
    ptxjit_text_view(&out->symbols);
    return out->code.failed || out->symbols.failed ? fail_memory(error) : PTXJIT_STATUS_OK;
}

static void describe_subject(text_buffer *out, const cuda_job *job) {
    text_puts(out, job->kind == PTXJIT_IMAGE_KIND_PTX     ? "PTX"
                   : job->kind == PTXJIT_IMAGE_KIND_CUBIN ? "cubin"
                                                          : "link-time IR");
    if (job->ir) {
        ptxjit_text_printf(out, " of %s alone, whose code can differ from NVRTC's", job->kernel);
        return;
    }
    ptxjit_text_printf(out, " of %s", job->build->source->name);
    for (size_t i = 0; i < job->instances->count && i < INSTANCES_SHOWN; i++)
        ptxjit_text_printf(out, "%s%s", i ? ", " : " with ", job->instances->items[i]);
    if (job->instances->count > INSTANCES_SHOWN)
        ptxjit_text_printf(out, " and %zu more", job->instances->count - INSTANCES_SHOWN);
}

static bool write_report(ptxjit_compiled *self, const cuda_job *job, double elapsed_ms) {
    const cuda_build *build = job->build;
    const char *not_cached =
        build->uncacheable ? build->uncacheable : ptxjit_error_message(self->made.not_kept);
    text_buffer subject = {0};
    describe_subject(&subject, job);
    self->report = (ptxjit_compile_report){ptxjit_text_view(&subject),
                                           self->made.made_by,
                                           uses_disk_cache(&build->cache) ? not_cached : "",
                                           self->made.log,
                                           self->made.from_cache,
                                           elapsed_ms};
    ptxjit_strings_copy(&self->instances, job->instances, &self->strings);
    bool written = !subject.failed && !self->instances.failed &&
                   compile_report_keep(&self->report, &self->strings);
    ptxjit_text_free(&subject);
    return written;
}

ptxjit_status ptxjit_build_run(const cuda_job *job, ptxjit_arch arch, ptxjit_compiled **out,
                               ptxjit_error **error) {
    double start = ptxjit_clock_ms();
    ptxjit_compiled *self = calloc(1, sizeof *self);
    if (!self)
        return fail_memory(error);
    ptxjit_status status = run(job, arch, &self->made, error);
    if (status == PTXJIT_STATUS_OK && !write_report(self, job, ptxjit_clock_ms() - start))
        status = fail_memory(error);
    if (status == PTXJIT_STATUS_OK)
        *out = self;
    else
        ptxjit_compiled_free(self);
    return status;
}

static ptxjit_status identify_maker(compiler *base, const char **identity, ptxjit_error **error) {
    return identify_nvrtc(&((cubin_maker *)base)->build->nvrtc, identity, error);
}

static ptxjit_status make_cubin(compiler *base, const compile_job *job, artifact *out,
                                ptxjit_error **error) {
    const cubin_maker *self = (const cubin_maker *)base;
    cuda_job whole = {
        .build = self->build, .kind = PTXJIT_IMAGE_KIND_CUBIN, .instances = self->instances};
    return run(&whole, job->arch, out, error);
}

cubin_maker ptxjit_cubin_maker(cuda_build *build, const string_list *instances) {
    return (cubin_maker){{identify_maker, make_cubin}, build, instances};
}
