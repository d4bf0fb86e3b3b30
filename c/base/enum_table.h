/* One table for each public enum feeds its four functions. */
#ifndef PTXJIT_BASE_ENUM_TABLE_H
#define PTXJIT_BASE_ENUM_TABLE_H

#include "base/error.h"
#include "base/vector.h"

typedef struct enum_table {
    const char *name;
    size_t count;
    const uint32_t *values;
    const char *const *names;
} enum_table;

/* The value's row, or NO_INDEX. */
uint32_t ptxjit_enum_row(const enum_table *table, uint32_t value);
ptxjit_status ptxjit_enum_try_from(const enum_table *table, uint32_t number, uint32_t *out,
                                   ptxjit_error **error);
ptxjit_status ptxjit_enum_from_name(const enum_table *table, const char *name, uint32_t *out,
                                    ptxjit_error **error);

#define ENUM_VALUE(value, name, driver_name) value,
#define ENUM_NAME(value, name, driver_name) name,
#define ENUM_DRIVER_NAME(value, name, driver_name) driver_name,

/* ROWS(X) calls X(value, name, name in cuda.h) for each value. */
#define DEFINE_ENUM(type, title, ROWS)                                                             \
    static const uint32_t type##_all[] = {ROWS(ENUM_VALUE)};                                       \
    static const char *const type##_names[] = {ROWS(ENUM_NAME)};                                   \
    static const enum_table type##_table = {title, COUNT_OF(type##_all), type##_all,               \
                                            type##_names};                                         \
    ptxjit_status type##_try_from(uint32_t number, uint32_t *out, ptxjit_error **error) {          \
        return ptxjit_enum_try_from(&type##_table, number, out, error);                            \
    }                                                                                              \
    const char *type##_name(uint32_t value) {                                                      \
        uint32_t row = ptxjit_enum_row(&type##_table, value);                                      \
        return row == NO_INDEX ? NULL : type##_names[row];                                         \
    }                                                                                              \
    ptxjit_status type##_from_name(const char *name, uint32_t *out, ptxjit_error **error) {        \
        return ptxjit_enum_from_name(&type##_table, name, out, error);                             \
    }                                                                                              \
    const uint32_t *type##_values(size_t *count) {                                                 \
        if (count)                                                                                 \
            *count = type##_table.count;                                                           \
        return type##_all;                                                                         \
    }

#define DEFINE_DRIVER_ENUM(type, title, ROWS)                                                      \
    DEFINE_ENUM(type, title, ROWS)                                                                 \
    const char *type##_driver_name(uint32_t value) {                                               \
        static const char *const names[] = {ROWS(ENUM_DRIVER_NAME)};                               \
        uint32_t row = ptxjit_enum_row(&type##_table, value);                                      \
        return row == NO_INDEX ? NULL : names[row];                                                \
    }

#endif
