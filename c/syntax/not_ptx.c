#include "syntax/not_ptx.h"

#include "base/vector.h"

typedef struct format {
    size_t offset;
    span magic;
    const char *words;
} format;

#define MAGIC(bytes)                                                                               \
    { bytes, sizeof(bytes) - 1 }
#define UNPACK_IT "; unpack it first"
#define FOR_MACOS "is a Mach-O file, for macOS, whose device code cannot be read"
#define BITCODE "is LLVM bitcode, not PTX or machine code"

static const char *find_format(span start, const format *formats, size_t count) {
    for (const format *each = formats; each < formats + count; each++)
        if (start.size >= each->offset + each->magic.size &&
            memcmp(start.data + each->offset, each->magic.data, each->magic.size) == 0)
            return each->words;
    return NULL;
}

const char *ptxjit_unreadable_format(span start) {
    static const format formats[] = {
        {0, MAGIC("PK\3\4"),
         "is a zip archive, such as a wheel; unpack it first, or give it to `ptxjit audit`"},
        {0, MAGIC("\x1F\x8B"), "is compressed with gzip" UNPACK_IT},
        {0, MAGIC("\3757zXZ"), "is compressed with xz" UNPACK_IT},
        {0, MAGIC("\x28\xB5\x2F\xFD"), "is compressed with zstd" UNPACK_IT},
        {0, MAGIC("\x04\x22\x4D\x18"), "is compressed with LZ4" UNPACK_IT},
        {0, MAGIC("BZh"), "is compressed with bzip2" UNPACK_IT},
        {0, MAGIC("7z\xBC\xAF"), "is a 7z archive" UNPACK_IT},
        {0, MAGIC("Rar!"), "is a RAR archive" UNPACK_IT},
        {257, MAGIC("ustar\0"), "is a tar archive" UNPACK_IT},
        {257, MAGIC("ustar  \0"), "is a tar archive" UNPACK_IT},
        {0, MAGIC("!<arch>\ndebian-binary"), "is a Debian package" UNPACK_IT},
        {0, MAGIC("\xED\xAB\xEE\xDB"), "is an RPM package" UNPACK_IT},
        {0, MAGIC("!<thin>\n"),
         "is a thin archive, which only names its members; give those instead"},
        {0, MAGIC("\xCF\xFA\xED\xFE"), FOR_MACOS},
        {0, MAGIC("\xCE\xFA\xED\xFE"), FOR_MACOS},
        {0, MAGIC("\xCA\xFE\xBA\xBE"), FOR_MACOS ", or a Java class"},
        {0, MAGIC(BITCODE_MAGIC), BITCODE},
        {0, MAGIC("\xDE\xC0\x17\x0B"), BITCODE},
        {0, MAGIC(IR_MAGIC),
         "is NVVM IR for link-time optimisation, which only a link with LTO takes"},
        {0, MAGIC("\177TileIR"), "is Tile IR; compile it first with tileiras"},
        {0, MAGIC("__CLANG_OFFLOAD_BUNDLE__"), "is a bundle of clang-offload-bundler" UNPACK_IT},
        {0, MAGIC("CCOB"), "is a bundle of clang-offload-bundler" UNPACK_IT},
        {0, MAGIC("\x10\xFF\x10\xAD"), "is an LLVM offload binary" UNPACK_IT},
        {0, MAGIC("\x03\x02\x23\x07"), "is SPIR-V, which is not for CUDA"},
        {0, MAGIC("\0asm"), "is WebAssembly, which is not for CUDA"},
    };
    return find_format(start, formats, COUNT_OF(formats));
}

bool ptxjit_is_coff_object(span start) {
    /* For x86-64, for Arm, and in the form of /bigobj. */
    static const format formats[] = {
        {0, MAGIC("\x64\x86"), ""}, {0, MAGIC("\x64\xAA"), ""}, {0, MAGIC("\0\0\xFF\xFF\2\0"), ""}};
    return find_format(start, formats, COUNT_OF(formats)) != NULL;
}

const char *ptxjit_format_if_not_ptx(span start) {
    static const format formats[] = {
        {0, MAGIC("\177ELF"), "is an ELF file such as a cubin, not PTX text"},
        {0, MAGIC("\x50\xED\x55\xBA"), "is a fatbin, not PTX text"},
        {0, MAGIC("!<arch>\n"), "is an archive, not PTX text"},
        {0, MAGIC("MZ"), "is a Windows DLL or executable, not PTX text"},
    };
    const char *words = ptxjit_unreadable_format(start);
    if (words || (words = find_format(start, formats, COUNT_OF(formats))) != NULL)
        return words;
    if (ptxjit_is_coff_object(start))
        return "is a Windows object file, not PTX text";
    bool wide = start.size >= 4 && !start.data[0] != !start.data[1] &&
                !start.data[0] == !start.data[2] && !start.data[1] == !start.data[3];
    if (wide || span_starts_with(start, "\xFF\xFE") || span_starts_with(start, "\xFE\xFF"))
        return "is UTF-16 text; save it as ASCII or UTF-8";
    return NULL;
}
