#include "shim/driver_compiler.h"

#include "os/file.h"
#include "os/folder.h"
#include "os/linux/loaded_object.h"
#include "os/platform.h"
#include "syntax/header.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>

enum {
    MOST_FLAGS = 32
};

/* X(field, symbol, parameters). Each returns 0 if it succeeds. */
#define COMPILER_CALLS(X)                                                                          \
    X(create, nvPTXCompilerCreate, (void **, size_t, const char *))                                \
    X(compile, nvPTXCompilerCompile, (void *, int, const char *const *))                           \
    X(cubin_size, nvPTXCompilerGetCompiledProgramSize, (void *, size_t *))                         \
    X(cubin, nvPTXCompilerGetCompiledProgram, (void *, void *))                                    \
    X(destroy, nvPTXCompilerDestroy, (void **))

/* NOLINTNEXTLINE(bugprone-macro-parentheses): these are parts of a declarator */
#define CALL_FIELD(field, symbol, parameters) int(*field) parameters;

typedef struct compiler_calls {
    COMPILER_CALLS(CALL_FIELD)
} compiler_calls;

struct driver_compiler {
    char path[LONGEST_COMPILER_PATH];
    char identity[IDENTITY_SIZE];
};

static bool bind(const loaded_object *object, const char *name, void *field) {
    const Elf64_Sym *symbol = ptxjit_object_function(object, name);
    uintptr_t address = symbol ? object->base + symbol->st_value : 0;
    memcpy(field, &address, sizeof address);
    return symbol != NULL;
}

/* The file's name ends in the driver's version, except on WSL2. */
static bool identify(driver_compiler *self) {
    file_facts facts = {0};
    if (ptxjit_folder_facts(&ptxjit_working_folder, self->path, &facts) != 0)
        return false;
    const char *name = strrchr(self->path, '/'), *version = strstr(name, ".so.");
    uint64_t marks[] = {facts.size, facts.written_at, ptxjit_cache_hash(span_of(name))};
    (void)snprintf(self->identity, sizeof self->identity, "driver %.20s %016" PRIx64,
                   version ? version + strlen(".so.") : "",
                   ptxjit_cache_hash((span){(const char *)marks, sizeof marks}));
    return true;
}

#define BIND_CALL(field, symbol, parameters) bind(&object, #symbol, (void *)&calls->field) &&

/* Each time anew, since the library is the driver's to unload. */
static bool bind_calls(compiler_calls *calls) {
    loaded_object object = ptxjit_object_named(DRIVER_COMPILER_FILE);
    return COMPILER_CALLS(BIND_CALL) true;
}

static bool adopt(driver_compiler *self, const loaded_object *object) {
    char *path = ptxjit_file_real_path(object->path);
    bool fits = path && strlen(path) < sizeof self->path;
    if (fits)
        memcpy(self->path, path, strlen(path) + 1);
    free(path);
    return fits && bind_calls(&(compiler_calls){0}) && identify(self);
}

const driver_compiler *ptxjit_driver_compiler_loaded(void) {
    static driver_compiler only;
    static atomic_bool is_claimed, is_ready;
    loaded_object object =
        is_claimed ? (loaded_object){0} : ptxjit_object_named(DRIVER_COMPILER_FILE);
    if (object.segments && !atomic_exchange(&is_claimed, true))
        is_ready = adopt(&only, &object);
    return is_ready ? &only : NULL;
}

const char *ptxjit_driver_compiler_path(const driver_compiler *self) {
    return self->path;
}

const char *ptxjit_driver_compiler_identity(const driver_compiler *self) {
    return self->identity;
}

static int split_flags(char *flags, const char **words) {
    int count = 0;
    for (char *word = flags; *word && *word != KEY_COMPILER_MARK && count < MOST_FLAGS;) {
        words[count++] = word;
        word += strcspn(word, " ");
        if (*word)
            *word++ = '\0';
    }
    return count;
}

bool ptxjit_driver_compiler_run(const cache_key *key, uint32_t newest_ptx, text_buffer *cubin) {
    char flags[sizeof key->flags];
    const char *words[MOST_FLAGS];
    int count = split_flags(memcpy(flags, key->flags, sizeof flags), words);
    text_buffer text = {0};
    if (newest_ptx && ptxjit_header_read(key->text).version > newest_ptx)
        ptxjit_header_set_version(&text, key->text, newest_ptx);
    else
        text_append(&text, key->text);

    compiler_calls calls = {0};
    void *compile = NULL;
    size_t size = 0;
    const char *ptx = ptxjit_text_view(&text);
    bool is_done =
        !text.failed && bind_calls(&calls) && calls.create(&compile, text.size, ptx) == 0 &&
        calls.compile(compile, count, words) == 0 && calls.cubin_size(compile, &size) == 0 &&
        ptxjit_text_reserve(cubin, size) && calls.cubin(compile, cubin->data) == 0;
    cubin->size = is_done ? size : 0;
    if (compile)
        calls.destroy(&compile);
    ptxjit_text_free(&text);
    return is_done;
}
