/* Reading and slicing PTX. Nothing here needs a GPU or a driver. */
#ifndef PTXJIT_SOURCE_H
#define PTXJIT_SOURCE_H

#include "arch.h"
#include "options.h"

PTXJIT_BEGIN_DECLS

/** A PTX module with its outline: the top-level declarations, but not yet the bodies. */
typedef struct ptxjit_source ptxjit_source;
/** A kernel's name and parameters. It belongs to its source or module. */
typedef struct ptxjit_signature ptxjit_signature;
/** A kernel parameter or a module-level variable. It belongs to its source or module. */
typedef struct ptxjit_symbol ptxjit_symbol;
/** The variables and functions that make kernels share a unit. Immutable. */
typedef struct ptxjit_joins ptxjit_joins;
/** Bytes that the library made, followed by a NUL that their size leaves out. Immutable. */
typedef struct ptxjit_bytes ptxjit_bytes;

/** The first byte. */
PTXJIT_API const char *ptxjit_bytes_data(const ptxjit_bytes *bytes);
/** How many bytes there are. */
PTXJIT_API size_t ptxjit_bytes_size(const ptxjit_bytes *bytes);
/** Frees the bytes. */
PTXJIT_API void ptxjit_bytes_free(ptxjit_bytes *bytes);

/**
 * Copies and outlines PTX text, with or without a final NUL. Errors call it `name`, which may be
 * NULL. Text that cannot be outlined is no failure, since a compiler may know better: it has no
 * kernels or variables, and is one unit. ptxjit_source_check_outline tells.
 */
PTXJIT_API ptxjit_status ptxjit_source_new(const void *text, size_t size, const char *name,
                                           ptxjit_source **out, ptxjit_error **error);
/** Like ptxjit_source_new, but the text is not copied. It must outlive the source, unchanged. */
PTXJIT_API ptxjit_status ptxjit_source_new_borrowed(const void *text, size_t size, const char *name,
                                                    ptxjit_source **out, ptxjit_error **error);
/** Like ptxjit_source_new, for the contents of a file. */
PTXJIT_API ptxjit_status ptxjit_source_read_file(const char *path, ptxjit_source **out,
                                                 ptxjit_error **error);
/** Frees a source. */
PTXJIT_API void ptxjit_source_free(ptxjit_source *source);
/** Fails with the syntax error that stopped the outline, if one did. */
PTXJIT_API ptxjit_status ptxjit_source_check_outline(const ptxjit_source *source,
                                                     ptxjit_error **error);

/** The .version, as 10 * major + minor, or 0 if the text has no outline. */
PTXJIT_API uint32_t ptxjit_source_version(const ptxjit_source *source);
/** The architecture in .target. Its number is 0 if there is none. */
PTXJIT_API ptxjit_arch ptxjit_source_target(const ptxjit_source *source);
/** The .address_size in bits. */
PTXJIT_API uint32_t ptxjit_source_address_size(const ptxjit_source *source);

/** How many kernels are defined. */
PTXJIT_API size_t ptxjit_source_kernel_count(const ptxjit_source *source);
/** A kernel, in the order of the text, or NULL past the end. */
PTXJIT_API const ptxjit_signature *ptxjit_source_kernel(const ptxjit_source *source, size_t index);
/** How many module-level variables are declared. A range like v<2> counts once. */
PTXJIT_API size_t ptxjit_source_variable_count(const ptxjit_source *source);
/** A variable, in the order of the text, or NULL past the end. */
PTXJIT_API const ptxjit_symbol *ptxjit_source_variable(const ptxjit_source *source, size_t index);

/** The kernel's symbol. */
PTXJIT_API const char *ptxjit_signature_name(const ptxjit_signature *signature);
/**
 * Its C++ or Rust name, such as "void scale<float>(float*, int)". That is the symbol itself if it
 * is not mangled.
 */
PTXJIT_API ptxjit_status ptxjit_signature_cpp_name(const ptxjit_signature *signature,
                                                   ptxjit_bytes **out, ptxjit_error **error);
