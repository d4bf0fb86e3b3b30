/* Finding the device code in a static library, of any system. */
#ifndef PTXJIT_IMAGE_ARCHIVE_H
#define PTXJIT_IMAGE_ARCHIVE_H

#include "image/bundle.h"

#define ARCHIVE_MAGIC "!<arch>\n"
#define THIN_ARCHIVE_MAGIC "!<thin>\n"

/* Reads the bundle's bytes, and adds what it finds to it. */
ptxjit_status ptxjit_archive_read(ptxjit_bundle *bundle, bundle_use use, ptxjit_error **error);

#endif
