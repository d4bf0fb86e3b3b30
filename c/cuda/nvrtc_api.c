#include "cuda/nvrtc_api.h"

#include "os/plain_paths.h"
#include "os/shared_object.h"

#include <stdio.h>

enum {
    OLDEST_RELEASE = 1200,
    MOST_ARCHS = 128,
    COMPILER_STACK_SIZE = 256 << 20
};

#define ROW(field, symbol)                                                                         \
    { offsetof(nvrtc_api, field), symbol }

static const api_function functions[] = {
    ROW(version, "nvrtcVersion"),
    ROW(arch_count, "nvrtcGetNumSupportedArchs"),
    ROW(archs, "nvrtcGetSupportedArchs"),
    ROW(describe, "nvrtcGetErrorString"),
    ROW(create, "nvrtcCreateProgram"),
    ROW(destroy, "nvrtcDestroyProgram"),
    ROW(add_name, "nvrtcAddNameExpression"),
    ROW(compile, "nvrtcCompileProgram"),
    ROW(symbol_of, "nvrtcGetLoweredName"),
    ROW(log.size, "nvrtcGetProgramLogSize"),
    ROW(log.get, "nvrtcGetProgramLog"),
    ROW(ptx.size, "nvrtcGetPTXSize"),
    ROW(ptx.get, "nvrtcGetPTX"),
    ROW(cubin.size, "nvrtcGetCUBINSize"),
    ROW(cubin.get, "nvrtcGetCUBIN"),
    ROW(ir.size, "nvrtcGetLTOIRSize"),
    ROW(ir.get, "nvrtcGetLTOIR"),
    ROW(install_headers, "nvrtcInstallBundledHeaders"),
};

bool ptxjit_api_bind(void *api, api_function function, void *library) {
    void *symbol = ptxjit_shared_object_symbol(library, function.name);
    memcpy((char *)api + function.offset, (const void *)&symbol, sizeof symbol);
    return symbol != NULL;
}

ptxjit_status ptxjit_nvrtc_api_open(const ptxjit_nvrtc *toolkit, nvrtc_api *out,
                                    ptxjit_error **error) {
    void *library = NULL;
    /* NVRTC has no RUNPATH, so it finds this only if it is open already. */
    if (toolkit->builtins)
        TRY(ptxjit_tool_open(&(tool_file){.path = toolkit->builtins}, &library, NULL, error));
    TRY(ptxjit_tool_open(&toolkit->compiler, &library, &out->is_exact, error));
    for (size_t i = 0; i < COUNT_OF(functions); i++)
        if (!ptxjit_api_bind(out, functions[i], library) &&
            functions[i].offset != offsetof(nvrtc_api, install_headers))
            return FAIL(error, PTXJIT_STATUS_NO_NVRTC,
                        "`%s` has no %s, so it is not NVRTC 12 or 13", toolkit->compiler.path,
                        functions[i].name);
    int major = 0, minor = 0;
    out->version(&major, &minor);
    out->release = (uint32_t)(major * 100 + minor);
    if (out->release < OLDEST_RELEASE)
        return FAIL(error, PTXJIT_STATUS_NO_NVRTC, "`%s` is NVRTC %d.%d, but 12 or 13 is needed",
                    toolkit->compiler.path, major, minor);
    return PTXJIT_STATUS_OK;
}

ptxjit_status ptxjit_nvrtc_choose_arch(const nvrtc_api *api, ptxjit_image_kind kind,
                                       ptxjit_arch wanted, ptxjit_arch *out, ptxjit_error **error) {
    int count = 0, numbers[MOST_ARCHS];
    if (api->arch_count(&count) != NVRTC_OK || count < 1 || count > MOST_ARCHS ||
        api->archs(numbers) != NVRTC_OK)
        return FAIL(error, PTXJIT_STATUS_NO_NVRTC, "NVRTC does not say which GPUs it supports");
    char version[sizeof "13.10"];
    (void)snprintf(version, sizeof version, "%u.%u", api->release / 100 % 100, api->release % 100);
    return ptxjit_choose_closest_arch(
        &(known_archs){"NVRTC", version, "PTXJIT_NVRTC", numbers, count}, kind, wanted, out, error);
}

