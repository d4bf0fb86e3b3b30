/* The size of the bank of constants, against the cubin that ptxas makes. */
#include "unit_test.h"

#include "slice/module_data.h"
#include "slice/source.h"
#include "support/scratch.h"

#include "image/elf_format.h"

static uint64_t size_in_cubin(const char *cubin) {
    Elf64_Ehdr header;
    Elf64_Shdr names, each;
    memcpy(&header, cubin, sizeof header);
    memcpy(&names, cubin + header.e_shoff + header.e_shstrndx * sizeof names, sizeof names);
    for (size_t i = 0; i < header.e_shnum; i++) {
        memcpy(&each, cubin + header.e_shoff + i * sizeof each, sizeof each);
        if (strcmp(cubin + names.sh_offset + each.sh_name, ".nv.constant3") == 0) {
            return each.sh_size;
        }
    }
    return 0;
}

static unsigned below(unsigned limit) {
    static uint32_t state = 1;
    state = state * 1664525 + 1013904223;
    return (state >> 16) % limit;
}

static const char *random_constant(unsigned number) {
    static const char *const linkages[] = {"", "", ".visible", ".weak"};
    static const char *const types[] = {".b8", ".u16", ".f32", ".u64", ".v4 .u32"};
    const char *alignment = below(2) ? formatted(".align %u", 16U << below(3)) : "";
    const char *type = types[below(5)], *linkage = linkages[below(4)];
    return formatted("%s .const %s %s c%u%s;\n", linkage, alignment, type, number,
                     below(2)                     ? formatted("[%u]", 1 + below(9))
                     : type[1] == 'u' && below(2) ? " = 7"
                                                  : "");
}

TEST(it_is_what_ptxas_lays_out) {
    for (unsigned round = 0; round < 40; round++) {
        const char *text = PTX_HEADER;
        for (unsigned number = 0; number < round % 8; number++) {
            text = formatted("%s%s", text, random_constant(number));
        }
        ptxjit_source *source = read_source(formatted("%s.entry k() { ret; }\n", text));
        ptxjit_bytes *cubin = NULL;
        EXPECT_OK(ptxjit_source_compile(source, NULL, (ptxjit_arch){90, 0}, NULL, &cubin, NULL,
                                        error_slot()));
        if (ptxjit_const_bank_size(&source->outline) != size_in_cubin(ptxjit_bytes_data(cubin))) {
            fail_msg("%llu is not %llu for\n%s",
                     (unsigned long long)ptxjit_const_bank_size(&source->outline),
                     (unsigned long long)size_in_cubin(ptxjit_bytes_data(cubin)), text);
        }
        ptxjit_bytes_free(cubin);
        ptxjit_source_free(source);
    }
}

RUN_UNIT_TESTS(T(it_is_what_ptxas_lays_out))
