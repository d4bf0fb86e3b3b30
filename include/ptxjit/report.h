/* What a module has compiled, why, and how long it took. */
#ifndef PTXJIT_REPORT_H
#define PTXJIT_REPORT_H

#include "bundle.h"
#include "module.h"

PTXJIT_BEGIN_DECLS

/** Where a unit's machine code came from. */
typedef uint32_t ptxjit_origin;
enum {
    /** Nowhere: the compile failed. */
    PTXJIT_ORIGIN_FAILED = 0,
    /** The driver's compiler, or its cache. */
    PTXJIT_ORIGIN_DRIVER = 1,
    /** ptxas, or the compiler of CUDA C++, since the PTX is newer than the driver. */
    PTXJIT_ORIGIN_PTXAS = 2,
    /** The input, which held a cubin. */
    PTXJIT_ORIGIN_CUBIN = 3,
    /** The disk cache. */
    PTXJIT_ORIGIN_DISK_CACHE = 4,
};

/** Checks that `number` is a ptxjit_origin. */
PTXJIT_API ptxjit_status ptxjit_origin_try_from(uint32_t number, ptxjit_origin *out,
                                                ptxjit_error **error);
/** The value's name, such as "Driver", or NULL for an unknown value. */
PTXJIT_API const char *ptxjit_origin_name(ptxjit_origin value);
/** Finds a value by its exact name. */
PTXJIT_API ptxjit_status ptxjit_origin_from_name(const char *name, ptxjit_origin *out,
                                                 ptxjit_error **error);
/** Every value, in a static array of `*count` elements. */
PTXJIT_API const ptxjit_origin *ptxjit_origin_values(size_t *count);

/** A module's state at one moment. It is a copy, and does not keep the module alive. Immutable. */
typedef struct ptxjit_report ptxjit_report;
/** One unit that was compiled, or failed to. It belongs to its report. */
typedef struct ptxjit_unit_report ptxjit_unit_report;
/** One run of NVRTC, nvcc or nvJitLink, or the cache's entry for one. It belongs to what gave it.
 */
typedef struct ptxjit_compile_report ptxjit_compile_report;

/** Reports on the units whose compiles have ended so far. */
PTXJIT_API ptxjit_status ptxjit_module_report(const ptxjit_module *module, ptxjit_report **out,
                                              ptxjit_error **error);
/** Frees a report. */
PTXJIT_API void ptxjit_report_free(ptxjit_report *report);

/** The report, written out for a person. */
PTXJIT_API const char *ptxjit_report_text(const ptxjit_report *report);
/** The kind of image that was loaded. */
PTXJIT_API ptxjit_image_kind ptxjit_report_image_kind(const ptxjit_report *report);
/** The architecture that image was written for. Its number is 0 if that is not known. */
PTXJIT_API ptxjit_arch ptxjit_report_image_arch(const ptxjit_report *report);
/** Each image of the fatbin with why it was or was not chosen, a line each. "" without a fatbin. */
PTXJIT_API const char *ptxjit_report_selection(const ptxjit_report *report);
/** How many compiler options were set that do not apply, since a cubin was loaded. */
PTXJIT_API size_t ptxjit_report_inapplicable_option_count(const ptxjit_report *report);
/** The name of one, such as "max_registers", or NULL past the end. */
PTXJIT_API const char *ptxjit_report_inapplicable_option(const ptxjit_report *report, size_t index);
/** The mode in effect. It is whole, whatever was asked for, if the module cannot be cut. */
PTXJIT_API ptxjit_load_mode ptxjit_report_mode(const ptxjit_report *report);
/** Why that mode is in effect. */
PTXJIT_API const char *ptxjit_report_mode_reason(const ptxjit_report *report);
/** The time taken to read the text and decide its units. */
PTXJIT_API double ptxjit_report_outline_ms(const ptxjit_report *report);
/** The sum of the units' wall times. */
PTXJIT_API double ptxjit_report_wall_time_ms(const ptxjit_report *report);
/** The smallest of the units' thread counts, or 0 if there is none. */
PTXJIT_API uint32_t ptxjit_report_threads_per_block(const ptxjit_report *report);
/** The warnings about CUDA C++, if any, and the units' info logs, one after another. */
PTXJIT_API const char *ptxjit_report_info_log(const ptxjit_report *report);
/** The units' error logs, one after another. */
PTXJIT_API const char *ptxjit_report_error_log(const ptxjit_report *report);
/** How many units the report has. */
PTXJIT_API size_t ptxjit_report_unit_count(const ptxjit_report *report);
/** A unit, or NULL past the end. */
PTXJIT_API const ptxjit_unit_report *ptxjit_report_unit(const ptxjit_report *report, size_t index);

