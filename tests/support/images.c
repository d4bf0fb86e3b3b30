#include "images.h"

#include "files.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const char *formatted(const char *format, ...) {
    char *text = NULL;
    va_list args;
    va_start(args, format);
    int length = vasprintf(&text, format, args);
    va_end(args);
    if (length < 0) {
        abort();
    }
    return own(OWNED_MEMORY, text);
}

const char *image_path(const char *name) {
    const char *folder = getenv("PTXJIT_IMAGES");
    return formatted("%s/%s", folder ? folder : "build/images", name);
}

bool image_exists(const char *name) {
    return access(image_path(name), R_OK) == 0;
}

file_bytes read_image(const char *name) {
    file_bytes file = {0};
    file.data = test_read_file(image_path(name), &file.size);
    if (!file.data) {
        test_failed(__FILE__, __LINE__, formatted("no %s; run `make images`", image_path(name)));
    }
    own(OWNED_MEMORY, file.data);
    return file;
}

file_bytes read_ptx_as_version(const char *name, uint32_t version) {
    static const char lead[] = "\n.version ";
    const char *text = read_image(name).data;
    const char *line = strstr(text, lead);
    const char *rest = line ? strchr(line + 1, '\n') : NULL;
    if (!rest) {
        test_failed(__FILE__, __LINE__, formatted("%s has no .version line", name));
    }
    const char *changed = formatted("%.*s%s%u.%u%s", (int)(line - text), text, lead, version / 10,
                                    version % 10, rest);
    return (file_bytes){(char *)changed, strlen(changed)};
}

const char *mark_in(const void *cubin, size_t size) {
    static const char lead[] = "mark_";
    const char *found = memmem(cubin, size, lead, strlen(lead));
    return found ? formatted("%s", found + strlen(lead)) : "";
}

const char *newer_ptxas(void) {
    const char *path = getenv("PTXJIT_NEWER_PTXAS");
    return path ? path : ".tools/cuda-newer/bin/ptxas";
}

ptxjit_options *options_with_ptxas(ptxjit_load_mode mode, const char *path) {
    ptxjit_options *options = new_options(mode);
    SET_OPTION(options, allow_ptxas, true);
    SET_OPTION(options, ptxas_path, path);
    return options;
}

ptxjit_module *load_image(ptxjit_context *context, const char *name,
                          const ptxjit_options *options) {
    ptxjit_module *module = NULL;
    EXPECT_OK(ptxjit_module_load_file(context, image_path(name), options, &module, error_slot()));
    return own(OWNED_MODULE, module);
}

ptxjit_status try_image(ptxjit_context *context, const char *name, const ptxjit_options *options,
                        const char *kernel) {
    ptxjit_module *module = NULL;
    ptxjit_kernel *found = NULL;
    ptxjit_status status =
        ptxjit_module_load_file(context, image_path(name), options, &module, error_slot());
    if (status == PTXJIT_STATUS_OK && kernel) {
        status = ptxjit_module_get_kernel(module, kernel, &found, error_slot());
    }
    ptxjit_kernel_free(found);
    ptxjit_module_free(module);
    return status;
}

const ptxjit_unit_report *first_unit(const ptxjit_module *module) {
    const ptxjit_report *report = get_report(module);
    if (ptxjit_report_unit_count(report) == 0) {
        test_failed(__FILE__, __LINE__, formatted("no unit in: %s", ptxjit_report_text(report)));
    }
    return ptxjit_report_unit(report, 0);
}

ptxjit_linker *new_linker(ptxjit_context *context, const ptxjit_options *options, const char *first,
                          const char *second) {
    ptxjit_linker *linker = NULL;
    EXPECT_OK(ptxjit_linker_new(context, options, &linker, error_slot()));
    own(OWNED_LINKER, linker);
    if (first) {
        EXPECT_OK(add_image(linker, first));
    }
    if (second) {
        EXPECT_OK(add_image(linker, second));
    }
    return linker;
}

ptxjit_status add_image(ptxjit_linker *linker, const char *name) {
    return ptxjit_linker_add_file(linker, image_path(name), error_slot());
}

ptxjit_linked *link_inputs(const ptxjit_linker *linker) {
    ptxjit_linked *linked = NULL;
    EXPECT_OK(ptxjit_linker_link(linker, &linked, error_slot()));
    return own(OWNED_LINKED, linked);
}

ptxjit_status try_link(const ptxjit_linker *linker) {
    ptxjit_linked *linked = NULL;
    ptxjit_status status = ptxjit_linker_link(linker, &linked, error_slot());
    ptxjit_linked_free(linked);
    return status;
}

ptxjit_module *load_linked(ptxjit_context *context, const ptxjit_linked *linked) {
    ptxjit_module *module = NULL;
    EXPECT_OK(ptxjit_module_load(context, ptxjit_linked_cubin(linked),
                                 ptxjit_linked_cubin_size(linked), NULL, &module, error_slot()));
    return own(OWNED_MODULE, module);
}

uint32_t linked_arch(const ptxjit_linked *linked) {
    ptxjit_bundle *bundle = NULL;
    EXPECT_OK(ptxjit_bundle_new(ptxjit_linked_cubin(linked), ptxjit_linked_cubin_size(linked), NULL,
                                &bundle, error_slot()));
    const ptxjit_image *image = ptxjit_bundle_image(bundle, 0);
    bool is_cubin = image && ptxjit_image_get_kind(image) == PTXJIT_IMAGE_KIND_CUBIN;
    uint32_t number = is_cubin ? ptxjit_image_arch(image).number : 0;
    ptxjit_bundle_free(bundle);
    return number;
}
