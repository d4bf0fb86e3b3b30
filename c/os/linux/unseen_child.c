/*
 * `wait` overlooks a child that sends no signal when it ends, but execve undoes that. An orphan is
 * no answer, since a container's first process gets those back. So a keeper stands between: it
 * shares our memory, never calls execve, and is the child's parent.
 */
#include "os/linux/unseen_child.h"

#include "os/clock.h"
#include "os/environment.h"
#include "os/linux/loaded_object.h"
#include "os/linux/quotas.h"
#include "os/linux/work_claim.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <gnu/libc-version.h>
#include <limits.h>
#include <link.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define KEEPER_NAME "ptxjit-keeper"
#define OWN_CHILDREN "/proc/thread-self/children"

enum {
    STACK_SIZE = 16 << 10,
    SHORT_NAP_NS = 20 * 1000,
    KEEPER_NAP_NS = 5 * 1000 * 1000,
    MS_TO_COLLECT = 1000
};

struct unseen_child {
    _Alignas(16) char keeper_stack[STACK_SIZE], child_stack[STACK_SIZE], reaper_stack[STACK_SIZE];
    char program[PATH_MAX], libraries[PATH_MAX];
    const char *loader, *argv[5];
    long tether, file_count, dumpable;
    char owners_folder[32];
    uint64_t user_and_group;
    pid_t owner, keeper;
    volatile pid_t child;
    /* The kernel clears each when that process or thread is done with our memory. */
    volatile pid_t keeper_is_here, child_is_here, reaper_is_here;
    volatile bool has_let_go;
    bool has_reaper;
};

static _Atomic bool has_started_one;

/* Sanitizers take `clone` for a fork. */
/* NOLINTNEXTLINE(bugprone-reserved-identifier): glibc's own name */
extern int __clone(int (*run)(void *), void *stack, int flags, void *argument, ...);

/* The keeper has no `errno` of its own, and outlives the thread whose that is. */
UNSANITIZED static long kernel_call(long number, long a, long b, long c, long d) {
#if defined(__x86_64__)
    register long fourth __asm__("r10") = d;
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(a), "S"(b), "d"(c), "r"(fourth)
                     : "rcx", "r11", "memory");
    return number;
#elif defined(__aarch64__)
    register long x8 __asm__("x8") = number, x0 __asm__("x0") = a, x1 __asm__("x1") = b,
                     x2 __asm__("x2") = c, x3 __asm__("x3") = d;
    __asm__ volatile("svc 0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2), "r"(x3) : "memory");
    return x0;
#else
#error "the shim is for x86-64 and 64-bit Arm"
#endif
}

UNSANITIZED static int become_child(void *data) {
    static char *const no_environment[] = {NULL};
    unseen_child *self = data;
    kernel_call(SYS_prctl, PR_SET_PDEATHSIG, SIGKILL, 0, 0);
    if (self->tether != TETHER_IN_CHILD)
        kernel_call(SYS_dup3, self->tether, TETHER_IN_CHILD, 0, 0);
    kernel_call(SYS_fcntl, TETHER_IN_CHILD, F_SETFD, 0, 0);
    self->has_let_go = true;
    kernel_call(SYS_execve, (long)self->loader, (long)self->argv, (long)no_environment, 0);
    return (int)kernel_call(SYS_exit_group, 127, 0, 0, 0);
}

/* Such a lock ends with a close, an exit or an execve, and a forked process does not share it. */
UNSANITIZED static bool is_tethered(const unseen_child *self) {
    struct flock lock;
    lock.l_type = F_WRLCK;
    lock.l_whence = SEEK_SET;
    lock.l_start = lock.l_len = lock.l_pid = 0;
    return kernel_call(SYS_fcntl, self->tether, F_GETLK, (long)&lock, 0) == 0 &&
           lock.l_type != F_UNLCK;
}

/* A process's folder in /proc belongs to its effective user and group. */
UNSANITIZED static uint64_t user_and_group_now(const unseen_child *self) {
    struct stat folder;
    folder.st_uid = folder.st_gid = UINT32_MAX;
    kernel_call(SYS_newfstatat, AT_FDCWD, (long)self->owners_folder, (long)&folder, 0);
    return (uint64_t)folder.st_uid << 32 | folder.st_gid;
}

/*
 * Neither may keep rights that the program gives up. The folder misses a change after the first
 * thread has ended. The flag of the shared memory shows that, but a daemon may set it back.
 */
UNSANITIZED static bool has_changed_user(const unseen_child *self) {
    return user_and_group_now(self) != self->user_and_group ||
           kernel_call(SYS_prctl, PR_GET_DUMPABLE, 0, 0, 0) != self->dumpable;
}

