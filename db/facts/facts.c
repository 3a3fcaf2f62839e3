#include "db/facts/facts.h"

#include <string.h>
#include <xxhash.h>

guint64 record_hash(RecordKind kind, Key key, const guint8 *data, gsize size)
{
    return XXH3_64bits_withSeed(data, size, key + kind);
}

Key key_of(Key parent, const char *text)
{
    Key key = XXH3_64bits_withSeed(text, strlen(text), parent);
    return key ? key : 1;
}

Key path_to_field(Key object, const char *short_name)
{
    return key_of(object, short_name);
}

Key path_to_element(Key array, gint64 index)
{
    gint64 bytes = GINT64_TO_LE(index);
    return XXH3_64bits_withSeed(&bytes, sizeof bytes, ~array) | 1;
}

static bool compare(Operator op, gint64 left, gint64 right)
{
    if (op >= OPERATOR_UNSIGNED_LT)
        return compare(op - OPERATOR_UNSIGNED_LT + OPERATOR_LT, left ^ G_MININT64, right ^ G_MININT64);
    bool first_of_pair = op <= OPERATOR_NE ? left == right : op <= OPERATOR_GE ? left < right : left > right;
    return first_of_pair != (op & 1);
}

static gint64 convert(guint64 bits, Width width)
{
    if (!width || width <= -64 || width >= 64)
        return (gint64)bits;
    gint64 spare = 64 - ABS(width);
    return width < 0 ? (gint64)(bits << spare) >> spare : (gint64)(bits << spare >> spare);
}

gint64 operator_apply(Operator op, gint64 left, gint64 right)
{
    guint64 a = (guint64)left;
    guint64 b = (guint64)right;
    switch (op) {
    case OPERATOR_AND:
        return left & right;
    case OPERATOR_OR:
        return left | right;
    case OPERATOR_XOR:
        return left ^ right;
    case OPERATOR_ADD:
        return (gint64)(a + b);
    case OPERATOR_SUB:
        return (gint64)(a - b);
    case OPERATOR_MUL:
        return (gint64)(a * b);
    case OPERATOR_SHL:
        return (gint64)(a << b % 64);
    case OPERATOR_SHR:
        return left >> b % 64;
    case OPERATOR_DIV:
        return right == 0 || right == -1 ? (gint64)(a * b) : left / right;
    case OPERATOR_REM:
        return right == 0 || right == -1 ? 0 : left % right;
    case OPERATOR_UNSIGNED_SHR:
        return (gint64)(a >> b % 64);
    case OPERATOR_UNSIGNED_DIV:
        return b ? (gint64)(a / b) : 0;
    case OPERATOR_UNSIGNED_REM:
        return b ? (gint64)(a % b) : 0;
    default:
        return operator_is_conversion(op) ? convert(a, right) : compare(op, left, right);
    }
}

const char *operator_sign(Operator op)
{
    static const char *const signs[] = {"==",  "!=", "<",   ">=", ">",  "<=",   "u<",   "u>=", "u>",
                                        "u<=", "&",  "|",   "^",  "+",  "-",    "*",    "<<",  ">>",
                                        "/",   "%",  "u>>", "u/", "u%", "cast", "flip", "wrap"};
    G_STATIC_ASSERT(G_N_ELEMENTS(signs) == OPERATOR_WRAP + 1);
    return signs[op];
}

guint64 input_digest(const char *path, guint64 hash)
{
    return XXH3_64bits_withSeed(path, strlen(path), hash);
}

const char *unseen_text(Unseen unseen)
{
    static const char *const texts[] = {
        [UNSEEN_HIDDEN_CALL] = "an implicit call that libclang does not show",
        [UNSEEN_INVALID] = "code that did not compile",
        [UNSEEN_ASM_CALL] = "inline assembly that makes a call",
        [UNSEEN_ASM_ATOMIC] = "atomic inline assembly that is not understood",
        [UNSEEN_STATEMENT] = "a kind of statement that is not understood",
    };
    return texts[unseen];
}
