/* The ways from a unit's text to machine code, tried in one order by loading, linking and warming.
 */
#ifndef PTXJIT_COMPILE_ROUTES_H
#define PTXJIT_COMPILE_ROUTES_H

#include "compile/compiler.h"
#include "compile/program.h"
#include "ptxjit/report.h"

/* The compilers at hand. Each may be NULL. */
typedef struct toolchain {
    /* It gives only what is stored already, and else fails with NOT_FOUND. */
    compiler *cache;
    /* It gives what the driver's own compiler has made in another process. */
    compiler *from_helper;
    compiler *ptxas;
    const char *why_no_ptxas;
    /* For PTX that was made of CUDA C++: it gives a cubin of the whole source, whatever the unit.
     */
    compiler *from_source;
} toolchain;

typedef struct unit_route unit_route;

struct unit_route {
    const program *code;
    /* Unused for a cubin. */
    const unit_text *unit;
    ptxjit_arch arch;
    toolchain tools;
    /*
     * Has the driver load or link one form of the code, and is called again if it refuses. PTX has
     * a NUL. Ahead of time this is NULL, and the result is the cubin in `made`.
     */
    ptxjit_status (*hand_to_driver)(unit_route *self, ptxjit_input_type type, span bytes,
                                    ptxjit_error **error);
    void *receiver;
    /* The driver's newest PTX version, or 0. `hand_to_driver` sets it when a refusal tells. */
    uint32_t driver_limit;
    bool may_lower_version;

    /* The route being tried, and in the end the one that was taken. */
    ptxjit_origin origin;
    /* The cubin is one that the driver cannot refuse. */
    bool is_drivers_own;
    uint32_t lowered_version;
    ptxjit_error *lowering_failure;
    artifact made;
    text_buffer notes;
    /* A route failed for a cause outside the code, so the unit is worth trying again. */
    bool may_go_better;
};

static inline compile_job program_job(const program *code, const unit_text *unit,
                                      ptxjit_arch arch) {
    return (compile_job){code->source, unit, arch, !code->target.suffix, .jit = &code->jit};
}

/* `self` is to be freed whatever the result. */
ptxjit_status ptxjit_route_unit(unit_route *self, ptxjit_error **error);
void ptxjit_route_free(unit_route *self);

/* What the driver's logs call PTX. */
#define DRIVER_INPUT_NAME "application ptx input"

#endif
