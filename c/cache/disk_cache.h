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

/* Makes the folder, as private as its origin asks, which the settled options no longer tell. */
ptxjit_status ptxjit_disk_cache_create(const ptxjit_disk_cache *self, ptxjit_error **error);
/* warm.c. It refuses counts of another size, and takes NULL. */
ptxjit_status ptxjit_warm_counts_clear(ptxjit_warm_counts *counts, ptxjit_error **error);

#endif
