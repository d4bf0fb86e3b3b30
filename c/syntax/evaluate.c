#include "syntax/evaluate.h"

#include "os/number.h"
#include "syntax/deep_stack.h"
#include "syntax/lexer.h"

typedef struct evaluator {
    span text;
    not_constant *failure;
} evaluator;

static bool refuse(evaluator *self, const node *culprit, const char *why) {
    *self->failure = (not_constant){culprit, why};
    return false;
}

static bool is_integer(constant value) {
    return value.type == PTXJIT_CONSTANT_TYPE_SIGNED || value.type == PTXJIT_CONSTANT_TYPE_UNSIGNED;
}

static constant from_truth(bool truth) {
    return (constant){PTXJIT_CONSTANT_TYPE_SIGNED, truth};
}

static constant from_double(double number) {
    constant value = {PTXJIT_CONSTANT_TYPE_DOUBLE, 0};
    memcpy(&value.bits, &number, sizeof number);
    return value;
}

static double to_double(constant value) {
    double number = 0;
    memcpy(&number, &value.bits, sizeof number);
    return number;
}

static void negate(constant *value) {
    if (is_integer(*value))
        value->bits = 0 - value->bits;
    else
        value->bits ^= UINT64_C(1) << (value->type == PTXJIT_CONSTANT_TYPE_SINGLE ? 31 : 63);
}

static bool read_integer(evaluator *self, const node *literal, span text, constant *out) {
    if (!ptxjit_integer_value(text, &out->bits))
        return refuse(self, literal, "this is not an integer of at most 64 bits");
    bool is_unsigned = text.data[text.size - 1] == 'U' || out->bits > INT64_MAX;
    out->type = is_unsigned ? PTXJIT_CONSTANT_TYPE_UNSIGNED : PTXJIT_CONSTANT_TYPE_SIGNED;
    return true;
}

static bool read_float(evaluator *self, const node *literal, span text, constant *out) {
    int radix = text.data[0] == '0' ? text.data[1] | 0x20 : 0;
    if (radix == 'f' || radix == 'd') {
        out->type = radix == 'f' ? PTXJIT_CONSTANT_TYPE_SINGLE : PTXJIT_CONSTANT_TYPE_DOUBLE;
        return ptxjit_digits_value(span_skip(text, 2), 16, &out->bits);
    }
    double number = 0;
    if (!ptxjit_read_double(text, &number))
        return refuse(self, literal, "this is out of the range of a double");
    *out = from_double(number);
    return true;
}

static bool read_literal(evaluator *self, const node *literal, constant *out) {
    span text = text_of(self->text, literal);
    bool negative = text.data[0] == '-';
    if (!(kind_of(literal) == NODE_FLOAT ? read_float : read_integer)(
            self, literal, span_skip(text, negative), out))
        return false;
    if (negative)
        negate(out);
    return true;
}

static bool evaluate(evaluator *self, const node *operand, constant *out);

static bool evaluate_integer(evaluator *self, const node *operand, constant *out) {
    return evaluate(self, operand, out) &&
           (is_integer(*out) || refuse(self, operand, "an integer is needed here"));
}

static bool evaluate_unary(evaluator *self, const node *unary, constant *out) {
    const node *sign = step_into(unary);
    char op = text_of(self->text, sign).data[0];
    if (!(op == '+' || op == '-' ? evaluate : evaluate_integer)(self, sign + 1, out))
        return false;
    if (op == '!')
        *out = from_truth(!out->bits);
    else if (op == '~')
        *out = (constant){PTXJIT_CONSTANT_TYPE_UNSIGNED, ~out->bits};
    else if (op == '-')
        negate(out);
    return true;
}

static bool evaluate_cast(evaluator *self, const node *cast, constant *out) {
    span type = text_of(self->text, step_into(cast));
    if (!span_is(type, ".s64") && !span_is(type, ".u64"))
        return refuse(self, step_into(cast), "a cast must be to .s64 or .u64");
    if (!evaluate_integer(self, step_into(cast) + 1, out))
        return false;
    out->type = span_is(type, ".s64") ? PTXJIT_CONSTANT_TYPE_SIGNED : PTXJIT_CONSTANT_TYPE_UNSIGNED;
    return true;
}

/* False if `op` is no comparison. */
static bool compare(span op, bool less, bool equal, bool greater, constant *out) {
    if (span_is(op, "==") || span_is(op, "!="))
        *out = from_truth(equal == (op.data[0] == '='));
    else if ((op.data[0] == '<' || op.data[0] == '>') && (op.size == 1 || op.data[1] == '='))
        *out = from_truth((op.data[0] == '<' ? less : greater) || (op.size == 2 && equal));
    else
        return false;
    return true;
}

static bool apply_to_doubles(evaluator *self, const node *sign, constant *left, constant right) {
    span op = text_of(self->text, sign);
    double a = to_double(*left), b = to_double(right);
    if (compare(op, a<b, a == b, a> b, left))
        return true;
    switch (op.data[0]) {
    case '+':
        *left = from_double(a + b);
        return true;
    case '-':
        *left = from_double(a - b);
        return true;
    case '*':
        *left = from_double(a * b);
        return true;
    case '/':
        if (b == 0)
            return refuse(self, sign, "this divides by zero");
        *left = from_double(a / b);
        return true;
    default:
        return refuse(self, sign, "this needs integers");
    }
}

