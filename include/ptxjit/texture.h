/* Texture and surface objects, through which kernels read and write arrays. */
#ifndef PTXJIT_TEXTURE_H
#define PTXJIT_TEXTURE_H

#include "array.h"

PTXJIT_BEGIN_DECLS

/** What a texture gives for a coordinate out of range: CUaddress_mode. */
typedef uint32_t ptxjit_address_mode;
enum {
    /** The texture repeats. Needs normalized coordinates. */
    PTXJIT_ADDRESS_MODE_WRAP = 0,
    /** The nearest element. */
    PTXJIT_ADDRESS_MODE_CLAMP = 1,
    /** The texture repeats, mirrored. Needs normalized coordinates. */
    PTXJIT_ADDRESS_MODE_MIRROR = 2,
    /** Zero. */
    PTXJIT_ADDRESS_MODE_BORDER = 3,
};

/** Checks that `number` is a ptxjit_address_mode. */
PTXJIT_API ptxjit_status ptxjit_address_mode_try_from(uint32_t number, ptxjit_address_mode *out,
                                                      ptxjit_error **error);
/** The value's name, such as "Clamp", or NULL for an unknown value. */
PTXJIT_API const char *ptxjit_address_mode_name(ptxjit_address_mode value);
/** Finds a value by its exact name. */
PTXJIT_API ptxjit_status ptxjit_address_mode_from_name(const char *name, ptxjit_address_mode *out,
                                                       ptxjit_error **error);
/** Every value, in a static array of `*count` elements. */
PTXJIT_API const ptxjit_address_mode *ptxjit_address_mode_values(size_t *count);

/** What a texture gives between elements: CUfilter_mode. */
typedef uint32_t ptxjit_filter_mode;
enum {
    /** The nearest element. */
    PTXJIT_FILTER_MODE_POINT = 0,
    /** A blend of the neighbours. Needs a float format, or normalized values. */
    PTXJIT_FILTER_MODE_LINEAR = 1,
};

/** Checks that `number` is a ptxjit_filter_mode. */
PTXJIT_API ptxjit_status ptxjit_filter_mode_try_from(uint32_t number, ptxjit_filter_mode *out,
                                                     ptxjit_error **error);
/** The value's name, such as "Linear", or NULL for an unknown value. */
PTXJIT_API const char *ptxjit_filter_mode_name(ptxjit_filter_mode value);
/** Finds a value by its exact name. */
PTXJIT_API ptxjit_status ptxjit_filter_mode_from_name(const char *name, ptxjit_filter_mode *out,
                                                      ptxjit_error **error);
/** Every value, in a static array of `*count` elements. */
PTXJIT_API const ptxjit_filter_mode *ptxjit_filter_mode_values(size_t *count);

/** How a texture is read. Start from PTXJIT_TEXTURE_CONFIG. */
typedef struct ptxjit_texture_config {
    /** sizeof(ptxjit_texture_config), which lets the struct grow. */
    size_t struct_size;
    /** For x, y and z. */
    ptxjit_address_mode address[3];
    ptxjit_filter_mode filter;
    /** Coordinates run from 0 to 1, and not to the array's size. */
    bool normalized_coordinates;
    /** Integers of 8 or 16 bits are read as floats from 0, or -1, to 1. */
    bool normalized_values;
    /** Must be 0. */
    uint8_t reserved[6];
} ptxjit_texture_config;

/** Initializes the default: elements are read as they are, by clamped coordinates. */
#define PTXJIT_TEXTURE_CONFIG                                                                      \
    {                                                                                              \
        sizeof(ptxjit_texture_config),                                                             \
            {PTXJIT_ADDRESS_MODE_CLAMP, PTXJIT_ADDRESS_MODE_CLAMP, PTXJIT_ADDRESS_MODE_CLAMP},     \
            PTXJIT_FILTER_MODE_POINT, false, false, {                                              \
            0                                                                                      \
        }                                                                                          \
    }

/** A way to read an array, which a kernel takes as a cudaTextureObject_t. Immutable. */
typedef struct ptxjit_texture ptxjit_texture;
/** A way to read and write an array, which a kernel takes as a cudaSurfaceObject_t. Immutable. */
typedef struct ptxjit_surface ptxjit_surface;

/** Makes a texture. `config` may be NULL. A setting that the GPU would ignore is refused. */
PTXJIT_API ptxjit_status ptxjit_texture_new(ptxjit_array *array,
                                            const ptxjit_texture_config *config,
                                            ptxjit_texture **out, ptxjit_error **error);
/** Frees a texture. Launches already made can still read it. */
PTXJIT_API void ptxjit_texture_free(ptxjit_texture *texture);
/** The CUtexObject. */
PTXJIT_API uint64_t ptxjit_texture_raw(const ptxjit_texture *texture);

/** Makes a surface. */
PTXJIT_API ptxjit_status ptxjit_surface_new(ptxjit_array *array, ptxjit_surface **out,
                                            ptxjit_error **error);
/** Frees a surface. Launches already made can still use it. */
PTXJIT_API void ptxjit_surface_free(ptxjit_surface *surface);
/** The CUsurfObject. */
PTXJIT_API uint64_t ptxjit_surface_raw(const ptxjit_surface *surface);

PTXJIT_END_DECLS

#endif
