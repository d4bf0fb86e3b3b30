/* The driver's JIT enums. Their values are those of cuda.h. */
#ifndef PTXJIT_JIT_ENUMS_H
#define PTXJIT_JIT_ENUMS_H

#include "error.h"

PTXJIT_BEGIN_DECLS

/** A compile target that the driver has a name for: CUjit_target. ptxjit_arch is the open form. */
typedef uint32_t ptxjit_target;
enum {
    PTXJIT_TARGET_COMPUTE_30 = 30,
    PTXJIT_TARGET_COMPUTE_32 = 32,
    PTXJIT_TARGET_COMPUTE_35 = 35,
    PTXJIT_TARGET_COMPUTE_37 = 37,
    PTXJIT_TARGET_COMPUTE_50 = 50,
    PTXJIT_TARGET_COMPUTE_52 = 52,
    PTXJIT_TARGET_COMPUTE_53 = 53,
    PTXJIT_TARGET_COMPUTE_60 = 60,
    PTXJIT_TARGET_COMPUTE_61 = 61,
    PTXJIT_TARGET_COMPUTE_62 = 62,
    PTXJIT_TARGET_COMPUTE_70 = 70,
    PTXJIT_TARGET_COMPUTE_72 = 72,
    PTXJIT_TARGET_COMPUTE_75 = 75,
    PTXJIT_TARGET_COMPUTE_80 = 80,
    PTXJIT_TARGET_COMPUTE_86 = 86,
    PTXJIT_TARGET_COMPUTE_87 = 87,
    PTXJIT_TARGET_COMPUTE_89 = 89,
    PTXJIT_TARGET_COMPUTE_90 = 90,
    PTXJIT_TARGET_COMPUTE_100 = 100,
    PTXJIT_TARGET_COMPUTE_103 = 103,
    PTXJIT_TARGET_COMPUTE_107 = 107,
    PTXJIT_TARGET_COMPUTE_110 = 110,
    PTXJIT_TARGET_COMPUTE_120 = 120,
    PTXJIT_TARGET_COMPUTE_121 = 121,
    PTXJIT_TARGET_COMPUTE_90A = 0x10000 + 90,
    PTXJIT_TARGET_COMPUTE_100A = 0x10000 + 100,
    PTXJIT_TARGET_COMPUTE_103A = 0x10000 + 103,
    PTXJIT_TARGET_COMPUTE_107A = 0x10000 + 107,
    PTXJIT_TARGET_COMPUTE_110A = 0x10000 + 110,
    PTXJIT_TARGET_COMPUTE_120A = 0x10000 + 120,
    PTXJIT_TARGET_COMPUTE_121A = 0x10000 + 121,
    PTXJIT_TARGET_COMPUTE_100F = 0x20000 + 100,
    PTXJIT_TARGET_COMPUTE_103F = 0x20000 + 103,
    PTXJIT_TARGET_COMPUTE_107F = 0x20000 + 107,
    PTXJIT_TARGET_COMPUTE_110F = 0x20000 + 110,
    PTXJIT_TARGET_COMPUTE_120F = 0x20000 + 120,
    PTXJIT_TARGET_COMPUTE_121F = 0x20000 + 121,
};

/** Checks that `number` is a ptxjit_target. */
PTXJIT_API ptxjit_status ptxjit_target_try_from(uint32_t number, ptxjit_target *out,
                                                ptxjit_error **error);
/** The value's name, such as "Compute90a", or NULL for an unknown value. */
PTXJIT_API const char *ptxjit_target_name(ptxjit_target value);
/** Finds a value by its exact name. */
PTXJIT_API ptxjit_status ptxjit_target_from_name(const char *name, ptxjit_target *out,
                                                 ptxjit_error **error);
/** Every value, in a static array of `*count` elements. */
PTXJIT_API const ptxjit_target *ptxjit_target_values(size_t *count);
/** The name in cuda.h, such as "CU_TARGET_COMPUTE_90A", or NULL for an unknown value. */
PTXJIT_API const char *ptxjit_target_driver_name(ptxjit_target value);

/** What to prefer when no cubin matches the GPU exactly: CUjit_fallback. */
typedef uint32_t ptxjit_fallback;
enum {
    PTXJIT_FALLBACK_PREFER_PTX = 0,
    PTXJIT_FALLBACK_PREFER_BINARY = 1,
};

/** Checks that `number` is a ptxjit_fallback. */
PTXJIT_API ptxjit_status ptxjit_fallback_try_from(uint32_t number, ptxjit_fallback *out,
                                                  ptxjit_error **error);
