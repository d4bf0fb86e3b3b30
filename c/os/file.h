/* Whole files, and a folder for short-lived ones. */
#ifndef PTXJIT_OS_FILE_H
#define PTXJIT_OS_FILE_H

#include "base/error.h"

/* Reads a file into an empty buffer. One of more than `limit` bytes is refused. */
ptxjit_status ptxjit_file_read(const char *path, size_t limit, text_buffer *out,
                               ptxjit_error **error);
ptxjit_status ptxjit_file_write(const char *path, span contents, ptxjit_error **error);
/* Maps a regular file. Anything else, such as a pipe, is refused without being opened. */
ptxjit_status ptxjit_file_map(const char *path, span *out, ptxjit_error **error);
void ptxjit_file_unmap(span mapped);
/* A reader that has left raises no SIGPIPE. */
void ptxjit_write_to_stderr(span text);
/* These return 0 or an errno value. Appending is one write, so processes can share a file. */
int ptxjit_file_append(const char *path, span contents);
int ptxjit_write_and_close(int file, span contents);
/* The absolute path without links, for free(), or NULL. */
char *ptxjit_file_real_path(const char *path);
/* A path that a change of the working folder leaves alone, for free(). NULL if memory ran out. */
char *ptxjit_file_absolute_path(const char *path);
bool ptxjit_file_is_program(const char *path);

/* Makes a private folder. Pass its path to ptxjit_scratch_remove. */
ptxjit_status ptxjit_scratch_new(const char *parent, char **path, ptxjit_error **error);
/* Removes the folder with the files in it, and frees `path`. */
void ptxjit_scratch_remove(char *path);

/* An I/O error that reads "cannot <action> `<path>`: <what errno means>". */
ptxjit_status ptxjit_fail_errno(ptxjit_error **error, int number, const char *action,
                                const char *path);

#endif
