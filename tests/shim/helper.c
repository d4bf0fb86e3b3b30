/* The helper process. The shim is preloaded here, since its file is the helper's program. */
#include "guest/helpers.h"
#include "harness.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>

enum {
    KERNELS = 24,
    /* The second request in a small module has the rest compiled. */
    ASKED_BEFORE = 2,
    NOBODY = 65534,
    FOR_EVER_MS = 1000000
};

static const plain_kernels quick = {.count = KERNELS};
/* One helper gets them all, and one of them never ends. */
static const plain_kernels endless = {4, .first_slow = ASKED_BEFORE, .slow_count = 1,
                                      .slow_ms = FOR_EVER_MS};

static void ask_for(CUmodule module, unsigned first, unsigned end) {
    for (unsigned n = first; n < end; n++) {
        get_function(module, formatted("k%u", n));
    }
}

static CUmodule start_helper(plain_kernels shape) {
    CUmodule module = load_module(ptx_of_plain_kernels(shape));
    ask_for(module, 0, ASKED_BEFORE);
    return module;
}

static pid_t await_helper_of(pid_t program) {
    pid_t helpers[MOST_HELPERS];
    while (!find_helpers(program, helpers)) {
        usleep(1000);
    }
    return helpers[0];
}

static void await_end_of(pid_t process) {
    while (facts_of_process(process).is_alive) {
        usleep(1000);
    }
}

/* As psutil does, which looks in /proc, where a dead process stays until it is collected. */
static void await_collection_of(pid_t process) {
    alarm(60);
    while (kill(process, 0) == 0) {
        usleep(1000);
    }
    alarm(0);
    assert_int_equal(errno, ESRCH);
}

static size_t count_cached_units(void) {
    size_t count = 0;
    list_files(cache_folder(), "*.ptxjit1", &count);
    return count;
}

static size_t count_entries(const char *folder) {
    size_t count = 0;
    list_files(folder, "*", &count);
    return count;
}

static void assert_rest_comes_from(CUmodule module, const char *origin) {
    await_keepers();
    fake_cuda_reset();
    size_t before = count_in_report(origin);
    ask_for(module, ASKED_BEFORE, KERNELS);
    assert_int_equal(fake_cuda_compiles(NULL), 0);
    assert_int_equal(count_in_report(origin) - before, KERNELS - ASKED_BEFORE);
}

#define FROM_HELPER "\"origin\":\"helper\""
#define HELPER_STARTED "\"event\":\"helper\""

static size_t count_guessed(CUmodule module, unsigned asked) {
    size_t before = count_cached_units();
    ask_for(module, asked, asked + 1);
    await_keepers();
    return count_cached_units() - before;
}

TEST(a_request_starts_its_neighbours_and_a_second_the_rest_of_a_small_module) {
    CUmodule module = load_module(ptx_of_plain_kernels(quick));
    assert_int_equal(count_guessed(module, 5), 8);
    fake_cuda_reset();
    assert_int_equal(count_guessed(module, 2), KERNELS - 9);
    ask_for(module, 0, KERNELS);
    assert_int_equal(fake_cuda_compiles(NULL), 0);
}

TEST(a_large_module_takes_eight_requests_for_the_rest) {
    CUmodule module = load_module(ptx_of_plain_kernels((plain_kernels){200, .steps = 100}));
    for (unsigned n = 1; n < 8; n++) {
        assert_in_range(count_guessed(module, 20 * n), 8, 9);
    }
    count_guessed(module, 0);
    assert_int_equal(count_cached_units(), 200 - 8);
}

TEST(a_guess_is_known_as_one_after_many_later_helpers) {
    CUmodule first = load_module(ptx_of_plain_kernels((plain_kernels){.count = 2}));
    count_guessed(first, 0);
    for (unsigned n = 1; n < 12; n++) {
        count_guessed(load_module(ptx_of_plain_kernels((plain_kernels){2, .added = 2 * n})), 0);
    }
    ask_for(first, 1, 2);
    assert_int_equal(count_in_report(FROM_HELPER), 1);
}

