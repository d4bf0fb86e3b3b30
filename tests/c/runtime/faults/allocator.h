/* Stands between the static library and the C library's allocators, by the linker's --wrap. */
#ifndef TEST_FAULTS_ALLOCATOR_H
#define TEST_FAULTS_ALLOCATOR_H

#include <stdbool.h>
#include <stddef.h>

/** Whether this thread's allocations are the test's own, which are neither counted nor failed. */
void allocator_spare_thread(bool spare);
/** Starts counting anew, and fails the allocation at this place, from 1. A new thread is one. */
void allocator_fail_at(size_t place);
/** The function that was made to fail, or NULL. */
const char *allocator_failed_call(void);
/** How many of the blocks that were counted have not been freed. */
size_t allocator_live(void);

#endif
