/* Filling the cache with ptxas. */
#include "base/sized_struct.h"
#include "cache/caching_compiler.h"
#include "cache/disk_cache.h"
#include "cache/warm_plan.h"
#include "compile/ptxas.h"
#include "compile/routes.h"
#include "os/pool.h"

#include <stdatomic.h>

typedef struct warming {
    warm_plan plan;
    cache_store store;
    ptxjit_ptxas *ptxas;
    caching_compiler cached_ptxas;
    ptxjit_progress progress;
    void *progress_data;

    os_mutex lock;
    size_t done;
    uint64_t bytes;
    bool cancelled;
    ptxjit_warm_counts counts;
    /* That of the earliest job, so that the error does not depend on timing. */
    ptxjit_error *failure;
    size_t failed_job;
    /* Set by a failure that the other jobs would only repeat, such as a full disk. */
    atomic_bool stopped;
} warming;

typedef struct unit_outcome {
    bool compiled;
    size_t cubin_size;
} unit_outcome;

static ptxjit_status warm_unit(warming *self, const warm_job *job, unit_text *text,
                               unit_outcome *outcome, ptxjit_error **error) {
    const program *code = &self->plan.programs.items[job->program];
    TRY(ptxjit_program_write_units(code, ONE_UNIT(job->unit), text, error));
    unit_route route = {
        .code = code, .unit = text, .arch = job->arch, .tools.ptxas = &self->cached_ptxas.base};
    ptxjit_status status = ptxjit_route_unit(&route, error);
    if (route.made.not_kept)
        status = ptxjit_fail_again(error, route.made.not_kept);
    *outcome = (unit_outcome){!route.made.from_cache, route.made.code.size};
    ptxjit_route_free(&route);
    return status;
}

static void run_job(void *owner, uint32_t job) {
    warming *self = owner;
    if (self->stopped)
        return;
    unit_text text = {0};
    ptxjit_error *failure = NULL;
    unit_outcome outcome = {0};
    ptxjit_status status = warm_unit(self, &self->plan.jobs.items[job], &text, &outcome, &failure);
    size_t size = outcome.cubin_size + text.text.size;
    ptxjit_unit_text_free(&text);

    mutex_lock(&self->lock);
    self->bytes += failure ? 0 : size;
    ++*(failure            ? &self->counts.failed
        : outcome.compiled ? &self->counts.compiled
                           : &self->counts.already_cached);
    bool fatal = failure && status != PTXJIT_STATUS_COMPILE_FAILED &&
                 status != PTXJIT_STATUS_OPTION_CONFLICT;
    if (failure && !self->stopped && (fatal || !self->failure || job < self->failed_job)) {
        ptxjit_error *replaced = self->failure;
        self->failure = failure;
        self->failed_job = job;
        failure = replaced;
    }
    self->stopped = self->stopped || fatal;
    if (self->progress && !self->cancelled &&
        !self->progress(self->progress_data, ++self->done, self->plan.jobs.count))
        self->stopped = self->cancelled = true;
    mutex_unlock(&self->lock);
    ptxjit_error_free(failure);
}

static ptxjit_status run_jobs(warming *self, const ptxjit_disk_cache *cache, ptxjit_error **error) {
    const ptxjit_options *options = cache->options;
    if (self->plan.jobs.count == 0)
        return PTXJIT_STATUS_OK;
    TRY(ptxjit_ptxas_find(options, &self->ptxas, error));
    TRY(ptxjit_store_open(&self->store, options->disk_cache_dir, cache->creation, error));
    self->cached_ptxas = ptxjit_caching_compiler(
        &self->ptxas->base,
        keyed_cache_in(options->disk_cache_dir, KEEP_EVERYTHING, cache->creation));
    ptxjit_warm_plan_order(&self->plan);
    ptxjit_pool_run(options->worker_threads, self->plan.jobs.count, run_job, self);
    cache_usage usage = {0};
    ptxjit_status status = ptxjit_store_trim(&self->store, options->disk_cache_limit, &usage,
                                             self->failure ? NULL : error);
    self->counts.evicted = usage.removed;
    if (self->failure)
        return ptxjit_fail_as(error, self->failure);
    TRY(status);
    if (self->cancelled)
        return FAIL(error, PTXJIT_STATUS_CANCELLED, "warming was stopped after %zu of %zu units",
                    self->done, self->plan.jobs.count);
    if (usage.removed && self->bytes > options->disk_cache_limit)
        return FAIL(error, PTXJIT_STATUS_LIMIT_EXCEEDED,
                    "these units take over %llu bytes, but the cache's limit is %llu, so some were "
                    "evicted again; raise PTXJIT_CACHE_LIMIT",
                    (unsigned long long)self->bytes, (unsigned long long)options->disk_cache_limit);
    return PTXJIT_STATUS_OK;
}