/** How many compiles of CUDA C++ the module has asked for. */
PTXJIT_API size_t ptxjit_report_compile_count(const ptxjit_report *report);
/** One of them, or NULL past the end. */
PTXJIT_API const ptxjit_compile_report *ptxjit_report_compile(const ptxjit_report *report,
                                                              size_t index);

/** What was made, for a person, such as "PTX of scale<float, 128>". */
PTXJIT_API const char *ptxjit_compile_report_subject(const ptxjit_compile_report *compile);
/** The compiler and its build. */
PTXJIT_API const char *ptxjit_compile_report_compiler(const ptxjit_compile_report *compile);
/** Why it was that compiler, for a person. */
PTXJIT_API const char *ptxjit_compile_report_reason(const ptxjit_compile_report *compile);
/**
 * The absolute path of a file that the compile read, or NULL past the end. The source comes first,
 * if it is a file. The list is the same when the result came from the cache.
 */
PTXJIT_API const char *ptxjit_compile_report_file(const ptxjit_compile_report *compile,
                                                  size_t index);
/** Whether the disk cache had the result, so that nothing was compiled. */
PTXJIT_API bool ptxjit_compile_report_from_cache(const ptxjit_compile_report *compile);
/** Why the disk cache did not keep the result, or "" if it did or is off. */
PTXJIT_API const char *ptxjit_compile_report_not_cached(const ptxjit_compile_report *compile);
/** The compiler's warnings, also when the result came from the cache. */
PTXJIT_API const char *ptxjit_compile_report_log(const ptxjit_compile_report *compile);
/** The time taken. */
PTXJIT_API double ptxjit_compile_report_elapsed_ms(const ptxjit_compile_report *compile);

/** How many kernels the unit holds. */
PTXJIT_API size_t ptxjit_unit_report_kernel_count(const ptxjit_unit_report *unit);
/** A kernel's name, or NULL past the end. */
PTXJIT_API const char *ptxjit_unit_report_kernel(const ptxjit_unit_report *unit, size_t index);
/** What keeps its kernels together, as ptxjit_source_unit_joins tells. It belongs to the report. */
PTXJIT_API const ptxjit_joins *ptxjit_unit_report_joins(const ptxjit_unit_report *unit);
/** The size of the unit's PTX in bytes, or 0 for a cubin. */
PTXJIT_API size_t ptxjit_unit_report_ptx_size(const ptxjit_unit_report *unit);
/** Where its machine code came from. */
PTXJIT_API ptxjit_origin ptxjit_unit_report_origin(const ptxjit_unit_report *unit);
/** The compiler, such as "ptxas 13.0.88", of a unit from ptxas or the disk cache, or "". */
PTXJIT_API const char *ptxjit_unit_report_compiler(const ptxjit_unit_report *unit);
/** The .version that the driver was given in place of a newer one, as 10 * major + minor, or 0. */
PTXJIT_API uint32_t ptxjit_unit_report_lowered_version(const ptxjit_unit_report *unit);
/** What was done out of the ordinary for this unit and why, a line each, or "". */
PTXJIT_API const char *ptxjit_unit_report_notes(const ptxjit_unit_report *unit);
/** The time taken to write the unit out and compile it. */
PTXJIT_API double ptxjit_unit_report_elapsed_ms(const ptxjit_unit_report *unit);
/** CU_JIT_WALL_TIME: the compiler's own time, which is 0 when the driver's cache had the code. */
PTXJIT_API double ptxjit_unit_report_wall_time_ms(const ptxjit_unit_report *unit);
/** The block size that the compiler aimed for, or 0 without the threads_per_block option. */
PTXJIT_API uint32_t ptxjit_unit_report_threads_per_block(const ptxjit_unit_report *unit);
/** The compiler's warnings and remarks, with the line numbers of the user's file. */
PTXJIT_API const char *ptxjit_unit_report_info_log(const ptxjit_unit_report *unit);
/** The compiler's errors, with the line numbers of the user's file. */
PTXJIT_API const char *ptxjit_unit_report_error_log(const ptxjit_unit_report *unit);

PTXJIT_END_DECLS

#endif
