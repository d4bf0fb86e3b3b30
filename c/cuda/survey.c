#include "cuda/survey.h"

#include "cuda/directives.h"
#include "cuda/sha256.h"
#include "cuda/surveyor.h"
#include "os/glob.h"
#include "os/platform.h"
#include "syntax/lexer.h"

enum {
    BESIDE = 0
};

static folder_name folder_called(const char *path) {
    return (folder_name){span_of(path), span_of(path)};
}

static folder_name folder_holding(const surveyed_file *file) {
    const char *shown = file->shown ? file->shown : file->path;
    return (folder_name){{file->path, path_folder_size(file->path)},
                         {shown, path_folder_size(shown)}};
}

/* `where` tells the places apart that one name can be found in. */
static bool record(surveyor *self, include_name *name, size_t where, uint32_t file) {
    if (file == ABSENT)
        return false;
    name->is_in_folders |= where != BESIDE;
    name->leads_to_users_file |= self->files.items[file].origin == USERS_FILE;
    const uint64_t numbers[] = {self->current, where, file};
    ledger_add(&self->ledger, span_of(name->name));
    ledger_add(&self->ledger, (span){(const char *)numbers, sizeof numbers});
    uint32_t original = self->files.items[file].original;
    name->file = name->file == NO_INDEX || name->file == original ? original : SEVERAL;
    return true;
}

static include_name *name_entry(surveyor *self, span name) {
    uint32_t index = ptxjit_name_map_get(&self->name_places, name);
    if (index != NO_INDEX)
        return &self->names.items[index];
    include_name added = {.name = keep(self, name), .file = NO_INDEX};
    uint32_t *place = ptxjit_name_map_entry(&self->name_places, span_of(added.name));
    self->failed |= !place || !VECTOR_PUSH(&self->names, added);
    if (self->failed)
        return NULL;
    *place = (uint32_t)self->names.count - 1;
    return &self->names.items[*place];
}

/* NVRTC takes a header in memory before any file, so ours has to give way to the user's. */
static void give_way(surveyor *self, const include_name *name) {
    const standard_header *ours = standard_for(self, name->name);
    if (!ours || ours->rank == YIELDS_TO_NONE)
        return;
    ptxjit_strings_add(self->hidden, ours->name);
    self->is_outdated |= name->was_searched;
}

static void search_folders(surveyor *self, include_name *name) {
    const string_list *users = &self->request->flags->folders,
                      *toolkits = self->request->toolkit_folders;
    size_t where = BESIDE + 1;
    if (path_has_root(name->name))
        record(self, name, where++,
               ptxjit_survey_file_at(self, folder_called(""), name->name, USERS_FILE));
    for (size_t i = 0; i < users->count; i++)
        if (record(self, name, where++,
                   ptxjit_survey_file_at(self, folder_called(users->items[i]), name->name,
                                         USERS_FILE)))
            give_way(self, name);
    const standard_header *ours = standard_for(self, name->name);
    for (size_t i = 0; (!ours || ours->rank == YIELDS_TO_ANY) && i < toolkits->count; i++)
        if (record(self, name, where++,
                   ptxjit_survey_file_at(self, folder_called(toolkits->items[i]), name->name,
                                         OURS_OR_TOOLKITS)))
            give_way(self, name);
    ours = standard_for(self, name->name);
    if (ours)
        record(self, name, SIZE_MAX,
               ptxjit_survey_add_memory(self, ours->name, ours->text, OURS_OR_TOOLKITS));
}

static bool search_beside(surveyor *self, include_name *name, const surveyed_file *includer) {
    bool is_users = includer->origin != OURS_OR_TOOLKITS;
    uint32_t file = ptxjit_survey_file_at(self, folder_holding(includer), name->name,
                                          is_users ? USERS_FILE : OURS_OR_TOOLKITS);
    bool is_found = record(self, name, BESIDE, file);
    if (is_found && is_users)
        give_way(self, name);
    return is_found;
}

