/* Summing up the choice of image over a file's fatbins. */
#include "ptxjit/audit.h"

#include "base/arch.h"
#include "base/bytes.h"
#include "base/search.h"
#include "base/sized_struct.h"
#include "image/audit_remedy.h"
#include "image/choice.h"
#include "image/host_data.h"
#include "image/signatures.h"

enum {
    LARGEST_PROBE = 1024,
    /* A library with more picks a few by rules of its own, as cuFFT does among its 29,000. */
    MOST_EMBEDDED_FATBINS = 256
};

typedef struct auditor {
    choice_rules rules;
    /* Whether a module counts. */
    signatures_test *matters;
    audit_findings found;
    bool has_ready_kernels;
    /* Unusable modules for several generations of GPU, which are thus for general use. */
    size_t general_unusable;
    /* Embedded modules for other GPUs then decide nothing, and are slow to read. */
    bool has_registered_cubins;
    bool has_pieces;
    /* Whether the driver may have to link a program's pieces, in place of which fatbin. */
    bool needs_link;
    size_t linked_fatbin;
    bool link_fails;
    /* How far the walk through the file has come. */
    const char *reached;
} auditor;

static bool spans_generations(const image_choice *choice) {
    for (size_t i = 1; i < choice->count; i++)
        if (choice->images[i].arch.number / 10 != choice->images[0].arch.number / 10)
            return true;
    return false;
}

static ptxjit_status count_unusable(auditor *self, const image_choice *choice,
                                    ptxjit_error **error) {
    bool has_kernels = false, is_readable = false;
    TRY(ptxjit_fatbin_has(choice->bundle, choice->fatbin, self->matters, &has_kernels, error));
    for (size_t i = 0; i < choice->count; i++)
        is_readable |= ptxjit_image_is_readable(&choice->images[i]);
    if (has_kernels || (choice->count && !is_readable)) {
        self->found.counts.unusable_modules++;
        self->general_unusable += spans_generations(choice);
    }
    return PTXJIT_STATUS_OK;
}

/* Counts a module that is newer than the driver, and says whether it was one. */
static bool count_if_too_new(auditor *self, uint32_t ptx_version) {
    if (!self->rules.max_ptx_version || ptx_version <= self->rules.max_ptx_version)
        return false;
    uint32_t release = ptxjit_toolkit_of_version(ptx_version);
    self->found.counts.too_new_modules++;
    if (release > self->found.needed_release)
        self->found.needed_release = release;
    return true;
}

/* nvcc adds an empty fatbin to every program that it links, which must decide nothing. */
static ptxjit_status count_chosen(auditor *self, const ptxjit_image *image, ptxjit_error **error) {
    ptxjit_audit *counts = &self->found.counts;
    bool is_cubin = image->kind == PTXJIT_IMAGE_KIND_CUBIN;
    counts->ready_modules += is_cubin;
    if (is_cubin && self->has_ready_kernels)
        return PTXJIT_STATUS_OK;
    ptxjit_signatures kernels = {0};
    ptxjit_status status = ptxjit_signatures_read(&kernels, image, error);
    if (status == PTXJIT_STATUS_OK && self->matters(&kernels)) {
        self->has_ready_kernels |= is_cubin;
        if (!is_cubin && !count_if_too_new(self, image->ptx_version)) {
            counts->compiled_modules++;
            counts->linked_modules += image->bundle->fatbins.items[image->fatbin].is_piece;
            counts->compiled_kernels += ptxjit_signatures_count(&kernels);
            counts->compiled_bytes += kernels.source->input.file.text.size;
        }
    }
    ptxjit_signatures_clear(&kernels);
    return status;
}

/* Says whether the fatbin has Tile IR for the GPU. Its kernels cannot be counted. */
static bool count_tile_ir(auditor *self, const image_choice *choice) {
    for (size_t i = 0; i < choice->count; i++) {
        const ptxjit_image *each = &choice->images[i];
        if (!each->tile_release || ptxjit_choice_arch_obstacle(choice, each, self->rules.target))
            continue;
        bool is_too_new = count_if_too_new(self, ptxjit_version_of_toolkit(each->tile_release));
        self->found.has_too_new_tile_ir |= is_too_new;
        self->found.counts.compiled_modules += !is_too_new;
        self->found.counts.tile_modules += !is_too_new;
        return true;
    }
    return false;
}

/* What the device linker made has nothing but cubins, and may lack even those. */
static bool may_be_linked_code(const image_choice *choice) {
    for (size_t i = 0; i < choice->count; i++)
        if (choice->images[i].kind != PTXJIT_IMAGE_KIND_CUBIN)
            return false;
    image_range range = choice->bundle->fatbins.items[choice->fatbin];
    return !range.is_piece && !range.is_ordinary;
}

