#include "syntax/launch_rules.h"

#include "ptxjit/arg.h"

uint8_t ptxjit_refused_kinds(const qualifiers *of, const node *declarator) {
    if (of->vector || find_child(declarator, NODE_DIMENSION) || of->type.size < 2)
        return 0;
    /* C holds a half in a uint16_t, and Numba declares one as .u16. */
    if (ptxjit_element_size(of) == 2)
        return 0;
    char family = of->type.data[1];
    if (family == 'f')
        return 1 << PTXJIT_ARG_KIND_INTEGER | 1 << PTXJIT_ARG_KIND_POINTER;
    /* An integer is fine for a pointer, since a CUdeviceptr is one. */
    return of->pointer || family == 'u' || family == 's' ? 1 << PTXJIT_ARG_KIND_FLOAT : 0;
}

/* The sizes that a directive leaves out are 1. */
static void read_sizes(span text, const node *directive, uint32_t *sizes, size_t count) {
    const node *operand = step_into(directive) + 1;
    for (size_t i = 0; i < count; i++) {
        uint64_t size = operand < step_over(directive) ? ptxjit_literal_value(text, operand++) : 1;
        sizes[i] = size < UINT32_MAX ? (uint32_t)size : UINT32_MAX;
    }
}

launch_bounds ptxjit_read_launch_bounds(span text, const node *function) {
    launch_bounds bounds = {0};
    FOR_EACH_CHILD (child, function) {
        if (kind_of(child) != NODE_DIRECTIVE)
            continue;
        span word = text_of(text, step_into(child));
        if (span_is(word, ".maxntid"))
            read_sizes(text, child, bounds.max_block, 3);
        else if (span_is(word, ".reqntid"))
            read_sizes(text, child, bounds.required_block, 3);
        else if (span_is(word, ".maxclusterrank"))
            read_sizes(text, child, &bounds.max_cluster_size, 1);
        else if (span_is(word, ".blocksareclusters"))
            bounds.blocks_are_clusters = true;
    }
    return bounds;
}
