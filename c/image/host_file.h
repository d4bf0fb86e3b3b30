/* Finding the fatbins in a host's ELF files and archives. */
#ifndef PTXJIT_IMAGE_HOST_FILE_H
#define PTXJIT_IMAGE_HOST_FILE_H

#include "image/bundle.h"

#define ARCHIVE_MAGIC "!<arch>\n"
#define THIN_ARCHIVE_MAGIC "!<thin>\n"

/* These read the bundle's bytes, and add what they find to it. */
ptxjit_status ptxjit_host_file_read(ptxjit_bundle *bundle, bundle_use use, ptxjit_error **error);
ptxjit_status ptxjit_archive_read(ptxjit_bundle *bundle, bundle_use use, ptxjit_error **error);

#endif
