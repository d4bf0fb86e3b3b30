/* Which GPU and context a load is for. */
#ifndef PTXJIT_SHIM_CONTEXTS_H
#define PTXJIT_SHIM_CONTEXTS_H

#include "library/choose_image.h"

/*
 * A module is for the current context. A library is for every GPU, so those must be alike, and its
 * `context` is the current one or NULL.
 */
ptxjit_status ptxjit_find_load_device(bool for_library, device_view *out, ptxjit_error **error);

#endif
