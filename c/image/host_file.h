/* Finding the fatbins in a host's objects, executables and shared libraries. */
#ifndef PTXJIT_IMAGE_HOST_FILE_H
#define PTXJIT_IMAGE_HOST_FILE_H

#include "image/bundle.h"
#include "image/windows_file.h"

/* How the names start of the functions that tell CUDA's runtime of device code. */
#define REGISTRATION "__cudaRegister"

/* Adds the fatbins of `bytes`, which lie in the bundle's. Errors call them `name`. */
ptxjit_status ptxjit_host_file_read(ptxjit_bundle *bundle, span bytes, const char *name,
                                    const char *member, bundle_use use, ptxjit_error **error);
/* Adds the pieces that a listing has put off, so that the others have the numbers of a load. */
ptxjit_status ptxjit_host_files_add_pieces(ptxjit_bundle *bundle, ptxjit_error **error);

#endif
