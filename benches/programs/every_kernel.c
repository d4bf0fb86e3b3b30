/* every-kernel FILE.ptx NAME...: loads a module, asks for each kernel in turn, and sums it up. */
#include <cuda.h>
#include <stdio.h>
#include <stdlib.h>

#define MUST(call)                                                                                 \
    do {                                                                                           \
        CUresult result = (call);                                                                  \
        if (result != CUDA_SUCCESS) {                                                              \
            (void)fprintf(stderr, "%s failed with %d\n", #call, (int)result);                      \
            exit(1);                                                                               \
        }                                                                                          \
    } while (0)

int main(int argc, char **argv) {
    CUcontext context = NULL;
    CUmodule module = NULL;
    if (argc < 3)
        return 2;
    MUST(cuInit(0));
    MUST(cuDevicePrimaryCtxRetain(&context, 0));
    MUST(cuCtxSetCurrent(context));
    MUST(cuModuleLoad(&module, argv[1]));
    for (int i = 2; i < argc; i++) {
        CUfunction kernel = NULL;
        int registers = 0, local = 0;
        MUST(cuModuleGetFunction(&kernel, module, argv[i]));
        MUST(cuFuncGetAttribute(&registers, CU_FUNC_ATTRIBUTE_NUM_REGS, kernel));
        MUST(cuFuncGetAttribute(&local, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, kernel));
        printf("%s: %d registers, %d bytes of local memory\n", argv[i], registers, local);
    }
    return 0;
}
