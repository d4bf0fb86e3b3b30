#include "os/file.h"

#include "os/memory.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    READ_STEP = 64 * 1024
};

ptxjit_status ptxjit_fail_errno(ptxjit_error **error, int number, const char *action,
                                const char *path) {
    ptxjit_status status = number == ENOMEM ? PTXJIT_STATUS_OUT_OF_MEMORY : PTXJIT_STATUS_IO;
    return FAIL(error, status, "cannot %s `%s`: %s", action, path, strerror(number));
}

static ptxjit_status read_all(int file, const char *path, size_t limit, text_buffer *out,
                              ptxjit_error **error) {
    /* The size is only a hint: pipes have none, and files grow. */
    struct stat info;
    size_t expected = fstat(file, &info) == 0 && S_ISREG(info.st_mode) ? (size_t)info.st_size : 0;
    if (expected <= limit) {
        out->data = ptxjit_memory_alloc_mapped(expected + READ_STEP + 1);
        out->capacity = out->data ? expected + READ_STEP + 1 : 0;
    }
    while (out->size <= limit && expected <= limit) {
        if (!ptxjit_text_reserve(out, READ_STEP))
            return fail_memory(error);
        ssize_t got = read(file, out->data + out->size, out->capacity - out->size - 1);
        if (got == 0)
            return PTXJIT_STATUS_OK;
        if (got < 0 && errno != EINTR)
            return ptxjit_fail_errno(error, errno, "read", path);
        if (got > 0)
            out->size += (size_t)got;
    }
    return FAIL(error, PTXJIT_STATUS_LIMIT_EXCEEDED, "`%s` is larger than the limit of %zu bytes",
                path, limit);
}

ptxjit_status ptxjit_file_read(const char *path, size_t limit, text_buffer *out,
                               ptxjit_error **error) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return ptxjit_fail_errno(error, errno, "read", path);
    ptxjit_status status = read_all(file, path, limit, out, error);
    close(file);
    return status;
}

int ptxjit_write_and_close(int file, span contents) {
    int failure = 0;
    while (contents.size && !failure) {
        ssize_t put = write(file, contents.data, contents.size);
        if (put >= 0)
            contents = span_skip(contents, (size_t)put);
        else if (errno != EINTR)
            failure = errno;
    }
    return close(file) != 0 && !failure ? errno : failure;
}

ptxjit_status ptxjit_file_write(const char *path, span contents, ptxjit_error **error) {
    int file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    int failure = file < 0 ? errno : ptxjit_write_and_close(file, contents);
    return failure ? ptxjit_fail_errno(error, failure, "write", path) : PTXJIT_STATUS_OK;
}

int ptxjit_file_append(const char *path, span contents) {
    int file = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC | O_NONBLOCK | O_NOCTTY, 0666);
    return file < 0 ? errno : ptxjit_write_and_close(file, contents);
}

void ptxjit_write_to_stderr(span text) {
    sigset_t broken_pipe, before;
    sigemptyset(&broken_pipe);
    sigaddset(&broken_pipe, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &broken_pipe, &before);
    if (write(STDERR_FILENO, text.data, text.size) < 0 && errno == EPIPE)
        sigtimedwait(&broken_pipe, NULL, &(struct timespec){0});
    pthread_sigmask(SIG_SETMASK, &before, NULL);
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

bool ptxjit_file_is_program(const char *path) {
    struct stat info;
    return stat(path, &info) == 0 && S_ISREG(info.st_mode) && access(path, X_OK) == 0;
}

ptxjit_status ptxjit_scratch_new(const char *parent, char **path, ptxjit_error **error) {
    text_buffer name = {0};
    ptxjit_text_printf(&name, "%s/ptxjit-XXXXXX", parent);
    *path = ptxjit_text_take(&name);
    if (!*path)
        return fail_memory(error);
    if (mkdtemp(*path))
        return PTXJIT_STATUS_OK;
    int failure = errno;
    free(*path);
    *path = NULL;
    return ptxjit_fail_errno(error, failure, "make a temporary folder in", parent);
}

void ptxjit_scratch_remove(char *path) {
    if (!path)
        return;
    DIR *folder = opendir(path);
    if (folder) {
        for (const struct dirent *entry = readdir(folder); entry; entry = readdir(folder))
            unlinkat(dirfd(folder), entry->d_name, 0);
        closedir(folder);
    }
    rmdir(path);
    free(path);
}
