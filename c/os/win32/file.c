#include "os/file.h"

#include "os/open_file.h"
#include "os/platform.h"
#include "os/win32/windows.h"

#include <errno.h>
#include <stdlib.h>

enum {
    LARGEST_TRANSFER = 1 << 30
};

static DWORD one_transfer(size_t size) {
    return size < LARGEST_TRANSFER ? (DWORD)size : LARGEST_TRANSFER;
}

int ptxjit_open_to_read(const char *path, open_file *out) {
    return ptxjit_open_handle(path, GENERIC_READ, OPEN_EXISTING, 0, out);
}

int ptxjit_read_some(open_file file, char *to, size_t most, size_t *got) {
    DWORD count = 0;
    bool has_read = ReadFile(file, to, one_transfer(most), &count, NULL);
    *got = count;
    return has_read || GetLastError() == ERROR_BROKEN_PIPE ? 0 : ptxjit_last_errno();
}

size_t ptxjit_size_of_open_file(open_file file) {
    LARGE_INTEGER size;
    return GetFileType(file) == FILE_TYPE_DISK && GetFileSizeEx(file, &size) ? (size_t)size.QuadPart
                                                                             : 0;
}

void ptxjit_close_open_file(open_file file) {
    CloseHandle(file);
}

int ptxjit_write_and_close(open_file file, span contents) {
    int failure = 0;
    while (contents.size && !failure) {
        DWORD put = 0;
        if (!WriteFile(file, contents.data, one_transfer(contents.size), &put, NULL))
            failure = ptxjit_last_errno();
        contents = span_skip(contents, put);
    }
    CloseHandle(file);
    return failure;
}

ptxjit_status ptxjit_file_map(const char *path, span *out, ptxjit_error **error) {
    HANDLE file = NULL;
    int failure = ptxjit_open_to_read(path, &file);
    if (failure)
        return ptxjit_fail_errno(error, failure, "read", path);
    size_t size = ptxjit_size_of_open_file(file);
    HANDLE mapping = size ? CreateFileMappingW(file, NULL, PAGE_READONLY, 0, 0, NULL) : NULL;
    void *data = mapping ? MapViewOfFile(mapping, FILE_MAP_READ, 0, 0, size) : NULL;
    failure = ptxjit_last_errno();
    if (mapping)
        CloseHandle(mapping);
    CloseHandle(file);
    if (!size)
        return FAIL(error, PTXJIT_STATUS_IO, "`%s` is empty, or not a regular file", path);
    if (!data)
        return ptxjit_fail_errno(error, failure, "read", path);
    *out = (span){data, size};
    return PTXJIT_STATUS_OK;
}

void ptxjit_file_unmap(span mapped) {
    if (mapped.size)
        UnmapViewOfFile(mapped.data);
}

/* Unlocking pages that were never locked takes them out of the working set. */
void ptxjit_file_drop_pages(span mapped) {
    VirtualUnlock((void *)mapped.data, mapped.size);
}

char *ptxjit_file_real_path(const char *path) {
    HANDLE file = NULL;
    int failure = ptxjit_open_handle(path, 0, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, &file);
    if (failure) {
        errno = failure;
        return NULL;
    }
    DWORD count = GetFinalPathNameByHandleW(file, NULL, 0, 0);
    wchar_t *wide = calloc(count + 1, sizeof *wide);
    /* Some file systems, such as a RAM disk's, cannot tell. They have no links either. */
    char *real = wide && count && GetFinalPathNameByHandleW(file, wide, count + 1, 0)
                     ? ptxjit_narrow_path(wide)
                     : ptxjit_file_absolute_path(path);
    free(wide);
    CloseHandle(file);
    errno = real ? 0 : ENOMEM;
    return real;
}

char *ptxjit_file_absolute_path(const char *path) {
    wchar_t *wide = ptxjit_widen_path(*path ? path : ".");
    char *whole = wide ? ptxjit_narrow_path(wide) : strndup(path, strlen(path));
    free(wide);
    return whole;
}

/* A volume need not keep short names. */
char *ptxjit_file_path_for_tools(const char *path) {
    wchar_t *wide = ptxjit_widen_path(path), short_name[MAX_PATH];
    DWORD size = wide ? GetShortPathNameW(wide, short_name, MAX_PATH) : 0;
    char *found = size && size < MAX_PATH ? ptxjit_narrow_path(short_name) : NULL;
    int failure = !found && GetLastError() == ERROR_NOT_ENOUGH_MEMORY ? ENOMEM : EILSEQ;
    free(wide);
    if (found && tools_take_path(found))
        return found;
    free(found);
    errno = failure;
    return NULL;
}

/* Not a batch file, whose arguments a shell would read. */
bool ptxjit_file_is_program(const char *path) {
    wchar_t *wide = ptxjit_widen_path(path);
    DWORD attributes = wide ? GetFileAttributesW(wide) : INVALID_FILE_ATTRIBUTES;
    free(wide);
    const char *suffix = strrchr(path, '.');
    return !(attributes & FILE_ATTRIBUTE_DIRECTORY) && suffix &&
           strncasecmp(suffix, ".exe", sizeof ".exe") == 0;
}

uint64_t ptxjit_file_size_limit(void) {
    return UINT64_MAX;
}