/* The toolkit's headers name many host headers that NVRTC never reaches. */
static void note_use(surveyor *self, include_name *name, file_use use, bool is_found) {
    file_origin includer = self->files.items[self->current].origin;
    bool is_users = includer != OURS_OR_TOOLKITS;
    name->needs_real_file |= (!is_found && (use.is_test || is_users)) ||
                             span_contains(use.keyword, "_next") ||
                             span_contains(use.keyword, "embed");
    name->may_be_expanded |= use.is_expanded && is_users;
    self->needs_real_folders |= !is_found && use.is_test && use.is_quoted && includer == USERS_FILE;
}

static void follow(void *data, file_use use) {
    surveyor *self = data;
    span spelled = use.name;
    include_name *name = name_entry(self, spelled);
    if (!name)
        return;
    const header_list *in_memory = &self->request->source->headers;
    uint32_t header = ptxjit_strings_find(&in_memory->names, spelled);
    const surveyed_file includer = self->files.items[self->current];
    if (!tools_take_path(name->name))
        ptxjit_survey_note_unknown(self, includer.path,
                                   "includes a name that NVRTC garbles: ", spelled);
    bool is_beside = use.is_quoted && header == NO_INDEX && search_beside(self, name, &includer);
    if (!name->was_searched && header != NO_INDEX)
        record(self, name, BESIDE,
               ptxjit_survey_add_memory(self, name->name, in_memory->texts.items[header],
                                        USERS_MEMORY));
    else if (!name->was_searched)
        search_folders(self, name);
    name->was_searched = true;
    note_use(self, name, use, is_beside || name->is_in_folders || header != NO_INDEX);
}

static void follow_in_folders(surveyor *self, const char *name) {
    follow(self, (file_use){.keyword = span_of("include"), .name = span_of(name)});
}

static void follow_all_in(surveyor *self, const string_list *folders, const char *pattern) {
    for (size_t i = 0; i < folders->count; i++) {
        string_list found = {0};
        ptxjit_glob(folders->items[i], pattern, &found, &self->out->strings);
        for (size_t f = 0; f < found.count; f++)
            follow_in_folders(self, found.items[f] + strlen(folders->items[i]) + 1);
        self->failed |= found.failed;
        free((void *)found.items);
    }
}

/* Thrust's macros only choose among its back ends, so all of those stand for what they name. */
static void follow_thrust(surveyor *self) {
    static const char *const patterns[] = {"thrust/system/*/*.h", "thrust/system/*/detail/*.h"};
    for (size_t i = 0; !self->has_listed_thrust && i < COUNT_OF(patterns); i++) {
        follow_all_in(self, &self->request->flags->folders, patterns[i]);
        follow_all_in(self, self->request->toolkit_folders, patterns[i]);
    }
    follow_in_folders(self, "memory_resource");
    follow_in_folders(self, "experimental/memory_resource");
    self->has_listed_thrust = true;
}

static void follow_computed(void *data, span directive, span operand) {
    static const char *const thrusts[] = {"__THRUST_HOST_SYSTEM_", "__THRUST_DEVICE_SYSTEM_",
                                          "THRUST_MR_STD_MR_HEADER", NULL};
    surveyor *self = data;
    const char *path = self->files.items[self->current].path;
    if (span_starts_with_one_of(operand, thrusts) && strstr(path, "/thrust/"))
        follow_thrust(self);
    else
        ptxjit_survey_note_unknown(
            self, path, "names a file in a way that only a preprocessor can follow: ", directive);
}

static void note_macro(void *data, span name) {
    surveyor *self = data;
    if (!name.size || ptxjit_name_map_get(&self->macros, name) != NO_INDEX)
        return;
    uint32_t *place = ptxjit_name_map_entry(&self->macros, span_of(keep(self, name)));
    self->failed |= !place;
    if (place)
        *place = 0;
}

/* NVRTC's own macros start with two underscores and a capital. */
static bool may_be_macro(const surveyor *self, span word) {
    return ptxjit_name_map_get(&self->macros, word) != NO_INDEX ||
           (span_starts_with(word, "__") && word.data[2] >= 'A' && word.data[2] <= 'Z');
}

static void check_tested_name(surveyor *self, const char *name) {
    for (span word = {name, 0}; *word.data;
         word = (span){word.data + (word.size ? word.size : 1), 0}) {
        while (ptxjit_is_name_character(word.data[word.size]))
            word.size++;
        if (word.size && may_be_macro(self, word))
            ptxjit_survey_note_unknown(self, name, "is tested for, and may have the macro ", word);
    }
}

