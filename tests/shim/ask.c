/* ask FILE KERNEL...: a linked program that loads a file, and asks for kernels. */
#include "support/files.h"

#include <cuda.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

/* ASK_FROM_MEMORY has it read the file itself, ASK_REGISTERS is a limit, and ASK_TO_DIE a kill. */
int main(int argc, char **argv) {
    CUcontext context = NULL;
    CUmodule module = NULL;
    if (argc < 2 || cuInit(0) || cuDevicePrimaryCtxRetain(&context, 0) ||
        cuCtxPushCurrent(context)) {
        return 2;
    }
    const char *registers = getenv("ASK_REGISTERS");
    char *image = getenv("ASK_FROM_MEMORY") ? test_read_file(argv[1], NULL) : NULL;
    void *limit = (void *)(registers ? strtoul(registers, NULL, 10) : 0);
    CUresult result = image ? cuModuleLoadDataEx(&module, image, registers != NULL,
                                                 &(CUjit_option){CU_JIT_MAX_REGISTERS}, &limit)
                            : cuModuleLoad(&module, argv[1]);
    free(image);
    for (int i = 2; result == CUDA_SUCCESS && i < argc; i++) {
        result = cuModuleGetFunction(&(CUfunction){NULL}, module, argv[i]);
    }
    if (getenv("ASK_TO_DIE")) {
        (void)raise(SIGKILL);
    }
    printf("%d\n", (int)result);
    return 0;
}
