/* Whole files. */
#ifndef PTXJIT_OS_FILE_H
#define PTXJIT_OS_FILE_H

#include "base/error.h"

/* From the start of a large file, refuses it or says how many bytes it may have. */
typedef ptxjit_status (*start_judge)(const void *start, size_t size, const char *name,
                                     size_t *limit, ptxjit_error **error);

/* These read into an empty buffer. The first is for files that may be of any size, or endless. */
ptxjit_status ptxjit_file_read_judged(const char *path, start_judge judge, text_buffer *out,
                                      ptxjit_error **error);
ptxjit_status ptxjit_file_read(const char *path, text_buffer *out, ptxjit_error **error);
/* Maps a regular file. Anything else, such as a pipe, is refused without being read. */
ptxjit_status ptxjit_file_map(const char *path, span *out, ptxjit_error **error);
void ptxjit_file_unmap(span mapped);
/* Frees the memory that reading a mapped file has taken. It is read again where it is needed. */
void ptxjit_file_drop_pages(span mapped);
/* The absolute path without links, for free(), or NULL. */
char *ptxjit_file_real_path(const char *path);
/* A path that a change of the working folder leaves alone, for free(). NULL if memory ran out. */
char *ptxjit_file_absolute_path(const char *path);
/* A name of an existing file or folder that tools_take_path, for free(). NULL and errno if it has
 * none. */
char *ptxjit_file_path_for_tools(const char *path);
bool ptxjit_file_is_program(const char *path);
/* That of `ulimit -f`, in bytes, or UINT64_MAX. */
uint64_t ptxjit_file_size_limit(void);

/* An I/O error that reads "cannot <action> `<path>`: <what errno means>". */
ptxjit_status ptxjit_fail_errno(ptxjit_error **error, int number, const char *action,
                                const char *path);

#endif
