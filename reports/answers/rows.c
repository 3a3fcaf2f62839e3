#include "reports/answers/rows.h"

#include "reports/escape/defuse.h"
#include "reports/escape/printable.h"

#include <math.h>
#include <string.h>

enum {
    PIECE_ROWS = 10000,
    PIECE_BYTES = 4 << 20,
    COLUMN_GAP = 2,
    WIDEST_ALIGNED = 100, /* a longer value sticks out, so that it does not push every row to the right */
};

typedef struct {
    const char *name;
    /* The text of one value, which the caller frees. */
    GString *(*spell)(const Rows *rows, const Datum *datum);
    void (*put_head)(GString *out, const Rows *rows);
    void (*put_row)(GString *out, const Rows *rows, GString *const *values);
    void (*end_piece)(GString *out, const Rows *rows, bool is_last);
} Layout;

struct Rows {
    const Layout *layout;
    bool may_be_shown;
    guint column_count;
    GPtrArray *head;   /* GString *: the columns' names, spelled */
    GPtrArray *values; /* GString *: those of the next piece, row after row */
    gsize size;        /* of those */
    guint *widths;
    bool has_begun;
    guint64 written; /* rows */
};

static Datum text_datum(const char *text)
{
    return (Datum){.type = DATUM_TEXT, .bytes = text, .size = strlen(text)};
}

/* `filter` may be NULL. */
static GString *text_of(const Datum *datum, gunichar (*filter)(gunichar character))
{
    static const char digits[] = "0123456789ABCDEF";
    GString *text = g_string_new(datum->type == DATUM_BLOB ? "X'" : "");
    for (const char *at = datum->bytes, *end = at + datum->size; at < end;) {
        if (datum->type == DATUM_BLOB) {
            guchar byte = (guchar)*at++;
            g_string_append_c(g_string_append_c(text, digits[byte >> 4]), digits[byte & 0xF]);
        } else {
            gunichar character = next_character(&at, end);
            g_string_append_unichar(text, filter ? filter(character) : character);
        }
    }
    return g_string_append(text, datum->type == DATUM_BLOB ? "'" : "");
}

static GString *table_value(G_GNUC_UNUSED const Rows *rows, const Datum *datum)
{
    return datum->type == DATUM_NULL ? g_string_new("NULL") : text_of(datum, printable_character);
}

static void table_row(GString *out, const Rows *rows, GString *const *values)
{
    guint padding = 0;
    for (guint i = 0; i < rows->column_count; i++) {
        for (; values[i]->len && padding; padding--)
            g_string_append_c(out, ' ');
        g_string_append(out, values[i]->str);
        padding +=
            rows->widths[i] - MIN(text_width(values[i]->str, values[i]->len), rows->widths[i]) + COLUMN_GAP;
    }
    g_string_append_c(out, '\n');
}

static void table_head(GString *out, const Rows *rows)
{
    table_row(out, rows, (GString *const *)rows->head->pdata);
    for (guint i = 0; i < rows->column_count; i++) {
        g_autofree char *rule = g_strnfill(MAX(rows->widths[i], 1), '-');
        g_string_append_printf(out, "%*s%s", i ? COLUMN_GAP : 0, "", rule);
    }
    g_string_append_c(out, '\n');
}

static void table_end(GString *out, G_GNUC_UNUSED const Rows *rows, G_GNUC_UNUSED bool is_last)
{
    defuse_text(out);
}

static gunichar printable_or_blank(gunichar character)
{
    return character == '\t' || character == '\n' || character == '\r' ? character
                                                                       : printable_character(character);
}

/* Quotes tell an empty text from NULL, and keep a row from being an empty line, which readers skip. */
static GString *csv_value(const Rows *rows, const Datum *datum)
{
    g_autoptr(GString) text = text_of(datum, rows->may_be_shown ? printable_or_blank : NULL);
    bool is_plain = text->len ? strcspn(text->str, "\",\r\n") == text->len && text->str[0] != ':'
                              : datum->type == DATUM_NULL && rows->column_count > 1;
    if (is_plain)
        return g_steal_pointer(&text);
    GString *quoted = g_string_new("\"");
    for (gsize i = 0; i < text->len; i++)
        g_string_append_len(quoted, text->str[i] == '"' ? "\"\"" : &text->str[i], 1 + (text->str[i] == '"'));
    return g_string_append_c(quoted, '"');
}

static void csv_row(GString *out, const Rows *rows, GString *const *values)
{
    for (guint i = 0; i < rows->column_count; i++) {
        g_string_append_len(out, values[i]->str, (gssize)values[i]->len);
        g_string_append(out, i + 1 < rows->column_count ? "," : "\r\n");
    }
}

static void csv_head(GString *out, const Rows *rows)
{
    csv_row(out, rows, (GString *const *)rows->head->pdata);
}

static void csv_end(GString *out, const Rows *rows, G_GNUC_UNUSED bool is_last)
{
    if (rows->may_be_shown)
        defuse_text(out);
}

static int append_bytes(const char *bytes, size_t size, void *text)
{
    g_string_append_len(text, bytes, (gssize)size);
    return 0;
}

