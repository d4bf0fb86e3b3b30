/* Reading a report. */
#include "library/report.h"

ptxjit_image_kind ptxjit_report_image_kind(const ptxjit_report *report) {
    return report ? report->image_kind : PTXJIT_IMAGE_KIND_PTX;
}

const char *ptxjit_report_selection(const ptxjit_report *report) {
    return report ? report->selection : "";
}

size_t ptxjit_report_inapplicable_option_count(const ptxjit_report *report) {
    return report ? report->inapplicable_count : 0;
}

const char *ptxjit_report_inapplicable_option(const ptxjit_report *report, size_t index) {
    return index < ptxjit_report_inapplicable_option_count(report) ? report->inapplicable[index]
                                                                   : NULL;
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

const ptxjit_joins *ptxjit_unit_report_joins(const ptxjit_unit_report *unit) {
    return unit ? unit->joins : NULL;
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

uint32_t ptxjit_unit_report_lowered_version(const ptxjit_unit_report *unit) {
    return unit ? unit->lowered_version : 0;
}

const char *ptxjit_unit_report_notes(const ptxjit_unit_report *unit) {
    return unit ? unit->notes : "";
}

const char *ptxjit_unit_report_compiler(const ptxjit_unit_report *unit) {
    return unit ? unit->compiler : "";
}

size_t ptxjit_report_compile_count(const ptxjit_report *report) {
    return report ? report->compile_count : 0;
}

const ptxjit_compile_report *ptxjit_report_compile(const ptxjit_report *report, size_t index) {
    return index < ptxjit_report_compile_count(report) ? &report->compiles[index] : NULL;
}
