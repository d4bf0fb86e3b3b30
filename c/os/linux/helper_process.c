#include "os/linux/helper_process.h"

#include "os/linux/host.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <link.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

enum {
    LOWEST_PRIORITY = 19
};

UNSANITIZED void ptxjit_run_own_constructors(void) {
    /* NOLINTNEXTLINE(bugprone-reserved-identifier): the linker's name for the object's start */
    extern const char __ehdr_start[] __attribute__((visibility("hidden")));
    void (*const *each)(void) = NULL;
    size_t count = 0;
    for (const Elf64_Dyn *row = _DYNAMIC; row->d_tag; row++) {
        if (row->d_tag == DT_INIT_ARRAY)
            each = (void (*const *)(void))((uintptr_t)__ehdr_start + row->d_un.d_ptr);
        if (row->d_tag == DT_INIT_ARRAYSZ)
            count = row->d_un.d_val / sizeof *each;
    }
    for (; each && count; count--)
        (*each++)();
}

void ptxjit_become_expendable(void) {
    int nowhere = open("/dev/null", O_RDWR);
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        dup2(nowhere, stream);
    prctl(PR_SET_NAME, "ptxjit-helper");
    ptxjit_file_append("/proc/self/oom_score_adj", span_of("1000"), 0);
    /* Unlike a limit of 0, this also keeps a crash from the system's collector of core files. */
    setrlimit(RLIMIT_CORE, &(struct rlimit){1, 1});
    (void)signal(SIGXFSZ, SIG_IGN);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
}

void ptxjit_become_idle(void) {
    setpriority(PRIO_PROCESS, 0, LOWEST_PRIORITY);
    sched_setscheduler(0, SCHED_IDLE, &(struct sched_param){0});
}

/* A claim is a socket's name, which is no file and ends with its process. Nothing listens on it. */
int ptxjit_core_claim(uint64_t group, uint32_t cores) {
    int claim = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    for (uint32_t core = 0; claim >= 0 && core < cores; core++) {
        struct sockaddr_un name = {.sun_family = AF_UNIX};
        int size = snprintf(name.sun_path + 1, sizeof name.sun_path - 1,
                            "ptxjit-core-%u-%" PRIx64 "-%u", getuid(), group, core);
        if (bind(claim, (struct sockaddr *)&name,
                 (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + (size_t)size)) == 0 ||
            errno != EADDRINUSE)
            return claim;
    }
    ptxjit_core_release(claim);
    return -1;
}

void ptxjit_core_release(int claim) {
    if (claim >= 0)
        close(claim);
}
