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
/* Only the images that can be read count. */
ptxjit_status ptxjit_fatbin_has_kernels(const ptxjit_bundle *bundle, size_t fatbin, bool *found,
                                        ptxjit_error **error);

#endif
