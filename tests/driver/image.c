#include "image.h"

#include "cubin.h"
#include "internal.h"

#include <elf.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

enum {
    ENTRY_PTX = 1,
    ENTRY_CUBIN = 2,
    ENTRY_COMPRESSED = 0x2000 | 0x8000
};

typedef struct fatbin_start {
    uint32_t magic;
    uint16_t version;
    uint16_t header_size;
    uint64_t size;
    struct {
        uint16_t kind;
        uint16_t version;
        uint32_t header_size;
        uint64_t size;
        uint32_t unused[3];
        uint32_t arch;
        uint64_t name;
        uint64_t flags;
    } entry;
} fatbin_start;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static fake_cuda_image latest;
static _Atomic CUresult cubin_result;

static bool starts_with(const void *data, size_t size, const char *magic) {
    return size >= strlen(magic) && strncmp(data, magic, strlen(magic)) == 0;
}

static const char *open_code(image *self, size_t size) {
    if (!starts_with(self->code, size, ELFMAG)) {
        self->facts.is_ptx = true;
        return size == SIZE_MAX || memchr(self->code, 0, size) ? NULL : "PTX without a NUL";
    }
    if (!cubin_is_whole(self->code, size)) {
        return "a truncated cubin, or a host file";
    }
    self->facts.arch = cubin_arch(self->code);
    return NULL;
}

static const char *open_fatbin(image *self, size_t size, bool may_have_more) {
    fatbin_start start;
    if (size < sizeof start) {
        return "a truncated fatbin";
    }
    memcpy(&start, self->code, sizeof start);
    if (start.version != 1 || start.header_size != offsetof(fatbin_start, entry) ||
        start.size > size - start.header_size) {
        return "a damaged or truncated fatbin";
    }
    if ((start.size != start.entry.header_size + start.entry.size && !may_have_more) ||
        (start.entry.flags & ENTRY_COMPRESSED)) {
        return "a fatbin that is not one uncompressed entry";
    }
    touch(self->code, start.header_size + start.size);
    self->code += start.header_size + start.entry.header_size;
    self->facts = (fake_cuda_image){.in_fatbin = true, .arch = start.entry.arch};
    const char *fault = open_code(self, start.entry.size);
    bool as_declared = start.entry.kind == (self->facts.is_ptx ? ENTRY_PTX : ENTRY_CUBIN);
    return fault || as_declared ? fault : "a fatbin entry of the wrong kind";
}

const char *image_open(const void *data, size_t size, image *out) {
    *out = (image){.code = data};
    const char *fault = starts_with(data, size, "\x50\xed\x55\xba") ? open_fatbin(out, size, false)
                                                                    : open_code(out, size);
    pthread_mutex_lock(&lock);
    latest = out->facts;
    pthread_mutex_unlock(&lock);
    return fault;
}

const char *image_open_first(const void *fatbin, image *out) {
    *out = (image){.code = fatbin};
    return open_fatbin(out, SIZE_MAX, true);
}

static program compile(const char *text, unsigned arch) {
    if (state_is("no-jit")) {
        return (program){.result = CUDA_ERROR_JIT_COMPILER_NOT_FOUND};
    }
    if (state_is("jit-disabled")) {
        return (program){.result = CUDA_ERROR_JIT_COMPILATION_DISABLED};
    }
    spend_time_on(text);
    return program_read(text, arch);
}

program image_build(const image *self, unsigned arch, const jit_options *options) {
    if (self->facts.arch > arch || (!self->facts.is_ptx && self->facts.arch / 10 != arch / 10)) {
        return (program){.result = CUDA_ERROR_NO_BINARY_FOR_GPU};
    }
    if (!self->facts.is_ptx) {
        trace(" cubin sm_%u", self->facts.arch);
        return cubin_result ? (program){.result = cubin_result} : cubin_read(self->code);
    }
    trace_bytes(self->code, strlen((const char *)self->code));
    compile_begin((const char *)self->code, options->keys, options->values, options->count);
    program compiled = compile((const char *)self->code, arch);
    compile_end(compiled.result);
    return compiled;
}

fake_cuda_image fake_cuda_last_image(void) {
    pthread_mutex_lock(&lock);
    fake_cuda_image facts = latest;
    pthread_mutex_unlock(&lock);
    return facts;
}

void fake_cuda_refuse_cubins(CUresult result) {
    cubin_result = result;
}
