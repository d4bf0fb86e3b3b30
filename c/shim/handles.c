#include "shim/handles.h"

enum {
    BUCKET_BITS = 10
};

/* Never held across a call into the driver. */
static os_mutex lock = OS_MUTEX_INIT;
static known_handle *buckets[1 << BUCKET_BITS];
static _Atomic uint64_t additions;

/* The link that points to a handle's record, or else the last of its bucket. */
static known_handle **link_to(const void *handle) {
    known_handle **link = &buckets[(uintptr_t)handle * 0x9E3779B97F4A7C15U >> (64 - BUCKET_BITS)];
    while (*link && (*link)->handle != handle)
        link = &(*link)->next;
    return link;
}

static void move_to(known_handle **list, known_handle **link) {
    known_handle *moved = *link;
    *link = moved->next;
    moved->next = *list;
    *list = moved;
}

/* Those of a library, or if that is NULL, those that a context had before a moment. */
static void move_modules_to(known_handle **list, const sliced_module *of_library,
                            cu_context context, uint64_t before) {
    mutex_lock(&lock);
    for (size_t i = 0; i < COUNT_OF(buckets); i++) {
        for (known_handle **link = &buckets[i]; *link;) {
            const known_handle *each = *link;
            if (of_library ? each->sliced == of_library
                           : each->context == context && each->added_at < before)
                move_to(list, link);
            else
                link = &(*link)->next;
        }
    }
    mutex_unlock(&lock);
}

static void free_records(known_handle *list) {
    while (list) {
        known_handle *record = list;
        list = record->next;
        if (record->kind == SLICED_MODULE || record->kind == SLICED_LIBRARY)
            ptxjit_sliced_release(record->sliced);
        ptxjit_passed_free(record->passed);
        free(record->own_image);
        free(record);
    }
}

static void insert(known_handle *record) {
    known_handle *replaced = NULL;
    mutex_lock(&lock);
    known_handle **link = link_to(record->handle);
    if (*link)
        move_to(&replaced, link);
    record->next = *link;
    *link = record;
    mutex_unlock(&lock);
    free_records(replaced);
}

known_handle *ptxjit_handle_new(known_handle facts) {
    known_handle *record = malloc(sizeof *record);
    if (record)
        *record = facts;
    return record;
}

void ptxjit_handles_add(known_handle *record, void *handle) {
    record->handle = handle;
    record->added_at = additions++;
    insert(record);
}

bool ptxjit_handles_exist(void) {
    return additions > 0;
}

uint64_t ptxjit_handles_now(void) {
    return additions;
}

known_handle ptxjit_handles_find(const void *handle) {
    if (!ptxjit_handles_exist())
        return (known_handle){0};
    mutex_lock(&lock);
    const known_handle *record = *link_to(handle);
    known_handle facts = record ? *record : (known_handle){0};
    mutex_unlock(&lock);
    return facts;
}

known_handle *ptxjit_handles_take(const void *handle) {
    if (!ptxjit_handles_exist())
        return NULL;
    known_handle *taken = NULL;
    mutex_lock(&lock);
    known_handle **link = link_to(handle);
    if (*link)
        move_to(&taken, link);
    mutex_unlock(&lock);
    if (taken && taken->kind == SLICED_LIBRARY)
        move_modules_to(&taken, taken->sliced, NULL, 0);
    return taken;
}

cu_result ptxjit_handles_settle(known_handle *taken, cu_result unloading) {
    while (taken && unloading != CU_OK) {
        known_handle *record = taken;
        taken = record->next;
        insert(record);
    }
    free_records(taken);
    return unloading;
}

void ptxjit_handles_forget(const void *handle) {
    free_records(ptxjit_handles_take(handle));
}

void ptxjit_handles_move_context(cu_context from, cu_context to) {
    mutex_lock(&lock);
    for (size_t i = 0; i < COUNT_OF(buckets); i++)
        for (known_handle *each = buckets[i]; each; each = each->next)
            if (each->context == from)
                each->context = to;
    mutex_unlock(&lock);
}

void ptxjit_handles_forget_context(cu_context context, uint64_t before) {
    known_handle *ended = NULL;
    if (context && before)
        move_modules_to(&ended, NULL, context, before);
    free_records(ended);
}

bool ptxjit_handles_select(bool (*wanted)(const sliced_module *, const void *), const void *data,
                           handle_list *out) {
    bool listed = true;
    mutex_lock(&lock);
    for (size_t i = 0; i < COUNT_OF(buckets); i++)
        for (const known_handle *each = buckets[i]; listed && each; each = each->next)
            if (each->sliced && wanted(each->sliced, data) && (listed = VECTOR_PUSH(out, *each)))
                refcount_retain(&each->sliced->owners);
    mutex_unlock(&lock);
    return listed;
}

void ptxjit_handle_list_free(handle_list *list) {
    for (size_t i = 0; i < list->count; i++)
        ptxjit_sliced_release(list->items[i].sliced);
    free(list->items);
}
