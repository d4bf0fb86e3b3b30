/* Linking separately compiled device code into one cubin. */
#ifndef PTXJIT_LINKER_H
#define PTXJIT_LINKER_H

#include "context.h"
#include "cuda_source.h"

PTXJIT_BEGIN_DECLS

/** A list of inputs to link. Do not add to it while another thread uses it. */
typedef struct ptxjit_linker ptxjit_linker;
/** What a link made. It does not keep the linker alive. Immutable. */
typedef struct ptxjit_linked ptxjit_linked;

/**
 * Makes a linker for the context's GPU, or for the target option, which that GPU need not be able
 * to run. Linked code uses more registers, so load self-contained PTX directly instead.
 */
PTXJIT_API ptxjit_status ptxjit_linker_new(ptxjit_context *context, const ptxjit_options *options,
                                           ptxjit_linker **out, ptxjit_error **error);
/**
 * Makes a linker that runs nvJitLink, and needs no GPU. It takes link-time IR too, alone or from
 * `nvcc -dlto`, and optimises across those inputs. nvJitLink is found as by ptxjit_nvrtc_find.
 */
PTXJIT_API ptxjit_status ptxjit_linker_new_lto(ptxjit_arch arch, const ptxjit_options *options,
                                               ptxjit_linker **out, ptxjit_error **error);
/** Frees a linker. */
PTXJIT_API void ptxjit_linker_free(ptxjit_linker *linker);

/**
 * Copies and adds PTX, a relocatable cubin, a fatbin, a host object, or all of an archive's
 * relocatable members. Errors call it `name`, which may be NULL. An input with no image for the
 * target is refused, and a refused input leaves the linker as it was.
 */
PTXJIT_API ptxjit_status ptxjit_linker_add(ptxjit_linker *linker, const void *data, size_t size,
                                           const char *name, ptxjit_error **error);
/** Like ptxjit_linker_add, for the contents of a file. */
PTXJIT_API ptxjit_status ptxjit_linker_add_file(ptxjit_linker *linker, const char *path,
                                                ptxjit_error **error);
/**
 * Compiles CUDA C++ to link-time IR and adds it, for a linker from ptxjit_linker_new_lto. A link
 * has one set of maths flags, so a source, or an object of IR, whose flags differ from an earlier
 * one's is refused.
 */
PTXJIT_API ptxjit_status ptxjit_linker_add_cuda(ptxjit_linker *linker,
                                                const ptxjit_cuda_source *source,
                                                ptxjit_error **error);
/** Compiles and links the inputs. They stay, so a failed link can be tried again with more. */
PTXJIT_API ptxjit_status ptxjit_linker_link(const ptxjit_linker *linker, ptxjit_linked **out,
                                            ptxjit_error **error);

/** The cubin, ready for ptxjit_module_load or a file. */
PTXJIT_API const void *ptxjit_linked_cubin(const ptxjit_linked *linked);
/** Its size in bytes. */
PTXJIT_API size_t ptxjit_linked_cubin_size(const ptxjit_linked *linked);
/** The compiler's and the linker's warnings and remarks. A failed link's log is in its error. */
PTXJIT_API const char *ptxjit_linked_info_log(const ptxjit_linked *linked);
/** CU_JIT_WALL_TIME: the time that the driver, or nvJitLink, spent compiling and linking. */
PTXJIT_API double ptxjit_linked_wall_time_ms(const ptxjit_linked *linked);
/** Which image of each input was taken, and how, for a person. */
PTXJIT_API const char *ptxjit_linked_text(const ptxjit_linked *linked);
/** Frees the result. */
PTXJIT_API void ptxjit_linked_free(ptxjit_linked *linked);

PTXJIT_END_DECLS

#endif
