/* The shim's hooks, held against cuda.h. tests/shim/hooked checks that none is missing. */
#include "unit_test.h"

#include "shim/calls.h"

#define CUDA_ENABLE_DEPRECATED
#include <cuda.h>

#define STRING(text) #text
#define EXPANDED(symbol) STRING(symbol)

TEST(every_hook_has_the_type_and_symbol_of_the_header) {
/* NOLINTBEGIN(bugprone-macro-parentheses): the parameters are part of a declarator */
#define CHECK(field, symbol, since, parameters, arguments)                                         \
    assert_true(__builtin_types_compatible_p(cu_result(*) parameters, __typeof__(&(symbol))));     \
    assert_string_equal(#symbol, EXPANDED(symbol));
    /* NOLINTEND(bugprone-macro-parentheses) */
    HANDLE_CALLS(CHECK)
    CONTEXT_CALLS(CHECK)
    ATTRIBUTE_CALLS(CHECK)
    assert_true(__builtin_types_compatible_p(__typeof__(ptxjit_next.address),
                                             __typeof__(&cuGetProcAddress_v2)));
}

RUN_UNIT_TESTS(cmocka_unit_test(every_hook_has_the_type_and_symbol_of_the_header))
