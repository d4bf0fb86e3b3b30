#include "shim/json.h"

#include <inttypes.h>

void ptxjit_json_key(text_buffer *out, const char *key) {
    bool is_first = out->size && out->data[out->size - 1] == '{';
    ptxjit_text_printf(out, "%s\"%s\":", !out->size ? "{" : is_first ? "" : ",", key);
}

/* The size of the UTF-8 character at `text`, or 0 if there is none. */
static size_t character_size(const unsigned char *text) {
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    if (text[0] < 0x80)
        return 1;
    size_t size = text[0] >= 0xF8   ? 0
                  : text[0] >= 0xF0 ? 4
                  : text[0] >= 0xE0 ? 3
                  : text[0] >= 0xC0 ? 2
                                    : 0;
    uint32_t code = text[0] & 0x7FU >> size;
    for (size_t i = 1; i < size; i++) {
        if ((text[i] & 0xC0) != 0x80)
            return 0;
        code = code << 6 | (text[i] & 0x3FU);
    }
    return code >= smallest[size] && code <= 0x10FFFF && code >> 11 != 0xD800 >> 11 ? size : 0;
}

void ptxjit_json_text(text_buffer *out, const char *key, const char *text) {
    ptxjit_json_key(out, key);
    text_put(out, '"');
    while (*text) {
        size_t size = character_size((const unsigned char *)text);
        if (size == 0)
            text_puts(out, "\\ufffd");
        else if (*text == '"' || *text == '\\' || *text == '\n')
            text_append(out, (span){(char[]){'\\', (char)(*text == '\n' ? 'n' : *text)}, 2});
        else if ((unsigned char)*text < ' ')
            ptxjit_text_printf(out, "\\u%04x", (unsigned)*text);
        else
            text_append(out, (span){text, size});
        text += size ? size : 1;
    }
    text_put(out, '"');
}

void ptxjit_json_number(text_buffer *out, const char *key, uint64_t number) {
    ptxjit_json_key(out, key);
    ptxjit_text_printf(out, "%" PRIu64, number);
}

void ptxjit_json_flag(text_buffer *out, const char *key, bool flag) {
    ptxjit_json_key(out, key);
    text_puts(out, flag ? "true" : "false");
}

void ptxjit_append_ms(text_buffer *out, double ms) {
    uint64_t hundredths = (uint64_t)(ms * 100 + 0.5);
    ptxjit_text_printf(out, "%" PRIu64 ".%02" PRIu64, hundredths / 100, hundredths % 100);
}
