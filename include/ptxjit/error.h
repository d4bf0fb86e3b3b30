/* Status codes, and the error object that explains one. */
#ifndef PTXJIT_ERROR_H
#define PTXJIT_ERROR_H

#include "base.h"

PTXJIT_BEGIN_DECLS

/**
 * What a call came to. Like every enum here it is a uint32_t with pinned values, and has four
 * functions: _try_from, _name, _from_name and _values. Later versions may add values.
 */
typedef uint32_t ptxjit_status;
enum {
    PTXJIT_STATUS_OK = 0,
    /** An argument is out of range or malformed. */
    PTXJIT_STATUS_INVALID_ARGUMENT = 1,
    /** A pointer that must not be NULL was. */
    PTXJIT_STATUS_NULL_ARGUMENT = 2,
    /** Host or device memory ran out. */
    PTXJIT_STATUS_OUT_OF_MEMORY = 3,
    /** A number is not a value of the enum. */
    PTXJIT_STATUS_UNKNOWN_VALUE = 4,
    /** A name is not one of the enum's. */
    PTXJIT_STATUS_UNKNOWN_NAME = 5,
    /** Options contradict each other, or cannot be applied where they were given. */
    PTXJIT_STATUS_OPTION_CONFLICT = 6,
    /** A file could not be read or written, or a program could not be started. */
    PTXJIT_STATUS_IO = 7,
    /** The input is not device code of a kind that the call takes, or is damaged. */
    PTXJIT_STATUS_INVALID_INPUT = 8,
    /** The PTX could not be parsed. */
    PTXJIT_STATUS_SYNTAX = 9,
    /** The input is larger or nested more deeply than the library takes. */
    PTXJIT_STATUS_LIMIT_EXCEEDED = 10,
    /** There is no kernel, variable or device of that name or number. */
    PTXJIT_STATUS_NOT_FOUND = 11,
    /** The compiler refused the code. The error holds its log. */
    PTXJIT_STATUS_COMPILE_FAILED = 12,
    /** No working ptxas, or fatbinary, was found. */
    PTXJIT_STATUS_NO_PTXAS = 13,
    /** The NVIDIA driver's library could not be opened. */
    PTXJIT_STATUS_NO_DRIVER = 14,
    /** The library that was opened is the CUDA toolkit's link-time stub. */
    PTXJIT_STATUS_STUB_DRIVER = 15,
    /** The driver sees no GPU. */
    PTXJIT_STATUS_NO_DEVICE = 16,
    /** The driver is older than CUDA 12.0, or than the PTX. */
    PTXJIT_STATUS_DRIVER_TOO_OLD = 17,
    /** The driver's PTX compiler is missing or switched off. */
    PTXJIT_STATUS_NO_JIT_COMPILER = 18,
    /** The process was forked after CUDA had started. */
    PTXJIT_STATUS_FORKED = 19,
    /** A launch does not fit its kernel. Nothing was launched. */
    PTXJIT_STATUS_INVALID_LAUNCH = 20,
    /** Any other failure of the driver. The error holds its CUresult. */
    PTXJIT_STATUS_DRIVER = 21,
    /** None of the input's images can run on the target. */
    PTXJIT_STATUS_NO_IMAGE = 22,
    /** A symbol is undefined or defined twice. */
    PTXJIT_STATUS_LINK_FAILED = 23,
    /** A C++ name fits several kernels. */
    PTXJIT_STATUS_AMBIGUOUS_NAME = 24,
    /** Every user can write to the cache folder. */
    PTXJIT_STATUS_UNTRUSTED_CACHE = 25,
    /** A progress callback asked to stop. */
    PTXJIT_STATUS_CANCELLED = 26,
    /** No working NVRTC, or nvJitLink, was found. */
    PTXJIT_STATUS_NO_NVRTC = 27,
    /** A template instance would get a second copy of a variable. */
    PTXJIT_STATUS_SHARED_VARIABLE = 28,
    /** An included file has changed since the module was loaded. */
    PTXJIT_STATUS_SOURCE_CHANGED = 29,
    /** No working nvcc, or no host compiler for it, was found. */
    PTXJIT_STATUS_NO_NVCC = 30,
};

/**
 * The story of one failure. A failing call stores one through its last argument, unless that is
 * NULL, without looking at what was there. A call that succeeds leaves it alone. Immutable.
 */
typedef struct ptxjit_error ptxjit_error;

/** The status that the failing call returned, or OUT_OF_MEMORY if there was no room to explain it.
 */
PTXJIT_API ptxjit_status ptxjit_error_status(const ptxjit_error *error);
/** All there is to show a person: the cause, the source line and the compiler's log. */
PTXJIT_API const char *ptxjit_error_message(const ptxjit_error *error);
/** The driver's CUresult, or 0 if the driver did not fail. */
PTXJIT_API uint32_t ptxjit_error_cuda_result(const ptxjit_error *error);
/** The compiler's log, with the line numbers of the user's file, or "". */
PTXJIT_API const char *ptxjit_error_log(const ptxjit_error *error);
/** The name of the source at fault, or "". */
PTXJIT_API const char *ptxjit_error_file(const ptxjit_error *error);
/** The line at fault, from 1, or 0 if there is none. */
PTXJIT_API uint32_t ptxjit_error_line(const ptxjit_error *error);
/** The byte within that line, from 1, or 0 if there is none. */
PTXJIT_API uint32_t ptxjit_error_column(const ptxjit_error *error);
/** Where the bytes at fault start in the input. 0 if there is no line. */
PTXJIT_API size_t ptxjit_error_start(const ptxjit_error *error);
/** Where they end. 0 if there is no line. */
PTXJIT_API size_t ptxjit_error_end(const ptxjit_error *error);
/**
 * Makes an error from `size` bytes of text, for code that passes its own failures on beside ours.
 * It is never NULL: without memory for it, it is one that says so.
 */
PTXJIT_API ptxjit_error *ptxjit_error_new(ptxjit_status status, const char *message, size_t size);
/** Gives one more handle to the same error, which is to be freed too. NULL gives NULL. */
PTXJIT_API ptxjit_error *ptxjit_error_share(ptxjit_error *error);
/** Frees an error. */
PTXJIT_API void ptxjit_error_free(ptxjit_error *error);

/** Checks that `number` is a ptxjit_status. */
PTXJIT_API ptxjit_status ptxjit_status_try_from(uint32_t number, ptxjit_status *out,
                                                ptxjit_error **error);
/** The value's name, such as "NotFound", or NULL for an unknown value. */
PTXJIT_API const char *ptxjit_status_name(ptxjit_status value);
/** Finds a value by its exact name. */
PTXJIT_API ptxjit_status ptxjit_status_from_name(const char *name, ptxjit_status *out,
                                                 ptxjit_error **error);
/** Every value, in a static array of `*count` elements. */
PTXJIT_API const ptxjit_status *ptxjit_status_values(size_t *count);

PTXJIT_END_DECLS

#endif
