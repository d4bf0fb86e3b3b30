/* The inside of a ptxjit_nvcc. */
#ifndef PTXJIT_CUDA_NVCC_H
#define PTXJIT_CUDA_NVCC_H

#include "cuda/toolkit.h"
#include "os/watched_run.h"
#include "ptxjit/nvcc.h"

struct ptxjit_nvcc {
    const char *path;
    /* NVCC_CCBIN, or the gcc on PATH, or "". */
    const char *host_compiler;
    /* Those two, and the values of the variables that nvcc and GCC obey. */
    string_list settings;
    /* With a host compiler that is named, this decides which one that is. */
    const char *search_path;
    const char *temporary_folder;
    /* Only ptxjit_nvcc_find asks for it. */
    char version[sizeof "13.10.123"];
    environment_copy environment;
};

/* find_nvcc.c: finds it without running it. `toolkit` may be NULL. */
ptxjit_status ptxjit_nvcc_open(const ptxjit_options *options, const ptxjit_nvrtc *toolkit,
                               ptxjit_nvcc **out, ptxjit_error **error);
/* Runs it with one argument, for what it prints. */
ptxjit_status ptxjit_nvcc_ask(const ptxjit_nvcc *self, const char *flag, text_buffer *answer,
                              ptxjit_error **error);
/* `out` has room for a `version`. */
ptxjit_status ptxjit_nvcc_ask_version(const ptxjit_nvcc *self, char *out, ptxjit_error **error);
/* Fails if nvcc's log says that it has no host compiler. */
ptxjit_status ptxjit_nvcc_check_host(const char *log, ptxjit_error **error);

/* nvcc hands its arguments to a shell, which takes these characters for what they are. */
static inline bool is_safe_in_shell(const char *text) {
    for (; *text; text++)
        if (!(*text & 0x80) && !is_digit(*text) &&
            !((*text | 0x20) >= 'a' && (*text | 0x20) <= 'z') && !strchr("_-+=.,/:@% ", *text))
            return false;
    return true;
}

#endif
