/* The files that nvcc is given. All of the user's text is in these, and so never meets its shell.
 */
#ifndef PTXJIT_CUDA_NVCC_INPUT_H
#define PTXJIT_CUDA_NVCC_INPUT_H

#include "cuda/attempt.h"

/* Texts from memory lie this deep, so that `#include "../x.h"` stays within the work folder. */
#define MEMORY_FOLDER "m/m/m/m/m/m/m/m/m/m/m/m/m/m/m/m/"
#define MAIN_STEM "ptxjit_source"
/* Arguments for the host compiler. */
#define RESPONSE_FILE "arguments"
/* The array that each instance's address is stored in, by a function that nothing calls. */
#define ADDRESSES "__ptxjit_addresses"

/* `in_place` tells whether the source is read from its own file. */
ptxjit_status ptxjit_nvcc_input_write(attempt *self, const work_folder *work, bool *in_place,
                                      ptxjit_error **error);
/* Whether the source's file still holds its text. False without memory, too. */
bool ptxjit_source_is_on_disk(attempt *self);
/* GCC takes a file beside the one that includes it before a header in memory, so that is refused.
 */
ptxjit_status ptxjit_nvcc_input_check(attempt *self, ptxjit_error **error);

#endif