UNSANITIZED static int keep(void *data) {
    static const struct timespec nap = {0, KEEPER_NAP_NS};
    static const uint64_t child_signal = 1 << (SIGCHLD - 1);
    unseen_child *self = data;
    for (long file = 0; file < self->file_count; file++)
        if (file != self->tether)
            kernel_call(SYS_close, file, 0, 0, 0);
    kernel_call(SYS_chdir, (long)"/", 0, 0, 0);
    kernel_call(SYS_prctl, PR_SET_NAME, (long)KEEPER_NAME, 0, 0);
    self->child_is_here = 1;
    pid_t child =
        __clone(become_child, self->child_stack + STACK_SIZE,
                CLONE_VM | CLONE_CHILD_CLEARTID | SIGCHLD, self, NULL, NULL, &self->child_is_here);
    if (child < 0)
        self->child_is_here = 0;
    self->child = child;
    /* Once the program is gone, the keeper alone holds its memory, the GPU's too. So it hurries. */
    while (child > 0 && kernel_call(SYS_wait4, child, 0, WNOHANG, 0) == 0 &&
           kernel_call(SYS_getppid, 0, 0, 0, 0) == self->owner) {
        if (!is_tethered(self) || has_changed_user(self))
            kernel_call(SYS_kill, child, SIGKILL, 0, 0);
        kernel_call(SYS_rt_sigtimedwait, (long)&child_signal, 0, (long)&nap, sizeof child_signal);
    }
    return (int)kernel_call(SYS_exit_group, 0, 0, 0, 0);
}

static const void *address_of(void (*function)(void)) {
    const void *address = NULL;
    memcpy((void *)&address, (void *)&function, sizeof address);
    return address;
}

/*
 * The loader knows where a relative path led, though the program may have changed its folder. This
 * does without dlopen, whose lock may be held by a thread that waits for ours. The objects that a
 * program starts with come first in the list, and stay.
 */
static bool find_folder(const loaded_object *object, char *path) {
    struct link_map *each = _r_debug.r_map;
    while (each && each->l_ld != object->dynamic)
        each = each->l_next;
    return each && strchr(object->path, '/') && dlinfo(each, RTLD_DI_ORIGIN, path) == 0;
}

/* The program's own loader and C library are the ones that are known to take this object. */
static bool find_program(unseen_child *self, void (*entry)(void)) {
    loaded_object own = ptxjit_object_holding(address_of(entry)),
                  loader = ptxjit_object_holding((const void *)getauxval(AT_BASE)),
                  libc = ptxjit_object_holding(gnu_get_libc_version());
    if (!own.segments || !loader.segments || !libc.segments || *loader.path != '/')
        return false;
    self->loader = loader.path;
    memcpy((void *)self->argv,
           (const char *[]){"ptxjit-helper", "--library-path", self->libraries, self->program},
           4 * sizeof *self->argv);
    if (!find_folder(&own, self->program) || !find_folder(&libc, self->libraries))
        return false;
    size_t size = strlen(self->program);
    return (size_t)snprintf(self->program + size, PATH_MAX - size, "%s", strrchr(own.path, '/')) <
           PATH_MAX - size;
}

/* Valgrind ends a program that makes a process like the keeper. */
static bool is_under_valgrind(void) {
    const char *preloads = ptxjit_environment_get("LD_PRELOAD");
    return preloads && strstr(preloads, "/vgpreload_");
}

UNSANITIZED static int reap(void *data) {
    const unseen_child *self = data;
    while (kernel_call(SYS_wait4, self->keeper, 0, __WCLONE, 0) == -EINTR) {
    }
    return 0;
}

/* Returns the mask that it replaces. A clone inherits this, and must run none of the handlers. */
UNSANITIZED static uint64_t mask_signals(uint64_t mask) {
    uint64_t before = 0;
    kernel_call(SYS_rt_sigprocmask, SIG_SETMASK, (long)&mask, (long)&before, sizeof mask);
    return before;
}

/*
 * /proc lists a dead keeper until it is waited for, and psutil would wait for ever for it to go.
 * This is a bare thread, since a program's sanitizer would report a pthread that is never joined.
 */
UNSANITIZED static void start_reaper(unseen_child *self) {
    const int as_thread =
        CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_SYSVSEM | CLONE_THREAD;
    self->reaper_is_here = 1;
    uint64_t before = mask_signals(UINT64_MAX);
    self->has_reaper = __clone(reap, self->reaper_stack + STACK_SIZE,
                               as_thread | CLONE_UNTRACED | CLONE_CHILD_CLEARTID, self, NULL, NULL,
                               &self->reaper_is_here) > 0;
    mask_signals(before);
}

UNSANITIZED static bool start_keeper(unseen_child *self) {
    self->keeper_is_here = 1;
    uint64_t before = mask_signals(UINT64_MAX);
    self->keeper = __clone(keep, self->keeper_stack + STACK_SIZE,
                           CLONE_VM | CLONE_UNTRACED | CLONE_CHILD_CLEARTID, self, NULL, NULL,
                           &self->keeper_is_here);
    /* Until then it has copies of the program's files, and may read this thread's storage. */
    while (self->keeper > 0 && self->keeper_is_here && !self->has_let_go)
        nanosleep(&(struct timespec){0, SHORT_NAP_NS}, NULL);
    mask_signals(before);
    return self->keeper > 0;
}