static ptxjit_status count_choice(auditor *self, const image_choice *choice, ptxjit_error **error) {
    if (choice->chosen)
        return count_chosen(self, choice->chosen, error);
    if (count_tile_ir(self, choice) || self->has_registered_cubins)
        return PTXJIT_STATUS_OK;
    if (!self->has_pieces || self->needs_link || !may_be_linked_code(choice))
        return count_unusable(self, choice, error);
    self->needs_link = true;
    self->linked_fatbin = choice->fatbin;
    return PTXJIT_STATUS_OK;
}

static ptxjit_status count_fatbin(auditor *self, const ptxjit_bundle *bundle, size_t fatbin,
                                  ptxjit_error **error) {
    image_choice choice = {0};
    ptxjit_status status = ptxjit_choice_make(&choice, bundle, fatbin, self->rules, error);
    if (status == PTXJIT_STATUS_OK)
        status = count_choice(self, &choice, error);
    const char *before = self->reached;
    self->reached = choice.count ? choice.images[0].stored.data : before;
    ptxjit_bundle_move_on(bundle, before, self->reached);
    ptxjit_choice_free(&choice);
    return status;
}

/* Counts either the pieces or all the others. */
static ptxjit_status count_those(auditor *self, const ptxjit_bundle *bundle, bool pieces,
                                 ptxjit_error **error) {
    for (size_t fatbin = 0; fatbin < bundle->fatbins.count; fatbin++)
        if (bundle->fatbins.items[fatbin].is_piece == pieces)
            TRY(count_fatbin(self, bundle, fatbin, error));
    return PTXJIT_STATUS_OK;
}

static ptxjit_status count_unlinked(auditor *self, const ptxjit_bundle *bundle,
                                    ptxjit_error **error) {
    for (size_t fatbin = 0; fatbin < bundle->fatbins.count; fatbin++)
        if (bundle->fatbins.items[fatbin].is_piece && !bundle->fatbins.items[fatbin].is_spare)
            TRY(count_fatbin(self, bundle, fatbin, error));
    return PTXJIT_STATUS_OK;
}

static ptxjit_status count_loadable(auditor *self, const ptxjit_bundle *bundle,
                                    ptxjit_error **error) {
    TRY(count_those(self, bundle, false, error));
    return self->needs_link ? PTXJIT_STATUS_OK : count_unlinked(self, bundle, error);
}

static size_t unready_modules(const ptxjit_audit *counts) {
    return counts->compiled_modules + counts->too_new_modules + counts->unusable_modules;
}

static size_t modules_in(const ptxjit_audit *counts) {
    return counts->ready_modules + unready_modules(counts);
}

/* A link needs every piece. The device runtime's has cubins for all GPUs, which proves nothing. */
static ptxjit_status count_pieces(auditor *self, const ptxjit_bundle *bundle,
                                  ptxjit_error **error) {
    auditor before = *self;
    ptxjit_audit *counts = &self->found.counts;
    self->matters = ptxjit_signatures_any_code;
    TRY(count_those(self, bundle, true, error));
    self->matters = before.matters;
    self->has_ready_kernels = before.has_ready_kernels;
    self->link_fails = counts->unusable_modules > before.found.counts.unusable_modules;
    if (unready_modules(counts) > unready_modules(&before.found.counts))
        return PTXJIT_STATUS_OK;
    /* They were built for this GPU, and so linked for it. That fatbin was an ordinary one. */
    *self = before;
    TRY(count_fatbin(self, bundle, self->linked_fatbin, error));
    return count_unlinked(self, bundle, error);
}

static ptxjit_status count_registered(auditor *self, const ptxjit_bundle *bundle,
                                      ptxjit_error **error) {
    for (size_t fatbin = 0; fatbin < bundle->fatbins.count; fatbin++)
        self->has_pieces |= bundle->fatbins.items[fatbin].is_piece;
    auditor fresh = *self;
    ptxjit_audit *counts = &self->found.counts;
    TRY(count_loadable(self, bundle, error));
    /* A library of device functions has no kernels to be judged by. */
    if (!self->has_ready_kernels && !self->needs_link && !unready_modules(counts)) {
        *self = fresh;
        self->matters = ptxjit_signatures_any_code;
        TRY(count_loadable(self, bundle, error));
    }
    if (self->needs_link)
        TRY(count_pieces(self, bundle, error));
    if (counts->compiled_modules && ptxjit_has_old_runtime(bundle))
        counts->old_runtime_modules = counts->compiled_modules - counts->tile_modules;
    return PTXJIT_STATUS_OK;
}

