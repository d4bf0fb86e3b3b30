/* Calls that a test expects to succeed. What they return is owned, as in owned.h. */
#ifndef TEST_SUPPORT_SHORTCUTS_H
#define TEST_SUPPORT_SHORTCUTS_H

#include "last_error.h"
#include "owned.h"

#include "base/vector.h"

/** Fails the running test. A program that uses this header defines it. */
_Noreturn void test_failed(const char *file, int line, const char *message);
/** Fails the running test unless a condition holds. */
#define EXPECT_TRUE(condition) ((condition) ? (void)0 : test_failed(__FILE__, __LINE__, #condition))

/* These take a call whose last argument is error_slot(). */

#define EXPECT_OK(call) expect_status((call), PTXJIT_STATUS_OK, "", __FILE__, __LINE__)
/** Expects a status, with an error whose message holds `words`. */
#define EXPECT_ERROR(call, status, words) expect_status((call), status, words, __FILE__, __LINE__)
#define EXPECT_CONTAINS(text, words) expect_contains(text, words, __FILE__, __LINE__)
#define SET_OPTION(options, name, value)                                                           \
    EXPECT_OK(ptxjit_options_set_##name(options, value, error_slot()))

void expect_status(ptxjit_status status, ptxjit_status expected, const char *words,
                   const char *file, int line);
void expect_contains(const char *text, const char *words, const char *file, int line);

extern const ptxjit_load_mode all_modes[3];

ptxjit_context *open_context(void);
ptxjit_options *new_options(ptxjit_load_mode mode);
ptxjit_module *load_with(ptxjit_context *context, const char *text, const ptxjit_options *options);
ptxjit_module *load_in(ptxjit_context *context, const char *text, ptxjit_load_mode mode);
ptxjit_kernel *get_kernel(ptxjit_module *module, const char *name);
ptxjit_buffer *get_variable(ptxjit_module *module, const char *name);
ptxjit_report *get_report(const ptxjit_module *module);
ptxjit_stream *new_stream(ptxjit_context *context);
ptxjit_buffer *new_buffer(ptxjit_context *context, size_t size);
ptxjit_buffer *upload(ptxjit_context *context, const void *data, size_t size);
ptxjit_event *new_event(ptxjit_context *context);
ptxjit_array *new_array(ptxjit_context *context, ptxjit_array_format format, uint32_t channels,
                        size_t width, size_t height, size_t depth);
ptxjit_texture *new_texture(ptxjit_array *array, const ptxjit_texture_config *config);
ptxjit_surface *new_surface(ptxjit_array *array);
uint32_t read_u32(const ptxjit_buffer *buffer);
void write_u32(ptxjit_buffer *buffer, uint32_t value);
/** Launches one thread of a kernel that takes one pointer. `stream` may be NULL. */
void launch_on(const ptxjit_kernel *kernel, const ptxjit_buffer *buffer,
               const ptxjit_stream *stream);

/** Loads a module and gets a kernel, for errors that come at either step depending on the mode. */
ptxjit_status try_kernel(ptxjit_context *context, const char *text, const ptxjit_options *options,
                         const char *name);

#endif
