/* Measuring time. */
#ifndef PTXJIT_OS_CLOCK_H
#define PTXJIT_OS_CLOCK_H

/* Milliseconds on a clock that never goes back. */
double ptxjit_clock_ms(void);

#endif
