/*
 * Comments and strings are not told from code here. What they hold can only send a body to the
 * parser, since no word is ever skipped.
 */
#include "slice/word_scan.h"

#include "base/search.h"
#include "slice/address_scan.h"
#include "syntax/byte_masks.h"

enum {
    BLOCK = 64,
    LONGEST_DECLARATION = 24,
    LONGEST_LINE = 256
};

/* One bit for each byte of a block. */
typedef struct block_masks {
    uint64_t letters; /* all that a name is made of */
    uint64_t digits;
    uint64_t dots;
    uint64_t percents;
    uint64_t cs;
} block_masks;

typedef struct word_scanner {
    const outline *module;
    span body;
    scanned_names *out;
    size_t declaration_end;
} word_scanner;

static inline uint32_t hash_start(const char *word) {
    uint32_t start = 0;
    memcpy(&start, word, sizeof start);
    return start * 0x9E3779B1U >> 20;
}

static void admit(word_filter *self, span word) {
    uint64_t second = word.size > 1 ? (uint64_t)1 << (word.data[1] & 63) : UINT64_MAX;
    self->seconds[word.data[0] & 0x7F] |= second;
    if (word.size < sizeof(uint32_t))
        self->seconds_of_short[word.data[0] & 0x7F] |= second;
    else
        self->starts[hash_start(word.data) / 64] |= (uint64_t)1 << hash_start(word.data) % 64;
}

/* The body ends in a brace, so a word has a second byte to look at. */
static inline bool is_admitted(const word_filter *self, const char *word, const char *body_end) {
    if (!(self->seconds[word[0] & 0x7F] >> (word[1] & 63) & 1))
        return false;
    return self->seconds_of_short[word[0] & 0x7F] >> (word[1] & 63) & 1 ||
           ((size_t)(body_end - word) > sizeof(uint32_t) &&
            self->starts[hash_start(word) / 64] >> hash_start(word) % 64 & 1);
}

void ptxjit_word_filter_init(word_filter *self, const outline *module) {
    admit(self, span_of("call"));
    for (size_t i = 0; i < module->bindings.count; i++)
        admit(self, module->bindings.items[i].name);
}

static block_masks scan_bytes(const char *bytes, size_t count) {
    block_masks masks = {0};
    for (size_t i = 0; i < count; i++) {
        masks.letters |= (uint64_t)ptxjit_is_name_character(bytes[i]) << i;
        masks.digits |= (uint64_t)is_digit(bytes[i]) << i;
        masks.dots |= (uint64_t)(bytes[i] == '.') << i;
        masks.percents |= (uint64_t)(bytes[i] == '%') << i;
        masks.cs |= (uint64_t)(bytes[i] == 'c') << i;
    }
    return masks;
}

static inline block_masks scan_block(const char *block) {
#ifdef __SSE2__
    block_masks masks = {0};
#pragma GCC unroll 4
    for (int i = 0; i < BLOCK; i += 16) {
        __m128i bytes = _mm_loadu_si128((const __m128i *)(block + i));
        masks.letters |= (uint64_t)name_characters_in(bytes) << i;
        masks.digits |= (uint64_t)_mm_movemask_epi8(in_range(bytes, '0', '9')) << i;
        masks.dots |= (uint64_t)bytes_equal_to(bytes, '.') << i;
        masks.percents |= (uint64_t)bytes_equal_to(bytes, '%') << i;
        masks.cs |= (uint64_t)bytes_equal_to(bytes, 'c') << i;
    }
    return masks;
#else
    return scan_bytes(block, BLOCK);
#endif
}

static bool is_type_or_alignment(span word) {
    return (word.size > 2 && strchr("busfv", word.data[1]) && is_digit(word.data[2])) ||
           span_is(word, ".pred") || span_is(word, ".align");
}