static void scan_current(surveyor *self) {
    static const char *const unfollowed[] = {"__DATE__", "__TIME__", "__TIMESTAMP__",
                                             "?\?=", "?\?/"};
    surveyed_file file = self->files.items[self->current];
    self->files.items[self->current].text = (text_buffer){0};
    span saved = {file.text.data, file.text.size};
    bool is_utf16 = span_starts_with(saved, "\xFF\xFE") || span_starts_with(saved, "\xFE\xFF");
    ptxjit_directives_scan(&file.text, &(directive_visitor){follow, note_macro, follow_computed,
                                                            self, file.origin == OURS_OR_TOOLKITS});
    span text = {file.text.data, file.text.size};
    if (is_utf16)
        ptxjit_survey_note_unknown(self, file.path, "is UTF-16", span_of(""));
    for (size_t i = 0; file.origin != OURS_OR_TOOLKITS && i < COUNT_OF(unfollowed); i++)
        if (span_contains(text, unfollowed[i]))
            ptxjit_survey_note_unknown(self, file.path, "uses ", span_of(unfollowed[i]));
    if (file.origin != OURS_OR_TOOLKITS && !strstr(file.path, "/thrust/") &&
        span_contains(text, "_SYSTEM_ROOT") && span_contains(text, "__THRUST_"))
        ptxjit_survey_note_unknown(self, file.path, "may give Thrust a back end of its own",
                                   span_of(""));
    ptxjit_text_free(&file.text);
}

/* As if it were a file in the working folder, which is where NVRTC looks for what it includes. */
static void add_command_line(surveyor *self) {
    const flag_facts *flags = self->request->flags;
    surveyed_file file = {.path = "the command line", .origin = USERS_MEMORY};
    if (!self->request->source->is_plain_nvrtc)
        text_puts(&file.text, "#include <" PRELUDE ">\n#include <" HOST_PRELUDE ">\n");
    for (size_t i = 0; i < flags->pre_includes.count; i++)
        ptxjit_text_printf(&file.text, "#include \"%s\"\n", flags->pre_includes.items[i]);
    for (size_t i = 0; i < flags->defines.count; i++)
        ptxjit_text_printf(&file.text, "#define %s ;\n", flags->defines.items[i]);
    ptxjit_survey_add_file(self, file);
}

static bool survey_once(include_survey *out, const survey_request *request, string_list *hidden,
                        bool *is_outdated) {
    surveyor self = {.out = out, .request = request, .hidden = hidden};
    add_command_line(&self);
    ptxjit_survey_add_memory(&self, request->source->name, request->source->text, USERS_MEMORY);
    for (; self.current < self.files.count; self.current++)
        scan_current(&self);
    for (size_t i = 0; i < self.names.count; i++)
        if (self.names.items[i].may_be_expanded)
            check_tested_name(&self, self.names.items[i].name);
    if (!self.failed)
        ptxjit_list_given_headers(&self);
    *is_outdated = self.is_outdated;
    free(self.files.items);
    free(self.names.items);
    ptxjit_name_map_free(&self.paths);
    ptxjit_name_map_free(&self.identities);
    ptxjit_name_map_free(&self.name_places);
    ptxjit_name_map_free(&self.macros);
    return ledger_close(&self.ledger, &out->contents) && !self.failed && !hidden->failed &&
           !out->headers.names.failed && !out->headers.texts.failed;
}

bool ptxjit_survey_make(include_survey *self, const survey_request *request) {
    string_list hidden = {0};
    bool made = true, is_outdated = true;
    while (made && is_outdated) {
        include_survey attempt = {0};
        made = survey_once(&attempt, request, &hidden, &is_outdated);
        if (is_outdated)
            ptxjit_survey_free(&attempt);
        else
            *self = attempt;
    }
    free((void *)hidden.items);
    return made;
}

void ptxjit_survey_free(include_survey *self) {
    header_list_free(&self->headers);
    ptxjit_arena_free(&self->strings);
}
