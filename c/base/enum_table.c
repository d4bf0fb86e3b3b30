#include "base/enum_table.h"

uint32_t ptxjit_enum_row(const enum_table *table, uint32_t value) {
    for (uint32_t row = 0; row < table->count; row++)
        if (table->values[row] == value)
            return row;
    return NO_INDEX;
}

ptxjit_status ptxjit_enum_try_from(const enum_table *table, uint32_t number, uint32_t *out,
                                   ptxjit_error **error) {
    REQUIRE(out);
    if (ptxjit_enum_row(table, number) == NO_INDEX)
        return FAIL(error, PTXJIT_STATUS_UNKNOWN_VALUE, "%u is not a value of %s", number,
                    table->name);
    *out = number;
    return PTXJIT_STATUS_OK;
}

ptxjit_status ptxjit_enum_from_name(const enum_table *table, const char *name, uint32_t *out,
                                    ptxjit_error **error) {
    REQUIRE(out);
    if (!name)
        return FAIL(error, PTXJIT_STATUS_NULL_ARGUMENT, "the name of a %s is NULL", table->name);
    for (size_t row = 0; row < table->count; row++) {
        if (strcmp(table->names[row], name) == 0) {
            *out = table->values[row];
            return PTXJIT_STATUS_OK;
        }
    }
    text_buffer message = {0};
    ptxjit_text_printf(&message, "%s has no value named `%s`; it has", table->name, name);
    for (size_t row = 0; row < table->count; row++)
        ptxjit_text_printf(&message, "%s %s", row ? "," : "", table->names[row]);
    return fail_with(error, &(error_detail){.status = PTXJIT_STATUS_UNKNOWN_NAME}, &message);
}