/** False if its parameters are declared in a way that cannot be read, and so none are listed. */
PTXJIT_API bool ptxjit_signature_knows_params(const ptxjit_signature *signature);
/** How many parameters it takes. */
PTXJIT_API size_t ptxjit_signature_param_count(const ptxjit_signature *signature);
/** A parameter, or NULL past the end. */
PTXJIT_API const ptxjit_symbol *ptxjit_signature_param(const ptxjit_signature *signature,
                                                       size_t index);

/** The name. For a range like v<2> it is the stem, "v". */
PTXJIT_API const char *ptxjit_symbol_name(const ptxjit_symbol *symbol);
/** Its C++ or Rust name, such as "cfg::gain", or the name itself if that is not mangled. */
PTXJIT_API ptxjit_status ptxjit_symbol_cpp_name(const ptxjit_symbol *symbol, ptxjit_bytes **out,
                                                ptxjit_error **error);
/** The state space without its dot, such as "global" or "param". */
PTXJIT_API const char *ptxjit_symbol_space(const ptxjit_symbol *symbol);
/** The element type without its dot, such as "u64". */
PTXJIT_API const char *ptxjit_symbol_type(const ptxjit_symbol *symbol);
/** The size in bytes, or 0 if the declaration does not spell it out. */
PTXJIT_API uint64_t ptxjit_symbol_size(const ptxjit_symbol *symbol);
/** The alignment in bytes, declared or natural, or 0 for an opaque type. */
PTXJIT_API uint32_t ptxjit_symbol_alignment(const ptxjit_symbol *symbol);
/** How many names a range like v<2> declares, or 0 for a plain name. */
PTXJIT_API uint32_t ptxjit_symbol_range(const ptxjit_symbol *symbol);

/**
 * How many units the module is cut into. This and the next four calls read every body, once.
 * Units are numbered in the order of their first kernels. One without kernels may come last.
 */
PTXJIT_API ptxjit_status ptxjit_source_unit_count(const ptxjit_source *source, size_t *count,
                                                  ptxjit_error **error);
/** The number of the unit that holds a kernel. */
PTXJIT_API ptxjit_status ptxjit_source_unit_of(const ptxjit_source *source, const char *kernel,
                                               size_t *unit, ptxjit_error **error);
/** A unit as a PTX module of its own. */
PTXJIT_API ptxjit_status ptxjit_source_unit_text(const ptxjit_source *source, size_t unit,
                                                 ptxjit_bytes **out, ptxjit_error **error);
/** Why the module cannot be cut, or NULL if it can. The text belongs to the source. */
PTXJIT_API ptxjit_status ptxjit_source_whole_reason(const ptxjit_source *source,
                                                    const char **reason, ptxjit_error **error);
/**
 * What keeps a unit's kernels together, in the order of the text. It is empty for a kernel that is
 * alone. For a module that cannot be cut, it holds the word that stands in the way, if one does.
 */
PTXJIT_API ptxjit_status ptxjit_source_unit_joins(const ptxjit_source *source, size_t unit,
                                                  ptxjit_joins **out, ptxjit_error **error);

/** How many joins there are. */
PTXJIT_API size_t ptxjit_joins_count(const ptxjit_joins *joins);
/** The symbol of a join's variable or function, or NULL past the end. */
PTXJIT_API const char *ptxjit_joins_name(const ptxjit_joins *joins, size_t index);
/** The line, from 1, that declares the variable or does what joins, or 0 past the end. */
PTXJIT_API uint32_t ptxjit_joins_line(const ptxjit_joins *joins, size_t index);
/** Words that follow the name in a sentence, such as "has its address taken", or NULL past the end.
 */
PTXJIT_API const char *ptxjit_joins_reason(const ptxjit_joins *joins, size_t index);
/** Frees joins that came from a source. */
PTXJIT_API void ptxjit_joins_free(ptxjit_joins *joins);

PTXJIT_END_DECLS

#endif
