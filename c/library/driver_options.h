/* Options in the form that the driver takes, with room for what it writes back. */
#ifndef PTXJIT_LIBRARY_DRIVER_OPTIONS_H
#define PTXJIT_LIBRARY_DRIVER_OPTIONS_H

#include "compile/options.h"

/* The driver may use it for as long as the library or link state that it was given for lives. */
typedef struct driver_options {
    unsigned count;
    unsigned names[JIT_OPTION_COUNT];
    void *values[JIT_OPTION_COUNT];
    uint32_t log_size;
    char logs[];
} driver_options;

/* For free(). NULL if memory ran out. */
driver_options *ptxjit_driver_options_new(const jit_settings *jit);

span ptxjit_driver_info_log(const driver_options *self);
/* A NUL follows it. */
span ptxjit_driver_error_log(const driver_options *self);
double ptxjit_driver_wall_time_ms(const driver_options *self);
/* 0 unless that option was set. */
uint32_t ptxjit_driver_threads_per_block(const driver_options *self);

/* Appends what a failure means, and which options an older driver may not know. */
void ptxjit_driver_options_explain(text_buffer *out, const driver_options *self, unsigned result);

#endif