TEST(what_the_drivers_cache_has_starts_no_guess) {
    setenv("FAKE_CUDA_STATE", "cached", 1);
    /* After a compile, the next request is taken to be cold too. */
    ask_for(load_module(ptx_of_plain_kernels((plain_kernels){2, .added = 1})), 0, 2);
    size_t before = count_in_report(HELPER_STARTED);
    ask_for(load_module(ptx_of_plain_kernels(quick)), 0, KERNELS);
    assert_int_equal(count_in_report(HELPER_STARTED), before);
}

/* Less than 0 once it has ended. */
static long processor_ms_of(pid_t process) {
    clockid_t clock = 0;
    struct timespec used = {0};
    return clock_getcpuclockid(process, &clock) || clock_gettime(clock, &used)
               ? -1
               : used.tv_sec * 1000 + used.tv_nsec / 1000000;
}

/* Waits for the child, and tells whether the helper ever had under half a core meanwhile. */
static bool starves_during(pid_t helper, pid_t child) {
    bool has_starved = false;
    while (waitpid(child, NULL, WNOHANG) == 0) {
        long before = processor_ms_of(helper);
        usleep(50000);
        long after = processor_ms_of(helper);
        has_starved |= after >= 0 && after - before < 25;
    }
    return has_starved;
}

TEST(another_process_waits_for_a_unit_that_is_being_compiled) {
    const char *text =
        ptx_of_plain_kernels((plain_kernels){2, .first_slow = 1, .slow_count = 1, .slow_ms = 600});
    write_bytes(scratch_path("two.ptx"), text, strlen(text), 0644);
    ask_for(load_module(text), 0, 1);
    /* Its claim is a lock on the cache's folder. */
    struct flock claim = {.l_type = F_UNLCK};
    for (int folder = open(cache_folder(), O_RDONLY); claim.l_type == F_UNLCK || close(folder);
         usleep(1000)) {
        claim = (struct flock){.l_type = F_WRLCK};
        assert_int_equal(fcntl(folder, F_OFD_GETLK, &claim), 0);
    }
    pid_t helpers[MOST_HELPERS] = {0};
    find_helpers(getpid(), helpers);
    pid_t other = fork();
    if (other == 0) {
        execl(ASK_PROGRAM, "ask", scratch_path("two.ptx"), "k1", NULL);
        abort();
    }
    bool has_starved = starves_during(helpers[0], other);
    size_t shared = count_in_report("\"origin\":\"disk cache\"");
    /* On a busy machine the other is right to stop waiting. */
    if (has_starved && !shared) {
        skip();
    }
    assert_int_equal(shared, 1);
}

TEST(a_small_module_is_compiled_after_its_first_unit) {
    CUmodule module = load_module(ptx_of_plain_kernels((plain_kernels){.count = 5}));
    ask_for(module, 2, 3);
    await_keepers();
    ask_for(module, 0, 5);
    assert_int_equal(count_in_report(FROM_HELPER), 4);
}

TEST(a_later_load_finds_the_results) {
    CUmodule module = start_helper(quick);
    await_keepers();
    OK(cuModuleUnload(module));
    assert_rest_comes_from(start_helper(quick), "\"origin\":\"disk cache\"");
}

TEST(the_results_are_for_this_compiler_and_these_options_alone) {
    start_helper(quick);
    await_keepers();
    assert_non_null(entry_with("--gpu-name=sm_90 # driver "));
    CUmodule module = NULL;
    OK(cuModuleLoadDataEx(&module, ptx_of_plain_kernels(quick), 1,
                          &(CUjit_option){CU_JIT_MAX_REGISTERS}, &(void *){(void *)40}));
    fake_cuda_reset();
    ask_for(module, KERNELS - 1, KERNELS);
    assert_int_equal(fake_cuda_compiles(NULL), 1);
}

