/* Finding the device code in a file. Nothing here needs a GPU or a driver. */
#ifndef PTXJIT_BUNDLE_H
#define PTXJIT_BUNDLE_H

#include "source.h"

PTXJIT_BEGIN_DECLS

/** What an image holds. */
typedef uint32_t ptxjit_image_kind;
enum {
    /** PTX text. */
    PTXJIT_IMAGE_KIND_PTX = 0,
    /** Machine code. */
    PTXJIT_IMAGE_KIND_CUBIN = 1,
    /** NVVM IR for link-time optimisation, which only ptxjit_linker_new_lto's linker takes. */
    PTXJIT_IMAGE_KIND_NVVM = 2,
    /** Something else, which is listed but never chosen. */
    PTXJIT_IMAGE_KIND_OTHER = 3,
};

/** Checks that `number` is a ptxjit_image_kind. */
PTXJIT_API ptxjit_status ptxjit_image_kind_try_from(uint32_t number, ptxjit_image_kind *out,
                                                    ptxjit_error **error);
/** The value's name, such as "Cubin", or NULL for an unknown value. */
PTXJIT_API const char *ptxjit_image_kind_name(ptxjit_image_kind value);
/** Finds a value by its exact name. */
PTXJIT_API ptxjit_status ptxjit_image_kind_from_name(const char *name, ptxjit_image_kind *out,
                                                     ptxjit_error **error);
/** Every value, in a static array of `*count` elements. */
PTXJIT_API const ptxjit_image_kind *ptxjit_image_kind_values(size_t *count);

/** How an image is stored in a fatbin. */
typedef uint32_t ptxjit_compression;
enum {
    PTXJIT_COMPRESSION_NONE = 0,
    PTXJIT_COMPRESSION_LZ4 = 1,
    PTXJIT_COMPRESSION_ZSTD = 2,
    /** Scrambled, as NVVM IR is, or in an unknown format. Such an image cannot be extracted. */
    PTXJIT_COMPRESSION_OTHER = 3,
};

/** Checks that `number` is a ptxjit_compression. */
PTXJIT_API ptxjit_status ptxjit_compression_try_from(uint32_t number, ptxjit_compression *out,
                                                     ptxjit_error **error);
/** The value's name, such as "Zstd", or NULL for an unknown value. */
PTXJIT_API const char *ptxjit_compression_name(ptxjit_compression value);
/** Finds a value by its exact name. */
PTXJIT_API ptxjit_status ptxjit_compression_from_name(const char *name, ptxjit_compression *out,
                                                      ptxjit_error **error);
/** Every value, in a static array of `*count` elements. */
PTXJIT_API const ptxjit_compression *ptxjit_compression_values(size_t *count);

/**
 * The images in one file: PTX, a cubin, fatbins, an object, executable or shared library for Linux
 * or Windows, or an archive of any of these. Immutable.
 */
typedef struct ptxjit_bundle ptxjit_bundle;
/** One PTX module or cubin. It belongs to its bundle. */
typedef struct ptxjit_image ptxjit_image;

/** What a file is, by its first 64 bytes. Anything unknown counts as PTX. */
PTXJIT_API ptxjit_input_type ptxjit_input_get_type(const void *start, size_t size);
/**
 * For reading a stream that may be endless. From its first 64 KiB, this either refuses it for what
 * it is, or gives the most bytes that it may have. Errors call it `name`, which may be NULL.
 */
PTXJIT_API ptxjit_status ptxjit_input_check_start(const void *start, size_t size, const char *name,
                                                  size_t *limit, ptxjit_error **error);

/**
 * Copies a file's contents and lists its images, decompressing none. Errors call it `name`, which
 * may be NULL. A host file or archive without device code has no images, which is no failure.
 */
PTXJIT_API ptxjit_status ptxjit_bundle_new(const void *data, size_t size, const char *name,
                                           ptxjit_bundle **out, ptxjit_error **error);
/** Like ptxjit_bundle_new, without the copy. The data must outlive the bundle, unchanged. */
PTXJIT_API ptxjit_status ptxjit_bundle_new_borrowed(const void *data, size_t size, const char *name,
                                                    ptxjit_bundle **out, ptxjit_error **error);
/** Like ptxjit_bundle_new, for a file of less than 4 GiB. */
PTXJIT_API ptxjit_status ptxjit_bundle_read_file(const char *path, ptxjit_bundle **out,
                                                 ptxjit_error **error);
/**
 * The same for a regular file of any size, which is mapped and so takes little memory. It must not
 * change or shrink while the bundle lives. Errors call it `name`, or if that is NULL, by its path.
 */
