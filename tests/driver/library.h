/* Loaded code. A module is a library that belongs to one context. */
#ifndef FAKE_CUDA_LIBRARY_H
#define FAKE_CUDA_LIBRARY_H

#include "jit_options.h"

struct CUmod_st {
    CUlibrary library;
};

struct CUlib_st {
    program program;
    jit_options options;
    bool is_ptx;
    /** The context of a module, or NULL. */
    CUcontext owner;
    /** For the primary context and the other one. */
    struct CUmod_st modules[2];
};

bool loads_eagerly(void);
/** A module fails at once, and keeps none of its options. */
CUresult library_load(const char *function, CUlibrary *library, const void *code,
                      jit_options options, CUcontext owner);
CUresult library_unload(const char *function, CUlibrary library);
CUmodule library_module(CUlibrary library);
/** Lists kernels in the order of the text, or backwards. Returns how many there are. */
unsigned library_list(CUlibrary library, bool backwards, void **out, unsigned room);
CUresult library_variable(CUlibrary library, bool only_managed, const char *name,
                          CUdeviceptr *address, size_t *size);
/** For free(), or NULL. */
char *read_image_file(const char *path);

#endif
