/* The inside of a ptxjit_disk_cache. */
#ifndef PTXJIT_CACHE_DISK_CACHE_H
#define PTXJIT_CACHE_DISK_CACHE_H

#include "cache/store.h"
#include "ptxjit/disk_cache.h"

struct ptxjit_disk_cache {
    /* With the folder and the limit filled in, so that the environment is read only once. */
    ptxjit_options *options;
    folder_creation creation;
};

#endif
