/* The cache as a load uses it. Nothing here fails: trouble is written to `notes`, a line each. */
#ifndef PTXJIT_CACHE_LOOKUP_H
#define PTXJIT_CACHE_LOOKUP_H

#include "cache/store.h"
#include "compile/program.h"

/* Whether the cache may be read or written, so that units must keep to their canonical text. */
bool ptxjit_cache_may_be_used(const program *code);
/* Fills a zeroed hit, whose file is to be freed whatever the result. */
bool ptxjit_cache_look_up(const program *code, span text, cache_hit *hit, text_buffer *notes);
/* Keeps what ptxas made of the text. */
void ptxjit_cache_keep(const program *code, span text, cache_entry entry, text_buffer *notes);

#endif
