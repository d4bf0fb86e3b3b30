#include "sweep.h"

#include "allocator.h"

#include "support/entry_format.h"

#include <dirent.h>
#include <sys/mman.h>

typedef struct fault_kind {
    const char *name;
    /* CUDA_SUCCESS for a fault in an allocation. */
    CUresult result;
    ptxjit_status status;
} fault_kind;

static const fault_kind kinds[] = {
    {"allocations", CUDA_SUCCESS, PTXJIT_STATUS_OUT_OF_MEMORY},
    {"driver calls", CUDA_ERROR_UNKNOWN, PTXJIT_STATUS_DRIVER},
};

static void (*running)(void);
static const fault_kind *kind;
/* 0 in the round without a fault. */
static size_t place;
static CUcontext our_context;
static bool fault_came_earlier;
static uint64_t usual_texts[256];
static size_t texts_seen;

static const char *failed_call(void) {
    return kind->result ? fake_cuda_failed_call() : allocator_failed_call();
}

static bool failed_call_has(const char *word) {
    return failed_call() && strstr(failed_call(), word);
}

static void expect(bool holds, const char *what, const char *detail, const char *file, int line) {
    if (!holds) {
        test_failed(file, line,
                    formatted("with number %zu of the %s failing (%s): %s %s", place, kind->name,
                              failed_call() ? failed_call() : "not reached", what, detail));
    }
}
#define EXPECT_HERE(holds, what, detail) expect(holds, what, detail, __FILE__, __LINE__)

static void expect_our_context(const char *file, int line) {
    /* Nothing can put a context back if the driver will not. */
    if (failed_call_has("cuCtxPop") && fake_cuda_current_context() != our_context) {
        cuCtxPopCurrent(NULL);
    }
    expect(fake_cuda_current_context() == our_context, "the context changed", "", file, line);
}

void step_begin(void) {
    expect_our_context(__FILE__, __LINE__);
    fault_came_earlier = failed_call();
    allocator_spare_thread(false);
}

bool step_must_repeat(ptxjit_status status, ptxjit_status wanted, const char *file, int line) {
    allocator_spare_thread(true);
    expect_our_context(file, line);
    bool faulted = failed_call() && !fault_came_earlier;
    if (status == wanted) {
        /* The fault may have spoilt the explanation, but must not have for good. */
        return faulted && status != PTXJIT_STATUS_OK;
    }
    expect(faulted, "a call failed that met no fault:", last_message(), file, line);
    expect(status == kind->status && ptxjit_error_status(last_error()) == status && *last_message(),
           ptxjit_status_name(status), last_message(), file, line);
    expect(!kind->result || ptxjit_error_cuda_result(last_error()) == kind->result,
           "the CUresult is lost:", last_message(), file, line);
    return true;
}

void expect_as_ever(const char *text, const char *file, int line) {
    uint64_t hash = documented_hash(text, strlen(text));
    assert_true(texts_seen < COUNT_OF(usual_texts));
    if (place == 0) {
        usual_texts[texts_seen] = hash;
    }
    expect(usual_texts[texts_seen++] == hash, "the text differs:", text, file, line);
}

static size_t open_descriptors(void) {
    DIR *folder = opendir("/proc/self/fd");
    EXPECT_TRUE(folder);
    size_t count = 0;
    while (readdir(folder)) {
        count++;
    }
    closedir(folder);
    return count;
}

/* An object cannot be freed if the driver refuses to, or will not make its context current. */
static bool may_be_clean_up(void) {
    const char *words[] = {"Free", "Destroy", "Unload", "Release", "CtxGetCurrent", "CtxPush"};
    bool found = false;
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        found |= failed_call_has(words[i]);
    }
    return found;
}

static void expect_no_driver_objects(size_t contexts) {
    size_t left = fake_cuda_live(FAKE_CUDA_CONTEXT) - contexts;
    for (size_t i = 0; i < left; i++) {
        cuDevicePrimaryCtxRelease(0);
    }
    for (fake_cuda_object each = FAKE_CUDA_MEMORY; each <= FAKE_CUDA_POOL; each++) {
        left += each == FAKE_CUDA_KERNEL || each == FAKE_CUDA_VARIABLE ? 0 : fake_cuda_live(each);
        fake_cuda_write_off(each);
    }
    EXPECT_HERE(left == 0 || may_be_clean_up(), "driver objects leaked", "");
}

/* Says whether the fault was reached. */
static bool run_round(void) {
    size_t descriptors = open_descriptors(), contexts = fake_cuda_live(FAKE_CUDA_CONTEXT);
    our_context = fake_cuda_current_context();
    texts_seen = 0;
    fake_cuda_reset();
    fake_cuda_fail_at(kind->result ? place : 0, kind->result);
    allocator_fail_at(kind->result ? 0 : place);

    running();
    release_all();
    error_slot();

    expect_our_context(__FILE__, __LINE__);
    EXPECT_HERE(allocator_live() == 0, "memory leaked", "");
    EXPECT_HERE(open_descriptors() == descriptors, "a descriptor leaked", "");
    EXPECT_HERE(!*fake_cuda_misuse(), "the driver was misused:", fake_cuda_misuse());
    bool reached = failed_call();
    expect_no_driver_objects(contexts);
    fake_cuda_reset();
    return reached;
}

static void run_rounds(void (*scenario)(void), bool (*round)(void)) {
    allocator_spare_thread(true);
    running = scenario;
    kind = kinds;
    place = 0;
    round();
    for (; kind < kinds + COUNT_OF(kinds); kind++) {
        place = 1;
        while (round()) {
            restart_watchdog();
            place++;
        }
        print_message("failed %zu %s\n", place - 1, kind->name);
        assert_true(kind->result || place > 1);
    }
}

void sweep(void (*scenario)(void)) {
    /* This handle has to outlast each round's release_all. */
    release_all();
    EXPECT_OK(ptxjit_context_new(0, &gpu, error_slot()));
    assert_int_equal(cuCtxPushCurrent(fake_cuda_other_context()), CUDA_SUCCESS);
    run_rounds(scenario, run_round);
    assert_int_equal(cuCtxPopCurrent(NULL), CUDA_SUCCESS);
    ptxjit_context_free(gpu);
}

static bool *reached_in_child;

static void tell_of_round(void) {
    *reached_in_child = run_round();
}

static bool run_round_in_child(void) {
    assert_child_passes(tell_of_round);
    return *reached_in_child;
}

void sweep_in_children(void (*scenario)(void)) {
    reached_in_child =
        mmap(NULL, sizeof(bool), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    EXPECT_TRUE(reached_in_child != MAP_FAILED);
    run_rounds(scenario, run_round_in_child);
    munmap(reached_in_child, sizeof(bool));
}
