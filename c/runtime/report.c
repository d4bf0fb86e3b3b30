#include "ptxjit/report.h"

#include "base/arch.h"
#include "runtime/module.h"

#include <stdlib.h>

enum {
    KERNELS_SHOWN = 3
};

struct ptxjit_unit_report {
    const char **kernels;
    size_t kernel_count;
    size_t ptx_size;
    ptxjit_origin origin;
    double elapsed_ms;
    double wall_time_ms;
    uint32_t threads_per_block;
    const char *info_log;
    const char *error_log;
};

struct ptxjit_report {
    arena memory;
    bool out_of_memory;
    ptxjit_arch image_arch;
    ptxjit_load_mode mode;
    const char *mode_reason;
    double outline_ms;
    ptxjit_unit_report *units;
    size_t unit_count;
    /* What the units add up to. */
    ptxjit_unit_report total;
    const char *text;
};

static const char *keep(ptxjit_report *self, const char *string) {
    const char *copy = ptxjit_arena_string(&self->memory, string, strlen(string));
    self->out_of_memory |= !copy;
    return copy ? copy : "";
}

static const char *keep_text(ptxjit_report *self, text_buffer *text) {
    self->out_of_memory |= text->failed;
    const char *copy = keep(self, ptxjit_text_view(text));
    ptxjit_text_free(text);
    return copy;
}

static void add_unit(ptxjit_report *self, const outline *module, const loaded_unit *unit) {
    const char **kernels = ptxjit_arena_alloc(&self->memory, unit->kernels.count, sizeof *kernels);
    self->out_of_memory |= !kernels;
    if (!kernels)
        return;
    for (size_t i = 0; i < unit->kernels.count; i++)
        kernels[i] = keep(self, module->kernels.items[unit->kernels.items[i]].name);
    self->units[self->unit_count++] = (ptxjit_unit_report){
        .kernels = kernels,
        .kernel_count = unit->kernels.count,
        .ptx_size = unit->ptx_size,
        .origin = unit->library ? PTXJIT_ORIGIN_DRIVER : PTXJIT_ORIGIN_FAILED,
        .elapsed_ms = unit->elapsed_ms,
        .wall_time_ms = unit->wall_time_ms,
        .threads_per_block = unit->threads_per_block,
        .info_log = keep(self, unit->info_log),
        .error_log = keep(self, unit->error_log),
    };
}

static void copy_state(ptxjit_report *self, const ptxjit_module *module) {
    const ptxjit_source *source = module->source;
    const char *whole_reason = module->whole_reason;
    /* Only the plan sends a lazy module's kernel to the whole unit. */
    if (!whole_reason && module->slots[whole_key(&source->outline)].unit)
        whole_reason = source->slicer->plan.whole_reason;
    self->mode = whole_reason ? PTXJIT_LOAD_MODE_WHOLE : module->asked_mode;
    self->mode_reason = keep(self, whole_reason                          ? whole_reason
                                   : self->mode == PTXJIT_LOAD_MODE_LAZY ? "it is the default"
                                                                         : "it was asked for");
    self->image_arch = source->outline.target;
    self->outline_ms = module->outline_ms;

    size_t count = 0;
    for (size_t key = 0; key < slot_count(module); key++)
        count += module->slots[key].unit != NULL;
    self->units = ptxjit_arena_alloc(&self->memory, count, sizeof *self->units);
    self->out_of_memory |= !self->units;
    for (size_t key = 0; self->units && key < slot_count(module); key++)
        if (module->slots[key].unit)
            add_unit(self, &source->outline, module->slots[key].unit);
}

static void append_lines(text_buffer *out, const char *indent, const char *log) {
    while (*log) {
        span line = {log, strcspn(log, "\n")};
        ptxjit_text_printf(out, "%s%.*s\n", indent, SPAN_FORMAT(line));
        log += line.size + (log[line.size] == '\n');
    }
}

static void add_up(ptxjit_report *self) {
    text_buffer info = {0}, errors = {0};
    ptxjit_unit_report *total = &self->total;
    for (size_t i = 0; i < self->unit_count; i++) {
        const ptxjit_unit_report *unit = &self->units[i];
        total->wall_time_ms += unit->wall_time_ms;
        if (unit->threads_per_block &&
            (!total->threads_per_block || unit->threads_per_block < total->threads_per_block))
            total->threads_per_block = unit->threads_per_block;
        append_lines(&info, "", unit->info_log);
        append_lines(&errors, "", unit->error_log);
    }
    total->info_log = keep_text(self, &info);
    total->error_log = keep_text(self, &errors);
}

static void describe_unit(text_buffer *out, const ptxjit_unit_report *unit) {
    text_puts(out, unit->kernel_count ? "  " : "  (no named kernels)");
    for (size_t i = 0; i < unit->kernel_count && i < KERNELS_SHOWN; i++)
        ptxjit_text_printf(out, "%s%s", i ? ", " : "", unit->kernels[i]);
    if (unit->kernel_count > KERNELS_SHOWN)
        ptxjit_text_printf(out, " and %zu more", unit->kernel_count - KERNELS_SHOWN);
    ptxjit_text_printf(out, ": %zu bytes of PTX, %s in %.2f ms\n", unit->ptx_size,
                       unit->origin == PTXJIT_ORIGIN_DRIVER ? "from the driver" : "failed",
                       unit->elapsed_ms);
    append_lines(out, "    ", unit->info_log);
    append_lines(out, "    ", unit->error_log);
}