TEST(without_a_cache_it_helps_and_leaves_nothing) {
    static const char *const settings[][2] = {{"PTXJIT_CACHE_DISABLE", "1"},
                                              {"PTXJIT_CACHE_DIR", "/proc/no/such/folder"},
                                              {"CUDA_CACHE_DISABLE", "1"}};
    const char *folder = cache_folder();
    for (size_t i = 0; i < 3; i++) {
        setenv(settings[i][0], settings[i][1], 1);
        CUmodule module = start_helper(quick);
        assert_rest_comes_from(module, FROM_HELPER);
        OK(cuModuleUnload(module));
        unsetenv(settings[i][0]);
        setenv("PTXJIT_CACHE_DIR", folder, 1);
        /* The driver's switch is about code, and a profile holds none. */
        assert_true(i < 2 ? !path_exists(folder) : count_cached_units() == 0);
    }
}

TEST(a_cache_too_small_to_keep_anything_loses_no_result) {
    setenv("PTXJIT_CACHE_LIMIT", "1", 1);
    setenv("PTXJIT_SHIM_JOBS", "1", 1);
    assert_rest_comes_from(start_helper(quick), FROM_HELPER);
    unsetenv("PTXJIT_CACHE_LIMIT");
}

TEST(many_modules_take_few_descriptors) {
    setenv("PTXJIT_CACHE_DISABLE", "1", 1);
    size_t before = count_entries("/proc/self/fd");
    for (unsigned n = 0; n < 20; n++) {
        assert_rest_comes_from(start_helper((plain_kernels){KERNELS, .added = n}), FROM_HELPER);
    }
    assert_in_range(count_entries("/proc/self/fd"), 1, before + 8);
}

TEST(it_can_be_switched_off) {
    setenv("PTXJIT_SHIM_COMPILE_AHEAD", "0", 1);
    ask_for(load_module(ptx_of_plain_kernels(quick)), 0, KERNELS);
    assert_int_equal(count_in_report(HELPER_STARTED), 0);
}

TEST(a_huge_unit_waits_until_it_is_asked_for) {
    CUmodule module = load_module(
        formatted("%s.entry huge() {%*s ret; }\n", ptx_of_plain_kernels(quick), 2 << 20, ""));
    ask_for(module, 0, 8);
    await_keepers();
    fake_cuda_reset();
    ask_for(module, 0, KERNELS);
    assert_int_equal(fake_cuda_compiles(NULL), 0);
    get_function(module, "huge");
    assert_int_equal(fake_cuda_compiles("huge"), 1);
}

TEST(a_unit_that_fails_ahead_troubles_no_other) {
    CUmodule module =
        load_module(formatted("%s.entry bad() { foo; ret; }\n", ptx_of_plain_kernels(quick)));
    ask_for(module, 0, ASKED_BEFORE);
    assert_rest_comes_from(module, FROM_HELPER);
    assert_int_equal(count_in_report("\"event\":\"failure\""), 0);
    assert_int_equal(cuModuleGetFunction(&(CUfunction){NULL}, module, "bad"),
                     CUDA_ERROR_INVALID_PTX);
}

TEST(newer_ptx_is_lowered_for_it_too) {
    CUmodule module = load_module(with_version(ptx_of_plain_kernels(quick), "9.2"));
    ask_for(module, 0, ASKED_BEFORE);
    assert_rest_comes_from(module, FROM_HELPER);
}

TEST(it_is_idle_expendable_and_has_nothing_of_the_programs) {
    int own = open("Makefile", O_RDONLY);
    CUmodule module = start_helper(endless);
    pid_t helper = await_helper_of(getpid());
    while (sched_getscheduler(helper) != SCHED_IDLE) {
        usleep(1000);
    }
    assert_int_equal(getpriority(PRIO_PROCESS, (id_t)helper), 19);
    assert_string_equal(read_proc((char[PROC_TEXT]){0}, helper, "oom_score_adj"), "1000\n");
    assert_string_equal(read_proc((char[PROC_TEXT]){0}, helper, "environ"), "");
    assert_int_equal(count_entries(formatted("/proc/%d/fd", facts_of_process(helper).parent)), 1);
    struct stat ours, its;
    for (int file = 0; file <= own; file++) {
        for (int other = 0; other < 16 && fstat(file, &ours) == 0 && !S_ISCHR(ours.st_mode);
             other++) {
            assert_false(other != 3 &&
                         stat(formatted("/proc/%d/fd/%d", helper, other), &its) == 0 &&
                         its.st_ino == ours.st_ino && its.st_dev == ours.st_dev);
        }
    }
    close(own);
    OK(cuModuleUnload(module));
    await_end_of(helper);
}

