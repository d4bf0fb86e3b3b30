/* What must hold of parsing, printing and slicing, for any bytes at all. */
#ifndef TEST_SUPPORT_PROPERTIES_H
#define TEST_SUPPORT_PROPERTIES_H

#include <stdbool.h>
#include <stddef.h>

/** Returns whether the bytes parse. Prints the broken property and aborts if there is one. */
bool check_properties(const char *bytes, size_t size);

#endif
