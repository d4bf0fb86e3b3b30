/* The little that the test driver reads of PTX. It shares no code with the library under test. */
#ifndef FAKE_CUDA_PROGRAM_H
#define FAKE_CUDA_PROGRAM_H

#include "control.h"

enum {
    PROGRAM_LOG_SIZE = 2048
};

typedef enum symbol_kind {
    SYMBOL_KERNEL,
    SYMBOL_VARIABLE,
    SYMBOL_MANAGED
} symbol_kind;

typedef struct symbol {
    struct symbol *next;
    symbol_kind kind;
    char *name;
    /** A kernel's parameters. */
    size_t *param_sizes;
    size_t param_count;
    /** A variable's memory. */
    unsigned char *bytes;
    size_t size;
    /** What loading a kernel into a context comes to. */
    CUresult load_result;
} symbol;

typedef struct program {
    CUresult result;
    symbol *symbols;
    char warnings[PROGRAM_LOG_SIZE];
    char errors[PROGRAM_LOG_SIZE];
} program;

program program_read(const char *text);
symbol *program_find(const program *self, symbol_kind kind, const char *name);
void program_free(program *self);

#endif