/* Otherwise it could give up a user without a change of the effective one. */
static bool has_one_identity(void) {
    uid_t user[3];
    gid_t group[3];
    return getresuid(user, user + 1, user + 2) == 0 && user[0] == user[1] && user[1] == user[2] &&
           getresgid(group, group + 1, group + 2) == 0 && group[0] == group[1] &&
           group[1] == group[2];
}

unseen_child *ptxjit_unseen_start(void (*entry)(void), int tether) {
    unseen_child *self = is_under_valgrind() ? NULL : calloc(1, sizeof *self);
    if (!self)
        return NULL;
    has_started_one = true;
    self->tether = tether;
    self->owner = getpid();
    /* The process has another number there if /proc is of an outer namespace. */
    (void)snprintf(self->owners_folder, sizeof self->owners_folder, "/proc/%d",
                   (int)ptxjit_number_in_file("/proc/self", "stat", "", 0));
    self->user_and_group = user_and_group_now(self);
    self->dumpable = prctl(PR_GET_DUMPABLE);
    bool is_ready = has_one_identity() && find_program(self, entry) &&
                    fcntl(tether, F_SETLK, &(struct flock){.l_type = F_WRLCK}) == 0;
    /* The table doubles when it grows, which another thread may be about to make it do. */
    self->file_count = 2 * (long)ptxjit_number_in_file("/proc/self", "status", "FDSize:", 0);
    if (!is_ready || !self->file_count || !start_keeper(self)) {
        free(self);
        return NULL;
    }
    start_reaper(self);
    return self;
}

void ptxjit_unseen_stop(const unseen_child *self) {
    (void)fcntl((int)self->tether, F_SETLK, &(struct flock){.l_type = F_UNLCK});
}

UNSANITIZED bool ptxjit_unseen_is_running(const unseen_child *self) {
    return self->keeper_is_here || self->child_is_here;
}

UNSANITIZED double ptxjit_unseen_busy_ms(const unseen_child *self) {
    if (!self->keeper_is_here || self->child < 0)
        return -1;
    return self->child ? ptxjit_process_busy_ms(self->child) : 0;
}

UNSANITIZED static void await_reaping(unseen_child *self) {
    if (!self->has_reaper)
        reap(self);
    while (self->has_reaper && self->reaper_is_here)
        nanosleep(&(struct timespec){0, SHORT_NAP_NS}, NULL);
}

void ptxjit_unseen_free(unseen_child *self) {
    await_reaping(self);
    free(self);
}

UNSANITIZED void ptxjit_unseen_kill(const unseen_child *self) {
    /* The keeper may have just waited for it, but a process ID does not come back that soon. */
    if (self->owner == getpid() && self->keeper_is_here && self->child > 0)
        kill(self->child, SIGKILL);
}

UNSANITIZED void ptxjit_unseen_await(unseen_child *self, double until_ms) {
    if (self->owner != getpid())
        return;
    while (self->keeper_is_here && ptxjit_clock_ms() < until_ms)
        nanosleep(&(struct timespec){0, SHORT_NAP_NS}, NULL);
    if (!self->keeper_is_here || kill(self->keeper, SIGKILL) == 0)
        await_reaping(self);
}

UNSANITIZED bool ptxjit_unseen_may_be_inherited(void) {
    char first = 0;
    long file = kernel_call(SYS_openat, AT_FDCWD, (long)OWN_CHILDREN, O_RDONLY | O_CLOEXEC, 0);
    if (file < 0)
        return false;
    long size = kernel_call(SYS_read, file, (long)&first, 1, 0);
    kernel_call(SYS_close, file, 0, 0, 0);
    return size > 0;
}

static bool is_keeper(const char *process) {
    char folder[32], name[SMALL_FILE];
    (void)snprintf(folder, sizeof folder, "/proc/%s", process);
    ptxjit_small_file_read(folder, "comm", name);
    return strcmp(name, KEEPER_NAME "\n") == 0;
}

/* It ends by itself. Killing it would orphan its child, which may then become the program's. */
static void collect(pid_t keeper, double until_ms) {
    while (kernel_call(SYS_wait4, keeper, 0, __WCLONE | WNOHANG, 0) == 0 &&
           ptxjit_clock_ms() < until_ms)
        ptxjit_sleep_ms(1);
}

void ptxjit_unseen_collect_inherited(void) {
    /* A constructor before ours may have used CUDA already. */
    FILE *children = has_started_one ? NULL : fopen(OWN_CHILDREN, "re");
    if (!children)
        return;
    double until_ms = ptxjit_clock_ms() + (double)MS_TO_COLLECT;
    for (char each[16]; fscanf(children, "%15s", each) == 1;)
        if (is_keeper(each))
            collect((pid_t)strtol(each, NULL, 10), until_ms);
    (void)fclose(children);
}