/* A dot after anything but a word may start a declaration, or be in the middle of one. */
static bool declares_nothing_shared(word_scanner *self, size_t at) {
    static const char *const openers[] = {".reg", ".local", ".shared", ".pragma", NULL};
    token next = ptxjit_lex(self->body, (uint32_t)at);
    if (span_is_one_of(token_text(self->body, next), openers))
        next = ptxjit_lex(self->body, next.end);
    else if (at >= self->declaration_end)
        return false;
    for (int count = 0; next.kind != ';'; count++, next = ptxjit_lex(self->body, next.end)) {
        span word = token_text(self->body, next);
        /* The names of %r1<5> are spelled like some of %r<20>. */
        bool odd_range = next.kind == TOKEN_NAME && is_digit(word.data[word.size - 1]) &&
                         ptxjit_lex(self->body, next.end).kind == '<';
        if (count == LONGEST_DECLARATION || odd_range ||
            (next.kind == TOKEN_DOTTED && !is_type_or_alignment(word)) ||
            (next.kind == TOKEN_NAME && ptxjit_outline_find(self->module, word)))
            return false;
    }
    self->declaration_end = next.start;
    return true;
}

/* As in `mov.u64 %rd1, table;` and `ld.u32 %r1, [table+4];`, on a line of nothing but code. */
static bool is_plain_operand(span body, size_t at) {
    while (at && (body.data[at - 1] == ' ' || body.data[at - 1] == '\t'))
        at--;
    if (!at || (body.data[at - 1] != ',' && body.data[at - 1] != '['))
        return false;
    for (size_t count = 0; at && body.data[--at] != '\n'; count++)
        if (count == LONGEST_LINE || strchr("/\"#", body.data[at]))
            return false;
    return true;
}

static bool look_at_word(word_scanner *self, size_t at) {
    span word = token_text(self->body, ptxjit_lex(self->body, (uint32_t)at));
    const module_name *found = ptxjit_outline_find(self->module, word);
    if (!found)
        return !span_is(word, "call");
    uint32_t index = item_of_name(self->module, found);
    if (found->is_code || !is_plain_operand(self->body, at))
        return false;
    scanned_names *out = self->out;
    for (size_t i = 0; i < out->count; i++)
        if (out->items[i] == index)
            return true;
    if (out->count == MAX_SCANNED_NAMES)
        return false;
    out->items[out->count++] = index;
    return true;
}

static bool private_constants_stay_in(const word_scanner *self, const item *function) {
    for (size_t i = 0; i < self->out->count; i++) {
        uint32_t index = self->out->items[i];
        if (self->module->items.items[index].looks_private &&
            (function->kind != ITEM_KERNEL ||
             !ptxjit_is_plainly_only_read(self->body, name_of_item(self->module, index))))
            return false;
    }
    return true;
}

static inline size_t lowest_bit(uint64_t bits) {
    return (size_t)__builtin_ctzll(bits);
}

static inline uint64_t following(uint64_t bits, uint64_t bits_before) {
    return bits << 1 | bits_before >> 63;
}

bool ptxjit_scan_words(const outline *module, const word_filter *filter, const item *function,
                       scanned_names *out) {
    out->count = 0;
    if (module->has_percent_names || module->range_stems.count)
        return false;
    span body = {module->text.data + function->body, function->end - function->body};
    word_scanner self = {module, body, out, 0};
    block_masks before = {0};
    for (size_t at = 0; at < body.size; at += BLOCK) {
        size_t left = body.size - at;
        block_masks masks =
            left >= BLOCK ? scan_block(body.data + at) : scan_bytes(body.data + at, left);
        uint64_t after_letter = following(masks.letters, before.letters);
        uint64_t after_dot = following(masks.dots, before.dots);
        uint64_t after_percent = following(masks.percents, before.percents);
        before = masks;

        uint64_t words = masks.letters & ~(masks.digits | after_letter | after_dot | after_percent);
        for (; words; words &= words - 1)
            if (is_admitted(filter, body.data + at + lowest_bit(words), body.data + body.size) &&
                !look_at_word(&self, at + lowest_bit(words)))
                return false;
        for (uint64_t dots = masks.dots & ~after_letter; dots; dots &= dots - 1)
            if (!declares_nothing_shared(&self, at + lowest_bit(dots)))
                return false;
        for (uint64_t cs = masks.cs & after_dot; cs; cs &= cs - 1)
            if (span_starts_with(span_skip(body, at + lowest_bit(cs)), "const"))
                return false;
    }
    /* A name may have been in a comment of several lines. */
    return out->count == 0 ||
           (!ptxjit_search(body, span_of("/*")) && private_constants_stay_in(&self, function));
}