PTXJIT_API ptxjit_status ptxjit_bundle_map_file(const char *path, const char *name,
                                                ptxjit_bundle **out, ptxjit_error **error);
/** Frees a bundle. */
PTXJIT_API void ptxjit_bundle_free(ptxjit_bundle *bundle);

/** What the file is. Any host file is an Object, and an archive is a Library. */
PTXJIT_API ptxjit_input_type ptxjit_bundle_type(const ptxjit_bundle *bundle);
/**
 * How many fatbins it holds. Each is a module of its own, whose images are alternatives. PTX or a
 * cubin by itself counts as one.
 */
PTXJIT_API size_t ptxjit_bundle_fatbin_count(const ptxjit_bundle *bundle);
/** How many images all the fatbins hold. */
PTXJIT_API size_t ptxjit_bundle_image_count(const ptxjit_bundle *bundle);
/** An image, in the order of the file, or NULL past the end. */
PTXJIT_API const ptxjit_image *ptxjit_bundle_image(const ptxjit_bundle *bundle, size_t index);

/** The image's place in its bundle. */
PTXJIT_API size_t ptxjit_image_index(const ptxjit_image *image);
/** The number of its fatbin, from 0. */
PTXJIT_API size_t ptxjit_image_fatbin(const ptxjit_image *image);
/** What it holds. */
PTXJIT_API ptxjit_image_kind ptxjit_image_get_kind(const ptxjit_image *image);
/** The architecture it was built for. Its number is 0 for PTX that names none. */
PTXJIT_API ptxjit_arch ptxjit_image_arch(const ptxjit_image *image);
/** The PTX .version, as 10 * major + minor, or 0 for another kind. */
PTXJIT_API uint32_t ptxjit_image_ptx_version(const ptxjit_image *image);
/** How it is stored. */
PTXJIT_API ptxjit_compression ptxjit_image_compression(const ptxjit_image *image);
/** The bytes it takes in the file, with any images that `nvcc -concat` compressed it with. */
PTXJIT_API uint64_t ptxjit_image_stored_size(const ptxjit_image *image);
/** The bytes it claims to take once decompressed, padding included. */
PTXJIT_API uint64_t ptxjit_image_size(const ptxjit_image *image);
/** The source file that the fatbin names, else the archive member that holds it, else "". */
PTXJIT_API const char *ptxjit_image_name(const ptxjit_image *image);
/** The ptxas options stored with PTX, such as "--fmad false", or "". */
PTXJIT_API const char *ptxjit_image_ptxas_options(const ptxjit_image *image);
/**
 * The image as a file of its own: decompressed, and for PTX without final NULs. A cubin's sizes and
 * offsets are checked. An image that would decompress to more than 1 GiB is refused.
 */
PTXJIT_API ptxjit_status ptxjit_image_extract(const ptxjit_image *image, ptxjit_bytes **out,
                                              ptxjit_error **error);

/** The kernels of one image. It needs neither the image nor its bundle. Immutable. */
typedef struct ptxjit_signatures ptxjit_signatures;

/** Extracts PTX or a cubin and lists its kernels. It fails for PTX that cannot be outlined. */
PTXJIT_API ptxjit_status ptxjit_image_list_kernels(const ptxjit_image *image,
                                                   ptxjit_signatures **out, ptxjit_error **error);
/** How many kernels there are. */
PTXJIT_API size_t ptxjit_signatures_count(const ptxjit_signatures *signatures);
/** A kernel, or NULL past the end. */
PTXJIT_API const ptxjit_signature *ptxjit_signatures_get(const ptxjit_signatures *signatures,
                                                         size_t index);
/** Frees the list. */
PTXJIT_API void ptxjit_signatures_free(ptxjit_signatures *signatures);

/**
 * Finds a kernel, by symbol or C++ name, among the images that `target` would load from each
 * fatbin. The image's fatbin is the one to give ptxjit_options_set_fatbin. Fails with
 * AMBIGUOUS_NAME if several fatbins have the kernel, and with NO_IMAGE if only one that the target
 * cannot load has it.
 */
PTXJIT_API ptxjit_status ptxjit_bundle_find_kernel(const ptxjit_bundle *bundle, const char *kernel,
                                                   ptxjit_arch target, const ptxjit_image **out,
                                                   ptxjit_error **error);
/** The same among each fatbin's best PTX for `target`, or if that is NULL, for the newest GPU. */
PTXJIT_API ptxjit_status ptxjit_bundle_find_ptx(const ptxjit_bundle *bundle, const char *kernel,
                                                const ptxjit_arch *target, const ptxjit_image **out,
                                                ptxjit_error **error);

PTXJIT_END_DECLS

#endif
