#include "shim/load_call.h"

#include "image/elf_format.h"
#include "image/fatbin.h"
#include "library/open_compiler.h"
#include "os/file.h"

#include <stdio.h>

#define WRAPPER_MAGIC "\xB1\x43\x62\x46"

/* An image comes without a size, so this reads no further than the first difference. */
static bool starts_with(const void *image, const char *magic) {
    return strncmp(image, magic, strlen(magic)) == 0;
}

size_t ptxjit_cubin_size(const void *cubin) {
    Elf64_Ehdr header;
    memcpy(&header, cubin, sizeof header);
    size_t sections = header.e_shoff + (size_t)header.e_shnum * header.e_shentsize;
    size_t segments = header.e_phoff + (size_t)header.e_phnum * header.e_phentsize;
    return sections > segments ? sections : segments;
}

static ptxjit_status open_memory(const load_call *self, given_image *out, ptxjit_error **error) {
    const char *image = self->image;
    if (self->library && starts_with(image, WRAPPER_MAGIC)) {
        memcpy(&out->wrapper, image, sizeof out->wrapper);
        if (out->wrapper.version != PLAIN_WRAPPER)
            return LEAVE(error, "it is device-linked code");
        image = out->wrapper.fatbin;
        if (!image || !starts_with(image, FATBIN_MAGIC))
            return LEAVE(error, "its wrapper holds no fatbin");
    }
    out->bytes = starts_with(image, FATBIN_MAGIC) ? (span){image, ptxjit_fatbin_size(image)}
                 : starts_with(image, ELFMAG)     ? (span){image, ptxjit_cubin_size(image)}
                                                  : span_of(image);
    return PTXJIT_STATUS_OK;
}

ptxjit_status ptxjit_call_open_image(const load_call *self, given_image *out,
                                     ptxjit_error **error) {
    if (!(self->module || self->library) || !(self->image || self->path))
        return LEAVE(error, "an argument is NULL");
    out->is_mapped = self->path != NULL;
    TRY(self->path ? ptxjit_file_map(self->path, &out->bytes, error)
                   : open_memory(self, out, error));
    if (span_starts_with(out->bytes, FATBIN_MAGIC))
        return PTXJIT_STATUS_OK;
    if (span_starts_with(out->bytes, ELFMAG))
        return LEAVE(error, "it is a cubin");
    if (!out->bytes.size || !out->bytes.data[0] || !strchr("./#\t\n\r ", out->bytes.data[0]))
        return LEAVE(error, "it is neither PTX nor a fatbin");
    return PTXJIT_STATUS_OK;
}

void ptxjit_given_image_close(given_image *self) {
    if (self->is_mapped)
        ptxjit_file_unmap(self->bytes);
}

static void **slot_of(const option_list *list, unsigned name) {
    for (unsigned i = 0; list->names && list->values && i < list->count; i++)
        if (list->names[i] == name)
            return &list->values[i];
    return NULL;
}

static void *value_of(const option_list *list, unsigned name) {
    void **slot = slot_of(list, name);
    return slot ? *slot : NULL;
}

/* A number stands in the pointer's place. */
static uint32_t number_of(const option_list *list, unsigned name) {
    return (uint32_t)(uintptr_t)value_of(list, name);
}

static ptxjit_status read_option(const option_list *list, unsigned name, jit_settings *out,
                                 ptxjit_error **error) {
    uint32_t value = number_of(list, name);
    switch (name) {
    case JIT_WALL_TIME:
    case JIT_INFO_LOG_BUFFER:
    case JIT_INFO_LOG_BUFFER_SIZE_BYTES:
    case JIT_ERROR_LOG_BUFFER:
    case JIT_ERROR_LOG_BUFFER_SIZE_BYTES:
        return PTXJIT_STATUS_OK;
    case JIT_TARGET_FROM_CUCONTEXT:
        value = 0;
        break;
    case JIT_TARGET:
        TRY(ptxjit_target_try_from(value, &value, error));
        break;
    case JIT_FALLBACK_STRATEGY:
        TRY(ptxjit_fallback_try_from(value, &value, error));
        break;
    case JIT_CACHE_MODE:
        TRY(ptxjit_cache_mode_try_from(value, &value, error));
        break;
    }
    if (name >= JIT_OPTION_COUNT || !ptxjit_jit_option_name(name))
        return LEAVE(error, "it has JIT option %u, which the shim does not know", name);
    if (name == JIT_THREADS_PER_BLOCK || (name == JIT_LOG_VERBOSE && value))
        return LEAVE(error, "the option %s asks about the whole module",
                     ptxjit_jit_option_name(name));
    return ptxjit_jit_set(out, name, value, error);
}

