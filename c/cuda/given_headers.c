/* Which headers NVRTC is given in memory. */
#include "cuda/surveyor.h"

static void write_with_line_marker(text_buffer *text, const surveyed_file *file) {
    text_puts(text, "#line 1 \"");
    for (const char *c = file->shown; *c; c++)
        ptxjit_text_printf(text, "%s%c", *c == '"' || *c == '\\' ? "\\" : "",
                           *c == '\n' ? '?' : *c);
    ptxjit_text_printf(text, "\"\n%s", file->without_mark);
}

/* In memory `#pragma once` goes by the name, so a file's other names only include its first. */
static void add_in_memory(surveyor *self, const char *name, surveyed_file *file) {
    text_buffer text = {0};
    if (file->given_as) {
        ptxjit_text_printf(&text,
                           strchr(file->given_as, '"') ? "#include <%s>\n" : "#include \"%s\"\n",
                           file->given_as);
    } else {
        file->given_as = name;
        write_with_line_marker(&text, file);
    }
    self->failed |= text.failed;
    header_list_add(&self->out->headers, name, keep(self, span_of(ptxjit_text_view(&text))));
    ptxjit_text_free(&text);
}

/* A header in memory is found from everywhere, so each name has to have one meaning. */
static bool means_the_same_in_memory(const surveyor *self) {
    for (size_t i = 0; i < self->names.count; i++) {
        const include_name *name = &self->names.items[i];
        if (name->leads_to_users_file && (name->file == SEVERAL || name->needs_real_file))
            return false;
    }
    return !self->out->unknown && !self->needs_real_folders;
}

/*
 * NVRTC stumbles over a byte-order mark, so such a file is given in memory. It then has no folder,
 * so all of the user's files are. Where that would change the code, NVRTC's error stands.
 */
static void replace_marked_files(surveyor *self) {
    if (!self->has_mark || !means_the_same_in_memory(self))
        return;
    for (size_t i = 0; i < self->names.count; i++) {
        const include_name *name = &self->names.items[i];
        if (name->leads_to_users_file)
            add_in_memory(self, name->name, &self->files.items[name->file]);
    }
}

void ptxjit_list_given_headers(surveyor *self) {
    header_list *out = &self->out->headers;
    const header_list *users = &self->request->source->headers;
    ptxjit_strings_add_all(&out->names, &users->names);
    ptxjit_strings_add_all(&out->texts, &users->texts);
    replace_marked_files(self);
    /* Only for the names that were seen is it known that no real file has them. */
    for (const standard_header *each = ptxjit_standard_headers; each->name; each++)
        if (standard_for(self, each->name) &&
            (each->rank != YIELDS_TO_ANY ||
             ptxjit_name_map_get(&self->name_places, span_of(each->name)) != NO_INDEX) &&
            ptxjit_strings_find(&users->names, span_of(each->name)) == NO_INDEX)
            header_list_add(out, each->name, each->text);
}
