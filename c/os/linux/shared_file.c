#include "os/linux/shared_file.h"

#include "os/file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

bool ptxjit_shared_file_adopt(shared_file *self, int descriptor, size_t size) {
    struct stat facts;
    void *mapped = fstat(descriptor, &facts) == 0 && (size_t)facts.st_size >= size
                       ? mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0)
                       : MAP_FAILED;
    if (mapped != MAP_FAILED)
        *self = (shared_file){descriptor, {facts.st_dev, facts.st_ino}, mapped, size};
    return mapped != MAP_FAILED;
}

bool ptxjit_shared_file_new(shared_file *self, size_t size) {
    int made = size <= ptxjit_file_size_limit() ? memfd_create("ptxjit-helper", MFD_CLOEXEC) : -1;
    if (made < 0)
        return false;
    /* A program without standard streams may still write to their numbers. */
    int kept = fcntl(made, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(made);
    if (kept >= 0 && ftruncate(kept, (off_t)size) == 0 &&
        ptxjit_shared_file_adopt(self, kept, size))
        return true;
    if (kept >= 0)
        close(kept);
    return false;
}

bool ptxjit_shared_file_is_open(const shared_file *self) {
    struct stat facts;
    return self->mapped && self->descriptor >= 0 && fstat(self->descriptor, &facts) == 0 &&
           facts.st_dev == self->identity[0] && facts.st_ino == self->identity[1];
}

void ptxjit_shared_file_keep_only_start(shared_file *self) {
    if (ptxjit_shared_file_is_open(self)) {
        ptxjit_shared_file_discard(self, self->mapped_size, INT64_MAX / 2);
        close(self->descriptor);
    }
    self->descriptor = -1;
}

void ptxjit_shared_file_close(shared_file *self) {
    ptxjit_shared_file_keep_only_start(self);
    if (self->mapped)
        munmap(self->mapped, self->mapped_size);
    *self = (shared_file){0};
}

bool ptxjit_shared_file_write(const shared_file *self, uint64_t offset, span bytes) {
    return offset + bytes.size <= ptxjit_file_size_limit() && ptxjit_shared_file_is_open(self) &&
           pwrite(self->descriptor, bytes.data, bytes.size, (off_t)offset) == (ssize_t)bytes.size;
}

bool ptxjit_shared_file_read(const shared_file *self, uint64_t offset, size_t size,
                             text_buffer *out) {
    if (!ptxjit_shared_file_is_open(self) || !ptxjit_text_reserve(out, size) ||
        pread(self->descriptor, out->data + out->size, size, (off_t)offset) != (ssize_t)size)
        return false;
    out->size += size;
    return true;
}

void ptxjit_shared_file_discard(const shared_file *self, uint64_t offset, size_t size) {
    (void)fallocate(self->descriptor, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, (off_t)offset,
                    (off_t)size);
}
