/* What to load for one kernel, for a program that loads and launches by itself. Needs no GPU. */
#ifndef PTXJIT_UNIT_IMAGE_H
#define PTXJIT_UNIT_IMAGE_H

#include "bundle.h"

PTXJIT_BEGIN_DECLS

/** The unit that holds a kernel, in a form that cuModuleLoadData takes. Immutable. */
typedef struct ptxjit_unit_image ptxjit_unit_image;

/**
 * Gives the disk cache's cubin of a kernel's unit for a GPU of this architecture, or else the
 * unit's PTX. It compiles nothing, and so refuses JIT options.
 *
 * Load each unit only once in a context, and take all of its kernels from that module. Kernels of
 * one unit may share variables, and a second module would have a second copy of those.
 */
PTXJIT_API ptxjit_status ptxjit_source_unit_image(const ptxjit_source *source, const char *kernel,
                                                  ptxjit_arch arch, const ptxjit_options *options,
                                                  ptxjit_unit_image **out, ptxjit_error **error);
/** Frees an image. It does not need its source. */
PTXJIT_API void ptxjit_unit_image_free(ptxjit_unit_image *image);

/** PTXJIT_IMAGE_KIND_CUBIN or PTXJIT_IMAGE_KIND_PTX. */
PTXJIT_API ptxjit_image_kind ptxjit_unit_image_kind(const ptxjit_unit_image *image);
/** The bytes to load. A NUL follows them. */
PTXJIT_API const char *ptxjit_unit_image_data(const ptxjit_unit_image *image);
/** How many bytes there are, without the NUL. */
PTXJIT_API size_t ptxjit_unit_image_size(const ptxjit_unit_image *image);
/** The unit's number, which is the same for all the kernels that share the image. */
PTXJIT_API size_t ptxjit_unit_image_unit(const ptxjit_unit_image *image);
/** The symbol of the kernel that was asked for, which may have been by its C++ name. */
PTXJIT_API const char *ptxjit_unit_image_symbol(const ptxjit_unit_image *image);
/** How many kernels share the image. It is 0 if the source has no outline to tell from. */
PTXJIT_API size_t ptxjit_unit_image_kernel_count(const ptxjit_unit_image *image);
/** The symbol of one of them, or NULL past the end. */
PTXJIT_API const char *ptxjit_unit_image_kernel(const ptxjit_unit_image *image, size_t index);

PTXJIT_END_DECLS

#endif
