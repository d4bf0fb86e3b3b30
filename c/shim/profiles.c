#include "shim/profiles.h"

#include "cache/profile_folder.h"
#include "shim/host_files.h"
#include "shim/own_profile.h"
#include "shim/served_notes.h"

#include <inttypes.h>
#include <stdio.h>

typedef struct profile_state {
    /* Of the settings that it was opened with, or 0. */
    uint64_t settings_id;
    own_profile own;
    bool had_entries;
    keyed_cache cache;
    served_notes notes;
    char notes_name[ENTRY_NAME_SIZE];

    /* The driver's compiler and the GPU, as far as they are known. */
    compiler_file likely_compiler;
    ptxjit_arch target;
    /* Stands for the driver's compiler and its cache. */
    uint64_t driver_id;

    /* The marks that this process has used or given to a helper, and what that compiles with. */
    number_set handled;
    uint64_t helper_id;
    /* The helper writes these when it is done, but it may never be, in a program that is brief. */
    text_buffer promised_notes;
    /* The stamps of the files of which a unit had to be compiled. */
    number_set cold_files;
} profile_state;

static os_mutex lock = OS_MUTEX_INIT;
static profile_state state;

static uint64_t hash_with(uint64_t before, const char *text) {
    uint64_t parts[] = {before, ptxjit_hash(span_of(text ? text : ""))};
    return ptxjit_hash((span){(const char *)parts, sizeof parts});
}

static void find_compiler(void) {
    if (!ptxjit_compiler_file_guess(&state.likely_compiler))
        state.likely_compiler = (compiler_file){0};
    state.driver_id = hash_with(hash_with(0, state.likely_compiler.identity),
                                ptxjit_environment_get("CUDA_CACHE_PATH"));
}

/* A child opens it anew. If another thread was changing it, nothing of it can be freed. */
static void forget_state(void) {
    if (mutex_try_lock(&lock))
        mutex_unlock(&lock);
    else
        state = (profile_state){0};
    lock = (os_mutex)OS_MUTEX_INIT;
    state.settings_id = 0;
}

static void close_state(void) {
    if (state.helper_id)
        ptxjit_batch_cancel(&state);
    ptxjit_own_profile_close(&state.own);
    ptxjit_served_notes_free(&state.notes);
    number_set_clear(&state.handled);
    number_set_clear(&state.cold_files);
    ptxjit_text_free(&state.promised_notes);
    state = (profile_state){0};
}

static void open_state(const shim_settings *settings) {
    static const char *const variables[] = {"PTXJIT_CACHE_DIR", "PTXJIT_CACHE_DISABLE",
                                            "CUDA_CACHE_DISABLE"};
    static bool is_watching_forks;
    uint64_t id = hash_with(settings->uses_profile, settings->profile);
    for (size_t i = 0; i < COUNT_OF(variables); i++)
        id = hash_with(id, ptxjit_environment_get(variables[i]));
    is_watching_forks = is_watching_forks || ptxjit_on_fork(forget_state);
    state.own.options = settings->options;
    if (id == state.settings_id || !is_watching_forks)
        return;
    close_state();
    state.settings_id = id;
    ptxjit_own_profile_open(&state.own, settings);
    if (!state.own.file.path)
        return;
    state.had_entries = own_profile_entries(&state.own)->entries.count > 0;
    state.cache = ptxjit_helper_cache(&state.own.tools, &state.own.options);
    (void)snprintf(state.notes_name, sizeof state.notes_name, "%016" PRIx64 NOTES_SUFFIX,
                   hash_with(0, state.own.file.path));
    if (state.cache.folder)
        ptxjit_served_notes_read(&state.notes, &state.cache, state.notes_name);
    find_compiler();
}

static uint64_t mark_of(const profile_entry *entry, located_file file, ptxjit_arch target) {
    uint64_t parts[] = {ptxjit_profile_entry_id(entry), file.stamp, state.driver_id, target.number};
    return ptxjit_hash((span){(const char *)parts, sizeof parts});
}

