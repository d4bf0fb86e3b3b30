/* GPU architectures, including those newer than this library. */
#ifndef PTXJIT_ARCH_H
#define PTXJIT_ARCH_H

#include "jit_enums.h"

PTXJIT_BEGIN_DECLS

/** An architecture such as sm_90a. A plain value, whose layout never changes. */
typedef struct ptxjit_arch {
    /** Ten times the major compute capability, plus the minor one. */
    uint32_t number;
    /** 0, or a lower-case letter: 'a' for this chip alone, 'f' for its family. */
    uint32_t suffix;
} ptxjit_arch;

/** Enough room for any architecture's name and its NUL. */
#define PTXJIT_ARCH_NAME_SIZE 16

/**
 * Reads "sm_90", "sm90", "compute_90", "90" or "9.0", in either case and with an optional suffix.
 * PyTorch's "+PTX" and CMake's "-real" and "-virtual" may follow, and change nothing.
 */
PTXJIT_API ptxjit_status ptxjit_arch_parse(const char *text, ptxjit_arch *out,
                                           ptxjit_error **error);
/**
 * Reads targets with commas, semicolons or spaces between, such as "8.6;9.0+PTX", leaving out
 * repeats. "native" stands for this machine's GPUs, and starts the driver. A suffix must be 'a' or
 * 'f'. It fails if there is no target, or more than `capacity`.
 */
PTXJIT_API ptxjit_status ptxjit_arch_parse_list(const char *text, ptxjit_arch *out, size_t capacity,
                                                size_t *count, ptxjit_error **error);
/** Writes a name like "sm_90a" to `name`, which holds PTXJIT_ARCH_NAME_SIZE bytes, and returns it.
 */
PTXJIT_API const char *ptxjit_arch_name(ptxjit_arch arch, char *name);
/** The architecture that a target stands for. Fails only if `target` is not one. */
PTXJIT_API ptxjit_status ptxjit_arch_from_target(ptxjit_target target, ptxjit_arch *out,
                                                 ptxjit_error **error);
/** The target for an architecture. Fails if this version of the library has none for it. */
PTXJIT_API ptxjit_status ptxjit_arch_to_target(ptxjit_arch arch, ptxjit_target *out,
                                               ptxjit_error **error);

PTXJIT_END_DECLS

#endif
