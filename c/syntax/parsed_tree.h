/* The inside of a ptxjit_tree. */
#ifndef PTXJIT_SYNTAX_PARSED_TREE_H
#define PTXJIT_SYNTAX_PARSED_TREE_H

#include "syntax/input.h"
#include "syntax/tree.h"

struct ptxjit_tree {
    ptx_input input;
    /* With its byte-order mark, so that a node's offsets are the user's. */
    span text;
    node_list nodes;
};

static inline bool tree_owns(const ptxjit_tree *tree, const node *candidate) {
    return tree &&
           (uintptr_t)candidate - (uintptr_t)tree->nodes.items < tree->nodes.count * sizeof(node);
}

/* Fails with INVALID_ARGUMENT, showing the node. */
ptxjit_status ptxjit_fail_at_node(const ptxjit_tree *tree, const node *culprit, const char *why,
                                  ptxjit_error **error);

#endif
