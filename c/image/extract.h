/* Getting an image out of its bundle. */
#ifndef PTXJIT_IMAGE_EXTRACT_H
#define PTXJIT_IMAGE_EXTRACT_H

#include "image/bundle.h"
#include "image/cubin.h"

typedef struct extracted_image {
    text_buffer contents;
    /* Filled for a cubin. */
    cubin_outline cubin;
} extracted_image;

/* Decompresses and checks an image. `out` starts zeroed, and is to be freed whatever the result. */
ptxjit_status ptxjit_extract(const ptxjit_image *image, extracted_image *out, ptxjit_error **error);
void ptxjit_extracted_free(extracted_image *self);

#endif
