/* What reads CUDA C++ before NVRTC does, and what reads NVRTC's log. */
#include "cuda/diagnostics.h"
#include "cuda/directives.h"
#include "cuda/flags.h"
#include "cuda/host_code.h"

#define HOST_ERROR(line) "a.cu(" #line "): error: A function is not allowed in JIT mode\n"

static void touch_use(void *seen, file_use use) {
    text_append(seen, use.keyword);
    text_append(seen, use.name);
}

static void touch_name(void *seen, span name) {
    text_append(seen, name);
}

static void touch_directive(void *seen, span directive, span operand) {
    text_append(seen, directive);
    text_append(seen, operand);
}

static size_t count_lines(const char *text) {
    size_t count = 0;
    while (*text) {
        count += *text++ == '\n';
    }
    return count;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    text_buffer scanned = {0}, seen = {0}, emptied = {0};
    text_append(&scanned, (span){(const char *)data, size});
    ptxjit_directives_scan(
        &scanned, &(directive_visitor){touch_use, touch_name, touch_directive, &seen, size % 2});

    char *text = strndup((const char *)data, size);
    ptxjit_empty_host_functions(&emptied, text, "a.cu",
                                HOST_ERROR(1) HOST_ERROR(3) HOST_ERROR(2) HOST_ERROR(9));
    if (count_lines(ptxjit_text_view(&emptied)) != count_lines(text)) {
        abort();
    }

    string_list words = {.items = (const char *[]){text, text}, .count = 2};
    ptxjit_error *error = NULL;
    ptxjit_fail_nvrtc(&error, &(ptxjit_cuda_source){.name = "a.cu", .text = text}, &words,
                      PTXJIT_STATUS_COMPILE_FAILED, text, "");
    flag_facts facts = {0};
    ptxjit_flags_read(&facts, &words);

    ptxjit_flag_facts_free(&facts);
    ptxjit_error_free(error);
    free(text);
    ptxjit_text_free(&scanned);
    ptxjit_text_free(&seen);
    ptxjit_text_free(&emptied);
    return 0;
}
