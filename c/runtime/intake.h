/* What loading and linking both do with an input before they use an image of it. */
#ifndef PTXJIT_RUNTIME_INTAKE_H
#define PTXJIT_RUNTIME_INTAKE_H

#include "compile/options.h"
#include "image/choice.h"
#include "runtime/context.h"

/* Refuses a binary input if the options say so. */
ptxjit_status ptxjit_intake_check_type(ptxjit_input_type type, const char *name,
                                       const ptxjit_options *options, ptxjit_error **error);
/* Chooses as the driver would, by the options and the environment. Free `choice` either way. */
ptxjit_status ptxjit_intake_choose(image_choice *choice, const ptxjit_bundle *bundle, size_t fatbin,
                                   bundle_use use, const ptxjit_context *context,
                                   const ptxjit_options *options, ptxjit_error **error);
/* Moves the choice off PTX that is too new for the driver, if an older image would do. */
void ptxjit_intake_avoid_newer(image_choice *choice, const ptxjit_context *context);

#endif
