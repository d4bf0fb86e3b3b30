#include "cuda/attempt.h"

#include "names/instance_name.h"
#include "os/file.h"

/* In place of a compiler's name, in an entry whose code is the reason. */
#define REFUSAL "refusal"

static bool is_cached(const attempt *self) {
    return uses_disk_cache(&self->job->build->tools) && !self->job->build->uncacheable;
}

static void forget_result(attempt *self) {
    artifact_free(&self->made);
    ptxjit_text_free(&self->manifest);
    ptxjit_error_free(self->failure);
    self->failure = NULL;
    self->is_incomplete = false;
}

static const first_reading *reading_at(cuda_build *build, size_t index) {
    mutex_lock(&build->lock);
    bool is_set = build->readings[index].is_set;
    mutex_unlock(&build->lock);
    return is_set ? &build->readings[index] : NULL;
}

/* One module must not mix code from two versions of a header. */
static ptxjit_status check_unchanged(const attempt *self, uint64_t *stamps, ptxjit_error **error) {
    cuda_build *build = self->job->build;
    for (size_t i = 0; !self->job->ir && !self->job->stands_alone && i < COUNT_OF(build->readings);
         i++) {
        const first_reading *first = reading_at(build, i);
        if (!first || (!self->precompiled &&
                       span_equal(span_of_text(&first->manifest), span_of_text(&self->manifest))))
            continue;
        ptxjit_status status =
            ptxjit_manifest_check(span_of_text(&first->manifest), &self->roots, stamps);
        if (status == PTXJIT_STATUS_OUT_OF_MEMORY)
            return fail_memory(error);
        if (status != PTXJIT_STATUS_OK)
            return FAIL(error, status,
                        "a file that `%s` includes, or its compiler, has changed since the source "
                        "was first read; load it again",
                        build->source->name);
    }
    return PTXJIT_STATUS_OK;
}

void ptxjit_attempt_recall(attempt *self) {
    if (is_cached(self) && !ptxjit_manifest_cache_get(self))
        fail_memory(&self->failure);
    else if (strcmp(self->made.made_by, REFUSAL) == 0)
        ptxjit_error_printf(&self->failure, PTXJIT_STATUS_COMPILE_FAILED, "%s",
                            ptxjit_text_view(&self->made.code));
    else if (self->made.from_cache)
        check_unchanged(self, &(uint64_t){0}, &self->failure);
    if (self->failure)
        self->made.code.size = 0;
}

void ptxjit_attempt_keep_refusal(attempt *self, const char *reason) {
    artifact refusal = {.made_by = REFUSAL};
    text_puts(&refusal.code, reason);
    if (is_cached(self) && !self->made.not_kept && !refusal.code.failed)
        ptxjit_manifest_cache_put(self, &refusal);
    artifact_free(&refusal);
}

void ptxjit_attempt_doubt(attempt *self, const char *why) {
    self->is_incomplete = true;
    if (!self->made.not_kept)
        ptxjit_error_printf(&self->made.not_kept, PTXJIT_STATUS_IO, "%s",
                            why ? why : "memory ran out");
}

static bool any_names_clock(const string_list *texts) {
    for (size_t i = 0; i < texts->count; i++)
        if (names_clock(span_of(texts->items[i])))
            return true;
    return false;
}

void ptxjit_attempt_note_calls(attempt *self, const text_buffer *calls, const char *ignored,
                               bool sees_clock) {
    const cuda_build *build = self->job->build;
    manifest_doubts doubts = {0};
    self->manifest.failed |= calls->failed;
    ptxjit_manifest_make(&self->manifest, span_of_text(calls), ignored, &self->roots, &doubts);
    if (doubts.read_clock ||
        (!sees_clock &&
         (doubts.names_clock || names_clock(span_of(build->source->text)) ||
          any_names_clock(&build->source->headers.texts) || any_names_clock(&build->flags))))
        ptxjit_attempt_doubt(self, "the source uses __DATE__, __TIME__ or __TIMESTAMP__");
    if (doubts.unsteady_file)
        ptxjit_attempt_doubt(
            self,
            ptxjit_arena_printf(&self->strings,
                                "`%s` is not a regular file, or was written to during the compile",
                                doubts.unsteady_file));
}

