/* What reads the flags, names and text of CUDA C++, a compiler's log, and a cached manifest. */
#include "cache/manifest.h"
#include "cuda/diagnostics.h"
#include "cuda/flags.h"
#include "names/instance_name.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *text = strndup((const char *)data, size);
    string_list words = {.items = (const char *[]){text, text}, .count = 2}, found = {0};
    ptxjit_cuda_source source = {.name = "a.cu", .text = text};
    arena memory = {0};
    text_buffer expression = {0};
    ptxjit_instance_namespaces(&found, "ops::k<1>", text, &memory);
    ptxjit_instance_namespaces(&found, text, "namespace a { template <int> void k(); }", &memory);
    ptxjit_instance_expression(&expression, text, "");
    ptxjit_manifest_list((span){(const char *)data, size}, &(path_roots){"/", &words, false},
                         &found, &memory);

    ptxjit_error *error = NULL;
    ptxjit_fail_cuda(&error, &source, &words, PTXJIT_STATUS_COMPILE_FAILED, text, "");
    ptxjit_log_starts_with_unannotated(text, &source);
    ptxjit_log_make_losses_errors(text);
    flag_facts facts = {0};
    ptxjit_flags_read(&facts, &words);
    ptxjit_cuda_text_clean(text, &(size_t){strlen(text)});

    ptxjit_flag_facts_free(&facts);
    ptxjit_error_free(error);
    ptxjit_text_free(&expression);
    ptxjit_arena_free(&memory);
    free((void *)found.items);
    free(text);
    return 0;
}