ptxjit_status ptxjit_call_read_options(const load_call *self, jit_settings *out,
                                       ptxjit_error **error) {
    const option_list *jit = &self->jit, *others = &self->for_library;
    if ((jit->count && !(jit->names && jit->values)) ||
        (others->count && !(others->names && others->values)))
        return LEAVE(error, "an array of options is NULL");
    for (unsigned i = 0; i < others->count; i++)
        if (others->names[i] != CU_BINARY_IS_PRESERVED || self->path)
            return LEAVE(error, "it has library option %u", others->names[i]);
    for (unsigned i = 0; i < jit->count; i++) {
        if (slot_of(jit, jit->names[i]) != &jit->values[i])
            return LEAVE(error, "it has JIT option %u twice", jit->names[i]);
        TRY(read_option(jit, jit->names[i], out, error));
    }
    return ptxjit_jit_check(out, error);
}

bool ptxjit_call_preserves_image(const load_call *self) {
    return self->image && number_of(&self->for_library, CU_BINARY_IS_PRESERVED);
}

static uint32_t log_room(const load_call *self, jit_option buffer, jit_option size) {
    return value_of(&self->jit, buffer) ? number_of(&self->jit, size) : 0;
}

bool ptxjit_call_wants_logs(const load_call *self) {
    return log_room(self, JIT_INFO_LOG_BUFFER, JIT_INFO_LOG_BUFFER_SIZE_BYTES) ||
           log_room(self, JIT_ERROR_LOG_BUFFER, JIT_ERROR_LOG_BUFFER_SIZE_BYTES);
}

static void write_results(const load_call *self, uint32_t room, const char *info_log,
                          float elapsed_ms) {
    void **wall_time = slot_of(&self->jit, JIT_WALL_TIME);
    if (wall_time)
        memcpy((void *)wall_time, &elapsed_ms, sizeof elapsed_ms);
    if (!room)
        return;
    /* The driver ends no log with a newline. */
    size_t size = strlen(info_log);
    size -= size > 0;
    size = size < room ? size : room - 1;
    (void)snprintf(value_of(&self->jit, JIT_INFO_LOG_BUFFER), size + 1, "%s", info_log);
    *slot_of(&self->jit, JIT_INFO_LOG_BUFFER_SIZE_BYTES) = (void *)size;
}

static cu_result load_empty(const load_call *self) {
    const option_list *jit = &self->jit, *others = &self->for_library;
    if (self->module)
        return ptxjit_next.module_load_with(self->module, EMPTY_MODULE, jit->count, jit->names,
                                            jit->values);
    return ptxjit_next.library_load(self->library, EMPTY_MODULE, jit->names, jit->values,
                                    jit->count, others->names, others->values, others->count);
}

cu_result ptxjit_call_load_stand_in(const load_call *self, const char *info_log,
                                    double elapsed_ms) {
    uint32_t room = log_room(self, JIT_INFO_LOG_BUFFER, JIT_INFO_LOG_BUFFER_SIZE_BYTES);
    /* The driver overwrites the logs' sizes, which the program's own load may yet need. */
    void *given[JIT_OPTION_COUNT];
    for (unsigned i = 0; i < self->jit.count; i++)
        given[i] = self->jit.values[i];
    cu_result result = load_empty(self);
    for (unsigned i = 0; result != CU_OK && i < self->jit.count; i++)
        if (self->jit.values[i] != given[i])
            self->jit.values[i] = given[i];
    if (result == CU_OK && info_log)
        write_results(self, room, info_log, (float)elapsed_ms);
    return result;
}
