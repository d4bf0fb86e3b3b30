/* Steps that many scenarios take. What they return is owned. */
#ifndef TEST_FAULTS_STEPS_H
#define TEST_FAULTS_STEPS_H

#include "sweep.h"

ptxjit_module *step_load(const char *text, const ptxjit_options *options);
ptxjit_module *step_load_image(const char *name, const ptxjit_options *options);
ptxjit_kernel *step_kernel(ptxjit_module *module, const char *name);
ptxjit_report *step_report(const ptxjit_module *module);
/** Gets a variable, and returns its first word. */
uint32_t step_read_variable(ptxjit_module *module, const char *name);
/** Gets and launches a kernel that takes one pointer. */
void step_run(ptxjit_module *module, const char *name);

#endif
