#include "allocator.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>

enum {
    MAX_LIVE = 1 << 14
};

static _Thread_local bool spared;
static atomic_size_t count, failing_place;
static const char *_Atomic failed_call;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static uintptr_t live[MAX_LIVE];
static atomic_size_t live_count;

void allocator_spare_thread(bool spare) {
    spared = spare;
}

void allocator_fail_at(size_t place) {
    failing_place = place;
    failed_call = NULL;
    count = live_count = 0;
}

const char *allocator_failed_call(void) {
    return failed_call;
}

size_t allocator_live(void) {
    return live_count;
}

static bool must_fail(const char *function) {
    if (spared || ++count != failing_place) {
        return false;
    }
    failed_call = function;
    errno = ENOMEM;
    return true;
}

static void *remember(void *block) {
    if (block && !spared) {
        pthread_mutex_lock(&lock);
        if (live_count == MAX_LIVE) {
            abort();
        }
        live[live_count++] = (uintptr_t)block;
        pthread_mutex_unlock(&lock);
    }
    return block;
}

static void forget(const void *block) {
    pthread_mutex_lock(&lock);
    for (size_t i = block ? live_count : 0; i--;) {
        if (live[i] == (uintptr_t)block) {
            live[i] = live[--live_count];
            break;
        }
    }
    pthread_mutex_unlock(&lock);
}

#define WRAP(type, name, parameters)                                                               \
    type real_##name parameters __asm__("__real_" #name);                                          \
    type wrap_##name parameters __asm__("__wrap_" #name);                                          \
    type wrap_##name parameters

WRAP(void *, malloc, (size_t size)) {
    return must_fail("malloc") ? NULL : remember(real_malloc(size));
}

WRAP(void *, calloc, (size_t elements, size_t size)) {
    return must_fail("calloc") ? NULL : remember(real_calloc(elements, size));
}

WRAP(void *, realloc, (void *block, size_t size)) {
    if (must_fail("realloc")) {
        return NULL;
    }
    forget(block);
    return remember(real_realloc(block, size));
}

WRAP(char *, strdup, (const char *text)) {
    return must_fail("strdup") ? NULL : remember(real_strdup(text));
}

WRAP(char *, strndup, (const char *text, size_t size)) {
    return must_fail("strndup") ? NULL : remember(real_strndup(text, size));
}

WRAP(char *, realpath, (const char *path, char *room)) {
    if (room) {
        return real_realpath(path, room);
    }
    return must_fail("realpath") ? NULL : remember(real_realpath(path, NULL));
}

WRAP(int, posix_memalign, (void **block, size_t alignment, size_t size)) {
    int failure =
        must_fail("posix_memalign") ? ENOMEM : real_posix_memalign(block, alignment, size);
    remember(failure ? NULL : *block);
    return failure;
}

WRAP(int, pthread_create,
     (pthread_t * thread, const pthread_attr_t *attributes, void *(*run)(void *), void *argument)) {
    return must_fail("pthread_create") ? EAGAIN
                                       : real_pthread_create(thread, attributes, run, argument);
}

WRAP(void, free, (void *block)) {
    forget(block);
    real_free(block);
}
