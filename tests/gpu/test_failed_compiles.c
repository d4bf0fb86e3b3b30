/* One failed compile must not change what the thread's next one comes to. */
#include "gpu_test.h"

#include <stdio.h>

#define HEADER ".version 7.0\n.target sm_75\n.address_size 64\n"

static const char bad_instruction[] = HEADER ".visible .entry k() { nonsense.u32; ret; }\n";
static const char unresolved_function[] =
    HEADER ".extern .func missing();\n"
           ".visible .entry k() { call.uni missing, (); ret; }\n";

static void expect_fails(const char *text, ptxjit_load_mode mode, const char *when) {
    ptxjit_status status = try_kernel(gpu, text, new_options(mode), "k");
    CHECK(status != PTXJIT_STATUS_OK, "this loaded in mode %s, %s:\n%s",
          ptxjit_load_mode_name(mode), when, text);
    printf("        %s, %s: %s: %.200s\n", ptxjit_load_mode_name(mode), when,
           ptxjit_status_name(status), last_message());
}

static void an_unresolved_function_still_fails(void) {
    for (size_t i = 0; i < COUNT_OF(all_modes); i++) {
        expect_fails(unresolved_function, all_modes[i], "at first");
        expect_fails(bad_instruction, all_modes[i], "with a bad instruction");
        expect_fails(unresolved_function, all_modes[i], "after a failed compile");
        EXPECT_OK(try_kernel(gpu, PTX_ADDERS, new_options(all_modes[i]), "add_one"));
    }
}

int main(void) {
    gpu_begin();
    GPU_CASE(an_unresolved_function_still_fails);
    return gpu_end();
}
