/* A survey while it is being made. */
#ifndef PTXJIT_CUDA_SURVEYOR_H
#define PTXJIT_CUDA_SURVEYOR_H

#include "base/name_map.h"
#include "cuda/standard_headers.h"
#include "cuda/survey.h"

/* In place of a file's number: a path leads to none, and a name to more than one. */
#define ABSENT (NO_INDEX - 1)
#define SEVERAL (NO_INDEX - 2)

typedef enum file_origin {
    USERS_MEMORY,
    USERS_FILE,
    OURS_OR_TOOLKITS
} file_origin;

typedef struct surveyed_file {
    const char *path;
    /* As NVRTC would spell it, with `..` left in. */
    const char *shown;
    file_origin origin;
    /* Freed once it has been scanned. */
    text_buffer text;
    /* What to give NVRTC in its place, for a user's file. */
    const char *without_mark;
    /* The first of the files that are this one on disk. */
    uint32_t original;
    /* The name under which NVRTC is given its text, or NULL. */
    const char *given_as;
} surveyed_file;

typedef struct folder_name {
    span path;
    span shown;
} folder_name;

typedef struct include_name {
    const char *name;
    bool was_searched;
    /* It is found from any file, and not only from those beside it. */
    bool is_in_folders;
    bool leads_to_users_file;
    /* A header in memory under this name would change what some use of it does. */
    bool needs_real_file;
    /* A test has it between angle brackets, where macros may be expanded. */
    bool may_be_expanded;
    /* The one file that it leads to, or NO_INDEX, or SEVERAL. */
    uint32_t file;
} include_name;

typedef struct surveyor {
    include_survey *out;
    const survey_request *request;
    /* The standard headers that a user's file stands in front of. */
    string_list *hidden;
    VECTOR(surveyed_file) files;
    size_t current;
    name_map paths;
    name_map identities;
    name_map name_places;
    name_map macros;
    VECTOR(include_name) names;
    text_buffer ledger;
    /* One of those had been followed before that was known. */
    bool is_outdated;
    bool has_listed_thrust;
    bool has_mark;
    /* A test would look in the wrong folder if its header were in memory. */
    bool needs_real_folders;
    bool failed;
} surveyor;

static inline const char *keep(surveyor *self, span text) {
    const char *copy = ptxjit_arena_string(&self->out->strings, text.data, text.size);
    self->failed |= !copy;
    return copy ? copy : "";
}

static inline const standard_header *standard_for(const surveyor *self, const char *name) {
    return self->request->source->is_plain_nvrtc ||
                   ptxjit_strings_find(self->hidden, span_of(name)) != NO_INDEX
               ? NULL
               : ptxjit_standard_header(name);
}

/* survey_files.c. Those with a result give the file's number, or ABSENT. */
void ptxjit_survey_note_unknown(surveyor *self, const char *path, const char *what, span quoted);
/* Takes over the text. */
uint32_t ptxjit_survey_add_file(surveyor *self, surveyed_file file);
uint32_t ptxjit_survey_add_memory(surveyor *self, const char *name, const char *text,
                                  file_origin origin);
uint32_t ptxjit_survey_file_at(surveyor *self, folder_name folder, const char *name,
                               file_origin origin);

/* given_headers.c: fills the survey's headers, once every file has been scanned. */
void ptxjit_list_given_headers(surveyor *self);

#endif