static uint64_t divide(uint64_t a, uint64_t b, bool is_signed) {
    if (!is_signed)
        return a / b;
    /* INT64_MIN / -1 would trap. */
    return b == UINT64_MAX ? 0 - a : (uint64_t)((int64_t)a / (int64_t)b);
}

static uint64_t shift(constant value, bool left, uint64_t count) {
    count &= 63;
    if (left)
        return value.bits << count;
    bool negative = value.type == PTXJIT_CONSTANT_TYPE_SIGNED && value.bits > INT64_MAX;
    return negative ? ~(~value.bits >> count) : value.bits >> count;
}

static bool apply_to_integers(evaluator *self, const node *sign, constant *left, constant right) {
    span op = text_of(self->text, sign);
    uint64_t a = left->bits, b = right.bits;
    ptxjit_constant_type type =
        left->type == PTXJIT_CONSTANT_TYPE_UNSIGNED ? left->type : right.type;
    bool is_signed = type == PTXJIT_CONSTANT_TYPE_SIGNED;
    bool less = is_signed ? (int64_t)a < (int64_t)b : a < b;
    if (compare(op, less, a == b, !less && a != b, left))
        return true;
    char first = op.data[0];
    if (b == 0 && (first == '/' || first == '%'))
        return refuse(self, sign, "this divides by zero");

    switch (first) {
    case '+':
        *left = (constant){type, a + b};
        break;
    case '-':
        *left = (constant){type, a - b};
        break;
    case '*':
        *left = (constant){type, a * b};
        break;
    case '/':
        *left = (constant){type, divide(a, b, is_signed)};
        break;
    /* Unlike in C, the operands of % are always unsigned. */
    case '%':
        *left = (constant){PTXJIT_CONSTANT_TYPE_UNSIGNED, a % b};
        break;
    case '^':
        *left = (constant){type, a ^ b};
        break;
    case '&':
        *left = op.size == 2 ? from_truth(a && b) : (constant){type, a & b};
        break;
    case '|':
        *left = op.size == 2 ? from_truth(a || b) : (constant){type, a | b};
        break;
    default:
        left->bits = shift(*left, first == '<', b);
    }
    return true;
}

static bool evaluate_binary(evaluator *self, const node *binary, constant *out) {
    if (!evaluate(self, step_into(binary), out))
        return false;
    for (const node *sign = step_over(step_into(binary)); sign < step_over(binary);
         sign = step_over(sign + 1)) {
        constant right;
        if (!evaluate(self, sign + 1, &right))
            return false;
        bool doubles = out->type == PTXJIT_CONSTANT_TYPE_DOUBLE && right.type == out->type;
        if (!doubles && !(is_integer(*out) && is_integer(right)))
            return refuse(self, sign, "this needs two integers or two doubles");
        if (!(doubles ? apply_to_doubles : apply_to_integers)(self, sign, out, right))
            return false;
    }
    return true;
}

static bool evaluate_conditional(evaluator *self, const node *conditional, constant *out) {
    const node *first = step_over(step_into(conditional));
    constant condition, yes, no;
    if (!evaluate_integer(self, step_into(conditional), &condition) ||
        !evaluate_integer(self, first, &yes) || !evaluate_integer(self, step_over(first), &no))
        return false;
    *out = condition.bits ? yes : no;
    return true;
}

/* `0xFF00(n)` is the second byte of n. */
static bool evaluate_mask(evaluator *self, const node *call, constant *out) {
    const node *callee = step_into(call);
    constant mask;
    if (!evaluate_integer(self, callee, &mask) || !evaluate_integer(self, step_over(callee), out))
        return false;
    for (int position = 0; position < 64; position += 8) {
        if (mask.bits == UINT64_C(0xFF) << position) {
            *out = (constant){PTXJIT_CONSTANT_TYPE_UNSIGNED, out->bits >> position & 0xFF};
            return true;
        }
    }
    return refuse(self, callee, "a mask must select one whole byte");
}

static bool evaluate(evaluator *self, const node *operand, constant *out) {
    switch (kind_of(operand)) {
    case NODE_INTEGER:
    case NODE_FLOAT:
        return read_literal(self, operand, out);
    case NODE_CALL:
        return evaluate_mask(self, operand, out);
    case NODE_UNARY:
        return evaluate_unary(self, operand, out);
    case NODE_CAST:
        return evaluate_cast(self, operand, out);
    case NODE_BINARY:
        return evaluate_binary(self, operand, out);
    case NODE_CONDITIONAL:
        return evaluate_conditional(self, operand, out);
    case NODE_LIST:
        if (step_into(operand) < step_over(operand) &&
            step_over(step_into(operand)) == step_over(operand))
            return evaluate(self, step_into(operand), out);
        break;
    case NODE_NAME:
        if (span_is(text_of(self->text, operand), "WARP_SZ"))
            return read_literal(self, operand, out);
        break;
    default:
        break;
    }
    return refuse(self, operand, "this is not a constant");
}

typedef struct evaluation {
    evaluator evaluator;
    const node *operand;
    constant *out;
    bool is_constant;
} evaluation;

static void evaluate_root(void *data) {
    evaluation *self = data;
    self->is_constant = evaluate(&self->evaluator, self->operand, self->out);
}

bool ptxjit_evaluate(span text, const node *operand, constant *out, not_constant *failure) {
    evaluation self = {{text, failure}, operand, out, false};
    if (!ptxjit_run_walk(operand, evaluate_root, &self))
        return refuse(&self.evaluator, operand,
                      "it nests deeply, and no thread could be started for it");
    return self.is_constant;
}
