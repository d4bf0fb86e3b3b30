#include "syntax/header.h"

#include "base/arch.h"
#include "syntax/lexer.h"

uint32_t ptxjit_read_version(span number) {
    uint32_t version = 0;
    for (size_t i = 0; i < number.size && i < strlen("99.9"); i++)
        if (is_digit(number.data[i]))
            version = version * 10 + (uint32_t)(number.data[i] - '0');
    return version;
}

ptx_header ptxjit_header_read(span text) {
    ptx_header header = {0};
    token word = ptxjit_lex(text, 0), number = ptxjit_lex(text, word.end);
    if (!span_is(token_text(text, word), ".version") || number.kind != TOKEN_FLOAT)
        return header;
    header.version_text = token_text(text, number);
    header.version = ptxjit_read_version(header.version_text);

    word = ptxjit_lex(text, number.end);
    if (!span_is(token_text(text, word), ".target"))
        return header;
    do {
        token name = ptxjit_lex(text, word.end);
        if (name.kind == TOKEN_NAME)
            ptxjit_arch_read(token_text(text, name), &header.target);
        word = ptxjit_lex(text, name.end);
    } while (word.kind == ',');
    return header;
}

/* The refusal reads "Unsupported .version 99.9; current version is '9.0'". */
uint32_t ptxjit_version_limit_in(const char *log) {
    static const char lead[] = "current version is '";
    const char *found = strstr(log, lead);
    if (!found)
        return 0;
    found += strlen(lead);
    return ptxjit_read_version((span){found, strcspn(found, "'")});
}

void ptxjit_header_set_version(text_buffer *out, span text, uint32_t version) {
    span old = ptxjit_header_read(text).version_text;
    if (old.size) {
        size_t start = (size_t)(old.data - text.data);
        text_append(out, (span){text.data, start});
        ptxjit_text_printf(out, "%u.%u", VERSION_PARTS(version));
        text = span_skip(text, start + old.size);
    }
    text_append(out, text);
}

uint32_t ptxjit_toolkit_of_version(uint32_t version) {
    if (version < 70 || version > 99)
        return 0;
    /* CUDA 12.6 brought no new version. */
    return version + 40 + (version >= 86 && version < 90);
}

uint32_t ptxjit_version_of_toolkit(uint32_t release) {
    if (release < 120 || release > 139)
        return 0;
    return release - 40 - (release >= 126 && release < 130);
}

span ptxjit_toolkit_named_in(span text) {
    static const char lead[] = "Cuda compilation tools, release ";
    const char *found = memmem(text.data, text.size, lead, strlen(lead));
    if (!found)
        return span_of("");
    span release = {found + strlen(lead), 0};
    for (const char *at = release.data; at < text.data + text.size && (is_digit(*at) || *at == '.');
         at++)
        release.size++;
    return release;
}