/* `texts` are searched for the namespaces that an instance's name leaves out. */
static ptxjit_status write_expression(attempt *self, const char *name, const string_list *texts,
                                      bool *has_guessed, ptxjit_error **error) {
    string_list found = {0};
    for (size_t i = 0; i < texts->count; i++)
        ptxjit_instance_namespaces(&found, name, texts->items[i], &self->strings);
    bool guesses = found.count && ptxjit_strings_find(&found, span_of("")) == NO_INDEX;
    *has_guessed |= guesses;
    text_buffer text = {0};
    ptxjit_instance_expression(&text, name, guesses ? found.items[0] : "");
    ptxjit_strings_add(
        &self->expressions,
        text.failed || found.failed
            ? NULL
            : ptxjit_arena_string(&self->strings, ptxjit_text_view(&text), text.size));
    ptxjit_status status = guesses && found.count > 1
                               ? FAIL(error, PTXJIT_STATUS_AMBIGUOUS_NAME,
                                      "`%s` could be `%s%s` or `%s%s`; give its namespace", name,
                                      found.items[0], name, found.items[1], name)
                           : self->expressions.failed ? fail_memory(error)
                                                      : PTXJIT_STATUS_OK;
    free((void *)found.items);
    ptxjit_text_free(&text);
    return status;
}

static ptxjit_status write_expressions(attempt *self, const string_list *texts, bool *has_guessed,
                                       ptxjit_error **error) {
    self->expressions.count = 0;
    for (size_t i = 0; i < self->job->instances->count; i++)
        TRY(write_expression(self, self->job->instances->items[i], texts, has_guessed, error));
    return texts->failed ? fail_memory(error) : PTXJIT_STATUS_OK;
}

static void gather_texts(attempt *self, string_list *texts) {
    const ptxjit_cuda_source *source = self->job->build->source;
    string_list paths = {0};
    ptxjit_strings_add(texts, source->text);
    ptxjit_strings_add_all(texts, &source->headers.texts);
    ptxjit_manifest_list(span_of_text(&self->manifest), &self->roots, &paths, &self->strings);
    for (size_t i = 0; i < paths.count; i++) {
        text_buffer text = {0};
        ptxjit_status status = ptxjit_file_read(paths.items[i], &text, NULL);
        paths.failed |= status == PTXJIT_STATUS_OUT_OF_MEMORY;
        if (status == PTXJIT_STATUS_OK && span_contains(span_of_text(&text), "namespace"))
            ptxjit_strings_add(texts, ptxjit_arena_string(&self->strings, text.data, text.size));
        ptxjit_text_free(&text);
    }
    texts->failed |= paths.failed;
    free((void *)paths.items);
}

static ptxjit_status compile_once(attempt *self) {
    ptxjit_status status = self->compiler->compile(self, &self->failure);
    if (self->manifest.failed || self->made.code.failed || self->made.symbols.failed) {
        forget_result(self);
        return fail_memory(&self->failure);
    }
    return status;
}

/* A name that the compiler does not know is tried again in the namespace that seems to have it. */
static void compile_by_any_name(attempt *self) {
    bool has_guessed = false;
    string_list texts = {0};
    if (write_expressions(self, &texts, &has_guessed, &self->failure) != PTXJIT_STATUS_OK ||
        compile_once(self) != PTXJIT_STATUS_NOT_FOUND)
        return;
    ptxjit_error *trouble = NULL;
    gather_texts(self, &texts);
    write_expressions(self, &texts, &has_guessed, &trouble);
    free((void *)texts.items);
    if (has_guessed || trouble) {
        forget_result(self);
        if (!(self->failure = trouble))
            compile_once(self);
    }
}

/* Its lookups go unseen where NVRTC uses a precompiled header, but are those of the first compile.
 */
static const text_buffer *precompiled_reading(const attempt *self) {
    cuda_build *build = self->job->build;
    const first_reading *first = reading_at(build, self->job->kind == PTXJIT_IMAGE_KIND_NVVM);
    return self->job->wants_pch && self->compiler == &ptxjit_nvrtc_compiler && first &&
                   first->is_complete && !build->uncacheable && !build->facts.has_own_pch &&
                   ptxjit_file_size_limit() == UINT64_MAX
               ? &first->manifest
               : NULL;
}

void ptxjit_attempt_compile(attempt *self) {
    uint64_t stamps_after = 0;
    if (self->failure && ptxjit_error_status(self->failure) != PTXJIT_STATUS_COMPILE_FAILED)
        return;
    forget_result(self);
    self->is_later = !self->job->stands_alone &&
                     (reading_at(self->job->build, 0) || reading_at(self->job->build, 1));
    self->precompiled = precompiled_reading(self);
    if (check_unchanged(self, &self->stamps, &self->failure) == PTXJIT_STATUS_OK)
        compile_by_any_name(self);
    if (self->failure || check_unchanged(self, &stamps_after, &self->failure) != PTXJIT_STATUS_OK) {
        self->made.code.size = 0;
        return;
    }
    if (self->precompiled && stamps_after != self->stamps)
        ptxjit_attempt_doubt(self, "an included file was written to during the compile");
    if (is_cached(self) && !self->made.not_kept)
        ptxjit_manifest_cache_put(self, &self->made);
}

void ptxjit_attempt_free(attempt *self) {
    forget_result(self);
    free((void *)self->expressions.items);
    ptxjit_arena_free(&self->strings);
}
