#include "jit_options.h"

#include <stdio.h>
#include <string.h>

enum {
    MAX_THREADS = 1024
};

static const float wall_time_ms = 1.5F;

static void **slot(const jit_options *self, CUjit_option key) {
    for (unsigned i = 0; i < self->count; i++) {
        if (self->keys[i] == key) {
            return &self->values[i];
        }
    }
    return NULL;
}

static uintptr_t scalar(const jit_options *self, CUjit_option key) {
    void **value = slot(self, key);
    return value ? (uintptr_t)*value : 0;
}

static void set_scalar(const jit_options *self, CUjit_option key, uintptr_t scalar_value) {
    void **value = slot(self, key);
    if (value) {
        memcpy((void *)value, &scalar_value, sizeof scalar_value);
    }
}

CUresult jit_options_check(const jit_options *self) {
    for (unsigned i = 0; i < self->count; i++) {
        if ((unsigned)self->keys[i] >= CU_JIT_NUM_OPTIONS) {
            return CUDA_ERROR_INVALID_VALUE;
        }
    }
    bool no_registers = slot(self, CU_JIT_MAX_REGISTERS) && !scalar(self, CU_JIT_MAX_REGISTERS);
    bool conflict = slot(self, CU_JIT_TARGET) && slot(self, CU_JIT_THREADS_PER_BLOCK);
    return no_registers || conflict ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS;
}

bool jit_options_target_is_foreign(const jit_options *self) {
    uintptr_t target = scalar(self, CU_JIT_TARGET);
    return target && target != CU_TARGET_COMPUTE_90 && target != CU_TARGET_COMPUTE_90A;
}

/* Returns the room that the log had. */
static size_t write_log(const jit_options *self, CUjit_option buffer_key, CUjit_option size_key,
                        const char *text) {
    void **buffer = slot(self, buffer_key);
    size_t room = buffer ? scalar(self, size_key) : 0;
    if (room > 0) {
        (void)snprintf(*buffer, room, "%s", text);
        set_scalar(self, size_key, strlen(*buffer));
    }
    return room;
}

static void describe_kernels(const program *compiled, char *log, size_t room) {
    for (const symbol *each = compiled->symbols; each; each = each->next) {
        size_t used = strlen(log);
        if (each->kind == SYMBOL_KERNEL) {
            (void)snprintf(log + used, room - used,
                           "%sptxas info    : Compiling entry function '%s' for 'sm_90'",
                           used ? "\n" : "", each->name);
        }
    }
}

void jit_options_write_results(jit_options *self, const program *compiled) {
    char info[2 * PROGRAM_LOG_SIZE];
    memcpy(info, compiled->warnings, sizeof compiled->warnings);
    if (scalar(self, CU_JIT_LOG_VERBOSE) && compiled->result == CUDA_SUCCESS) {
        describe_kernels(compiled, info, sizeof info);
    }
    self->info_room =
        write_log(self, CU_JIT_INFO_LOG_BUFFER, CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES, info);
    self->error_room = write_log(self, CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES,
                                 compiled->errors);

    uint32_t time_bits = 0;
    memcpy(&time_bits, &wall_time_ms, sizeof time_bits);
    set_scalar(self, CU_JIT_WALL_TIME, time_bits);
    if (scalar(self, CU_JIT_THREADS_PER_BLOCK) > MAX_THREADS) {
        set_scalar(self, CU_JIT_THREADS_PER_BLOCK, MAX_THREADS);
    }
}

static void touch(const volatile void *memory, size_t size) {
    const volatile char *bytes = memory;
    if (size > 0) {
        (void)bytes[0];
        (void)bytes[size - 1];
    }
}

void jit_options_touch(const jit_options *self) {
    touch(self->keys, self->count * sizeof *self->keys);
    touch((const void *)self->values, self->count * sizeof *self->values);
    void **info = slot(self, CU_JIT_INFO_LOG_BUFFER);
    if (info) {
        touch(*info, self->info_room);
    }
    void **errors = slot(self, CU_JIT_ERROR_LOG_BUFFER);
    if (errors) {
        touch(*errors, self->error_room);
    }
}