static void describe(ptxjit_report *self, const ptxjit_source *source) {
    static const char *const modes[] = {[PTXJIT_LOAD_MODE_LAZY] = "lazy",
                                        [PTXJIT_LOAD_MODE_EAGER] = "eager",
                                        [PTXJIT_LOAD_MODE_WHOLE] = "whole"};
    text_buffer out = {0};
    ptxjit_text_printf(&out, "image: %s, PTX", source->input.name);
    if (self->image_arch.number)
        ptxjit_text_printf(&out, " for %s", ARCH_NAME(self->image_arch));
    size_t kernel_count = source->outline.kernels.count;
    if (outline_is_complete(&source->outline))
        ptxjit_text_printf(&out, ", %zu kernel%s, outlined in %.2f ms", kernel_count,
                           kernel_count == 1 ? "" : "s", self->outline_ms);
    ptxjit_text_printf(&out, "\nmode: %s (%s)\nunits compiled: %zu\n", modes[self->mode],
                       self->mode_reason, self->unit_count);
    for (size_t i = 0; i < self->unit_count; i++)
        describe_unit(&out, &self->units[i]);
    self->text = keep_text(self, &out);
}

ptxjit_status ptxjit_module_report(const ptxjit_module *module, ptxjit_report **out,
                                   ptxjit_error **error) {
    REQUIRE_OUT(out);
    REQUIRE(module);
    TRY(ptxjit_refuse_forked(error));
    ptxjit_report *self = calloc(1, sizeof *self);
    if (!self)
        return fail_memory(error);
    os_mutex *lock = (os_mutex *)&module->lock;
    mutex_lock(lock);
    copy_state(self, module);
    mutex_unlock(lock);
    add_up(self);
    describe(self, module->source);
    if (self->out_of_memory) {
        ptxjit_report_free(self);
        return fail_memory(error);
    }
    *out = self;
    return PTXJIT_STATUS_OK;
}

void ptxjit_report_free(ptxjit_report *report) {
    if (report)
        ptxjit_arena_free(&report->memory);
    free(report);
}

ptxjit_input_type ptxjit_report_image_type(const ptxjit_report *report) {
    (void)report;
    return PTXJIT_INPUT_TYPE_PTX;
}

const ptxjit_unit_report *ptxjit_report_unit(const ptxjit_report *report, size_t index) {
    return index < ptxjit_report_unit_count(report) ? &report->units[index] : NULL;
}

const char *ptxjit_unit_report_kernel(const ptxjit_unit_report *unit, size_t index) {
    return index < ptxjit_unit_report_kernel_count(unit) ? unit->kernels[index] : NULL;
}

const char *ptxjit_report_text(const ptxjit_report *report) {
    return report ? report->text : "";
}

ptxjit_arch ptxjit_report_image_arch(const ptxjit_report *report) {
    return report ? report->image_arch : (ptxjit_arch){0};
}

ptxjit_load_mode ptxjit_report_mode(const ptxjit_report *report) {
    return report ? report->mode : PTXJIT_LOAD_MODE_LAZY;
}

const char *ptxjit_report_mode_reason(const ptxjit_report *report) {
    return report ? report->mode_reason : "";
}

double ptxjit_report_outline_ms(const ptxjit_report *report) {
    return report ? report->outline_ms : 0;
}

double ptxjit_report_wall_time_ms(const ptxjit_report *report) {
    return report ? report->total.wall_time_ms : 0;
}

uint32_t ptxjit_report_threads_per_block(const ptxjit_report *report) {
    return report ? report->total.threads_per_block : 0;
}

const char *ptxjit_report_info_log(const ptxjit_report *report) {
    return report ? report->total.info_log : "";
}

const char *ptxjit_report_error_log(const ptxjit_report *report) {
    return report ? report->total.error_log : "";
}

size_t ptxjit_report_unit_count(const ptxjit_report *report) {
    return report ? report->unit_count : 0;
}

size_t ptxjit_unit_report_kernel_count(const ptxjit_unit_report *unit) {
    return unit ? unit->kernel_count : 0;
}

size_t ptxjit_unit_report_ptx_size(const ptxjit_unit_report *unit) {
    return unit ? unit->ptx_size : 0;
}

ptxjit_origin ptxjit_unit_report_origin(const ptxjit_unit_report *unit) {
    return unit ? unit->origin : PTXJIT_ORIGIN_FAILED;
}

double ptxjit_unit_report_elapsed_ms(const ptxjit_unit_report *unit) {
    return unit ? unit->elapsed_ms : 0;
}

double ptxjit_unit_report_wall_time_ms(const ptxjit_unit_report *unit) {
    return unit ? unit->wall_time_ms : 0;
}

uint32_t ptxjit_unit_report_threads_per_block(const ptxjit_unit_report *unit) {
    return unit ? unit->threads_per_block : 0;
}

const char *ptxjit_unit_report_info_log(const ptxjit_unit_report *unit) {
    return unit ? unit->info_log : "";
}

const char *ptxjit_unit_report_error_log(const ptxjit_unit_report *unit) {
    return unit ? unit->error_log : "";
}
