/* Having the driver open its compiler on one thread, before several may need it. */
#ifndef PTXJIT_LIBRARY_OPEN_COMPILER_H
#define PTXJIT_LIBRARY_OPEN_COMPILER_H

#include "driver/driver.h"

/* PTX with nothing in it, which every supported driver and GPU takes. */
#define EMPTY_MODULE ".version 7.0\n.target sm_50\n.address_size 64\n"

/*
 * A thread that compiles while another opens the compiler can crash in the driver. Opening it also
 * registers its exit handlers, and ours must be newer than those to stop the workers first.
 */
void ptxjit_open_driver_compiler(cu_context context);

#endif
