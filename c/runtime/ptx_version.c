/* Asking the driver how new a PTX it takes. Its CUDA version is only a hint for that. */
#include "runtime/unit.h"

/* There is one driver in a process, so one answer. */
static _Atomic uint32_t known_version;

/* The refusal reads "Unsupported .version 99.9; current version is '9.0'". */
static uint32_t read_refusal(const char *log) {
    static const char lead[] = "current version is '";
    const char *found = strstr(log, lead);
    return found ? ptxjit_read_version(
                       (span){found + strlen(lead), strcspn(found + strlen(lead), "'")})
                 : 0;
}

ptxjit_status ptxjit_context_max_ptx_version(const ptxjit_context *context, uint32_t *version,
                                             ptxjit_error **error) {
    static const char too_new[] =
        ".version 99.9\n.target sm_75\n.address_size 64\n.entry probe() { ret; }\n";
    REQUIRE(context);
    REQUIRE(version);
    *version = atomic_load(&known_version);
    if (*version)
        return PTXJIT_STATUS_OK;

    ptxjit_source *source = NULL;
    TRY(ptxjit_source_new_borrowed(too_new, sizeof too_new, "<version probe>", &source, error));
    loaded_unit *unit = NULL;
    ptxjit_status status = ptxjit_unit_load(context, source, &ptxjit_options_or_default(NULL)->jit,
                                            whole_key(&source->outline), &unit, error);
    if (status == PTXJIT_STATUS_OK) {
        *version = read_refusal(unit->error_log);
        atomic_store(&known_version, *version);
        if (!*version)
            status = FAIL(error, PTXJIT_STATUS_DRIVER,
                          "the driver did not name its highest PTX version; it said: %s",
                          unit->error_log);
    }
    ptxjit_unit_free(context, unit);
    ptxjit_source_free(source);
    return status;
}
