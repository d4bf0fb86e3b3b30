/* C++ names, by way of libstdc++ if the machine has it. */
#ifndef PTXJIT_NAMES_DEMANGLE_H
#define PTXJIT_NAMES_DEMANGLE_H

#include <stdbool.h>

bool ptxjit_can_demangle(void);
/* The C++ name, for free(). NULL if the symbol has none, or it cannot be had. */
char *ptxjit_demangle(const char *symbol);

#endif
