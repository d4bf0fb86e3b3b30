/* Our choice among a fatbin's images against the driver's own, when loading and when linking. */
#include "raw_driver.h"

#include <glob.h>
#include <stdio.h>
#include <string.h>

static const ptxjit_fallback prefer_ptx = PTXJIT_FALLBACK_PREFER_PTX;
static const ptxjit_fallback prefer_binary = PTXJIT_FALLBACK_PREFER_BINARY;

/* What the running case compares under. */
static const ptxjit_fallback *strategy;
static uint32_t target;

/* An image's code or mark, or "none". Any other failure is spelled out, and so matches nothing. */
typedef const char *chooser(const char *name);

static ptxjit_options *options_for(uint32_t number, const ptxjit_fallback *preference) {
    ptxjit_options *options = new_options(PTXJIT_LOAD_MODE_LAZY);
    if (number) {
        ptxjit_target value = 0;
        EXPECT_OK(ptxjit_arch_to_target((ptxjit_arch){number, 0}, &value, error_slot()));
        SET_OPTION(options, target, value);
    }
    if (preference) {
        SET_OPTION(options, fallback_strategy, *preference);
    }
    return options;
}

static const char *our_failure(ptxjit_status status) {
    return status == PTXJIT_STATUS_NO_IMAGE
               ? "none"
               : formatted("%s (%s)", ptxjit_status_name(status), last_message());
}

static const char *driver_loads(const char *name) {
    CUmodule module = NULL;
    CUresult result = raw_load(name, strategy, &module);
    if (result != CUDA_SUCCESS) {
        return result == CUDA_ERROR_NO_BINARY_FOR_GPU ? "none" : formatted("error %d", result);
    }
    ptxjit_buffer *code = new_buffer(gpu, sizeof(uint32_t));
    raw_run(module, "which", code);
    RAW_OK(cuModuleUnload, module);
    return formatted("%u", read_u32(code));
}

static const char *we_load(const char *name) {
    ptxjit_module *module = NULL;
    ptxjit_kernel *kernel = NULL;
    ptxjit_status status = ptxjit_module_load_file(gpu, image_path(name), options_for(0, strategy),
                                                   &module, error_slot());
    if (status == PTXJIT_STATUS_OK) {
        status =
            ptxjit_module_get_kernel(own(OWNED_MODULE, module), "which", &kernel, error_slot());
    }
    if (status != PTXJIT_STATUS_OK) {
        return our_failure(status);
    }
    ptxjit_buffer *code = new_buffer(gpu, sizeof(uint32_t));
    launch_on(own(OWNED_KERNEL, kernel), code, NULL);
    return formatted("%u", read_u32(code));
}

/* It drops a fatbin that does not fit, and then links nothing or fails. */
static const char *driver_links(const char *name) {
    file_bytes file = read_image(name);
    CUjit_option key = CU_JIT_TARGET;
    void *value = raw_scalar(target);
    CUlinkState link = NULL;
    void *cubin = NULL;
    size_t size = 0;
    RAW_OK(cuLinkCreate, 1, &key, &value, &link);
    raw_enter();
    CUresult added =
        RAW(cuLinkAddData)(link, CU_JIT_INPUT_FATBINARY, file.data, file.size, name, 0, NULL, NULL);
    CUresult result = added == CUDA_SUCCESS ? RAW(cuLinkComplete)(link, &cubin, &size) : added;
    raw_leave();
    const char *mark = result == CUDA_SUCCESS ? mark_in(cubin, size) : "";
    RAW_OK(cuLinkDestroy, link);
    return *mark ? mark : "none";
}

static const char *link_with(const char *name, const ptxjit_options *options) {
    ptxjit_linker *linker = new_linker(gpu, options, NULL, NULL);
    ptxjit_linked *linked = NULL;
    ptxjit_status status = add_image(linker, name);
    if (status == PTXJIT_STATUS_OK) {
        status = ptxjit_linker_link(linker, &linked, error_slot());
    }
    if (status != PTXJIT_STATUS_OK) {
        return our_failure(status);
    }
    own(OWNED_LINKED, linked);
    return mark_in(ptxjit_linked_cubin(linked), ptxjit_linked_cubin_size(linked));
}

