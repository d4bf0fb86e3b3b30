/* The kernels of an image. */
#ifndef PTXJIT_IMAGE_SIGNATURES_H
#define PTXJIT_IMAGE_SIGNATURES_H

#include "image/extract.h"
#include "slice/source.h"

struct ptxjit_signatures {
    /* NULL for a cubin, which is in `binary`. */
    ptxjit_source *source;
    extracted_image binary;
};

/* Fills a zeroed list, which is to be cleared whatever the result. PTX without an outline has none.
 */
ptxjit_status ptxjit_signatures_read(ptxjit_signatures *self, const ptxjit_image *image,
                                     ptxjit_error **error);
void ptxjit_signatures_clear(ptxjit_signatures *self);
/* Whether an image can be extracted, and is PTX or a cubin. */
bool ptxjit_image_is_readable(const ptxjit_image *image);
/* Whether there are any, which for PTX without an outline is a guess. */
bool ptxjit_signatures_any(const ptxjit_signatures *self);
/* The same, or a device function. */
bool ptxjit_signatures_any_code(const ptxjit_signatures *self);

typedef bool signatures_test(const ptxjit_signatures *);
/* Whether any of a fatbin's images passes one of the two tests above. */
ptxjit_status ptxjit_fatbin_has(const ptxjit_bundle *bundle, size_t fatbin, signatures_test *test,
                                bool *found, ptxjit_error **error);

#endif
