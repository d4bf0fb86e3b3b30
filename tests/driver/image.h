/* What a library or a link is given: PTX, a cubin, or a fatbin around one of them. */
#ifndef FAKE_CUDA_IMAGE_H
#define FAKE_CUDA_IMAGE_H

#include "jit_options.h"

typedef struct image {
    fake_cuda_image facts;
    const unsigned char *code;
} image;

/** Opens and records an image, or says what is wrong with it. A library's `size` is SIZE_MAX. */
const char *image_open(const void *data, size_t size, image *out);
/** The same for the first entry of a fatbin that may have several. */
const char *image_open_first(const void *fatbin, image *out);
/** Compiles or reads it. If it does not fit `arch`, the result is NO_BINARY_FOR_GPU. */
program image_build(const image *self, unsigned arch, const jit_options *options);

#endif
