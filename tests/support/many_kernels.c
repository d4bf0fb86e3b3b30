#include "many_kernels.h"

#include "sample_ptx.h"
#include "scratch.h"

#include "base/text.h"

/* clang-format off */
static const char prelude[] =
    PTX_HEADER
    ".extern .func (.param .b32 count) vprintf(.param .b64 format, .param .b64 values);\n"
    ".global .align 4 .u32 spare = 77;\n"
    ".shared .align 4 .u32 cell;\n"
    ".func (.reg .b32 %copy) pass(.reg .b32 %value)\n"
    "{\n"
    "    st.volatile.shared.u32 [cell], %value;\n"
    "    ld.volatile.shared.u32 %copy, [cell];\n"
    "    ret;\n"
    "}\n";
/* clang-format on */

/* Writes what kernel n needs before it, and returns its body. */
static const char *prepare_kernel(text_buffer *out, unsigned n) {
    switch (n % 4) {
    case 0:
        ptxjit_text_printf(out, ".global .align 4 .u32 v%u = %u;\n", n, 1000 + n);
        return formatted("atom.global.add.u32 %%r, [v%u], 1; add.u32 %%r, %%r, 1;", n);
    case 1:
        return formatted("ld.global.u32 %%r, [v%u];", n - 1);
    case 2:
        /* It prints the final NUL alone, to keep the test's output clean. */
        ptxjit_text_printf(out, ".global .align 1 .b8 $str$%u[2] = {%u, 0};\n", n, n % 100);
        return formatted(
            "ld.global.u8 %%r, [$str$%u];\n"
            "    mov.u64 %%a, $str$%u; cvta.global.u64 %%a, %%a; add.s64 %%a, %%a, 1;\n"
            "    { .param .b64 f; .param .b64 v; .param .b32 c;\n"
            "      st.param.b64 [f], %%a; st.param.b64 [v], 0;\n"
            "      call.uni (c), vprintf, (f, v); }",
            n, n);
    default:
        return formatted("mov.u32 %%s, %u; call.uni (%%r), pass, (%%s);", n);
    }
}

const char *ptx_of_many_kernels(unsigned count, unsigned broken) {
    text_buffer text = {0}, *out = &text;
    text_puts(out, prelude);
    for (unsigned n = 0; n < count; n++) {
        const char *body = prepare_kernel(out, n);
        ptxjit_text_printf(
            out,
            ".visible .entry k%u(.param .u64 out)\n{\n"
            "    .reg .b64 %%o, %%a;\n    .reg .b32 %%r, %%s;\n"
            "    ld.param.u64 %%o, [out];\n    %s\n    st.u32 [%%o], %%r;\n    ret;\n}\n",
            n, n == broken ? "foo.u32 %r;" : body);
        release(body);
    }
    EXPECT_TRUE(!text.failed);
    return own(OWNED_MEMORY, ptxjit_text_take(out));
}

const char *ptx_of_plain_kernels(plain_kernels shape) {
    text_buffer text = {0};
    text_puts(&text, PTX_HEADER);
    for (unsigned n = 0; n < shape.count; n++) {
        bool is_slow = n >= shape.first_slow && n - shape.first_slow < shape.slow_count;
        ptxjit_text_printf(&text,
                           ".visible .entry k%u(.param .u64 out)\n{\n"
                           "    .reg .b64 %%o;\n    .reg .b32 %%r;\n    .reg .pred %%never;\n"
                           "    ld.param.u64 %%o, [out];\n    ld.u32 %%r, [%%o];\n"
                           "    setp.eq.u64 %%never, %%o, 0;\n    @%%never nanosleep.u32 %u;\n",
                           n, is_slow ? shape.slow_ms : shape.ms);
        for (unsigned step = 0; step < (is_slow ? shape.slow_steps : shape.steps); step++) {
            ptxjit_text_printf(&text,
                               "mad.lo.u32 %%r, %%r, %%r, %u;\nshf.l.wrap.b32 %%r, %%r, %%r, 7;\n",
                               step + n);
        }
        ptxjit_text_printf(&text,
                           "    add.u32 %%r, %%r, %u;\n    st.u32 [%%o], %%r;\n    ret;\n}\n",
                           n + shape.added);
    }
    EXPECT_TRUE(!text.failed);
    return own(OWNED_MEMORY, ptxjit_text_take(&text));
}

uint32_t result_of_plain_kernel(plain_kernels shape, unsigned n) {
    bool is_slow = n >= shape.first_slow && n - shape.first_slow < shape.slow_count;
    uint32_t value = 0;
    for (unsigned step = 0; step < (is_slow ? shape.slow_steps : shape.steps); step++) {
        value = value * value + step + n;
        value = value << 7 | value >> 25;
    }
    return value + n + shape.added;
}
