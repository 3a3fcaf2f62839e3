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

gint64 operator_apply(Operator op, gint64 left, gint64 right)
{
    switch (op) {
    case OPERATOR_EQ:
        return left == right;
    case OPERATOR_NE:
        return left != right;
    case OPERATOR_LT:
        return left < right;
    case OPERATOR_GE:
        return left >= right;
    case OPERATOR_GT:
        return left > right;
    case OPERATOR_LE:
        return left <= right;
    case OPERATOR_AND:
        return left & right;
    case OPERATOR_OR:
        return left | right;
    case OPERATOR_ADD:
        return (gint64)((guint64)left + (guint64)right);
    case OPERATOR_SUB:
        return (gint64)((guint64)left - (guint64)right);
    }
    g_assert_not_reached();
}

guint64 input_digest(const char *path, guint64 hash)
{
    return XXH3_64bits_withSeed(path, strlen(path), hash);
}
