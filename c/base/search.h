/* Finding a word in megabytes of text. */
#ifndef PTXJIT_BASE_SEARCH_H
#define PTXJIT_BASE_SEARCH_H

#include "base/span.h"

/* Like memmem, for a word that is not empty, and several times faster on a short one. */
const char *ptxjit_search(span text, span word);

#endif