/* The entries that no cache is known to have, with their files as they are now. */
typedef struct unserved {
    text_buffer entries, notes;
    VECTOR(uint64_t) marks;
} unserved;

static void list_unserved(unserved *out, ptxjit_arch target) {
    const ptxjit_profile *profile = own_profile_entries(&state.own);
    host_files files = {profile, &state.own.program, .takes_only_loaded = state.own.namesakes.path};
    for (size_t i = 0; i < profile->entries.count; i++) {
        profile_entry entry = profile->entries.items[i];
        located_file file =
            entry.source ? (located_file){0} : ptxjit_host_files_find(&files, &entry);
        uint64_t mark = mark_of(&entry, file, target);
        if (!file.path || number_set_has(&state.handled, mark) ||
            number_set_has(&state.notes.marks, mark) || !VECTOR_PUSH(&out->marks, mark))
            continue;
        entry.file = file.path;
        ptxjit_profile_entry_write(&out->entries, &entry);
        ptxjit_served_note_write(&out->notes, target, mark);
    }
    ptxjit_host_files_free(&files);
}

/* Before the driver starts, the GPU is likely the one of the last run here, or else of any. */
static ptxjit_arch likely_target(void) {
    const ptxjit_profile *profile = own_profile_entries(&state.own);
    return state.target.number ? state.target
           : state.notes.target.number
               ? state.notes.target
               : (ptxjit_arch){profile->entries.items[profile->entries.count - 1].target.number, 0};
}

static void hand_to_helper(const load_log *log, const unserved *work, const compiler_file *compiler,
                           ptxjit_arch target, bool has_notes) {
    helper_batch *batch = ptxjit_batch_new(&(batch_request){
        FOR_PROFILE, &state, compiler, &state.cache, &state.own.options, work->marks.count, 0});
    if (!batch)
        return;
    ptxjit_batch_add_entries(batch, (span){work->entries.data, work->entries.size}, target,
                             (span){work->notes.data, has_notes ? work->notes.size : 0},
                             state.notes_name);
    started_batch started = ptxjit_batch_start(batch);
    for (size_t i = 0; started.threads && i < work->marks.count; i++)
        number_set_add(&state.handled, work->marks.items[i]);
    if (started.threads && has_notes)
        text_append(&state.promised_notes, (span){work->notes.data, work->notes.size});
    ptxjit_log_helper(log, started);
}

static bool loads_eagerly(void) {
    return same_text_or_null(ptxjit_environment_get("CUDA_MODULE_LOADING"), "EAGER");
}

/* Where no notes can be kept, every start would seem cold, so there it takes a compile to tell. */
static void start_unserved(const load_log *log, bool is_cold) {
    const compiler_file *compiler = ptxjit_compiler_file_loaded();
    compiler = compiler ? compiler : &state.likely_compiler;
    if (!state.had_entries || !own_profile_entries(&state.own)->entries.count ||
        !state.own.options.compile_ahead || !*compiler->path || loads_eagerly())
        return;
    ptxjit_arch target = likely_target();
    uint64_t helper_id = hash_with(target.number, compiler->identity);
    if (state.helper_id && state.helper_id != helper_id) {
        ptxjit_batch_cancel(&state);
        number_set_clear(&state.handled);
        ptxjit_text_free(&state.promised_notes);
    }
    state.helper_id = helper_id;
    unserved work = {0};
    if (target.number)
        list_unserved(&work, target);
    bool has_notes = work.marks.count && state.cache.folder &&
                     ptxjit_served_notes_append(&state.cache, state.notes_name, span_of(""));
    if (work.marks.count && !work.entries.failed && !work.notes.failed &&
        (has_notes || is_cold || ptxjit_environment_is_on("CUDA_CACHE_DISABLE")))
        hand_to_helper(log, &work, compiler, target, has_notes);
    ptxjit_text_free(&work.entries);
    ptxjit_text_free(&work.notes);
    free(work.marks.items);
}

