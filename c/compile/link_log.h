/* A linker's errors, for a person. */
#ifndef PTXJIT_COMPILE_LINK_LOG_H
#define PTXJIT_COMPILE_LINK_LOG_H

#include "base/text.h"

/* Appends the lines without their "error   : ", and with the C++ name of each symbol. */
void ptxjit_link_log_summarize(text_buffer *out, const char *log);

#endif
