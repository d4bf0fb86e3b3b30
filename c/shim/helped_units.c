#include "shim/helped_units.h"

#include "library/ptx_limit.h"
#include "shim/driver_compiler.h"

static bool make_key(cache_key *out, const compile_job *job) {
    return ptxjit_helper_key(out, job->unit->text, job->arch, job->jit, false);
}

static ptxjit_status fetch(compiler *base, const compile_job *job, artifact *out,
                           ptxjit_error **error) {
    cache_key key;
    return make_key(&key, job) && ptxjit_helper_fetch(&((helped_units *)base)->cache, &key, out)
               ? PTXJIT_STATUS_OK
               : FAIL(error, PTXJIT_STATUS_NOT_FOUND, "no helper has compiled it");
}

void ptxjit_helped_init(helped_units *self, code_library *library) {
    const ptxjit_options *options = library->code.options;
    *self = (helped_units){{.compile = fetch}, ptxjit_helper_cache(&library->tools, options), 0};
    /* A thread that comes while another is finding it would do without. */
    ptxjit_driver_compiler_loaded();
    /* An eager load may be for the compiler's log, which a helper does not keep. */
    if (options->mode != PTXJIT_LOAD_MODE_EAGER)
        library->tools.chain.from_helper = &self->base;
}

started_batch ptxjit_helped_start(helped_units *self, const program *code,
                                  const index_list *numbers) {
    uint32_t limit = ptxjit_ptx_limit_known();
    bool is_for_ptxas =
        code->options->allow_ptxas && limit && code->source->outline.version > limit;
    helper_batch *batch = is_for_ptxas ? NULL : ptxjit_batch_new(&self->cache, numbers->count);
    if (!batch)
        return (started_batch){0};
    for (size_t i = 0; i < numbers->count; i++) {
        unit_text text = {0};
        compile_job job = program_job(code, &text, program_compile_arch(code));
        cache_key key;
        if (ptxjit_program_write_units(code, ONE_UNIT(numbers->items[i]), &text, NULL) ==
                PTXJIT_STATUS_OK &&
            make_key(&key, &job))
            ptxjit_batch_add(batch, &key);
        ptxjit_unit_text_free(&text);
    }
    started_batch started = ptxjit_batch_start(batch, code->options->worker_threads, false);
    self->batch = started.number;
    return started;
}
