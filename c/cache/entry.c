#include "cache/entry.h"

#include "base/arch.h"
#include "compile/ptxas_flags.h"
#include "image/read.h"

#include <inttypes.h>
#include <stdio.h>

#define ENTRY_MAGIC "ptxjit\0c"
#define NAME_MARK ".ptxjit"

enum {
    FORMAT_VERSION = 1,
    HASH_DIGITS = 16,
    DEFAULT_LEVEL = 4
};

/* In the order that they are stored in. The cubin comes first, where it is aligned. */
enum {
    CUBIN,
    COMPILER,
    FLAGS,
    TEXT,
    PART_COUNT
};

typedef struct entry_header {
    char magic[8];
    uint64_t version;
    uint64_t sizes[PART_COUNT];
} entry_header;

/* Each step can be undone, so no change within one word goes unnoticed. */
static uint64_t mix(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * 0x9E3779B97F4A7C15U;
    return hash ^ (hash >> 32);
}

uint64_t ptxjit_cache_hash(span bytes) {
    uint64_t hash = mix(0, bytes.size), word = 0;
    for (; bytes.size >= sizeof word; bytes = span_skip(bytes, sizeof word)) {
        memcpy(&word, bytes.data, sizeof word);
        hash = mix(hash, word);
    }
    word = 0;
    if (bytes.size)
        memcpy(&word, bytes.data, bytes.size);
    return mix(hash, word);
}

void ptxjit_cache_key_make(cache_key *self, span text, uint64_t text_hash, ptxjit_arch arch,
                           const jit_settings *jit) {
    char *end = stpcpy(stpcpy(self->flags, "--gpu-name="), ARCH_NAME(arch));
    for (jit_option option = 0; option < JIT_OPTION_COUNT; option++) {
        char flag[PTXAS_FLAG_SIZE];
        bool is_default = option == JIT_OPTIMIZATION_LEVEL && jit->value[option] == DEFAULT_LEVEL;
        if (option_changes_code(option) && !is_default &&
            ptxjit_ptxas_flag_write(jit, option, flag))
            end = stpcpy(stpcpy(end, " "), flag);
    }
    self->text = text;
    (void)snprintf(self->name, sizeof self->name, "%016" PRIx64 NAME_MARK "%d",
                   mix(text_hash, ptxjit_cache_hash(span_of(self->flags))), FORMAT_VERSION);
}

static bool take_hash(const char **name) {
    bool found = strspn(*name, "0123456789abcdef") == HASH_DIGITS;
    *name += found ? HASH_DIGITS : 0;
    return found;
}

own_file ptxjit_cache_recognize(const char *name) {
    if (!take_hash(&name) || !span_starts_with(span_of(name), NAME_MARK))
        return NOT_OURS;
    name += strlen(NAME_MARK);
    size_t digits = strspn(name, "0123456789");
    if (digits < 1 || digits > 4)
        return NOT_OURS;
    name += digits;
    if (!*name)
        return OWN_ENTRY;
    return *name++ == '.' && take_hash(&name) && !*name ? OWN_DRAFT : NOT_OURS;
}

size_t ptxjit_cache_entry_size(const cache_key *key, cache_entry entry) {
    return sizeof(entry_header) + entry.cubin.size + entry.compiler.size + strlen(key->flags) +
           key->text.size + sizeof(uint64_t);
}

void ptxjit_cache_entry_write(text_buffer *out, const cache_key *key, cache_entry entry) {
    const span parts[PART_COUNT] = {entry.cubin, entry.compiler, span_of(key->flags), key->text};
    entry_header header = {.version = FORMAT_VERSION};
    memcpy(header.magic, ENTRY_MAGIC, sizeof header.magic);
    for (size_t i = 0; i < PART_COUNT; i++)
        header.sizes[i] = parts[i].size;
    text_append(out, (span){(const char *)&header, sizeof header});
    for (size_t i = 0; i < PART_COUNT; i++)
        text_append(out, parts[i]);
    uint64_t checksum = ptxjit_cache_hash((span){out->data, out->size});
    text_append(out, (span){(const char *)&checksum, sizeof checksum});
}

const char *ptxjit_cache_entry_read(span bytes, const cache_key *key, cache_entry *out) {
    entry_header header;
    if (!read_record(bytes, 0, &header, sizeof header))
        return "it is truncated";
    if (memcmp(header.magic, ENTRY_MAGIC, sizeof header.magic) != 0)
        return "it is corrupt: it does not start as an entry does";
    if (header.version != FORMAT_VERSION)
        return "it has another format version than its name says";

    span parts[PART_COUNT];
    size_t end = sizeof header;
    for (size_t i = 0; i < PART_COUNT; end += parts[i++].size)
        if (!slice(bytes, end, header.sizes[i], &parts[i]))
            return "it is truncated";
    uint64_t checksum = 0;
    if (!read_record(bytes, end, &checksum, sizeof checksum))
        return "it is truncated";
    if (end + sizeof checksum != bytes.size ||
        checksum != ptxjit_cache_hash((span){bytes.data, end}))
        return "it is corrupt: its checksum is wrong";
    if (!span_is(parts[FLAGS], key->flags) || !span_equal(parts[TEXT], key->text))
        return "it is for another unit";
    *out = (cache_entry){parts[COMPILER], parts[CUBIN]};
    return NULL;
}
