#include "names/kernel_search.h"

#include "base/arch.h"
#include "base/bytes.h"
#include "names/cpp_name.h"
#include "names/demangle.h"

#include <stdlib.h>

enum {
    NEAR_SHOWN = 5,
    CANDIDATES_SHOWN = 20,
    LONGEST_COMPARED = 64,
};

typedef struct search {
    const kernel_list *list;
    const char *name;
    cpp_name wanted;
    index_list found;
    bool out_of_memory;
} search;

static void write_name(text_buffer *out, const char *symbol) {
    char *demangled = ptxjit_demangle(symbol);
    text_puts(out, demangled ? demangled : symbol);
    free(demangled);
}

static void read_name(search *self, size_t kernel, cpp_name *out) {
    text_buffer text = {0};
    write_name(&text, self->list->kernels[kernel].name);
    self->out_of_memory |= !ptxjit_cpp_name_read(out, ptxjit_text_view(&text)) || text.failed;
    ptxjit_text_free(&text);
}

static void find_matches(search *self) {
    span base = self->wanted.base;
    name_match best = INNER_MATCH;
    for (uint32_t i = 0; base.size && i < self->list->count; i++) {
        /* A symbol spells its base name out, so most need no demangling. */
        const char *symbol = self->list->kernels[i].name;
        if (!memmem(symbol, strlen(symbol), base.data, base.size))
            continue;
        cpp_name name;
        read_name(self, i, &name);
        name_match match = ptxjit_cpp_name_match(&self->wanted, &name);
        ptxjit_cpp_name_free(&name);
        if (match > best) {
            best = match;
            self->found.count = 0;
        }
        self->out_of_memory |= match == best && !VECTOR_PUSH(&self->found, i);
    }
}

static size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

/* How many letters must be changed, added or removed, ignoring case. */
static size_t edit_distance(span a, span b) {
    a.size = smaller(a.size, LONGEST_COMPARED);
    b.size = smaller(b.size, LONGEST_COMPARED);
    size_t row[LONGEST_COMPARED + 1];
    for (size_t j = 0; j < COUNT_OF(row); j++)
        row[j] = j;
    for (size_t i = 0; i < a.size; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 0; j < b.size; j++) {
            size_t changed = diagonal + ((a.data[i] | 0x20) != (b.data[j] | 0x20));
            diagonal = row[j + 1];
            row[j + 1] = smaller(changed, smaller(row[j], diagonal) + 1);
        }
    }
    return row[b.size];
}

/* SIZE_MAX for a kernel that is nothing like the name. */
static size_t distance_to(search *self, size_t kernel) {
    cpp_name name;
    read_name(self, kernel, &name);
    span base = self->wanted.base;
    size_t distance = edit_distance(base, name.base);
    bool near = distance <= (base.size + 2) / 3 ||
                (base.size > 2 && memmem(name.base.data, name.base.size, base.data, base.size));
    distance = distance * LONGEST_COMPARED + edit_distance(self->wanted.arguments, name.arguments);
    distance = distance * LONGEST_COMPARED + edit_distance(self->wanted.params, name.params);
    ptxjit_cpp_name_free(&name);
    return near ? distance : SIZE_MAX;
}

static void find_near(search *self) {
    struct {
        size_t distance;
        uint32_t kernel;
    } nearest[NEAR_SHOWN + 1];
    size_t count = 0;
    for (uint32_t i = 0; i < self->list->count; i++) {
        size_t distance = distance_to(self, i), place = count;
        if (distance == SIZE_MAX)
            continue;
        for (; place && nearest[place - 1].distance > distance; place--)
            nearest[place] = nearest[place - 1];
        nearest[place].distance = distance;
        nearest[place].kernel = i;
        count = smaller(count + 1, NEAR_SHOWN);
    }
    for (size_t i = 0; i < count; i++)
        self->out_of_memory |= !VECTOR_PUSH(&self->found, nearest[i].kernel);
}

