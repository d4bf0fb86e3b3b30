/* Following a constant's address through a kernel by searching for names, without parsing it. */
#ifndef PTXJIT_SLICE_ADDRESS_SCAN_H
#define PTXJIT_SLICE_ADDRESS_SCAN_H

#include "base/span.h"

/*
 * True if the address is plainly only copied and loaded from, as nvcc's tables for sin and cos are.
 * The body must have no block comment, and no range whose stem ends in a digit.
 */
bool ptxjit_is_plainly_only_read(span body, span constant);
/* The same, for when a mistake costs only time: of many copies of the address, the first count. */
bool ptxjit_seems_only_read(span body, span variable);

#endif
