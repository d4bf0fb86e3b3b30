/* ask FILE KERNEL...: a linked program that loads a file, and asks for kernels. */
#include "guest/helpers.h"
#include "support/files.h"

#include <cuda.h>
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>

/* For a program that has PTX as a string, and loads a copy of it. */
static const char own_ptx[] = "a string before it.version 7.8\n.target sm_75\n.address_size 64\n"
                              ".global .u32 table[2] = {1, 2}; // A brace } in a comment.\n"
                              ".entry a() { ret; }\n.entry b() { { ret; } }\nand one after it";

static char *read_image(const char *path) {
    const char *start = strstr(own_ptx, ".version");
    return strcmp(path, "OWN") == 0    ? strndup(start, (size_t)(strstr(start, "and one") - start))
           : getenv("ASK_FROM_MEMORY") ? test_read_file(path, NULL)
                                       : NULL;
}

static void begin(void) {
    /* C promises this of a program's start. */
    if (errno && getenv("ASK_AFTER_HELPERS")) {
        abort();
    }
    struct stat threads;
    if (getenv("ASK_ALONE") && (stat("/proc/self/task", &threads) || threads.st_nlink > 3 ||
                                waitpid(-1, NULL, __WALL | WNOHANG) >= 0)) {
        exit(4);
    }
    for (int file = STDERR_FILENO + 1; getenv("ASK_TO_CLOSE") && file < 100; file++) {
        close(file);
    }
    int status = 0;
    if (getenv("ASK_TO_FORK") && fork() > 0) {
        exit(wait(&status) > 0 && status == 0 ? 0 : 3);
    }
}

static void pause_for_helpers(void) {
    if (getenv("ASK_AFTER_HELPERS")) {
        await_keepers();
    }
}

/*
 * ASK_FROM_MEMORY has it read the file itself, ASK_REGISTERS is a limit, and ASK_TO_DIE a kill.
 * Before CUDA come ASK_TO_CLOSE, ASK_TO_FORK, and ASK_ALONE's check for threads and children.
 * ASK_AFTER_HELPERS has each step wait for those.
 */
int main(int argc, char **argv) {
    begin();
    CUcontext context = NULL;
    CUmodule module = NULL;
    if (argc < 2 || cuInit(0) || cuDevicePrimaryCtxRetain(&context, 0) ||
        cuCtxPushCurrent(context)) {
        return 2;
    }
    const char *registers = getenv("ASK_REGISTERS");
    char *image = read_image(argv[1]);
    pause_for_helpers();
    void *limit = (void *)(registers ? strtoul(registers, NULL, 10) : 0);
    CUresult result = image ? cuModuleLoadDataEx(&module, image, registers != NULL,
                                                 &(CUjit_option){CU_JIT_MAX_REGISTERS}, &limit)
                            : cuModuleLoad(&module, argv[1]);
    free(image);
    for (int i = 2; result == CUDA_SUCCESS && i < argc; i++) {
        result = cuModuleGetFunction(&(CUfunction){NULL}, module, argv[i]);
        pause_for_helpers();
    }
    if (getenv("ASK_TO_DIE")) {
        (void)raise(SIGKILL);
    }
    printf("%d\n", (int)result);
    return 0;
}
