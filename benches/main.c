/* Times loading modules through ptxjit, through the driver alone, and through cudarc. */
#include "fail.h"
#include "outline.h"
#include "plan.h"
#include "tables.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void describe_gpu(const plan *self) {
    ptxjit_context *gpu;
    ptxjit_error *error;
    if (ptxjit_context_new(0, &gpu, &error) != PTXJIT_STATUS_OK)
        fail("all but --outline needs a GPU: %s", ptxjit_error_message(error));
    print_setting(gpu, self);
    ptxjit_context_free(gpu);
}

static bool measure(const plan *self, cache_state cache) {
    measurement rows[WORKLOAD_COUNT];
    size_t count = plan_rows(self, cache, rows);
    if (cache == WARM && count)
        runner_prime(&self->setup, rows, count);
    bool complete = true;
    for (size_t i = 0; i < count; i++)
        complete &= runner_measure(&self->setup, cache, &rows[i]);
    print_tables(cache, rows, count);
    return complete;
}

int main(int argc, char **argv) {
    if (argc > 1 && strcmp(argv[1], CHILD_FLAG) == 0)
        return child_main(argc - 2, argv + 2);
    plan self = plan_read(argc, argv);
    setvbuf(stdout, NULL, _IOLBF, 0);

    bool complete = true;
    if (self.sections != 1U << SECTION_OUTLINE) {
        describe_gpu(&self);
        complete &= measure(&self, COLD);
        complete &= measure(&self, WARM);
    }
    if (plan_has(&self, SECTION_OUTLINE)) {
        measurement rows[WORKLOAD_COUNT];
        print_outline_speed(rows, plan_real_modules(&self, rows));
    }
    if (!complete)
        fail("some samples failed, and their figures are missing");
    return EXIT_SUCCESS;
}
