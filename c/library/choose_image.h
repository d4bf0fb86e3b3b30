/* Choosing the image of an input that a GPU is to get, for loading and for linking. */
#ifndef PTXJIT_LIBRARY_CHOOSE_IMAGE_H
#define PTXJIT_LIBRARY_CHOOSE_IMAGE_H

#include "compile/options.h"
#include "driver/driver.h"
#include "image/choice.h"

/* The GPU that code is wanted for. Nothing keeps its context after the call that it is passed to.
 */
typedef struct device_view {
    cu_context context;
    ptxjit_arch arch;
    const char *name;
} device_view;

/* Refuses a binary input if the options say so. */
ptxjit_status ptxjit_check_input_type(ptxjit_input_type type, const char *name,
                                      const ptxjit_options *options, ptxjit_error **error);
/* Chooses as the driver would, by the options and the environment. Free `choice` either way. */
ptxjit_status ptxjit_choose_image(image_choice *choice, const ptxjit_bundle *bundle, size_t fatbin,
                                  bundle_use use, ptxjit_arch device, const ptxjit_options *options,
                                  ptxjit_error **error);
/* Moves the choice off PTX that is too new for the driver, if an older image would do. */
void ptxjit_avoid_newer_ptx(image_choice *choice, cu_context context);

#endif
