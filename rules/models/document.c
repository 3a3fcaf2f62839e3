/* Builds the tree from libyaml's events rather than with its loader, so that nesting and aliases are refused
 * as soon as they pass their limits. An alias shares the node that it names. */
#include "rules/models/document.h"

#include "db/base/error.h"
#include "db/base/text.h"

#include <yaml.h>

typedef struct {
    const char *file;
    const char *text; /* UTF-8 */
    Arena *arena;
    yaml_parser_t parser;
    yaml_event_t event;  /* the current one */
    GHashTable *anchors; /* name to Node * */
    GError **error;
} Reader;

static const Node *read_node(Reader *reader, guint depth);

static Node place_of(const Reader *reader, yaml_mark_t mark)
{
    return (Node){.file = reader->file, .line = mark.line + 1, .column = mark.column + 1, .text = ""};
}

/* libyaml gives only a byte offset for a character that it refuses. */
static yaml_mark_t mark_at(const char *text, gsize offset)
{
    yaml_mark_t mark = {0};
    for (const char *p = text; *p && p < text + offset; p = g_utf8_next_char(p)) {
        mark.line += *p == '\n';
        mark.column = *p == '\n' ? 0 : mark.column + 1;
    }
    return mark;
}

static const char *syntax_hint(const Reader *reader)
{
    const yaml_parser_t *parser = &reader->parser;
    glong index = MIN((glong)parser->problem_mark.index, g_utf8_strlen(reader->text, -1));
    if (*g_utf8_offset_to_pointer(reader->text, index) == '\t')
        return "; indent with spaces, not tabs";
    if (strstr(parser->problem, "escape"))
        return "; put a pattern in single quotes";
    return "";
}

static bool advance(Reader *reader)
{
    yaml_event_delete(&reader->event);
    yaml_parser_t *parser = &reader->parser;
    if (yaml_parser_parse(parser, &reader->event))
        return true;
    if (!parser->problem)
        g_error("out of memory");
    bool is_character = parser->error == YAML_READER_ERROR;
    Node place =
        place_of(reader, is_character ? mark_at(reader->text, parser->problem_offset) : parser->problem_mark);
    return node_fail(&place, reader->error, "not valid YAML: %s%s%s%s", parser->problem,
                     parser->context ? " " : "", parser->context ? parser->context : "", syntax_hint(reader));
}

static bool read_scalar(Reader *reader, Node *node)
{
    static const char *const nothing[] = {"", "~", "null", "Null", "NULL", NULL};
    const char *text = (const char *)reader->event.data.scalar.value;
    if (strlen(text) != reader->event.data.scalar.length)
        return node_fail(node, reader->error, "text cannot hold a NUL character");
    if (reader->event.data.scalar.style == YAML_PLAIN_SCALAR_STYLE && g_strv_contains(nothing, text))
        return true;
    node->kind = NODE_TEXT;
    node->text = arena_string(reader->arena, text);
    node->weight += strlen(text);
    return true;
}

static bool read_children(Reader *reader, Node *node, guint depth, GPtrArray *children)
{
    if (depth == DOCUMENT_MAX_DEPTH)
        return node_fail(node, reader->error, "nested more than %d deep", DOCUMENT_MAX_DEPTH);
    while (advance(reader)) {
        if (reader->event.type == YAML_SEQUENCE_END_EVENT || reader->event.type == YAML_MAPPING_END_EVENT)
            return true;
        Node place = place_of(reader, reader->event.start_mark);
        const Node *child = read_node(reader, depth + 1);
        if (!child)
            return false;
        node->weight += child->weight;
        if (node->weight > DOCUMENT_MAX_EXPANDED_BYTES)
            return node_fail(&place, reader->error, "aliases expand the file to more than %d MiB",
                             DOCUMENT_MAX_EXPANDED_BYTES >> 20);
        g_ptr_array_add(children, (void *)child);
    }
    return false;
}

static bool check_keys(const Node *map, GError **error)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < map->count; i++) {
        const Node *key = map->keys[i];
        if (!node_expect(key, NODE_TEXT, "a key", error))
            return false;
        const Node *first = g_hash_table_lookup(seen, key->text);
        if (first)
            return node_fail(key, error, "'%s' is already set on line %u", key->text, first->line);
        g_hash_table_insert(seen, (void *)key->text, (void *)key);
    }
    return true;
}