static const char *we_link(const char *name) {
    return link_with(name, options_for(target, NULL));
}

/* Goes on after a difference, so that one run shows them all. */
static void compare(const char *folder, chooser *driver, chooser *us) {
    glob_t files;
    const char *pattern = image_path(formatted("%s/*.fatbin", folder));
    CHECK(glob(pattern, 0, NULL, &files) == 0, "nothing matches %s", pattern);
    size_t differences = 0, chosen = 0;
    for (size_t i = 0; i < files.gl_pathc; i++) {
        const char *name = formatted("%s%s", folder, strrchr(files.gl_pathv[i], '/'));
        const char *theirs = driver(name), *ours = us(name);
        chosen += strcmp(theirs, "none") != 0;
        if (strcmp(theirs, ours) != 0) {
            printf("        %s: the driver takes %s, we take %s\n", name, theirs, ours);
            differences++;
        }
    }
    size_t count = files.gl_pathc;
    globfree(&files);
    CHECK(differences == 0, "%zu of %zu fatbins differ", differences, count);
    CHECK(chosen > 0, "the driver took no image at all");
}

static void compare_loading(void) {
    need_ptx_version(90);
    compare("rows", driver_loads, we_load);
}

static void compare_linking(void) {
    need_ptx_version(90);
    compare("links", driver_links, we_link);
}

static void a_link_honours_the_strategy(void) {
    need_ptx_version(90);
    const struct {
        const char *name;
        uint32_t target;
        const char *preferring_ptx;
        const char *preferring_binary;
    } rows[] = {
        {"links/cubin80+ptx80.fatbin", 80, "cubin80", "cubin80"},
        {"links/cubin80+ptx80.fatbin", 86, "ptx80", "cubin80"},
        {"links/cubin80+ptx86.fatbin", 89, "ptx86", "cubin80"},
        {"links/cubin86+ptx80.fatbin", 90, "ptx80", "ptx80"},
        {"links/cubin80+cubin86.fatbin", 89, "cubin86", "cubin86"},
        {"links/cubin100+ptx100f.fatbin", 103, "ptx100f", "cubin100"},
        {"links/cubin120+ptx120f.fatbin", 121, "ptx120f", "cubin120"},
    };
    size_t wrong = 0;
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const char *ptx = link_with(rows[i].name, options_for(rows[i].target, &prefer_ptx));
        const char *binary = link_with(rows[i].name, options_for(rows[i].target, &prefer_binary));
        if (strcmp(ptx, rows[i].preferring_ptx) != 0 ||
            strcmp(binary, rows[i].preferring_binary) != 0) {
            printf("        %s for %u: PreferPtx takes %s, PreferBinary takes %s\n", rows[i].name,
                   rows[i].target, ptx, binary);
            wrong++;
        }
    }
    CHECK_EQUAL(wrong, 0);
}

int main(void) {
    gpu_begin();
    const ptxjit_fallback *strategies[] = {NULL, &prefer_ptx, &prefer_binary};
    char name[64];
    for (size_t i = 0; i < COUNT_OF(strategies); i++) {
        strategy = strategies[i];
        (void)snprintf(name, sizeof name, "loading_agrees_with_the_driver (%s)",
                       strategy ? ptxjit_fallback_name(*strategy) : "no strategy");
        gpu_case(name, compare_loading);
    }
    const uint32_t targets[] = {80, 86, 87, 89, 90, 100, 103, 110, 120, 121};
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        target = targets[i];
        (void)snprintf(name, sizeof name, "linking_agrees_with_the_driver (sm_%u)", target);
        gpu_case(name, compare_linking);
    }
    GPU_CASE(a_link_honours_the_strategy);
    return gpu_end();
}
