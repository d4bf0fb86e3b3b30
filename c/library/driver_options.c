#include "library/driver_options.h"

#include "driver/driver.h"

#include <stdlib.h>

static void add_pointer(driver_options *self, jit_option option, void *value) {
    self->names[self->count] = option;
    self->values[self->count++] = value;
}

/* The driver takes a number in the pointer's place, and writes some back there. */
static void add_number(driver_options *self, jit_option option, uint32_t value) {
    add_pointer(self, option, (void *)(uintptr_t)value);
}

static uint32_t number_of(const driver_options *self, jit_option option) {
    for (unsigned place = 0; place < self->count; place++)
        if (self->names[place] == option)
            return (uint32_t)(uintptr_t)self->values[place];
    return 0;
}

driver_options *ptxjit_driver_options_new(const jit_settings *jit) {
    /* Not calloc: the logs' pages cost nothing until they are written to. */
    driver_options *self = malloc(sizeof *self + 2 * (size_t)jit->log_size + 1);
    if (!self)
        return NULL;
    *self = (driver_options){.log_size = jit->log_size};
    self->logs[0] = self->logs[jit->log_size] = self->logs[2 * (size_t)jit->log_size] = '\0';
    add_pointer(self, JIT_INFO_LOG_BUFFER, self->logs);
    add_number(self, JIT_INFO_LOG_BUFFER_SIZE_BYTES, jit->log_size);
    add_pointer(self, JIT_ERROR_LOG_BUFFER, self->logs + jit->log_size);
    add_number(self, JIT_ERROR_LOG_BUFFER_SIZE_BYTES, jit->log_size);
    add_number(self, JIT_WALL_TIME, 0);
    for (jit_option option = 0; option < JIT_OPTION_COUNT; option++)
        if (jit->is_set[option])
            add_number(self, option, jit->value[option]);
    return self;
}

span ptxjit_driver_info_log(const driver_options *self) {
    return (span){self->logs, strnlen(self->logs, self->log_size)};
}

span ptxjit_driver_error_log(const driver_options *self) {
    const char *log = self->logs + self->log_size;
    return (span){log, strnlen(log, self->log_size)};
}

double ptxjit_driver_wall_time_ms(const driver_options *self) {
    uint32_t bits = number_of(self, JIT_WALL_TIME);
    float wall_time = 0;
    memcpy(&wall_time, &bits, sizeof wall_time);
    return wall_time;
}

uint32_t ptxjit_driver_threads_per_block(const driver_options *self) {
    return number_of(self, JIT_THREADS_PER_BLOCK);
}

void ptxjit_driver_options_explain(text_buffer *out, const driver_options *self, unsigned result) {
    ptxjit_driver_explain(out, result);
    for (unsigned place = 0; result == CU_INVALID_VALUE && place < self->count; place++)
        if (self->names[place] >= JIT_POSITION_INDEPENDENT_CODE)
            ptxjit_text_printf(out, "; the driver may be too old for the option %s",
                               ptxjit_jit_option_name(self->names[place]));
}
