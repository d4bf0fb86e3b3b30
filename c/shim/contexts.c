#include "shim/contexts.h"

#include "driver/scope.h"
#include "os/linux/host.h"
#include "shim/calls.h"
#include "shim/handles.h"
#include "shim/interpose.h"
#include "shim/profiles.h"

/* Only safe while something else holds the context, or it is about to be reset anyway. */
static cu_result find_primary(int device, cu_context *out) {
    cu_result result = ptxjit_libcuda.primary_retain(out, device);
    return result == CU_OK ? ptxjit_libcuda.primary_release(device) : result;
}

static ptxjit_status find_arch(int device, ptxjit_arch *out, ptxjit_error **error) {
    int major = 0, minor = 0;
    cu_result result = ptxjit_libcuda.device_attribute(&major, CU_CAPABILITY_MAJOR, device);
    if (result == CU_OK)
        result = ptxjit_libcuda.device_attribute(&minor, CU_CAPABILITY_MINOR, device);
    *out = (ptxjit_arch){(uint32_t)(major * 10 + minor), 0};
    return DRIVER_STATUS(error, result, "tell the GPU's architecture");
}

static ptxjit_status find_common_arch(ptxjit_arch *out, ptxjit_error **error) {
    int count = 0, device = 0;
    cu_result result = ptxjit_libcuda.device_count(&count);
    for (int i = 0;
         result == CU_OK && i < count && (result = ptxjit_libcuda.device_get(&device, i)) == CU_OK;
         i++) {
        ptxjit_arch earlier = *out;
        TRY(find_arch(device, out, error));
        if (i && earlier.number != out->number)
            return FAIL(error, PTXJIT_STATUS_OPTION_CONFLICT,
                        "a library is for every GPU, and their architectures differ");
    }
    return DRIVER_STATUS(error, result, "list the GPUs");
}

ptxjit_status ptxjit_find_load_device(bool for_library, device_view *out, ptxjit_error **error) {
    cu_result result = ptxjit_libcuda.context_current(&out->context);
    TRY(DRIVER_STATUS(error, result, "find the current context"));
    ptxjit_driver_adopt();
    if (for_library)
        return find_common_arch(&out->arch, error);
    if (!out->context)
        return FAIL(error, PTXJIT_STATUS_INVALID_ARGUMENT, "no context is current");
    int device = 0;
    result = ptxjit_libcuda.context_device(&device);
    TRY(DRIVER_STATUS(error, result, "find the current GPU"));
    return find_arch(device, &out->arch, error);
}

static void before_start(void *unused) {
    (void)unused;
    ptxjit_profiles_before_driver_starts();
}

static void after_start(void *unused) {
    (void)unused;
    ptxjit_arch gpu = {0};
    if (ptxjit_shim_join_driver(NULL) == PTXJIT_STATUS_OK &&
        find_common_arch(&gpu, NULL) == PTXJIT_STATUS_OK)
        ptxjit_profiles_after_driver_starts(gpu);
}

cu_result ptxjit_hook_start(unsigned flags) {
    static atomic_bool has_tried, has_started;
    if (!atomic_exchange(&has_tried, true))
        ptxjit_without_write_signals(before_start, NULL);
    cu_result result = ptxjit_next.start(flags);
    if (result == CU_OK && ptxjit_profiles_list_any() && !atomic_exchange(&has_started, true))
        ptxjit_without_write_signals(after_start, NULL);
    return result;
}

static cu_result destroy_by(cu_result (*next)(cu_context), cu_context context) {
    uint64_t before = ptxjit_handles_now();
    cu_result result = next(context);
    if (result == CU_OK)
        ptxjit_handles_forget_context(context, before);
    return result;
}

cu_result ptxjit_hook_context_destroy(cu_context context) {
    return destroy_by(ptxjit_next.context_destroy, context);
}

cu_result ptxjit_hook_context_destroy_v1(cu_context context) {
    return destroy_by(ptxjit_next.context_destroy_v1, context);
}

/* It ends a context only with its last user, and that shows in it no longer being current. */
cu_result ptxjit_hook_context_detach(cu_context context) {
    uint64_t before = ptxjit_handles_now();
    cu_context was_current = NULL, current = context;
    if (before)
        ptxjit_libcuda.context_current(&was_current);
    cu_result result = ptxjit_next.context_detach(context);
    if (result == CU_OK && before && was_current == context &&
        ptxjit_libcuda.context_current(&current) == CU_OK && current != context)
        ptxjit_handles_forget_context(context, before);
    return result;
}

/* A green context's modules outlive it, in the primary context that it holds. */
cu_result ptxjit_hook_green_destroy(cu_green_context green) {
    cu_context context = NULL, primary = NULL;
    int device = 0;
    cu_result found = green && ptxjit_handles_exist() && ptxjit_libcuda.context_of_green
                          ? ptxjit_libcuda.context_of_green(&context, green)
                          : CU_NOT_FOUND;
    if (found == CU_OK)
        IN_SCOPE_BY(ptxjit_scope_enter, context, found, ptxjit_libcuda.context_device(&device));
    if (found == CU_OK && find_primary(device, &primary) == CU_OK)
        ptxjit_handles_move_context(context, primary);
    return ptxjit_next.green_destroy(green);
}

/* `unsure` is the answer if the driver gives none. */
static bool primary_is_active(int device, bool unsure) {
    int active = 0;
    return ptxjit_libcuda.primary_state &&
                   ptxjit_libcuda.primary_state(device, &(unsigned){0}, &active) == CU_OK
               ? active != 0
               : unsure;
}

/* NULL if it is not active, or no handle could belong to it. */
static cu_context active_primary(int device) {
    cu_context primary = NULL;
    if (ptxjit_handles_exist() && primary_is_active(device, false))
        find_primary(device, &primary);
    return primary;
}

static cu_result release_by(cu_result (*next)(int), int device) {
    uint64_t before = ptxjit_handles_now();
    cu_context primary = active_primary(device);
    cu_result result = next(device);
    if (result == CU_OK && primary && !primary_is_active(device, true))
        ptxjit_handles_forget_context(primary, before);
    return result;
}

static cu_result reset_by(cu_result (*next)(int), int device) {
    uint64_t before = ptxjit_handles_now();
    cu_context primary = active_primary(device);
    cu_result result = next(device);
    if (result == CU_OK)
        ptxjit_handles_forget_context(primary, before);
    return result;
}

cu_result ptxjit_hook_primary_release(int device) {
    return release_by(ptxjit_next.primary_release, device);
}

cu_result ptxjit_hook_primary_release_v1(int device) {
    return release_by(ptxjit_next.primary_release_v1, device);
}

cu_result ptxjit_hook_primary_reset(int device) {
    return reset_by(ptxjit_next.primary_reset, device);
}

cu_result ptxjit_hook_primary_reset_v1(int device) {
    return reset_by(ptxjit_next.primary_reset_v1, device);
}