/** The value's name, such as "PreferPtx", or NULL for an unknown value. */
PTXJIT_API const char *ptxjit_fallback_name(ptxjit_fallback value);
/** Finds a value by its exact name. */
PTXJIT_API ptxjit_status ptxjit_fallback_from_name(const char *name, ptxjit_fallback *out,
                                                   ptxjit_error **error);
/** Every value, in a static array of `*count` elements. */
PTXJIT_API const ptxjit_fallback *ptxjit_fallback_values(size_t *count);
/** The name in cuda.h, such as "CU_PREFER_PTX", or NULL for an unknown value. */
PTXJIT_API const char *ptxjit_fallback_driver_name(ptxjit_fallback value);

/**
 * The strategies in the order of OpenJ9's CudaJitOptions.Fallback, which puts PreferBinary first.
 * An index into this array is an OpenJ9 ordinal, and never a ptxjit_fallback.
 */
PTXJIT_API const ptxjit_fallback *ptxjit_fallback_openj9_values(size_t *count);
/** The OpenJ9 ordinal of a strategy. */
PTXJIT_API ptxjit_status ptxjit_fallback_to_openj9_ordinal(ptxjit_fallback value, uint32_t *ordinal,
                                                           ptxjit_error **error);
/** The strategy with an OpenJ9 ordinal. */
PTXJIT_API ptxjit_status ptxjit_fallback_from_openj9_ordinal(uint32_t ordinal, ptxjit_fallback *out,
                                                             ptxjit_error **error);

/** How global loads use the L1 cache by default: CUjit_cacheMode. */
typedef uint32_t ptxjit_cache_mode;
enum {
    /** As the compiler sees fit. */
    PTXJIT_CACHE_MODE_OPTION_NONE = 0,
    /** Loads bypass L1. */
    PTXJIT_CACHE_MODE_OPTION_CG = 1,
    /** Loads are cached in L1. */
    PTXJIT_CACHE_MODE_OPTION_CA = 2,
};

/** Checks that `number` is a ptxjit_cache_mode. */
PTXJIT_API ptxjit_status ptxjit_cache_mode_try_from(uint32_t number, ptxjit_cache_mode *out,
                                                    ptxjit_error **error);
/** The value's name, such as "OptionCg", or NULL for an unknown value. */
PTXJIT_API const char *ptxjit_cache_mode_name(ptxjit_cache_mode value);
/** Finds a value by its exact name. */
PTXJIT_API ptxjit_status ptxjit_cache_mode_from_name(const char *name, ptxjit_cache_mode *out,
                                                     ptxjit_error **error);
/** Every value, in a static array of `*count` elements. */
PTXJIT_API const ptxjit_cache_mode *ptxjit_cache_mode_values(size_t *count);
/** The name in cuda.h, such as "CU_JIT_CACHE_OPTION_CG", or NULL for an unknown value. */
PTXJIT_API const char *ptxjit_cache_mode_driver_name(ptxjit_cache_mode value);

/** A form that device code comes in: CUjitInputType. */
typedef uint32_t ptxjit_input_type;
enum {
    PTXJIT_INPUT_TYPE_CUBIN = 0,
    PTXJIT_INPUT_TYPE_PTX = 1,
    PTXJIT_INPUT_TYPE_FATBINARY = 2,
    PTXJIT_INPUT_TYPE_OBJECT = 3,
    PTXJIT_INPUT_TYPE_LIBRARY = 4,
    PTXJIT_INPUT_TYPE_NVVM = 5,
};

/** Checks that `number` is a ptxjit_input_type. */
PTXJIT_API ptxjit_status ptxjit_input_type_try_from(uint32_t number, ptxjit_input_type *out,
                                                    ptxjit_error **error);
/** The value's name, such as "Ptx", or NULL for an unknown value. */
PTXJIT_API const char *ptxjit_input_type_name(ptxjit_input_type value);
/** Finds a value by its exact name. */
PTXJIT_API ptxjit_status ptxjit_input_type_from_name(const char *name, ptxjit_input_type *out,
                                                     ptxjit_error **error);
/** Every value, in a static array of `*count` elements. */
PTXJIT_API const ptxjit_input_type *ptxjit_input_type_values(size_t *count);
/** The name in cuda.h, such as "CU_JIT_INPUT_PTX", or NULL for an unknown value. */
PTXJIT_API const char *ptxjit_input_type_driver_name(ptxjit_input_type value);

PTXJIT_END_DECLS

#endif