static ptxjit_status check_request(const ptxjit_options *options, const ptxjit_arch *targets,
                                   size_t target_count, ptxjit_error **error) {
    if (options->without_disk_cache)
        return FAIL(error, PTXJIT_STATUS_OPTION_CONFLICT,
                    "the cache cannot be warmed with the option use_disk_cache off");
    if (target_count == 0)
        return FAIL(error, PTXJIT_STATUS_INVALID_ARGUMENT,
                    "there is no target to warm the cache for");
    for (size_t i = 0; i < target_count; i++)
        TRY(ptxjit_options_check_for_ptxas(options, targets[i], error));
    return PTXJIT_STATUS_OK;
}

ptxjit_status ptxjit_warm_counts_clear(ptxjit_warm_counts *counts, ptxjit_error **error) {
    static const struct_sizes sizes = {
        "ptxjit_warm_counts", "start from PTXJIT_WARM_COUNTS", {sizeof(ptxjit_warm_counts)}};
    if (counts) {
        TRY(ptxjit_struct_check(&sizes, counts, error));
        ptxjit_struct_write(counts, &(ptxjit_warm_counts)PTXJIT_WARM_COUNTS);
    }
    return PTXJIT_STATUS_OK;
}

static ptxjit_status warm(const ptxjit_disk_cache *cache, const warm_request *request,
                          ptxjit_progress progress, void *progress_data, ptxjit_warm_counts *counts,
                          ptxjit_error **error) {
    const ptxjit_arch *targets = request->targets;
    ptxjit_bundle *const *bundles = request->bundles;
    if (request->target_count)
        REQUIRE(targets);
    for (size_t i = 0; i < request->bundle_count; i++)
        REQUIRE(bundles && bundles[i]);
    TRY(ptxjit_warm_counts_clear(counts, error));
    warming self = {.progress = progress,
                    .progress_data = progress_data,
                    .lock = OS_MUTEX_INIT,
                    .counts = PTXJIT_WARM_COUNTS};
    ptxjit_status status = check_request(request->options, targets, request->target_count, error);
    if (status == PTXJIT_STATUS_OK)
        status = ptxjit_warm_plan_make(&self.plan, request, error);
    if (status == PTXJIT_STATUS_OK)
        status = run_jobs(&self, cache, error);
    if (counts)
        ptxjit_struct_write(counts, &self.counts);
    ptxjit_store_close(&self.store);
    ptxjit_ptxas_free(self.ptxas);
    ptxjit_warm_plan_free(&self.plan);
    return status;
}

ptxjit_status ptxjit_disk_cache_warm(const ptxjit_disk_cache *cache, ptxjit_bundle *const *bundles,
                                     size_t bundle_count, const ptxjit_arch *targets,
                                     size_t target_count, ptxjit_progress progress,
                                     void *progress_data, ptxjit_warm_counts *counts,
                                     ptxjit_error **error) {
    REQUIRE(cache);
    warm_request request = {bundles, bundle_count, targets, target_count, NULL, cache->options};
    return warm(cache, &request, progress, progress_data, counts, error);
}

ptxjit_status ptxjit_disk_cache_warm_symbols(
    const ptxjit_disk_cache *cache, ptxjit_bundle *const *bundles, size_t bundle_count,
    const char *const *symbols, const uint64_t *module_sizes, size_t symbol_count,
    const ptxjit_arch *targets, size_t target_count, ptxjit_progress progress, void *progress_data,
    bool *found, ptxjit_warm_counts *counts, ptxjit_error **error) {
    REQUIRE(cache);
    for (size_t i = 0; i < symbol_count; i++)
        REQUIRE(symbols && symbols[i]);
    if (found)
        memset(found, 0, symbol_count * sizeof *found);
    wanted_symbols wanted = {symbols, module_sizes, symbol_count, found};
    warm_request request = {bundles, bundle_count, targets, target_count, &wanted, cache->options};
    return warm(cache, &request, progress, progress_data, counts, error);
}
