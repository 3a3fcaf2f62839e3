/* Reads typed values out of a document's nodes, and words the complaints. */
#include "db/base/error.h"
#include "db/base/spelling.h"
#include "rules/models/document.h"

bool node_fail(const Node *node, GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return FAIL(error, "%s:%u:%u: %s", node->file, node->line, node->column, message);
}

bool node_fail_unknown(const Node *node, const char *what, const char *const *choices, GError **error)
{
    enum { FEW_CHOICES = 8, SHOWN_CHARACTERS = 60 };
    g_autofree char *shown =
        g_utf8_substring(node->text, 0, MIN(g_utf8_strlen(node->text, -1), SHOWN_CHARACTERS));
    g_autofree char *all = g_strjoinv(", ", (char **)choices);
    const char *nearest = spelling_nearest(shown, choices);
    if (g_strv_length((char **)choices) > FEW_CHOICES)
        return node_fail(node, error, "unknown %s '%s'; the nearest is '%s'", what, shown, nearest);
    return node_fail(node, error, "unknown %s '%s'; the nearest is '%s' (choose from %s)", what, shown,
                     nearest, all);
}

bool node_expect(const Node *node, NodeKind kind, const char *expected, GError **error)
{
    static const char *const found[] = {
        [NODE_EMPTY] = "nothing", [NODE_TEXT] = "text", [NODE_LIST] = "a list", [NODE_MAP] = "'key: value'"};
    if (node->kind == kind || (node->kind == NODE_EMPTY && kind != NODE_TEXT))
        return true;
    return node_fail(node, error, "expected %s, but found %s", expected, found[node->kind]);
}

bool node_boolean(const Node *node, bool *value, GError **error)
{
    static const char *const words[] = {"false", "true", "no", "yes", "off", "on"};
    for (gsize i = 0; i < G_N_ELEMENTS(words); i++) {
        if (g_ascii_strcasecmp(node->text, words[i]) == 0) {
            *value = i % 2;
            return true;
        }
    }
    return node_fail(node, error, "expected true or false");
}

bool node_integer(const Node *node, gint64 *value, GError **error)
{
    bool is_hex = g_str_has_prefix(node->text, "0x");
    if (g_ascii_string_to_signed(node->text + (is_hex ? 2 : 0), is_hex ? 16 : 10, G_MININT64, G_MAXINT64,
                                 value, NULL))
        return true;
    return node_fail(node, error, "expected a whole number");
}

bool node_choice(const Node *node, const char *what, const char *const *choices, guint *index, GError **error)
{
    for (guint i = 0; choices[i]; i++) {
        if (strcmp(node->text, choices[i]) == 0) {
            *index = i;
            return true;
        }
    }
    if (node->kind == NODE_TEXT)
        return node_fail_unknown(node, what, choices, error);
    g_autofree char *all = g_strjoinv(", ", (char **)choices);
    return node_fail(node, error, "expected one of %s", all);
}

const Node *node_get(const Node *map, const char *key)
{
    for (guint i = 0; map->kind == NODE_MAP && i < map->count; i++)
        if (strcmp(map->keys[i]->text, key) == 0)
            return map->items[i];
    return NULL;
}

guint node_length(const Node *node)
{
    return node->kind == NODE_LIST ? node->count : node->kind != NODE_EMPTY;
}

const Node *node_item(const Node *node, guint index)
{
    return node->kind == NODE_LIST ? node->items[index] : node;
}