bool ptxjit_get_result(const result_getter *getter, void *owner, bool is_text, text_buffer *out) {
    size_t size = 0;
    if (getter->size(owner, &size) != 0 || !size || !ptxjit_text_reserve(out, size + 1))
        return false;
    char *start = out->data + out->size;
    if (getter->get(owner, start) != 0)
        return false;
    out->size += is_text ? strnlen(start, size) : size;
    return true;
}

bool ptxjit_run_on_compiler_stack(void *(*run)(void *), void *argument) {
    os_thread thread;
    if (!ptxjit_thread_start_with_stack(&thread, COMPILER_STACK_SIZE, run, argument))
        return false;
    ptxjit_thread_join(thread);
    return true;
}

typedef struct nvrtc_run {
    const nvrtc_api *api;
    const nvrtc_request *request;
    artifact *out;
    int result;
    plain_paths paths;
} nvrtc_run;

static int compile_program(const nvrtc_run *self, void *program) {
    const nvrtc_api *api = self->api;
    const nvrtc_request *request = self->request;
    const string_list *instances = request->instances;
    int result = NVRTC_OK;
    for (size_t i = 0; result == NVRTC_OK && i < instances->count; i++)
        result = api->add_name(program, instances->items[i]);
    if (result == NVRTC_OK)
        result = api->compile(program, (int)self->paths.flags.count, self->paths.flags.items);
    for (size_t i = 0; result == NVRTC_OK && i < instances->count; i++) {
        const char *symbol = NULL;
        result = api->symbol_of(program, instances->items[i], &symbol);
        if (result == NVRTC_OK)
            text_append(&self->out->symbols, (span){symbol, strlen(symbol) + 1});
    }
    bool is_ptx = request->kind == PTXJIT_IMAGE_KIND_PTX;
    const result_getter *code = is_ptx                                     ? &api->ptx
                                : request->kind == PTXJIT_IMAGE_KIND_CUBIN ? &api->cubin
                                                                           : &api->ir;
    if (result == NVRTC_OK && !ptxjit_get_result(code, program, is_ptx, &self->out->code))
        result = NVRTC_COMPILATION;
    return result;
}

static void run_program(void *argument) {
    nvrtc_run *self = argument;
    const header_list *headers = self->request->headers;
    void *program = NULL;
    text_buffer log = {0}, restored = {0};
    self->result =
        self->api->create(&program, self->request->text, self->paths.name,
                          (int)headers->names.count, headers->texts.items, headers->names.items);
    if (self->result == NVRTC_OK) {
        self->result = compile_program(self, program);
        ptxjit_get_result(&self->api->log, program, true, &log);
        self->api->destroy(&program);
    }
    ptxjit_plain_paths_restore(&self->paths, ptxjit_text_view(&log), &restored);
    restored.failed |= log.failed;
    ptxjit_text_free(&log);
    self->out->log = ptxjit_text_take(&restored);
}

static void *run_watched(void *argument) {
    const nvrtc_run *self = argument;
    const void *symbol = NULL;
    memcpy((void *)&symbol, (const void *)&self->api->compile, sizeof symbol);
    *self->request->missed_calls |=
        !ptxjit_library_watch(self->request->watch, symbol, run_program, argument);
    return NULL;
}

int ptxjit_nvrtc_run(const nvrtc_api *api, const nvrtc_request *request, artifact *out) {
    artifact_free(out);
    nvrtc_run self = {api, request, out, NVRTC_OUT_OF_MEMORY, {0}};
    bool is_ready = ptxjit_plain_paths_make(&self.paths, request->name, request->flags);
    if (is_ready && self.paths.refused) {
        text_buffer log = {0};
        ptxjit_text_printf(
            &log, "NVRTC can open only ASCII paths on Windows, and `%s` has no short name; move it",
            self.paths.refused);
        out->log = ptxjit_text_take(&log);
        self.result = NVRTC_INVALID_OPTION;
    } else if (is_ready) {
        ptxjit_run_on_compiler_stack(run_watched, &self);
    }
    ptxjit_plain_paths_free(&self.paths);
    return out->log && !out->code.failed && !out->symbols.failed ? self.result
                                                                 : NVRTC_OUT_OF_MEMORY;
}