/* JSON has no number for an infinity, so that is a string. */
static GString *json_value(G_GNUC_UNUSED const Rows *rows, const Datum *datum)
{
    g_autoptr(GString) text = datum->type == DATUM_NULL ? g_string_new("null") : text_of(datum, NULL);
    if (datum->type == DATUM_NULL || datum->type == DATUM_INTEGER)
        return g_steal_pointer(&text);
    bool is_number = datum->type == DATUM_REAL && isfinite(datum->real);
    if (is_number && g_ascii_strtod(text->str, NULL) == datum->real)
        return g_steal_pointer(&text);
    json_t *value = is_number ? json_real(datum->real) : json_stringn(text->str, text->len);
    GString *spelled = g_string_new(NULL);
    json_dump_callback(value, append_bytes, spelled, JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
    json_decref(value);
    return spelled;
}

static void json_row(GString *out, const Rows *rows, GString *const *values)
{
    g_string_append(out, rows->written ? ",\n  {" : "\n  {");
    for (guint i = 0; i < rows->column_count; i++) {
        g_string_append(g_string_append(out, ((const GString *)rows->head->pdata[i])->str), ": ");
        g_string_append(g_string_append(out, values[i]->str), i + 1 < rows->column_count ? ", " : "}");
    }
}

static void json_head(GString *out, G_GNUC_UNUSED const Rows *rows)
{
    g_string_append_c(out, '[');
}

static void json_end(GString *out, const Rows *rows, bool is_last)
{
    if (is_last)
        g_string_append(out, rows->written ? "\n]\n" : "]\n");
    defuse_json(out);
}

enum { TABLE, CSV, JSON };
static const Layout layouts[] = {
    [TABLE] = {"table", table_value, table_head, table_row, table_end},
    [CSV] = {"csv", csv_value, csv_head, csv_row, csv_end},
    [JSON] = {"json", json_value, json_head, json_row, json_end},
};

static void free_value(void *value)
{
    g_string_free(value, true);
}

static GString *add_value(Rows *rows, GPtrArray *values, guint column, const Datum *datum)
{
    GString *value = rows->layout->spell(rows, datum);
    guint width = rows->layout == &layouts[TABLE] ? text_width(value->str, value->len) : 0;
    if (width <= WIDEST_ALIGNED)
        rows->widths[column] = MAX(rows->widths[column], width);
    g_ptr_array_add(values, value);
    return value;
}

/* An object's keys must differ, so a name that is taken gets a number, as in SQLite's own subqueries. */
static char **distinct_keys(const char *const *columns)
{
    char **keys = g_new0(char *, g_strv_length((char **)columns) + 1);
    g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; columns[i]; i++) {
        g_autofree char *name = as_utf8(columns[i]);
        keys[i] = g_strdup(name);
        for (guint number = 1; g_hash_table_contains(taken, keys[i]); number++) {
            g_free(keys[i]);
            keys[i] = g_strdup_printf("%s:%u", name, number);
        }
        g_hash_table_add(taken, keys[i]);
    }
    return keys;
}

Rows *rows_new(const char *format, const char *const *columns, bool may_be_shown)
{
    Rows *rows = g_new0(Rows, 1);
    rows->layout = &layouts[TABLE];
    for (gsize i = 0; i < G_N_ELEMENTS(layouts); i++)
        if (g_str_equal(layouts[i].name, format))
            rows->layout = &layouts[i];
    rows->may_be_shown = may_be_shown;
    rows->column_count = g_strv_length((char **)columns);
    rows->head = g_ptr_array_new_with_free_func(free_value);
    rows->values = g_ptr_array_new_with_free_func(free_value);
    rows->widths = g_new0(guint, rows->column_count);
    g_auto(GStrv) keys = rows->layout == &layouts[JSON] ? distinct_keys(columns) : NULL;
    const char *const *names = keys ? (const char *const *)keys : columns;
    for (guint i = 0; names[i]; i++) {
        Datum name = text_datum(names[i]);
        add_value(rows, rows->head, i, &name);
    }
    return rows;
}

void rows_free(Rows *rows)
{
    if (!rows)
        return;
    g_ptr_array_unref(rows->head);
    g_ptr_array_unref(rows->values);
    g_free(rows->widths);
    g_free(rows);
}

bool rows_add(Rows *rows, const Datum *row)
{
    for (guint i = 0; i < rows->column_count; i++)
        rows->size += add_value(rows, rows->values, i, &row[i])->len + COLUMN_GAP;
    return rows->size >= PIECE_BYTES || rows->values->len >= PIECE_ROWS * rows->column_count;
}

GString *rows_take(Rows *rows, bool is_last)
{
    GString *out = g_string_new(NULL);
    if (!rows->has_begun)
        rows->layout->put_head(out, rows);
    rows->has_begun = true;
    for (guint i = 0; i < rows->values->len; i += rows->column_count, rows->written++)
        rows->layout->put_row(out, rows, (GString *const *)rows->values->pdata + i);
    g_ptr_array_set_size(rows->values, 0);
    rows->size = 0;
    rows->layout->end_piece(out, rows, is_last);
    return out;
}
