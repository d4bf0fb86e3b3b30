/* Holds the error of a test's latest call, so that tests need not free each one. One thread only.
 */
#ifndef TEST_SUPPORT_LAST_ERROR_H
#define TEST_SUPPORT_LAST_ERROR_H

#include <ptxjit.h>

/** Frees the error held so far, and returns the place for the next one. */
ptxjit_error **error_slot(void);
/** The error that is held, or NULL. */
const ptxjit_error *last_error(void);
/** Its message, or "". */
const char *last_message(void);

#endif
