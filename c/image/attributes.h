/* The lists of attributes in a cubin's .nv.info and .nv.compat sections. */
#ifndef PTXJIT_IMAGE_ATTRIBUTES_H
#define PTXJIT_IMAGE_ATTRIBUTES_H

#include "syntax/outline.h"

/* Whether a .nv.compat section marks the code as for an `a` target. */
bool ptxjit_kernel_attributes_say_accelerated(span compat);
/* Fills in what a kernel's own .nv.info section tells. False if memory ran out. */
bool ptxjit_kernel_attributes_describe(span info, ptxjit_signature *kernel, arena *memory);

#endif
