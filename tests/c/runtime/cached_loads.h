/* Loading through a disk cache of the test's own. */
#ifndef TEST_RUNTIME_CACHED_LOADS_H
#define TEST_RUNTIME_CACHED_LOADS_H

#include "harness.h"
#include "support/caches.h"

/** A RUNTIME_TEST that is also a CACHE_TEST. */
#define CACHED_TEST(test) cmocka_unit_test_setup_teardown(test, cached_set_up, cached_tear_down)

/** The ways to a kernel: the three load modes, and this one. */
enum {
    BY_PREFETCH = 3,
    WAY_COUNT
};

int cached_set_up(void **state);
int cached_tear_down(void **state);

/** Warms ptx_with_value for all ways, which may take a second entry for the whole module. */
void warm_all_ways(unsigned value);
/** Loads ptx_with_value, checks that it is the right code, and returns its unit's report. */
const ptxjit_unit_report *load_value(unsigned value, const ptxjit_options *options);
const ptxjit_unit_report *load_value_by(unsigned value, size_t way);

/** Expects an origin, and notes that hold some words, or no notes for NULL. */
#define EXPECT_UNIT(unit, origin, words)                                                           \
    expect_unit(unit, PTXJIT_ORIGIN_##origin, words, __FILE__, __LINE__)
void expect_unit(const ptxjit_unit_report *unit, ptxjit_origin origin, const char *words,
                 const char *file, int line);

#endif
