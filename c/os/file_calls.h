/*
 * A log of what a compiler asked of the file system. Each record is a letter, the file's stamp at
 * that moment in 16 hex digits, the path as it was asked for, and a NUL.
 */
#ifndef PTXJIT_OS_FILE_CALLS_H
#define PTXJIT_OS_FILE_CALLS_H

#include <inttypes.h>

typedef enum file_call {
    /* It only asked whether the file exists. */
    CALL_LOOKED = 'l',
    CALL_OPENED = 'o',
    CALL_RAN = 'r',
    /* It asked for the time of day. There is no path. */
    CALL_CLOCK = 'c'
} file_call;

#define FILE_CALL_FORMAT "%c%016" PRIx64 "%s"
#define FILE_CALL_PATH_START 17

/* What is not a regular file has the stamp 0. */
static inline uint64_t file_stamp(uint64_t changed_ns, uint64_t size) {
    return (changed_ns + size * 0x9E3779B97F4A7C15U) | 1;
}

/* It names the log for the library that is preloaded into a watched program. */
#define FILE_CALLS_VARIABLE "PTXJIT_FILE_CALLS"

#endif
