/* Measuring time. */
#ifndef PTXJIT_OS_CLOCK_H
#define PTXJIT_OS_CLOCK_H

/* Milliseconds on a clock that never goes back. */
double ptxjit_clock_ms(void);
/* A signal may cut it short. Not on Windows. */
void ptxjit_sleep_ms(unsigned ms);

#endif
