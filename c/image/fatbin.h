/* NVIDIA's container of images. */
#ifndef PTXJIT_IMAGE_FATBIN_H
#define PTXJIT_IMAGE_FATBIN_H

#include "image/bundle.h"

#define FATBIN_MAGIC "\x50\xED\x55\xBA"

/* The size that a fatbin in memory declares. */
size_t ptxjit_fatbin_size(const void *fatbin);
/* Adds a run of fatbins, between which there may be zeros, to a bundle. */
ptxjit_status ptxjit_fatbins_read(ptxjit_bundle *bundle, span bytes, const char *member,
                                  ptxjit_error **error);
/*
 * Writes a fatbin with one uncompressed image. `entry` is that image's header from another fatbin,
 * which tells the driver what the image cannot: ptxas options, or the GPUs that a cubin suits.
 */
bool ptxjit_fatbin_wrap(text_buffer *out, span entry, span contents);
/* The same for an image as it is stored, which must not be one of a group. */
bool ptxjit_fatbin_wrap_stored(text_buffer *out, const ptxjit_image *image);
/* Appends the fatbin that a PTX image lies in, with a cubin of that PTX for `arch` added. */
void ptxjit_fatbin_with_cubin(text_buffer *out, const ptxjit_image *ptx, uint32_t arch, span cubin);
/* The options in the header of an image of any kind. Empty if it has none. */
span ptxjit_fatbin_stored_options(const ptxjit_image *image);

#endif
