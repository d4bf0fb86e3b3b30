#include "cuda/nvcc_input.h"

#include "cuda/diagnostics.h"
#include "os/file.h"
#include "os/platform.h"

#include <errno.h>

#define PRINTED(...) ptxjit_arena_printf(&self->strings, __VA_ARGS__)

/* A file in the folder of another, or the other itself if `name` is NULL. NULL without memory. */
static const char *beside(attempt *self, const char *other, const char *name) {
    return PRINTED("%s%.*s%s", path_has_root(other) ? "" : self->roots.working_folder,
                   (int)(name ? path_folder_size(other) : strlen(other)), other, name ? name : "");
}

static int read_regular(attempt *self, const char *path, text_buffer *out) {
    int failure = path ? ptxjit_folder_read(&ptxjit_working_folder, path, MAX_CUDA_SIZE, out,
                                            &(file_facts){0})
                       : ENOMEM;
    self->manifest.failed |= failure == ENOMEM;
    return failure;
}

bool ptxjit_source_is_on_disk(attempt *self) {
    const ptxjit_cuda_source *source = self->job->build->source;
    text_buffer text = {0};
    bool is_same = source->is_file &&
                   !read_regular(self, beside(self, source->name, NULL), &text) && text.size;
    if (is_same)
        ptxjit_cuda_text_clean(text.data, &text.size);
    is_same = is_same && span_is(span_of_text(&text), source->text);
    ptxjit_text_free(&text);
    return is_same;
}

static bool has_namesake_beside(attempt *self) {
    const ptxjit_cuda_source *source = self->job->build->source;
    for (size_t i = 0; i < source->headers.names.count; i++) {
        const char *path = beside(self, source->name, source->headers.names.items[i]);
        self->manifest.failed |= !path;
        if (path && ptxjit_folder_has(&ptxjit_working_folder, path))
            return true;
    }
    return false;
}

static void write_named_text(text_buffer *out, const char *name, const char *text) {
    text_puts(out, "#line 1 \"");
    for (; *name; name++)
        ptxjit_text_printf(out, strchr("\"\\\r\n", *name) ? "\\%03o" : "%c", *name);
    ptxjit_text_printf(out, "\"\n%s\n\n", text);
}

/* Takes over the text. */
static ptxjit_status write_file(attempt *self, const work_folder *work, const char *folder,
                                const char *name, text_buffer *text, ptxjit_error **error) {
    const char *path = PRINTED("%s/%s%s", work->path, folder, name);
    const char *parent = path ? beside(self, path, "") : NULL;
    os_folder opened = {0};
    int failure =
        !parent || text->failed ? ENOMEM : ptxjit_folder_open(&opened, parent, CREATE_PRIVATE);
    if (!failure)
        failure = ptxjit_folder_publish(&opened, path + strlen(parent), span_of_text(text));
    ptxjit_folder_close(&opened);
    ptxjit_text_free(text);
    return failure ? ptxjit_fail_errno(error, failure, "write nvcc's input", name)
                   : PTXJIT_STATUS_OK;
}

static ptxjit_status write_headers(attempt *self, const work_folder *work, ptxjit_error **error) {
    const header_list *headers = &self->job->build->source->headers;
    for (size_t i = 0; i < headers->names.count; i++) {
        const char *name = headers->names.items[i];
        size_t steps_up = 0;
        for (const char *at = name; (at = strstr(at, "../")); at++)
            steps_up++;
        if (path_has_root(name) || steps_up >= strlen(MEMORY_FOLDER) / 2)
            return FAIL(
                error, PTXJIT_STATUS_INVALID_ARGUMENT,
                "nvcc cannot be given a header in memory called `%s`; use a shorter, relative name",
                name);
        text_buffer text = {0};
        /* The text lies apart, so that what it includes is found by its exact name, as under NVRTC.
         */
        const char *apart = PRINTED("ptxjit_header_%zu", i);
        if (!apart)
            return fail_memory(error);
        write_named_text(&text, name, headers->texts.items[i]);
        TRY(write_file(self, work, MEMORY_FOLDER, apart, &text, error));
        ptxjit_text_printf(&text, "#include \"%s/" MEMORY_FOLDER "%s\"\n", work->path, apart);
        TRY(write_file(self, work, MEMORY_FOLDER, name, &text, error));
    }
    return PTXJIT_STATUS_OK;
}

