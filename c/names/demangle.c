#include "names/demangle.h"

#include "base/printable.h"
#include "names/demangler.h"
#include "os/thread.h"

#include <stdlib.h>

enum {
    LONGEST_SYMBOL = 32 << 10,
    LONGEST_NAME = 1 << 20,
    /* The libraries recurse once for each byte of a symbol, at worst. */
    STACK_SIZE = 32 << 20,
    /* libiberty keeps a table on the stack, with a row for each template and reference. */
    MOST_TEMPLATES_TIMES_REFERENCES = 1 << 18,
    /* In a conversion operator each one doubles the time. */
    MOST_TEMPLATE_TEMPLATES = 8,
    LONGEST_IN_A_MESSAGE = 160,
};

/* Room for a name, on a thread with the deep stack. */
static _Thread_local char *workspace;

typedef struct batch {
    void (*run)(void *);
    void *argument;
    char *workspace;
} batch;

static void *run_batch(void *data) {
    const batch *self = data;
    workspace = self->workspace;
    self->run(self->argument);
    return NULL;
}

bool ptxjit_demangle_many(void (*run)(void *), void *argument) {
    if (workspace) {
        run(argument);
        return true;
    }
    batch self = {run, argument, malloc(LONGEST_NAME)};
    os_thread thread;
    bool started =
        self.workspace && ptxjit_thread_start_with_stack(&thread, STACK_SIZE, run_batch, &self);
    if (started)
        ptxjit_thread_join(thread);
    free(self.workspace);
    return started;
}

/* Under -rdc, nvcc puts `__nv_static_`, a length, and that much of the file's name in front. */
static const char *skip_static_prefix(const char *symbol) {
    static const char prefix[] = "__nv_static_";
    if (strncmp(symbol, prefix, strlen(prefix)) != 0)
        return symbol;
    char *end = NULL;
    unsigned long size = strtoul(symbol + strlen(prefix), &end, 10);
    return size < strlen(end) && size + 2 < strlen(end) ? end + size + 2 : symbol;
}

/* It counts letters wherever they stand, so it can only overestimate. */
static bool is_within_bounds(const char *symbol) {
    if (strlen(symbol) > LONGEST_SYMBOL)
        return false;
    size_t templates = 0, references = 0, template_templates = 0;
    for (const char *at = symbol; *at; at++) {
        templates += *at == 'I';
        references += (*at == 'R' || *at == 'O') && (at[1] == 'T' || at[1] == 'S');
        template_templates +=
            *at == 'T' && !strncmp(at + 1 + strspn(at + 1, "0123456789"), "_I", 2);
    }
    return templates * references <= MOST_TEMPLATES_TIMES_REFERENCES &&
           (template_templates <= MOST_TEMPLATE_TEMPLATES || !strstr(symbol, "cv"));
}

typedef struct one_name {
    text_buffer *out;
    const char *symbol;
    const char *mangled;
} one_name;

static void write_name(void *data) {
    const one_name *self = data;
    bool has_name = ptxjit_demangler_write(self->mangled, workspace, LONGEST_NAME);
    text_puts(self->out, has_name && *workspace ? workspace : self->symbol);
}

void ptxjit_demangle(text_buffer *out, const char *symbol) {
    const char *mangled = skip_static_prefix(symbol);
    if (mangled[0] != '_' || (mangled[1] != 'Z' && mangled[1] != 'R') || !is_within_bounds(mangled))
        text_puts(out, mangled);
    else if (!ptxjit_demangle_many(write_name, &(one_name){out, symbol, mangled}))
        out->failed = true;
}

void ptxjit_demangle_briefly(text_buffer *out, const char *symbol) {
    text_buffer name = {0};
    ptxjit_demangle(&name, symbol);
    out->failed |= name.failed;
    ptxjit_text_put_at_most(out, span_of(ptxjit_text_view(&name)), LONGEST_IN_A_MESSAGE);
    ptxjit_text_free(&name);
}
