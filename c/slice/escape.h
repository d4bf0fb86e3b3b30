/* Whether a function does more with a private constant than read it. */
#ifndef PTXJIT_SLICE_ESCAPE_H
#define PTXJIT_SLICE_ESCAPE_H

#include "syntax/outline.h"

/*
 * Follows each address that `function` takes of an item that looks private. Appends the item to
 * `escaped` unless the address feeds only loads, vprintf and __assertfail. False if memory ran out.
 */
bool ptxjit_find_escapes(const outline *module, const node *function, index_list *escaped);

#endif
