/* One scenario, in both languages. */
#ifndef MIXED_SCENARIO_H
#define MIXED_SCENARIO_H

#include "../../build/mixed/rust_side.h"

typedef ptxjit_status scenario(const char *images, const mixed_input *input, mixed_output *output,
                               ptxjit_error **error);

/** The twin of mixed_scenario_in_rust. */
scenario mixed_scenario_in_c;

mixed_input scenario_input(void);
/** Runs one of the two on the files in PTXJIT_IMAGES, and exits with the error if it fails. */
mixed_output scenario_run(scenario *language, const mixed_input *input);

#endif
