/* Writing one JSON object. Each call adds a member, and the first opens the object. */
#ifndef PTXJIT_SHIM_JSON_H
#define PTXJIT_SHIM_JSON_H

#include "base/text.h"

#include <stdint.h>

void ptxjit_json_key(text_buffer *out, const char *key);
/* Bytes that are not UTF-8 become U+FFFD. */
void ptxjit_json_text(text_buffer *out, const char *key, const char *text);
void ptxjit_json_number(text_buffer *out, const char *key, uint64_t number);
void ptxjit_json_flag(text_buffer *out, const char *key, bool flag);

/* Appends a time in milliseconds, with a point whatever the program's locale. */
void ptxjit_append_ms(text_buffer *out, double ms);

#endif
