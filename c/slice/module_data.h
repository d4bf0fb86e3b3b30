/* What a module's variables come to, which the driver puts on the GPU when it loads the module. */
#ifndef PTXJIT_SLICE_MODULE_DATA_H
#define PTXJIT_SLICE_MODULE_DATA_H

#include "slice/partition.h"

/* A unit with variables, and the name of one of them if a host program can look that up. */
typedef struct data_unit {
    uint32_t number;
    const char *variable;
} data_unit;

typedef VECTOR(data_unit) data_units;

/*
 * Lists the units that hold state. That is every variable but small tables that have an initializer
 * and are only read, unless `with_tables`. False if memory ran out.
 */
bool ptxjit_list_data_units(const partition *units, bool with_tables, data_units *out);
/* The size of the module's bank of .const variables. */
uint64_t ptxjit_const_bank_size(const outline *module);

#endif