/* Naming an instance's address makes it, and nvcc's listing then has its symbol. */
static void write_instances(const attempt *self, text_buffer *out) {
    uint64_t unique = 0;
    memcpy(&unique, self->job->build->key.bytes, sizeof unique);
    ptxjit_text_printf(out,
                       "#line 1 \"" NAMES_FILE "\"\n__device__ void __ptxjit_%" PRIx64
                       "(const void **" ADDRESSES ") {\n",
                       unique);
    for (size_t i = 0; i < self->expressions.count; i++)
        ptxjit_text_printf(out, ADDRESSES "[%zu] = (const void *)(%s);\n", i,
                           self->expressions.items[i]);
    text_puts(out, "}\n");
}

/* As GCC reads a response file: a backslash makes any character plain. */
static void add_argument(text_buffer *out, const char *argument) {
    out->failed |= !argument;
    for (; argument && *argument; argument++)
        ptxjit_text_printf(out, "\\%c", *argument);
    text_put(out, '\n');
}

static void write_arguments(attempt *self, const work_folder *work, bool in_place,
                            text_buffer *out) {
    const cuda_build *build = self->job->build;
    const char *name = build->source->name, *start = path_has_root(name) ? "" : "./";
    /* What nvcc has by default, where its host compiler is recent. */
    if (!build->facts.has_standard)
        add_argument(out, "-std=gnu++17");
    /* GCC puts this before the name of a file that it is told to include. */
    add_argument(out, "-fmacro-prefix-map=./=");
    /* For __BASE_FILE__. */
    if (!strchr(name, '='))
        add_argument(out, PRINTED("-fmacro-prefix-map=%s/" MEMORY_FOLDER MAIN_STEM ".cu=%s",
                                  work->path, name));
    if (build->source->headers.names.count) {
        add_argument(out, PRINTED("-iquote%s/" MEMORY_FOLDER, work->path));
        add_argument(out, PRINTED("-I%s/" MEMORY_FOLDER, work->path));
    }
    if (!in_place)
        add_argument(out, PRINTED("-iquote%s%.*s", start, (int)path_folder_size(name), name));
    /* nvcc includes it too, but after what is named here. */
    add_argument(out, "-includecuda_runtime.h");
    for (size_t i = 0; i < build->facts.for_preprocessor.count; i++)
        add_argument(out, build->facts.for_preprocessor.items[i]);
    if (in_place)
        add_argument(out, PRINTED("-include%s%s", strchr("=$-@", *name) ? start : "", name));
}

ptxjit_status ptxjit_nvcc_input_write(attempt *self, const work_folder *work, bool *in_place,
                                      ptxjit_error **error) {
    const ptxjit_cuda_source *source = self->job->build->source;
    TRY(write_headers(self, work, error));
    *in_place = ptxjit_source_is_on_disk(self) && !has_namesake_beside(self) &&
                !strstr(source->text, "__INCLUDE_LEVEL__");
    text_buffer text = {0};
    if (!*in_place)
        write_named_text(&text, source->name, source->text);
    if (self->expressions.count)
        write_instances(self, &text);
    TRY(write_file(self, work, MEMORY_FOLDER, MAIN_STEM ".cu", &text, error));
    write_arguments(self, work, *in_place, &text);
    return write_file(self, work, "", RESPONSE_FILE, &text, error);
}

ptxjit_status ptxjit_nvcc_input_check(attempt *self, ptxjit_error **error) {
    const string_list *names = &self->job->build->source->headers.names;
    string_list read = {0};
    if (names->count)
        ptxjit_manifest_list(span_of_text(&self->manifest), &self->roots, &read, &self->strings);
    ptxjit_status status = read.failed ? fail_memory(error) : PTXJIT_STATUS_OK;
    for (size_t i = 0; status == PTXJIT_STATUS_OK && i < read.count * names->count; i++) {
        const char *includer = read.items[i / names->count], *name = names->items[i % names->count];
        const char *namesake = beside(self, includer, name), *quoted = PRINTED("\"%s\"", name);
        text_buffer text = {0};
        if (!namesake || !quoted)
            status = fail_memory(error);
        else if (ptxjit_strings_find(&read, span_of(namesake)) != NO_INDEX &&
                 !read_regular(self, includer, &text) && span_contains(span_of_text(&text), quoted))
            status =
                FAIL(error, PTXJIT_STATUS_OPTION_CONFLICT,
                     "under nvcc, `%s` would include `%s` in place of the header in memory of that "
                     "name; remove the file, or include the header as <%s>",
                     includer, namesake, name);
        ptxjit_text_free(&text);
    }
    free((void *)read.items);
    return status;
}
