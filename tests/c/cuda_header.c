/* Our declarations of the driver, held against NVIDIA's own header. */
#include "unit_test.h"

#include "compile/options.h"
#include "driver/api.h"

#include <cuda.h>

#define STRING(text) #text
#define EXPANDED(symbol) STRING(symbol)

TEST(every_function_has_the_type_and_symbol_of_the_header) {
    driver_api api;
    /* cuda.h renames an outdated symbol with a macro, so an exact one expands to itself. */
#define CHECK(field, symbol, parameters)                                                           \
    assert_true(__builtin_types_compatible_p(__typeof__(api.field), __typeof__(&(symbol))));       \
    assert_string_equal(#symbol, EXPANDED(symbol));
    DRIVER_FUNCTIONS(CHECK)
#undef CHECK
}

TEST(every_constant_has_the_value_of_the_header) {
#define CHECK(name, cuda_name, value) assert_int_equal(name, cuda_name);
    DRIVER_CONSTANTS(CHECK)
#undef CHECK
}

TEST(every_jit_option_has_the_number_of_the_header) {
#define CHECK(name) assert_int_equal(name, CU_##name)
    CHECK(JIT_MAX_REGISTERS);
    CHECK(JIT_THREADS_PER_BLOCK);
    CHECK(JIT_WALL_TIME);
    CHECK(JIT_INFO_LOG_BUFFER);
    CHECK(JIT_INFO_LOG_BUFFER_SIZE_BYTES);
    CHECK(JIT_ERROR_LOG_BUFFER);
    CHECK(JIT_ERROR_LOG_BUFFER_SIZE_BYTES);
    CHECK(JIT_OPTIMIZATION_LEVEL);
    CHECK(JIT_TARGET_FROM_CUCONTEXT);
    CHECK(JIT_TARGET);
    CHECK(JIT_FALLBACK_STRATEGY);
    CHECK(JIT_GENERATE_DEBUG_INFO);
    CHECK(JIT_LOG_VERBOSE);
    CHECK(JIT_GENERATE_LINE_INFO);
    CHECK(JIT_CACHE_MODE);
    CHECK(JIT_POSITION_INDEPENDENT_CODE);
    CHECK(JIT_MIN_CTA_PER_SM);
    CHECK(JIT_MAX_THREADS_PER_BLOCK);
    CHECK(JIT_OVERRIDE_DIRECTIVE_VALUES);
    CHECK(JIT_SPLIT_COMPILE);
#undef CHECK
    assert_int_equal(JIT_OPTION_COUNT, CU_JIT_NUM_OPTIONS);
}

typedef struct named_value {
    uint32_t value;
    const char *name;
} named_value;

#define ROW(name)                                                                                  \
    { name, #name }

static void check_enum(const named_value *rows, size_t row_count,
                       const uint32_t *(*values)(size_t *), const char *(*driver_name)(uint32_t)) {
    size_t count = 0;
    values(&count);
    assert_int_equal(count, row_count);
    for (size_t i = 0; i < row_count; i++) {
        assert_non_null(driver_name(rows[i].value));
        assert_string_equal(driver_name(rows[i].value), rows[i].name);
    }
}

TEST(the_jit_enums_have_the_values_and_names_of_the_header) {
    static const named_value targets[] = {
        ROW(CU_TARGET_COMPUTE_30),   ROW(CU_TARGET_COMPUTE_32),   ROW(CU_TARGET_COMPUTE_35),
        ROW(CU_TARGET_COMPUTE_37),   ROW(CU_TARGET_COMPUTE_50),   ROW(CU_TARGET_COMPUTE_52),
        ROW(CU_TARGET_COMPUTE_53),   ROW(CU_TARGET_COMPUTE_60),   ROW(CU_TARGET_COMPUTE_61),
        ROW(CU_TARGET_COMPUTE_62),   ROW(CU_TARGET_COMPUTE_70),   ROW(CU_TARGET_COMPUTE_72),
        ROW(CU_TARGET_COMPUTE_75),   ROW(CU_TARGET_COMPUTE_80),   ROW(CU_TARGET_COMPUTE_86),
        ROW(CU_TARGET_COMPUTE_87),   ROW(CU_TARGET_COMPUTE_89),   ROW(CU_TARGET_COMPUTE_90),
        ROW(CU_TARGET_COMPUTE_100),  ROW(CU_TARGET_COMPUTE_103),  ROW(CU_TARGET_COMPUTE_110),
        ROW(CU_TARGET_COMPUTE_120),  ROW(CU_TARGET_COMPUTE_121),  ROW(CU_TARGET_COMPUTE_90A),
        ROW(CU_TARGET_COMPUTE_100A), ROW(CU_TARGET_COMPUTE_103A), ROW(CU_TARGET_COMPUTE_110A),
        ROW(CU_TARGET_COMPUTE_120A), ROW(CU_TARGET_COMPUTE_121A), ROW(CU_TARGET_COMPUTE_100F),
        ROW(CU_TARGET_COMPUTE_103F), ROW(CU_TARGET_COMPUTE_110F), ROW(CU_TARGET_COMPUTE_120F),
        ROW(CU_TARGET_COMPUTE_121F),
    };
    check_enum(targets, COUNT_OF(targets), ptxjit_target_values, ptxjit_target_driver_name);
    static const named_value fallbacks[] = {
        ROW(CU_PREFER_PTX),
        ROW(CU_PREFER_BINARY),
    };
    check_enum(fallbacks, COUNT_OF(fallbacks), ptxjit_fallback_values, ptxjit_fallback_driver_name);
    static const named_value cache_modes[] = {
        ROW(CU_JIT_CACHE_OPTION_NONE),
        ROW(CU_JIT_CACHE_OPTION_CG),
        ROW(CU_JIT_CACHE_OPTION_CA),
    };
    check_enum(cache_modes, COUNT_OF(cache_modes), ptxjit_cache_mode_values,
               ptxjit_cache_mode_driver_name);
    static const named_value input_types[] = {
        ROW(CU_JIT_INPUT_CUBIN),  ROW(CU_JIT_INPUT_PTX),     ROW(CU_JIT_INPUT_FATBINARY),
        ROW(CU_JIT_INPUT_OBJECT), ROW(CU_JIT_INPUT_LIBRARY), ROW(CU_JIT_INPUT_NVVM),
    };
    check_enum(input_types, COUNT_OF(input_types), ptxjit_input_type_values,
               ptxjit_input_type_driver_name);
}

TEST(array_formats_have_the_values_of_the_header) {
#define CHECK(name) assert_int_equal(PTXJIT_ARRAY_FORMAT_##name, CU_AD_FORMAT_##name)
    CHECK(UNSIGNED_INT8);
    CHECK(UNSIGNED_INT16);
    CHECK(UNSIGNED_INT32);
    CHECK(SIGNED_INT8);
    CHECK(SIGNED_INT16);
    CHECK(SIGNED_INT32);
    CHECK(HALF);
    CHECK(FLOAT);
#undef CHECK
}

RUN_TESTS(T(every_function_has_the_type_and_symbol_of_the_header),
          T(every_constant_has_the_value_of_the_header),
          T(every_jit_option_has_the_number_of_the_header),
          T(the_jit_enums_have_the_values_and_names_of_the_header),
          T(array_formats_have_the_values_of_the_header))
