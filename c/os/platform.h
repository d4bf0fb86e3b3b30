/* How each system names its files and its types. */
#ifndef PTXJIT_OS_PLATFORM_H
#define PTXJIT_OS_PLATFORM_H

#include "os/libc.h"

#include <stdbool.h>

/* NVRTC and nvcc give `long` the host's size. */
#ifdef _WIN32
#define LONG_64_NAME "long long"
#define LONG_BITS_TEXT "32"
#define HAS_DEVICE_INT128 false
#else
#define LONG_64_NAME "long"
#define LONG_BITS_TEXT "64"
#define HAS_DEVICE_INT128 true
#endif

/* Paths are UTF-8 on Windows, and may have either slash. Those that c/os gives have `/`. */
#ifdef _WIN32
#define PATH_SEPARATORS "/\\"
#define PATH_LIST_SEPARATOR ";"
#define PROGRAM_SUFFIX ".exe"
#define DRIVER_FILE "nvcuda.dll"
#define DRIVER_COMPILER_FILE "nvptxJitCompiler64.dll"
#else
#define PATH_SEPARATORS "/"
#define PATH_LIST_SEPARATOR ":"
#define PROGRAM_SUFFIX ""
#define DRIVER_FILE "libcuda.so.1"
#define DRIVER_COMPILER_FILE "libnvidia-ptxjitcompiler.so.1"
#endif

static inline bool is_path_separator(char c) {
    return c && strchr(PATH_SEPARATORS, c);
}

/* Whether putting a folder before it would be wrong. */
static inline bool path_has_root(const char *path) {
#ifdef _WIN32
    if (path[0] && path[1] == ':')
        return true;
#endif
    return is_path_separator(path[0]);
}

/* Whether NVIDIA's tools can open it. On Windows they garble all but ASCII. */
static inline bool tools_take_path(const char *path) {
#ifdef _WIN32
    for (; *path; path++)
        if (*path & 0x80)
            return false;
#endif
    (void)path;
    return true;
}

/* The size of its folder with the last separator, or 0 if it has none. */
static inline size_t path_folder_size(const char *path) {
    size_t size = strlen(path);
    while (size && !is_path_separator(path[size - 1]))
        size--;
    return size;
}

#endif
