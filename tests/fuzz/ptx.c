/* The libFuzzer target for reading PTX in every way. scripts/fuzz builds and runs it. */
#include "support/properties.h"

#include <ptxjit.h>

#include <string.h>

/* Most of these edits leave no valid text, which must be refused cleanly. */
static void check_editing(const char *text, size_t size) {
    ptxjit_tree *tree = NULL;
    ptxjit_edits *edits = NULL;
    ptxjit_bytes *edited = NULL;
    ptxjit_tree_parse_borrowed(text, size, NULL, &tree, NULL);
    ptxjit_edits_new(tree, &edits, NULL);
    size_t count = 0;
    const ptxjit_node *root = ptxjit_tree_root(tree);
    for (const ptxjit_node *outer = NULL; (outer = ptxjit_node_next_child(root, outer)) != NULL;) {
        for (const ptxjit_node *node = NULL;
             (node = ptxjit_node_next_child(outer, node)) != NULL;) {
            if (++count % 7 == size % 7)
                ptxjit_edits_remove(edits, node, NULL);
            else if (count % 5 == size % 5)
                ptxjit_edits_insert_after(edits, node, "x", NULL);
        }
    }
    ptxjit_edits_apply(edits, &edited, NULL);
    ptxjit_bytes_free(edited);
    ptxjit_edits_free(edits);
    ptxjit_tree_free(tree);
}

/* This takes a mutated symbol through the demangler and the reader of names. */
static void check_naming(const char *text, size_t size) {
    ptxjit_source *source = NULL;
    ptxjit_bytes *name = NULL;
    ptxjit_source_new_borrowed(text, size, NULL, &source, NULL);
    const ptxjit_signature *kernel = ptxjit_source_kernel(source, 0);
    if (kernel && strncmp(ptxjit_signature_name(kernel), "_", 1) == 0 &&
        ptxjit_signature_cpp_name(kernel, &name, NULL) == PTXJIT_STATUS_OK)
        ptxjit_source_unit_of(source, ptxjit_bytes_data(name), &(size_t){0}, NULL);
    ptxjit_bytes_free(name);
    ptxjit_source_free(source);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const char *text = size ? (const char *)data : "";
    if (check_properties(text, size)) {
        check_editing(text, size);
        check_naming(text, size);
    }
    return 0;
}
