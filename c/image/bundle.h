/* The inside of a bundle and of its images. */
#ifndef PTXJIT_IMAGE_BUNDLE_H
#define PTXJIT_IMAGE_BUNDLE_H

#include "base/arena.h"
#include "base/refcount.h"
#include "base/vector.h"
#include "image/read.h"
#include "ptxjit/bundle.h"
#include "syntax/input.h"

struct ptxjit_image {
    const ptxjit_bundle *bundle;
    size_t fatbin;
    ptxjit_image_kind kind;
    ptxjit_arch arch;
    uint32_t ptx_version;
    /* For Tile IR, whose kind is OTHER: the CUDA that wrote it, as 10 * major + minor. */
    uint32_t tile_release;
    ptxjit_compression compression;
    /* Its header in a fatbin. Empty for PTX or a cubin by itself. */
    span entry;
    span stored;
    uint64_t size;
    /* `nvcc -concat` compresses images together: the size of them all, or 0, and where this starts.
     */
    uint64_t group_size;
    uint64_t group_offset;
    const char *name;
    const char *ptxas_options;
};

/* The images of one fatbin. */
typedef struct image_range {
    size_t first;
    size_t count;
    /* The archive member that holds it, or "". */
    const char *member;
    /* Whether it is relocatable code, which has to be linked with other pieces. */
    bool is_piece;
    /* Whether it is a piece whose file has the result of that link too. */
    bool is_spare;
    /* Whether it is from a member of an archive that the device linker did not write. */
    bool is_ordinary;
} image_range;

/* A host file in a bundle's bytes. */
typedef struct named_bytes {
    const char *name;
    const char *member;
    span bytes;
} named_bytes;

struct ptxjit_bundle {
    refcount owners;
    ptxjit_input_type type;
    const char *name;
    span bytes;
    /* The bytes, unless they are borrowed. */
    char *copy;
    bool is_mapped;
    VECTOR(ptxjit_image) images;
    VECTOR(image_range) fatbins;
    /* The host files with both whole fatbins and pieces, and how many pieces, which come last. */
    VECTOR(named_bytes) files_with_pieces;
    size_t piece_count;
    /* The name of a host file whose device code cannot be read, or NULL. */
    const char *hidden_code;
    /* The host files' other data, and what an audit has found there. */
    VECTOR(span) data;
    _Atomic(struct ptxjit_bundle *) embedded;
    arena strings;
};

/* A host file can hold its code twice, as linked and as relocatable, and also as strings. */
typedef enum bundle_use {
    FOR_LOADING,
    FOR_LINKING,
    /* As for loading, with the pieces and the data as well. */
    FOR_LISTING,
    FOR_PLAIN_PTX
} bundle_use;

/* The fatbins that can be loaded by themselves, which come first. */
static inline size_t bundle_whole_fatbins(const ptxjit_bundle *self) {
    return self->fatbins.count - self->piece_count;
}

/* What bytes are, going by their first few. Anything unknown is PTX, whose reader refuses it. */
ptxjit_input_type ptxjit_input_type_of(span bytes);
/* Reads a request's file, if it names one, and leaves it with bytes that it has to be freed of. */
ptxjit_status ptxjit_request_read(input_request *request, ptxjit_error **error);

/* Takes over the request's own bytes, whatever the result. */
ptxjit_status ptxjit_bundle_open(input_request request, bundle_use use, ptxjit_bundle **out,
                                 ptxjit_error **error);
/* Appends a fatbin, which gets the images that are added next. */
bool ptxjit_bundle_add_fatbin(ptxjit_bundle *self, const char *member);
bool ptxjit_bundle_add_image(ptxjit_bundle *self, ptxjit_image image);
/* Adds PTX or a cubin that stands by itself, as a fatbin of its own. Errors call it `name`. */
ptxjit_status ptxjit_bundle_add_bare(ptxjit_bundle *self, span bytes, const char *name,
                                     const char *member, ptxjit_error **error);
bool ptxjit_bundle_note_hidden_code(ptxjit_bundle *self, const char *name);
ptxjit_status ptxjit_bundle_refuse_hidden_code(const ptxjit_bundle *self, ptxjit_error **error);
/* Told as a walk through the bytes moves on, so that a mapped file takes little memory. */
void ptxjit_bundle_move_on(const ptxjit_bundle *self, const char *from, const char *to);
/* Where a word first is in some of the bytes, or NULL. It moves on as it goes. */
const char *ptxjit_bundle_search(const ptxjit_bundle *self, span bytes, span word);

/* Appends what to call a fatbin in a message, such as "libm.a(sine.o)". */
void ptxjit_fatbin_label(text_buffer *out, const ptxjit_bundle *bundle, size_t fatbin);
/* Appends words like "cubin for sm_90". */
void ptxjit_image_describe(text_buffer *out, const ptxjit_image *image);

#endif
