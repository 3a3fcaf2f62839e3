#include "analyzer/extract/worker/pch/pinned.h"

void pinned_add(GArray *pinned, Parse *scan)
{
    g_autoptr(GRegex) pragma = g_regex_new("pragma[ \\t]+once", G_REGEX_RAW, 0, NULL);
    for (guint i = 0; i < scan->files->len; i++) {
        SourceFile *file = scan->files->pdata[i];
        if (file->is_toolchain || file->is_generated || g_str_equal(file->real, scan->request->source))
            continue;
        const char *text = file_text(scan, file);
        if (g_regex_match_full(pragma, text, (gssize)file->size, 0, 0, NULL, NULL))
            g_array_append_val(pinned, ((Input){file->real, file->hash}));
    }
}

Parse *pinned_parse(const GArray *pinned, Session *session, const Request *request, ParseMode mode)
{
    g_autoptr(GPtrArray) contents = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GArray) files = g_array_new(false, false, sizeof(MemoryFile));
    for (guint i = 0; i < pinned->len; i++) {
        const char *path = g_array_index(pinned, Input, i).path;
        char *text = NULL;
        gsize size = 0;
        if (!g_file_get_contents(path, &text, &size, NULL))
            continue;
        g_ptr_array_add(contents, text);
        g_array_append_val(files, ((MemoryFile){path, text, size}));
    }
    return parse_new(session, request, mode, files);
}