/* NVIDIA's libraries keep a few lines that store nothing, to wait or to see whether PTX loads. */
static bool is_a_probe(span ptx) {
    return ptx.size < LARGEST_PROBE && !ptxjit_search(ptx, span_of("st.")) &&
           !ptxjit_search(ptx, span_of("atom.")) && !ptxjit_search(ptx, span_of("red."));
}

static bool is_in_a_fatbin(const ptxjit_bundle *embedded, size_t fatbin) {
    image_range range = embedded->fatbins.items[fatbin];
    return !range.count || embedded->images.items[range.first].entry.size;
}

/* Compilers keep PTX of device functions to build on, so here only kernels count. */
static ptxjit_status count_embedded(auditor *self, const ptxjit_bundle *host,
                                    ptxjit_error **error) {
    const ptxjit_bundle *embedded = NULL;
    ptxjit_audit *counts = &self->found.counts;
    size_t before = modules_in(counts), fatbins = 0;
    TRY(ptxjit_embedded_code(host, &embedded, error));
    for (size_t i = 0; i < embedded->fatbins.count; i++)
        fatbins += is_in_a_fatbin(embedded, i);
    bool has_too_many = fatbins > MOST_EMBEDDED_FATBINS;
    /* Cubins of device functions alone say nothing for the kernels here. */
    bool was_ready = self->has_ready_kernels;
    size_t unusable = counts->unusable_modules;
    self->has_registered_cubins = self->has_ready_kernels =
        was_ready && self->matters == ptxjit_signatures_any;
    self->matters = ptxjit_signatures_any;
    self->has_pieces = false;
    for (size_t i = 0; i < embedded->fatbins.count; i++) {
        if (is_in_a_fatbin(embedded, i)
                ? has_too_many
                : is_a_probe(embedded->images.items[embedded->fatbins.items[i].first].stored))
            continue;
        /* Whatever cannot be read here only looked like code. */
        if (count_fatbin(self, embedded, i, NULL) == PTXJIT_STATUS_OUT_OF_MEMORY)
            return fail_memory(error);
    }
    self->has_ready_kernels |= was_ready && counts->unusable_modules == unusable;
    counts->embedded_modules = modules_in(counts) - before;
    bool shows_code = self->has_ready_kernels || unready_modules(counts);
    counts->may_hide_code = has_too_many || (!shows_code && ptxjit_may_load_code(host));
    return PTXJIT_STATUS_OK;
}

/*
 * A library may keep modules for other GPUs, which it never loads on this one. A cubin for the GPU
 * shows that it was thought of. Without one, the PTX must stand for most of the general modules.
 */
static ptxjit_verdict judge(const auditor *self) {
    const ptxjit_audit *counts = &self->found.counts;
    size_t with_ptx = counts->compiled_modules;
    bool lacks_images = with_ptx ? self->general_unusable > with_ptx : counts->unusable_modules > 0;
    if (counts->too_new_modules || ((lacks_images || self->link_fails) && !self->has_ready_kernels))
        return PTXJIT_VERDICT_CANNOT_RUN;
    return with_ptx ? PTXJIT_VERDICT_COMPILES : PTXJIT_VERDICT_RUNS;
}

ptxjit_status ptxjit_bundle_audit(const ptxjit_bundle *bundle, ptxjit_arch target,
                                  uint32_t max_ptx_version, ptxjit_audit *out,
                                  ptxjit_bytes **remedy, ptxjit_error **error) {
    if (remedy)
        *remedy = NULL;
    REQUIRE(bundle);
    REQUIRE(out);
    static const struct_sizes sizes = {
        "ptxjit_audit",
        "start from PTXJIT_AUDIT",
        {sizeof(ptxjit_audit), offsetof(ptxjit_audit, linked_modules)}};
    TRY(ptxjit_struct_check(&sizes, out, error));
    TRY(ptxjit_arch_check_target(target, error));
    TRY(ptxjit_bundle_refuse_hidden_code(bundle, error));
    auditor self = {.rules = {.target = target, .max_ptx_version = max_ptx_version},
                    .matters = ptxjit_signatures_any,
                    .found.counts = PTXJIT_AUDIT};
    TRY(count_registered(&self, bundle, error));
    ptxjit_verdict of_registered = judge(&self);
    TRY(count_embedded(&self, bundle, error));
    /* Embedded code does not stand in for the runtime's. */
    self.found.counts.verdict =
        of_registered == PTXJIT_VERDICT_CANNOT_RUN ? of_registered : judge(&self);
    ptxjit_struct_write(out, &self.found.counts);
    if (!remedy)
        return PTXJIT_STATUS_OK;
    text_buffer words = {0};
    ptxjit_audit_advise(&words, &self.found, target);
    return ptxjit_bytes_from_text(&words, remedy, error);
}
