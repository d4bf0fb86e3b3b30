/* Small modules for the tests that load code. Every kernel takes a pointer to one uint32_t. */
#ifndef TEST_SUPPORT_SAMPLE_PTX_H
#define TEST_SUPPORT_SAMPLE_PTX_H

/* clang-format off */

#define PTX_HEADER ".version 7.8\n.target sm_75\n.address_size 64\n"

/** A kernel whose `body` may change the number, which is in %r. %s and %a are spare. */
#define PTX_KERNEL(name, body)                                                                     \
    ".visible .entry " name "(.param .u64 out)\n"                                                  \
    "{\n"                                                                                          \
    "    .reg .b64 %o, %a;\n"                                                                      \
    "    .reg .b32 %r, %s;\n"                                                                      \
    "    ld.param.u64 %o, [out];\n"                                                                \
    "    ld.u32 %r, [%o];\n"                                                                       \
    "    " body "\n"                                                                               \
    "    st.u32 [%o], %r;\n"                                                                       \
    "    ret;\n"                                                                                   \
    "}\n"

#define PTX_ADDER(name, amount) PTX_KERNEL(name, "add.u32 %r, %r, " #amount ";")

/** Three kernels that share nothing. */
#define PTX_ADDERS                                                                                 \
    PTX_HEADER                                                                                     \
    PTX_ADDER("add_one", 1)                                                                        \
    PTX_ADDER("add_ten", 10)                                                                       \
    PTX_ADDER("add_hundred", 100)

/** The kernel `broken` has an unknown instruction, further down than it is in its unit. */
#define PTX_BROKEN                                                                                 \
    PTX_HEADER                                                                                     \
    PTX_ADDER("add_one", 1)                                                                        \
    "/* A comment\n   of two lines. */\n\n"                                                        \
    PTX_KERNEL("broken", "// And one in the body.\n\n    foo.u32 %r;")
#define PTX_BROKEN_LINE 25
#define PTX_BROKEN_LOG "line 25; error   : Not a name of any known instruction: 'foo'"

/**
 * `bump` and `peek` share `counter`, `scale` reads `factors`, and no kernel names `spare`.
 * `letter` reads $str, which is a compiler's private constant.
 */
#define PTX_VARIABLES                                                                              \
    PTX_HEADER                                                                                     \
    ".global .align 4 .u32 counter = 5;\n"                                                         \
    ".global .align 4 .u32 spare[3] = {7, 8, 9};\n"                                                \
    ".const .align 4 .u32 factors[2] = {2, 3};\n"                                                  \
    ".global .align 1 .b8 $str[4] = {104, 105, 33, 0};\n"                                          \
    PTX_KERNEL("bump", "red.global.add.u32 [counter], 1;")                                         \
    PTX_KERNEL("peek", "ld.global.u32 %r, [counter];")                                             \
    PTX_KERNEL("scale", "ld.const.u32 %s, [factors]; mul.lo.u32 %r, %r, %s;")                      \
    PTX_KERNEL("letter", "ld.global.u8 %r, [$str];")

#define PTX_WITHOUT_OUTLINE PTX_ADDERS ".from_the_future ) 1;\n"

/* clang-format on */

#endif
