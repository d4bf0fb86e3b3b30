/* A disk cache of the test's own. What is returned is owned. */
#ifndef TEST_SUPPORT_CACHES_H
#define TEST_SUPPORT_CACHES_H

#include "scratch.h"

#define SM(number) ((ptxjit_arch){number, 0})
/** A CMocka test with a scratch folder, where the environment puts the cache and the home folder.
 */
#define CACHE_TEST(test) cmocka_unit_test_setup_teardown(test, cache_set_up, cache_tear_down)

int cache_set_up(void **state);
int cache_tear_down(void **state);

const char *cache_folder(void);
/** How many files the folder has, of any name. */
size_t cache_file_count(void);
/** The path of the entry that holds these words. */
const char *entry_with(const char *words);

/** One unit, whose kernel `k` reads the variable `value`. That tells which code was loaded. */
const char *ptx_with_value(unsigned value);

const char *real_ptxas(void);
/** A stand-in that claims a version, and gives the same cubin for any PTX. */
const char *quick_ptxas(const char *version);

/** What the latest warming came to. */
extern ptxjit_warm_counts warmed;
ptxjit_status warm_bytes(file_bytes input, const ptxjit_options *options,
                         const ptxjit_arch *targets, size_t count);
ptxjit_status try_warm(const char *text, const ptxjit_options *options, ptxjit_arch target);
/** Warms for the test driver's sm_90, and returns how many units were compiled. */
size_t warm(const char *text, const ptxjit_options *options);
ptxjit_status try_clear(size_t *removed);

#endif