static ptxjit_status fail_search(const search *self, ptxjit_status status, text_buffer *message,
                                 ptxjit_error **error) {
    message->failed |= self->out_of_memory;
    return fail_with(error, &(error_detail){.status = status, .file = self->list->file}, message);
}

static ptxjit_status fail_ambiguous(const search *self, ptxjit_error **error) {
    text_buffer message = {0};
    ptxjit_text_printf(&message, "`%s` could be any of %zu kernels of `%s`:", self->name,
                       self->found.count, self->list->file);
    for (size_t i = 0; i < smaller(self->found.count, CANDIDATES_SHOWN); i++) {
        const char *symbol = self->list->kernels[self->found.items[i]].name;
        text_puts(&message, "\n  ");
        write_name(&message, symbol);
        ptxjit_text_printf(&message, "  (%s)", symbol);
    }
    if (self->found.count > CANDIDATES_SHOWN)
        ptxjit_text_printf(&message, "\n  and %zu more", self->found.count - CANDIDATES_SHOWN);
    return fail_search(self, PTXJIT_STATUS_AMBIGUOUS_NAME, &message, error);
}

static void list_others(search *self, text_buffer *message) {
    const kernel_list *list = self->list;
    find_near(self);
    bool near = self->found.count > 0;
    size_t shown = near ? self->found.count : smaller(list->count, NEAR_SHOWN);
    for (size_t i = 0; i < shown; i++) {
        text_puts(message, i ? ", `" : near ? "; did you mean `" : "; it has `");
        write_name(message, list->kernels[near ? self->found.items[i] : i].name);
        text_put(message, '`');
    }
    if (near)
        text_put(message, '?');
    else if (list->count > shown)
        ptxjit_text_printf(message, " and %zu more", list->count - shown);
}

static bool has_mangled_names(const kernel_list *list) {
    for (size_t i = 0; i < list->count; i++)
        if (span_starts_with(span_of(list->kernels[i].name), "_Z"))
            return true;
    return false;
}

static ptxjit_status fail_unknown(search *self, const char *instead, ptxjit_error **error) {
    const kernel_list *list = self->list;
    text_buffer message = {0};
    ptxjit_text_printf(&message, "`%s` has no kernel named `%s`", list->file, self->name);
    if (instead) {
        ptxjit_text_printf(&message, "; that is %s", instead);
        return fail_search(self, PTXJIT_STATUS_NOT_FOUND, &message, error);
    }
    list_others(self, &message);
    if (list->target.number)
        ptxjit_text_printf(&message,
                           "\nthe image was built for %s, and lacks any kernel that an `#if "
                           "__CUDA_ARCH__` keeps for other GPUs",
                           ARCH_NAME(list->target));
    if (has_mangled_names(list) && !ptxjit_can_demangle())
        text_puts(&message, "\nC++ names need libstdc++.so.6, which could not be opened");
    return fail_search(self, PTXJIT_STATUS_NOT_FOUND, &message, error);
}

ptxjit_status ptxjit_search_kernels(const kernel_list *list, const char *name, const char *instead,
                                    uint32_t *kernel, ptxjit_error **error) {
    search self = {.list = list, .name = name};
    self.out_of_memory = !ptxjit_cpp_name_read(&self.wanted, name);
    find_matches(&self);
    ptxjit_status status = PTXJIT_STATUS_OK;
    if (self.out_of_memory)
        status = fail_memory(error);
    else if (self.found.count == 1)
        *kernel = self.found.items[0];
    else
        status =
            self.found.count ? fail_ambiguous(&self, error) : fail_unknown(&self, instead, error);
    ptxjit_cpp_name_free(&self.wanted);
    free(self.found.items);
    return status;
}

ptxjit_status ptxjit_signature_cpp_name(const ptxjit_signature *signature, ptxjit_bytes **out,
                                        ptxjit_error **error) {
    REQUIRE_OUT(out);
    REQUIRE(signature);
    text_buffer name = {0};
    write_name(&name, signature->name);
    return ptxjit_bytes_from_text(&name, out, error);
}
