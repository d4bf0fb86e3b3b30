/* For the systems that have no way to preload a library. */
#include "os/watched_run.h"

ptxjit_status ptxjit_watched_run_check(ptxjit_error **error) {
    return FAIL(
        error, PTXJIT_STATUS_NO_NVCC,
        "ptxjit runs nvcc only on Linux; compile the file with `nvcc -ptx`, and load the PTX");
}

ptxjit_status ptxjit_work_folder_open(work_folder *self, const char *parent, ptxjit_error **error) {
    (void)self, (void)parent;
    return ptxjit_watched_run_check(error);
}

void ptxjit_work_folder_close(work_folder *self) {
    (void)self;
}

ptxjit_status ptxjit_process_run_watched(const process_request *request, const work_folder *work,
                                         text_buffer *calls, text_buffer *output,
                                         process_result *result, ptxjit_error **error) {
    (void)request, (void)work, (void)calls, (void)output, (void)result;
    return ptxjit_watched_run_check(error);
}
