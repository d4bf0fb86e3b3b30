/*
 * Device-linked code, which the CUDA runtime loads as a list of pieces. The driver compiles those
 * one after another, and links them. A helper compiles them side by side instead.
 */
#ifndef PTXJIT_SHIM_LINKED_CODE_H
#define PTXJIT_SHIM_LINKED_CODE_H

#include "shim/triage.h"

/*
 * For a load that is passed, an image to give the driver in its place: the same, with cubins added.
 * It is for free() once the library is unloaded. NULL if that would gain nothing.
 */
void *ptxjit_linked_code_compile(triage *load);

#endif