static void before_driver_starts(const load_log *log) {
    ptxjit_log_profile(log, state.own.file.path, own_profile_entries(&state.own)->entries.count);
    /* With notes, this machine has run the program before. */
    ptxjit_ahead_expect_cold(state.cache.folder && !state.notes.target.number);
    start_unserved(log, false);
}

static void after_driver_starts(const load_log *log) {
    start_unserved(log, false);
}

static void reach(void (*stage)(const load_log *), ptxjit_arch gpu) {
    shim_settings settings;
    if (ptxjit_shim_is_disabled() || ptxjit_shim_settings_read(&settings, NULL) != PTXJIT_STATUS_OK)
        return;
    load_log log;
    ptxjit_log_open(&log, &settings, NULL);
    mutex_lock(&lock);
    open_state(&settings);
    state.target = gpu.number ? gpu : state.target;
    if (state.own.file.path)
        stage(&log);
    mutex_unlock(&lock);
    ptxjit_log_free(&log);
}

void ptxjit_profiles_before_driver_starts(void) {
    reach(before_driver_starts, (ptxjit_arch){0});
}

void ptxjit_profiles_after_driver_starts(ptxjit_arch gpu) {
    reach(after_driver_starts, gpu);
}

bool ptxjit_profiles_follow(const shim_settings *settings) {
    mutex_lock(&lock);
    open_state(settings);
    bool is_kept = state.own.file.path != NULL;
    mutex_unlock(&lock);
    return is_kept;
}

bool ptxjit_profiles_list_any(void) {
    mutex_lock(&lock);
    bool has_any = state.had_entries;
    mutex_unlock(&lock);
    return has_any;
}

static void note_served(uint64_t mark, ptxjit_arch target) {
    text_buffer *notes = &state.promised_notes;
    number_set_add(&state.handled, mark);
    if (number_set_add(&state.notes.marks, mark))
        ptxjit_served_note_write(notes, target, mark);
    if (state.cache.folder && notes->size && !notes->failed)
        ptxjit_served_notes_append(&state.cache, state.notes_name,
                                   (span){notes->data, notes->size});
    ptxjit_text_free(notes);
}

static void note_use(const load_log *log, profile_entry entry, bool was_compiled) {
    entry.is_in_memory = !log->file;
    entry.file = log->file ? log->file : state.own.program.path;
    entry.program = state.own.program.file_name;
    ptxjit_own_profile_add(&state.own, log, &entry);
    state.target = state.target.number ? state.target : log->arch;

    located_file file = ptxjit_located_file_at(entry.file);
    uint64_t mark = mark_of(&entry, file, log->arch);
    bool was_misled = was_compiled && state.cache.folder && !number_set_has(&state.handled, mark) &&
                      number_set_has(&state.notes.marks, mark);
    /* The driver's cache is gone, so no note holds. It may go again, so this unit goes into ours.
     */
    if (was_misled) {
        ptxjit_served_notes_remove(&state.cache, state.notes_name);
        ptxjit_served_notes_free(&state.notes);
        start_unserved(log, true);
    }
    note_served(mark, log->arch);
    /* A file that was loaded since the last look may be one that the profile has elsewhere. */
    if (was_compiled && number_set_add(&state.cold_files, file.stamp) && !was_misled)
        start_unserved(log, true);
}

void ptxjit_profiles_note_use(const load_log *log, const profile_entry *entry, bool was_compiled) {
    mutex_lock(&lock);
    if (state.own.file.path)
        note_use(log, *entry, was_compiled);
    mutex_unlock(&lock);
}

void ptxjit_profiles_list_units(code_library *library, index_list *numbers) {
    mutex_lock(&lock);
    if (state.had_entries)
        ptxjit_library_list_units(library, own_profile_entries(&state.own), numbers);
    mutex_unlock(&lock);
}
