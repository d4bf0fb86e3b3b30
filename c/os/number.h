/* Reading numbers whatever the program's locale. */
#ifndef PTXJIT_OS_NUMBER_H
#define PTXJIT_OS_NUMBER_H

#include "base/span.h"

/* Reads a decimal float, correctly rounded. False if it is out of range or memory ran out. */
bool ptxjit_read_double(span text, double *value);

#endif