static bool read_collection(Reader *reader, Node *node, NodeKind kind, guint depth)
{
    g_autoptr(GPtrArray) children = g_ptr_array_new();
    if (!read_children(reader, node, depth, children))
        return false;
    gsize stride = kind == NODE_MAP ? 2 : 1;
    node->kind = kind;
    node->count = children->len / stride;
    const Node **keys = ARENA_NEW(reader->arena, const Node *, node->count);
    const Node **items = ARENA_NEW(reader->arena, const Node *, node->count);
    for (gsize i = 0; i < node->count; i++) {
        keys[i] = children->pdata[i * stride];
        items[i] = children->pdata[(i + 1) * stride - 1];
    }
    node->keys = keys;
    node->items = items;
    return kind == NODE_LIST || check_keys(node, reader->error);
}

/* An anchor is known only once its node is complete, so no node can hold itself. */
static const Node *read_alias(Reader *reader)
{
    const char *name = (const char *)reader->event.data.alias.anchor;
    const Node *node = g_hash_table_lookup(reader->anchors, name);
    Node place = place_of(reader, reader->event.start_mark);
    if (!node)
        node_fail(&place, reader->error,
                  "'*%s' names no earlier anchor; put text that starts with '*' in quotes", name);
    return node;
}

static const Node *read_node(Reader *reader, guint depth)
{
    const yaml_event_t *event = &reader->event;
    if (event->type == YAML_ALIAS_EVENT)
        return read_alias(reader);
    Node *node = ARENA_NEW(reader->arena, Node, 1);
    *node = place_of(reader, event->start_mark);
    node->weight = 1;
    bool is_scalar = event->type == YAML_SCALAR_EVENT;
    bool is_map = event->type == YAML_MAPPING_START_EVENT;
    const yaml_char_t *anchor = is_scalar ? event->data.scalar.anchor
                                : is_map  ? event->data.mapping_start.anchor
                                          : event->data.sequence_start.anchor;
    char *name = anchor ? arena_string(reader->arena, (const char *)anchor) : NULL;
    if (is_scalar ? !read_scalar(reader, node)
                  : !read_collection(reader, node, is_map ? NODE_MAP : NODE_LIST, depth))
        return NULL;
    if (name)
        g_hash_table_insert(reader->anchors, name, node);
    return node;
}

/* Only one document may have content: a stray "---" must not hide the settings after it. */
static const Node *read_stream(Reader *reader)
{
    Node start = place_of(reader, (yaml_mark_t){0});
    const Node *root = arena_copy(reader->arena, &start, sizeof start);
    while (advance(reader)) {
        if (reader->event.type == YAML_STREAM_END_EVENT)
            return root;
        if (reader->event.type != YAML_DOCUMENT_START_EVENT)
            continue;
        const Node *node = advance(reader) ? read_node(reader, 0) : NULL;
        if (!node)
            return NULL;
        if (node->kind != NODE_EMPTY && root->kind != NODE_EMPTY) {
            node_fail(node, reader->error, "a second YAML document starts here; remove the '---' above");
            return NULL;
        }
        root = node->kind == NODE_EMPTY ? root : node;
    }
    return NULL;
}

const Node *document_parse(const char *file, const char *data, gsize size, Arena *arena, GError **error)
{
    if (size > DOCUMENT_MAX_BYTES) {
        (void)FAIL(error, "%s: larger than %d MiB", file, DOCUMENT_MAX_BYTES >> 20);
        return NULL;
    }
    g_autofree char *text = text_decode(data, size, LEGACY_LATIN1);
    if (!text) {
        (void)FAIL(error, "%s: not a text file; save it as UTF-8", file);
        return NULL;
    }
    g_autoptr(GHashTable) anchors = g_hash_table_new(g_str_hash, g_str_equal);
    Reader reader = {
        .file = arena_string(arena, file), .text = text, .arena = arena, .anchors = anchors, .error = error};
    if (!yaml_parser_initialize(&reader.parser))
        g_error("out of memory");
    yaml_parser_set_input_string(&reader.parser, (const unsigned char *)text, strlen(text));
    const Node *root = read_stream(&reader);
    yaml_event_delete(&reader.event);
    yaml_parser_delete(&reader.parser);
    return root;
}
