/* The demangling library, which each build brings: libiberty through CMake, and the crates
 * cpp_demangle and rustc-demangle through cargo. Use it through names/demangle.h. */
#ifndef PTXJIT_NAMES_DEMANGLER_H
#define PTXJIT_NAMES_DEMANGLER_H

#include <stdbool.h>
#include <stddef.h>

/*
 * Writes the name of a symbol that starts with _Z or _R, and a NUL. False if the symbol is not
 * understood or the name does not fit.
 */
bool ptxjit_demangler_write(const char *symbol, char *out, size_t size);

#endif
