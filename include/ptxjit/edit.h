/* Changing PTX by the nodes of its tree. Nothing here needs a GPU or a driver. */
#ifndef PTXJIT_EDIT_H
#define PTXJIT_EDIT_H

#include "tree.h"

PTXJIT_BEGIN_DECLS

/**
 * Changes to a tree's text, which take effect together. The tree must outlive it. Only one thread
 * at a time may add to it.
 */
typedef struct ptxjit_edits ptxjit_edits;

/** Starts with no changes. */
PTXJIT_API ptxjit_status ptxjit_edits_new(const ptxjit_tree *tree, ptxjit_edits **out,
                                          ptxjit_error **error);
/** Frees the changes. */
PTXJIT_API void ptxjit_edits_free(ptxjit_edits *edits);

/**
 * Puts a copy of `text` in a node's place. A statement's text includes its semicolon, and a label's
 * leaves out its colon.
 */
PTXJIT_API ptxjit_status ptxjit_edits_replace(ptxjit_edits *edits, const ptxjit_node *node,
                                              const char *text, ptxjit_error **error);
/**
 * Puts a copy of `text` before a node, as its sibling: on a line of its own beside a statement, and
 * with a comma in a list. Several at one place keep the order that they were added in.
 */
PTXJIT_API ptxjit_status ptxjit_edits_insert_before(ptxjit_edits *edits, const ptxjit_node *node,
                                                    const char *text, ptxjit_error **error);
/** The same, after the node. */
PTXJIT_API ptxjit_status ptxjit_edits_insert_after(ptxjit_edits *edits, const ptxjit_node *node,
                                                   const char *text, ptxjit_error **error);
/** Removes a node, with its comma or a label's colon. */
PTXJIT_API ptxjit_status ptxjit_edits_remove(ptxjit_edits *edits, const ptxjit_node *node,
                                             ptxjit_error **error);

/**
 * The text with all the changes, and otherwise byte for byte as it was. Fails with INVALID_ARGUMENT
 * if a node that is replaced or removed has another such change, or any change inside it, and with
 * SYNTAX if the new text does not parse.
 */
PTXJIT_API ptxjit_status ptxjit_edits_apply(const ptxjit_edits *edits, ptxjit_bytes **out,
                                            ptxjit_error **error);

PTXJIT_END_DECLS

#endif
