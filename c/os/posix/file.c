#include "os/file.h"

#include "os/open_file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

int ptxjit_open_to_read(const char *path, open_file *out) {
    *out = open(path, O_RDONLY | O_CLOEXEC);
    return *out < 0 ? errno : 0;
}

int ptxjit_read_some(open_file file, char *to, size_t most, size_t *got) {
    ssize_t count = 0;
    /* macOS refuses more than this at once. */
    while ((count = read(file, to, most < INT_MAX ? most : INT_MAX)) < 0 && errno == EINTR) {
    }
    *got = count < 0 ? 0 : (size_t)count;
    return count < 0 ? errno : 0;
}

size_t ptxjit_size_of_open_file(open_file file) {
    struct stat info;
    return fstat(file, &info) == 0 && S_ISREG(info.st_mode) ? (size_t)info.st_size : 0;
}

void ptxjit_close_open_file(open_file file) {
    close(file);
}

uint64_t ptxjit_file_size_limit(void) {
    struct rlimit limit;
    return getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY ? limit.rlim_cur
                                                                                   : UINT64_MAX;
}

int ptxjit_write_and_close(open_file file, span contents) {
    /* A write past the limit would kill the program with SIGXFSZ. */
    int failure = contents.size > ptxjit_file_size_limit() ? EFBIG : 0;
    while (contents.size && !failure) {
        ssize_t put = write(file, contents.data, contents.size);
        if (put >= 0)
            contents = span_skip(contents, (size_t)put);
        else if (errno != EINTR)
            failure = errno;
    }
    return close(file) != 0 && !failure ? errno : failure;
}

ptxjit_status ptxjit_file_map(const char *path, span *out, ptxjit_error **error) {
    struct stat info;
    if (stat(path, &info) != 0)
        return ptxjit_fail_errno(error, errno, "read", path);
    if (!S_ISREG(info.st_mode) || info.st_size == 0)
        return FAIL(error, PTXJIT_STATUS_IO, "`%s` is empty, or not a regular file", path);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return ptxjit_fail_errno(error, errno, "read", path);
    void *data = mmap(NULL, (size_t)info.st_size, PROT_READ, MAP_PRIVATE, file, 0);
    int failure = errno;
    close(file);
    if (data == MAP_FAILED)
        return ptxjit_fail_errno(error, failure, "read", path);
    *out = (span){data, (size_t)info.st_size};
    return PTXJIT_STATUS_OK;
}

void ptxjit_file_unmap(span mapped) {
    if (mapped.size)
        munmap((void *)mapped.data, mapped.size);
}

void ptxjit_file_drop_pages(span mapped) {
    madvise((void *)mapped.data, mapped.size, MADV_DONTNEED);
}

char *ptxjit_file_real_path(const char *path) {
    return realpath(path, NULL);
}

char *ptxjit_file_absolute_path(const char *path) {
    char here[PATH_MAX];
    text_buffer whole = {0};
    if (path[0] != '/' && getcwd(here, sizeof here))
        ptxjit_text_printf(&whole, "%s/", here);
    text_puts(&whole, path);
    return ptxjit_text_take(&whole);
}

char *ptxjit_file_path_for_tools(const char *path) {
    return strdup(path);
}

bool ptxjit_file_is_program(const char *path) {
    struct stat info;
    return stat(path, &info) == 0 && S_ISREG(info.st_mode) && access(path, X_OK) == 0;
}
