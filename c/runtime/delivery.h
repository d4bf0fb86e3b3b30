/* Getting a program into the driver's hands, from the disk cache, as it is, or despite its version.
 */
#ifndef PTXJIT_RUNTIME_DELIVERY_H
#define PTXJIT_RUNTIME_DELIVERY_H

#include "compile/program.h"
#include "compile/ptxas.h"
#include "ptxjit/report.h"

typedef struct delivery delivery;

struct delivery {
    const program *code;
    /* The PTX to deliver. Unused for a cubin. */
    const unit_text *unit;
    /* Loads or links one form of the code, and may be called again if it fails. PTX has a NUL. */
    ptxjit_status (*give)(delivery *self, ptxjit_input_type type, span bytes, ptxjit_error **error);
    void *receiver;

    /* How the code is being given, and in the end how it was. */
    ptxjit_origin origin;
    uint32_t lowered_version;
    char compiler[PTXAS_LABEL_SIZE];
    text_buffer notes;
    char *ptxas_log;
};

/* `self` is to be freed whatever the result. */
ptxjit_status ptxjit_deliver(delivery *self, ptxjit_error **error);
void ptxjit_delivery_free(delivery *self);

/* What the driver's logs call PTX. */
#define DRIVER_INPUT_NAME "application ptx input"

#endif
