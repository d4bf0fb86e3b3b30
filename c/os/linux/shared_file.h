/* A file in memory that two processes use. It leaves nothing behind, however they end. */
#ifndef PTXJIT_OS_LINUX_SHARED_FILE_H
#define PTXJIT_OS_LINUX_SHARED_FILE_H

#include "base/text.h"

typedef struct shared_file {
    int descriptor;
    /* The program may close any descriptor, and open another file under its number. */
    uint64_t identity[2];
    /* Its start, as both processes see it, or NULL. */
    void *mapped;
    size_t mapped_size;
} shared_file;

/* These two map the first `size` bytes, which in a new file are zeros. */
bool ptxjit_shared_file_new(shared_file *self, size_t size);
bool ptxjit_shared_file_adopt(shared_file *self, int descriptor, size_t size);
/* Gives up the descriptor, and all but what is mapped. */
void ptxjit_shared_file_keep_only_start(shared_file *self);
/* Takes a zeroed one too. */
void ptxjit_shared_file_close(shared_file *self);

/* Whether the descriptor is still this file's. */
bool ptxjit_shared_file_is_open(const shared_file *self);
bool ptxjit_shared_file_write(const shared_file *self, uint64_t offset, span bytes);
bool ptxjit_shared_file_read(const shared_file *self, uint64_t offset, size_t size,
                             text_buffer *out);
/* Gives back the memory of a part that nobody will read again. */
void ptxjit_shared_file_discard(const shared_file *self, uint64_t offset, size_t size);

#endif
