#include "runtime/ptx_version.h"

#include "runtime/unit.h"

/* There is one driver in a process, so one answer. */
static _Atomic uint32_t known_limit;

uint32_t ptxjit_ptx_limit_known(void) {
    return atomic_load(&known_limit);
}

/* The refusal reads "Unsupported .version 99.9; current version is '9.0'". */
uint32_t ptxjit_ptx_limit_learn(const char *log) {
    static const char lead[] = "current version is '";
    const char *found = strstr(log, lead);
    found = found ? found + strlen(lead) : NULL;
    /* Under compute-sanitizer the log can be empty. */
    uint32_t limit = found ? ptxjit_read_version((span){found, strcspn(found, "'")})
                           : ptxjit_version_of_toolkit(ptxjit_driver_release());
    atomic_store(&known_limit, limit);
    return limit;
}

uint32_t ptxjit_ptx_limit_ask(const ptxjit_context *context) {
    uint32_t limit = 0;
    ptxjit_context_max_ptx_version(context, &limit, NULL);
    return limit;
}

ptxjit_status ptxjit_context_max_ptx_version(const ptxjit_context *context, uint32_t *version,
                                             ptxjit_error **error) {
    static const char too_new[] =
        ".version 99.9\n.target sm_75\n.address_size 64\n.entry probe() { ret; }\n";
    REQUIRE(context);
    REQUIRE(version);
    *version = ptxjit_ptx_limit_known();
    if (*version)
        return PTXJIT_STATUS_OK;

    ptxjit_options options = *ptxjit_options_or_default(NULL);
    options.forbid_lowering = options.without_disk_cache = true;
    input_request text = {.name = "<version probe>", .data = too_new, .size = sizeof too_new};
    program probe = {0};
    loaded_unit *unit = NULL;
    ptxjit_status status = ptxjit_program_from_text(&probe, &text, &options, context->arch, error);
    if (status == PTXJIT_STATUS_OK)
        status = ptxjit_unit_load(context, &probe, ONE_UNIT(program_whole_key(&probe)), FOR_LATER,
                                  &unit, error);
    *version = ptxjit_ptx_limit_known();
    if (status == PTXJIT_STATUS_OK && !*version)
        *version = ptxjit_ptx_limit_learn(unit->error_log);
    if (status == PTXJIT_STATUS_OK && !*version)
        status =
            FAIL(error, PTXJIT_STATUS_DRIVER,
                 "the driver did not name its highest PTX version; it said: %s", unit->error_log);
    ptxjit_unit_free(context, unit);
    ptxjit_program_free(&probe);
    return status;
}
