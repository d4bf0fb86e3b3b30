/* Scopes and the order of statements are ignored, which can only make more names hold the address.
 */
#include "slice/address_scan.h"

#include "base/search.h"
#include "syntax/lexer.h"

enum {
    MAX_HOLDERS = 48,
    LONGEST_STATEMENT = 24,
    FARTHEST_COLUMN = 256
};

typedef struct address_scanner {
    span body;
    /* The constant, and the registers that may hold an address within it. */
    span holders[MAX_HOLDERS];
    size_t count;
    bool has_too_many;
    /* The statement being read. */
    token next;
    size_t use;
    bool passed_use;
} address_scanner;

static span take(address_scanner *self) {
    span word = token_text(self->body, self->next);
    self->passed_use |= self->next.start == self->use;
    self->next = ptxjit_lex(self->body, self->next.end);
    return word;
}

static bool take_if(address_scanner *self, uint64_t kind) {
    bool matches = self->next.kind == kind;
    if (matches)
        take(self);
    return matches;
}

static bool add_holder(address_scanner *self, span name) {
    for (size_t i = 0; i < self->count; i++)
        if (span_equal(self->holders[i], name))
            return true;
    self->has_too_many |= self->count == MAX_HOLDERS;
    if (self->count < MAX_HOLDERS)
        self->holders[self->count++] = name;
    return name.data[0] == '%';
}

static bool take_plain_operands(address_scanner *self) {
    for (int count = 0; count < LONGEST_STATEMENT; count++)
        if (!take_if(self, TOKEN_NAME) && !take_if(self, TOKEN_INTEGER) && !take_if(self, ',') &&
            !take_if(self, '+') && !take_if(self, '-'))
            return true;
    return false;
}

/* Whether the line that holds a use starts with a copy or a load, of which the use is an operand.
 */
static bool follow_use(address_scanner *self, size_t use) {
    static const char *const copies[] = {"mov", "cvta", "add", "selp", NULL};
    size_t reach = use < FARTHEST_COLUMN ? use : FARTHEST_COLUMN;
    const char *newline = memrchr(self->body.data + use - reach, '\n', reach);
    if (!newline)
        return false;
    self->next = ptxjit_lex(self->body, (uint32_t)(newline - self->body.data));
    self->use = use;
    self->passed_use = false;

    span opcode = take(self);
    for (int count = 0; self->next.kind == TOKEN_DOTTED; count++)
        if (span_is(take(self), ".cc") || count == LONGEST_STATEMENT)
            return false;
    if (self->passed_use)
        return false;
    if (span_is(opcode, "ld")) {
        bool has_destination =
            take_if(self, TOKEN_NAME) ||
            (take_if(self, '{') && take_plain_operands(self) && take_if(self, '}'));
        return has_destination && take_if(self, ',') && take_if(self, '[') &&
               take_plain_operands(self) && take_if(self, ']') && self->next.kind == ';' &&
               self->passed_use;
    }
    if (!span_is_one_of(opcode, copies) || self->next.kind != TOKEN_NAME)
        return false;
    span destination = take(self);
    return self->next.kind == ',' && take_plain_operands(self) && self->next.kind == ';' &&
           self->passed_use && add_holder(self, destination);
}

/* ptxas takes %r01 and %r4294967297 for %r1, which a search for that would miss. */
static bool has_odd_spellings(span body, span stem) {
    for (const char *found; (found = ptxjit_search(body, stem));) {
        body = span_skip(body, (size_t)(found - body.data) + stem.size);
        size_t digits = 0;
        while (digits < body.size && is_digit(body.data[digits]))
            digits++;
        if (digits > 9 || (digits > 1 && body.data[0] == '0'))
            return true;
    }
    return false;
}

static bool is_spelled_one_way(const address_scanner *self, size_t holder) {
    span stem = without_final_digits(self->holders[holder]);
    for (size_t i = 1; i < holder; i++)
        if (span_equal(without_final_digits(self->holders[i]), stem))
            return true;
    return !has_odd_spellings(self->body, stem);
}

static bool follow_holders(address_scanner *self, bool must_be_sure) {
    for (size_t i = 0; i < self->count; i++) {
        span name = self->holders[i], rest = self->body;
        if (must_be_sure && (self->has_too_many || (i && !is_spelled_one_way(self, i))))
            return false;
        /* The body ends in a brace, so a byte follows every name. */
        for (const char *found; (found = ptxjit_search(rest, name));) {
            rest = span_skip(rest, (size_t)(found - rest.data) + name.size);
            if (!ptxjit_is_name_character(rest.data[0]) &&
                !follow_use(self, (size_t)(found - self->body.data)))
                return false;
        }
    }
    return !must_be_sure || !self->has_too_many;
}

bool ptxjit_is_plainly_only_read(span body, span constant) {
    return follow_holders(&(address_scanner){.body = body, .holders = {constant}, .count = 1},
                          true);
}

bool ptxjit_seems_only_read(span body, span variable) {
    return follow_holders(&(address_scanner){.body = body, .holders = {variable}, .count = 1},
                          false);
}