TEST(one_that_is_killed_or_stopped_costs_only_time) {
    static const int blows[] = {SIGKILL, SIGSTOP};
    for (unsigned i = 0; i < 2; i++) {
        CUmodule module = start_helper((plain_kernels){
            8, .first_slow = ASKED_BEFORE, .slow_count = 2, .slow_ms = 400, .added = i});
        pid_t helper = await_helper_of(getpid());
        usleep(100000);
        kill(helper, blows[i]);
        ask_for(module, 0, 8);
        OK(cuModuleUnload(module));
        await_end_of(helper);
    }
}

TEST(a_program_that_kills_its_children_sees_them_go) {
    CUmodule module = start_helper(endless);
    pid_t keeper = facts_of_process(await_helper_of(getpid())).parent;
    kill(keeper, SIGKILL);
    await_collection_of(keeper);
    OK(cuModuleUnload(module));
}

TEST(a_program_between_two_users_gets_none) {
    if (geteuid() != 0) {
        skip();
    }
    assert_int_equal(setresuid(NOBODY, 0, 0), 0);
    CUmodule module = start_helper(quick);
    assert_int_equal(setresuid(0, 0, 0), 0);
    assert_int_equal(count_in_report(HELPER_STARTED), 0);
    OK(cuModuleUnload(module));
}

static const char *own_program;

TEST(it_dies_with_the_program_however_that_ends) {
    static const char *const fates[] = {"exit", "kill", "exec", "setuid", "late-setuid"};
    for (size_t i = 0; i < (geteuid() == 0 ? 5 : 3); i++) {
        int go_on[2];
        assert_int_equal(pipe2(go_on, O_CLOEXEC), 0);
        pid_t program = fork();
        if (program == 0) {
            dup2(go_on[0], STDIN_FILENO);
            execl(own_program, own_program, fates[i], NULL);
            abort();
        }
        pid_t helper = await_helper_of(program), keeper = facts_of_process(helper).parent;
        close(go_on[0]);
        close(go_on[1]);
        await_end_of(helper);
        await_end_of(keeper);
        if (strcmp(fates[i], "exec") == 0) {
            await_collection_of(keeper);
            assert_true(facts_of_process(program).is_alive);
        }
        kill(program, SIGKILL);
        assert_int_equal(waitpid(program, NULL, 0), program);
    }
}

static void *change_user_alone(void *unused) {
    while (facts_of_process(getpid()).is_alive) {
        usleep(1000);
    }
    if (setuid(NOBODY) == 0) {
        pause();
    }
    return unused;
}

static int meet_fate(const char *fate) {
    if (strcmp(fate, "idle") == 0) {
        return pause();
    }
    /* What an earlier fate has listed would lead to no guess. */
    setenv("PTXJIT_SHIM_USE_PROFILE", "0", 1);
    CUcontext context = NULL;
    OK(cuInit(0));
    OK(cuDevicePrimaryCtxRetain(&context, 0));
    OK(cuCtxPushCurrent(context));
    start_helper(endless);
    (void)getchar();
    if (strcmp(fate, "kill") == 0) {
        (void)raise(SIGKILL);
    } else if (strcmp(fate, "exec") == 0) {
        execl(own_program, own_program, "idle", NULL);
    } else if (strcmp(fate, "setuid") == 0 && setuid(NOBODY) == 0) {
        /* As a daemon does, to keep its core dumps. */
        prctl(PR_SET_DUMPABLE, 1);
        pause();
    } else if (strcmp(fate, "late-setuid") == 0) {
        pthread_create(&(pthread_t){0}, NULL, change_user_alone, NULL);
        pthread_exit(NULL);
    }
    release_all();
    return 0;
}

