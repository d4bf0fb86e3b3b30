/* Reading the files of a survey, each once. */
#include "cuda/sha256.h"
#include "cuda/surveyor.h"
#include "os/file.h"
#include "os/folder.h"
#include "os/platform.h"
#include "syntax/input.h"

#include <errno.h>

enum {
    MOST_FILES = 100000,
    LONGEST_QUOTED = 100
};

void ptxjit_survey_note_unknown(surveyor *self, const char *path, const char *what, span quoted) {
    if (self->out->unknown)
        return;
    quoted.size = quoted.size < LONGEST_QUOTED ? quoted.size : LONGEST_QUOTED;
    self->out->unknown =
        ptxjit_arena_printf(&self->out->strings, "`%s` %s%.*s", path, what, SPAN_FORMAT(quoted));
    self->failed |= !self->out->unknown;
}

uint32_t ptxjit_survey_add_file(surveyor *self, surveyed_file file) {
    self->failed |= file.text.failed;
    span text = {ptxjit_text_view(&file.text), file.text.size};
    ledger_add_digest(&self->ledger, digest_of(text));
    if (file.origin == USERS_FILE) {
        self->has_mark |= span_starts_with(text, BYTE_ORDER_MARK);
        file.without_mark = keep(self, without_byte_order_mark(text));
    }
    if (VECTOR_PUSH(&self->files, file))
        return (uint32_t)self->files.count - 1;
    ptxjit_text_free(&file.text);
    self->failed = true;
    return ABSENT;
}

uint32_t ptxjit_survey_add_memory(surveyor *self, const char *name, const char *text,
                                  file_origin origin) {
    surveyed_file file = {.path = name, .origin = origin, .original = (uint32_t)self->files.count};
    text_puts(&file.text, text);
    return ptxjit_survey_add_file(self, file);
}

/* `#pragma once` tells a link to a file from a copy of it. */
static uint32_t find_original(surveyor *self, const file_facts *facts) {
    span identity = {keep(self, (span){(const char *)facts->identity, sizeof facts->identity}),
                     sizeof facts->identity};
    uint32_t *first = self->failed ? NULL : ptxjit_name_map_entry(&self->identities, identity);
    self->failed |= !first;
    if (first && *first == NO_INDEX)
        *first = (uint32_t)self->files.count;
    else if (first)
        ledger_add(&self->ledger, (span){(const char *)first, sizeof *first});
    return first ? *first : 0;
}

static uint32_t read_file(surveyor *self, const char *path, file_origin origin) {
    surveyed_file file = {.path = path, .origin = origin, .original = (uint32_t)self->files.count};
    file_facts facts = {0};
    int failure =
        self->files.count < MOST_FILES
            ? ptxjit_folder_read(&ptxjit_working_folder, path, MAX_CUDA_SIZE, &file.text, &facts)
            : EMFILE;
    if (!failure) {
        self->out->stamps += facts.change_stamp;
        if (origin == USERS_FILE)
            file.original = find_original(self, &facts);
        return ptxjit_survey_add_file(self, file);
    }
    ptxjit_text_free(&file.text);
    self->failed |= failure == ENOMEM;
    /* NVRTC cannot open these either. */
    if (failure != ENOENT && failure != ENOTDIR && failure != EISDIR && failure != ENAMETOOLONG &&
        failure != ELOOP && failure != EACCES)
        ptxjit_survey_note_unknown(
            self, path, "cannot be read as a regular file: ", span_of(strerror(failure)));
    return ABSENT;
}

/* Headers that include each other through `..` would have ever longer paths. */
static void resolve_folder(surveyor *self, text_buffer *path) {
    ptxjit_text_view(path);
    size_t folder_size = path->failed ? 0 : path_folder_size(path->data);
    if (folder_size <= 1)
        return;
    char *slash = path->data + folder_size - 1;
    *slash = '\0';
    char *folder = dots_follow_links() ? ptxjit_file_real_path(path->data)
                                       : ptxjit_file_absolute_path(path->data);
    self->failed |= !folder && errno == ENOMEM;
    *slash = '/';
    if (folder) {
        text_buffer resolved = {0};
        ptxjit_text_printf(&resolved, "%s%s", folder, slash);
        ptxjit_text_free(path);
        *path = resolved;
    }
    free(folder);
}

static void join_path(text_buffer *path, span folder, const char *name, const char *suffix) {
    if (!path_has_root(name) && folder.size)
        ptxjit_text_printf(path, "%.*s%s", SPAN_FORMAT(folder),
                           is_path_separator(folder.data[folder.size - 1]) ? "" : "/");
    text_puts(path, name);
    text_puts(path, suffix);
}

static uint32_t read_new_file(surveyor *self, span path, folder_name folder, const char *name,
                              const char *suffix, file_origin origin) {
    const char *kept = keep(self, path);
    uint32_t file = read_file(self, kept, origin);
    uint32_t *place = ptxjit_name_map_entry(&self->paths, span_of(kept));
    self->failed |= !place;
    if (place)
        *place = file;
    if (file != ABSENT && origin == USERS_FILE) {
        text_buffer shown = {0};
        join_path(&shown, folder.shown, name, suffix);
        self->files.items[file].shown = keep(self, span_of(ptxjit_text_view(&shown)));
        self->failed |= shown.failed;
        ptxjit_text_free(&shown);
    }
    return file;
}

static uint32_t file_named(surveyor *self, folder_name folder, const char *name, const char *suffix,
                           file_origin origin) {
    text_buffer path = {0};
    join_path(&path, folder.path, name, suffix);
    if (strstr(name, "./") || strstr(name, ".\\"))
        resolve_folder(self, &path);
    span whole = span_of(ptxjit_text_view(&path));
    self->failed |= path.failed;
    uint32_t file = ptxjit_name_map_get(&self->paths, whole);
    if (file == NO_INDEX)
        file = read_new_file(self, whole, folder, name, suffix, origin);
    ptxjit_text_free(&path);
    return file;
}

/* NVRTC also tries a name that has no suffix with one of its own. */
uint32_t ptxjit_survey_file_at(surveyor *self, folder_name folder, const char *name,
                               file_origin origin) {
    uint32_t file = file_named(self, folder, name, "", origin);
    bool may_have_suffix = origin == USERS_FILE && !strchr(name + path_folder_size(name), '.');
    return file == ABSENT && may_have_suffix ? file_named(self, folder, name, ".stdh", origin)
                                             : file;
}
