#include "os/file.h"

#include "os/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    READ_STEP = 64 * 1024,
    JUDGED_START = 64 * 1024
};

ptxjit_status ptxjit_fail_errno(ptxjit_error **error, int number, const char *action,
                                const char *path) {
    ptxjit_status status = number == ENOMEM ? PTXJIT_STATUS_OUT_OF_MEMORY : PTXJIT_STATUS_IO;
    return FAIL(error, status, "cannot %s `%s`: %s", action, path, strerror(number));
}

/* Stops at the file's end, or once `out` has more than `most` bytes. */
static ptxjit_status read_beyond(int file, const char *path, size_t most, text_buffer *out,
                                 ptxjit_error **error) {
    while (out->size <= most) {
        if (!ptxjit_text_reserve(out, READ_STEP))
            return fail_memory(error);
        size_t room = out->capacity - out->size - 1, wanted = most - out->size + 1;
        ssize_t got = read(file, out->data + out->size, room < wanted ? room : wanted);
        if (got == 0)
            break;
        if (got < 0 && errno != EINTR)
            return ptxjit_fail_errno(error, errno, "read", path);
        if (got > 0)
            out->size += (size_t)got;
    }
    return PTXJIT_STATUS_OK;
}

static void make_room(text_buffer *out, size_t expected) {
    text_buffer larger = {.data = ptxjit_memory_alloc_mapped(expected + READ_STEP + 1)};
    larger.capacity = larger.data ? expected + READ_STEP + 1 : 0;
    text_append(&larger, (span){out->data, out->size});
    ptxjit_text_free(out);
    *out = larger;
}

static ptxjit_status read_all(int file, const char *path, start_judge judge, text_buffer *out,
                              ptxjit_error **error) {
    /* The size is only a hint: pipes have none, and files grow. */
    struct stat info;
    size_t expected = fstat(file, &info) == 0 && S_ISREG(info.st_mode) ? (size_t)info.st_size : 0;
    size_t limit = SIZE_MAX / 2;
    if (judge && (!expected || expected > JUDGED_START)) {
        TRY(read_beyond(file, path, JUDGED_START, out, error));
        if (out->size <= JUDGED_START)
            return PTXJIT_STATUS_OK;
        TRY(judge(out->data, out->size, path, &limit, error));
    }
    if (expected <= limit) {
        make_room(out, expected > out->size ? expected : out->size);
        TRY(out->failed ? fail_memory(error) : read_beyond(file, path, limit, out, error));
    }
    if (expected > limit || out->size > limit)
        return FAIL(error, PTXJIT_STATUS_LIMIT_EXCEEDED,
                    "`%s` is larger than the limit of %zu bytes", path, limit);
    return PTXJIT_STATUS_OK;
}

ptxjit_status ptxjit_file_read_judged(const char *path, start_judge judge, text_buffer *out,
                                      ptxjit_error **error) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return ptxjit_fail_errno(error, errno, "read", path);
    ptxjit_status status = read_all(file, path, judge, out, error);
    close(file);
    return status;
}

ptxjit_status ptxjit_file_read(const char *path, text_buffer *out, ptxjit_error **error) {
    return ptxjit_file_read_judged(path, NULL, out, error);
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

bool ptxjit_file_is_program(const char *path) {
    struct stat info;
    return stat(path, &info) == 0 && S_ISREG(info.st_mode) && access(path, X_OK) == 0;
}