static runtime_wrapper linked_pieces(const void **pieces, size_t count) {
    for (unsigned i = 0; i < count; i++) {
        pieces[i] =
            fatbin_of_ptx(formatted(PTX_HEADER ".visible .entry piece%u() { ret; }\n", i), 80).data;
    }
    pieces[count] = NULL;
    runtime_wrapper wrapper = wrapper_of(new_fatbin(new_blob(0)), 2);
    wrapper.pieces = pieces;
    return wrapper;
}

TEST(the_pieces_of_device_linked_code_reach_the_driver_with_cubins) {
    const void *pieces[5];
    runtime_wrapper wrapper = linked_pieces(pieces, 4);
    for (int round = 0; round < 2; round++) {
        CUlibrary library = load_library(&wrapper);
        OK(cuLibraryGetKernel(&(CUkernel){NULL}, library, "piece0"));
        OK(cuLibraryGetKernel(&(CUkernel){NULL}, library, "piece3"));
        OK(cuLibraryUnload(library));
    }
    assert_int_equal(fake_cuda_compiles(NULL), 0);
    assert_int_equal(count_in_report(HELPER_STARTED), 1);
    assert_non_null(entry_with("--compile-only"));
}

TEST(a_piece_that_does_not_compile_is_left_to_the_driver) {
    const void *pieces[4];
    runtime_wrapper wrapper = linked_pieces(pieces, 3);
    pieces[2] = fatbin_of_ptx(PTX_HEADER ".entry bad() { foo; }\n", 80).data;
    CUlibrary library = load_library(&wrapper);
    assert_int_equal(cuLibraryGetKernel(&(CUkernel){NULL}, library, "piece0"),
                     CUDA_ERROR_INVALID_PTX);
    assert_int_equal(fake_cuda_compiles(NULL), 1);
    OK(cuLibraryUnload(library));
}

/* A helper that is being killed may still be writing to the cache. */
static int tear_down(void **state) {
    OK(cuDevicePrimaryCtxReset(0));
    await_keepers();
    return shim_tear_down(state);
}

#define HELPER_TEST(test) cmocka_unit_test_setup_teardown(test, shim_set_up, tear_down)

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        HELPER_TEST(a_request_starts_its_neighbours_and_a_second_the_rest_of_a_small_module),
        HELPER_TEST(a_large_module_takes_eight_requests_for_the_rest),
        HELPER_TEST(a_guess_is_known_as_one_after_many_later_helpers),
        HELPER_TEST(what_the_drivers_cache_has_starts_no_guess),
        HELPER_TEST(another_process_waits_for_a_unit_that_is_being_compiled),
        HELPER_TEST(a_small_module_is_compiled_after_its_first_unit),
        HELPER_TEST(a_later_load_finds_the_results),
        HELPER_TEST(the_results_are_for_this_compiler_and_these_options_alone),
        HELPER_TEST(without_a_cache_it_helps_and_leaves_nothing),
        HELPER_TEST(a_cache_too_small_to_keep_anything_loses_no_result),
        HELPER_TEST(many_modules_take_few_descriptors),
        HELPER_TEST(it_can_be_switched_off),
        HELPER_TEST(a_huge_unit_waits_until_it_is_asked_for),
        HELPER_TEST(a_unit_that_fails_ahead_troubles_no_other),
        HELPER_TEST(newer_ptx_is_lowered_for_it_too),
        HELPER_TEST(it_is_idle_expendable_and_has_nothing_of_the_programs),
        HELPER_TEST(one_that_is_killed_or_stopped_costs_only_time),
        HELPER_TEST(a_program_that_kills_its_children_sees_them_go),
        HELPER_TEST(a_program_between_two_users_gets_none),
        HELPER_TEST(it_dies_with_the_program_however_that_ends),
        HELPER_TEST(the_pieces_of_device_linked_code_reach_the_driver_with_cubins),
        HELPER_TEST(a_piece_that_does_not_compile_is_left_to_the_driver)};
    own_program = argv[0];
    return argc > 1 ? meet_fate(argv[1]) : cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
