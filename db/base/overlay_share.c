/* The file has the root, and then for each entry its path, kind, size and content. */
#include "db/base/overlay_share.h"

#include "db/base/bytes.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

static bool write_all(int descriptor, const guint8 *data, gsize size)
{
    while (size > 0) {
        ssize_t written = write(descriptor, data, size);
        if (written < 0 && errno != EINTR)
            return false;
        data += MAX(written, 0);
        size -= (gsize)MAX(written, 0);
    }
    return true;
}

static bool write_bytes(int descriptor, GBytes *bytes)
{
    return !bytes || write_all(descriptor, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
}

static int give_up(int descriptor)
{
    int error = errno;
    close(descriptor);
    errno = error;
    return -1;
}

int memory_file_new(GBytes *content)
{
    int descriptor = memfd_create("exitlint", MFD_CLOEXEC);
    if (descriptor < 0)
        return -1;
    bool is_ready = write_bytes(descriptor, content) && lseek(descriptor, 0, SEEK_SET) == 0;
    return is_ready ? descriptor : give_up(descriptor);
}

static bool write_entry(int descriptor, const char *path, const OverlayEntry *entry)
{
    g_autoptr(GByteArray) head = g_byte_array_new();
    bytes_put_string(head, path);
    bytes_put_number(head, entry->kind);
    bytes_put_number(head, entry->content ? g_bytes_get_size(entry->content) : 0);
    return write_all(descriptor, head->data, head->len) && write_bytes(descriptor, entry->content);
}

int overlay_share(const Overlay *overlay, const char *root)
{
    int descriptor = memory_file_new(NULL);
    if (descriptor < 0)
        return -1;
    g_autoptr(GByteArray) head = g_byte_array_new();
    bytes_put_string(head, root);
    bool is_written = write_all(descriptor, head->data, head->len);
    g_autoptr(GList) paths = overlay_paths(overlay);
    for (const GList *path = paths; path && is_written; path = path->next)
        is_written = write_entry(descriptor, path->data, overlay_find(overlay, path->data));
    return is_written ? descriptor : give_up(descriptor);
}

Overlay *overlay_map(int descriptor, char **root)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new_from_fd(descriptor, false, NULL);
    if (!file || g_mapped_file_get_length(file) == 0)
        return NULL;
    g_autoptr(GBytes) bytes = g_mapped_file_get_bytes(file);
    const guint8 *start = g_bytes_get_data(bytes, NULL);
    Reader reader = {start, start + g_bytes_get_size(bytes), false};
    *root = g_strdup(reader_string(&reader));
    g_autoptr(Overlay) overlay = overlay_new();
    while (reader.at < reader.end) {
        const char *path = reader_string(&reader);
        OverlayEntry entry = {reader_index(&reader, OVERLAY_ABSENT + 1), NULL};
        guint64 size = reader_number(&reader);
        if (reader.failed || size > (guint64)(reader.end - reader.at))
            return NULL;
        if (entry.kind != OVERLAY_ABSENT)
            entry.content = g_bytes_new_from_bytes(bytes, (gsize)(reader.at - start), size);
        reader.at += size;
        overlay_put(overlay, path, entry);
    }
    return g_steal_pointer(&overlay);
}
