#include "analyzer/confirm/gdb/mi.h"

#include <string.h>

static json_t *read_value(const char **at);

/* Names are bytes, and need not be UTF-8. */
static json_t *read_string(const char **at)
{
    const char *start = *at + 1;
    const char *end = start;
    while (*end && *end != '"')
        end += end[0] == '\\' && end[1] ? 2 : 1;
    *at = *end ? end + 1 : end;
    g_autofree char *escaped = g_strndup(start, end - start);
    g_autofree char *text = *end ? g_strcompress(escaped) : g_strdup("");
    return json_string_nocheck(text);
}

/* Returns "" for a value that has no name. */
static char *read_name(const char **at)
{
    size_t length = strcspn(*at, "=\"{[,]}");
    char *name = g_strndup(*at, length);
    *at += length + ((*at)[length] == '=');
    return name;
}

static json_t *read_items(const char **at, json_t *items)
{
    while (**at && !strchr("]}", **at)) {
        g_autofree char *name = read_name(at);
        json_t *value = read_value(at);
        if (json_is_array(items))
            json_array_append_new(items, value);
        else
            json_object_set_new_nocheck(items, name, value);
        *at += **at == ',';
    }
    *at += **at != '\0';
    return items;
}

static json_t *read_value(const char **at)
{
    if (**at == '"')
        return read_string(at);
    if (**at != '{' && **at != '[')
        return json_null();
    return read_items(at, *(*at)++ == '{' ? json_object() : json_array());
}

json_t *mi_parse(const char *line)
{
    if (*line && strchr("^*=", *line)) {
        g_autofree char *class = g_strndup(line, strcspn(line, ","));
        const char *at = line + strlen(class);
        at += *at == ',';
        json_t *record = read_items(&at, json_object());
        json_object_set_new(record, "^", json_string_nocheck(class));
        return record;
    }
    const char *at = line + 1;
    bool is_stream = *line && strchr("~@&", *line) && *at == '"';
    return json_pack("{ssso}", "^", "text", "text", is_stream ? read_string(&at) : json_string_nocheck(line));
}

bool mi_is(const json_t *record, const char *class)
{
    return g_str_equal(mi_text(record, "^"), class);
}

const char *mi_text(const json_t *tuple, const char *key)
{
    const char *text = json_string_value(json_object_get(tuple, key));
    return text ? text : "";
}

guint64 mi_number(const json_t *tuple, const char *key)
{
    return g_ascii_strtoull(mi_text(tuple, key), NULL, 0);
}

char *mi_quote(const char *text)
{
    g_autofree char *escaped = g_strescape(text, NULL);
    return g_strconcat("\"", escaped, "\"", NULL);
}
