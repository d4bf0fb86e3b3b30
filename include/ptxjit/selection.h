/* Choosing the image that loads on a GPU. Nothing here needs one. */
#ifndef PTXJIT_SELECTION_H
#define PTXJIT_SELECTION_H

#include "bundle.h"

PTXJIT_BEGIN_DECLS

/** The choice among one fatbin's images, with the reasons. It keeps its bundle alive. Immutable. */
typedef struct ptxjit_selection ptxjit_selection;

/**
 * Chooses among the images of one fatbin. A cubin for exactly `target` wins. Otherwise `strategy`
 * says whether the best PTX or the best compatible cubin comes first; NULL is PreferBinary, as in
 * the driver. Finding nothing to choose is no failure: ptxjit_selection_check tells.
 */
PTXJIT_API ptxjit_status ptxjit_bundle_select(const ptxjit_bundle *bundle, size_t fatbin,
                                              ptxjit_arch target, const ptxjit_fallback *strategy,
                                              ptxjit_selection **out, ptxjit_error **error);
/**
 * The same for a driver that compiles PTX up to a version, given as 10 * major + minor or 0 for
 * any. Newer PTX is then the last resort, as in a load.
 */
PTXJIT_API ptxjit_status ptxjit_bundle_select_for_driver(
    const ptxjit_bundle *bundle, size_t fatbin, ptxjit_arch target, const ptxjit_fallback *strategy,
    uint32_t max_ptx_version, ptxjit_selection **out, ptxjit_error **error);
/** Frees a selection. */
PTXJIT_API void ptxjit_selection_free(ptxjit_selection *selection);

/** The image that was chosen, or NULL. */
PTXJIT_API const ptxjit_image *ptxjit_selection_chosen(const ptxjit_selection *selection);
/** Fails with NoImage if none was chosen, listing the reasons and the nvcc flag that would help. */
PTXJIT_API ptxjit_status ptxjit_selection_check(const ptxjit_selection *selection,
                                                ptxjit_error **error);
/** Each image with its reason, a line each, for a person. */
PTXJIT_API const char *ptxjit_selection_text(const ptxjit_selection *selection);

/** How many images were weighed. */
PTXJIT_API size_t ptxjit_selection_count(const ptxjit_selection *selection);
/** One of them, or NULL past the end. */
PTXJIT_API const ptxjit_image *ptxjit_selection_image(const ptxjit_selection *selection,
                                                      size_t index);
/** Whether it could run on the target, chosen or not. */
PTXJIT_API bool ptxjit_selection_usable(const ptxjit_selection *selection, size_t index);
/** Why it was or was not chosen, or NULL past the end. */
PTXJIT_API const char *ptxjit_selection_reason(const ptxjit_selection *selection, size_t index);

PTXJIT_END_DECLS

#endif
