#include "analyzer/index/protocol.h"

#include "db/facts/facts.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>

#define MAX_MESSAGE (1U << 30)

guint64 worker_identity(void)
{
    return FACTS_VERSION +
#include "analyzer/index/identity.inc"
        ;
}

bool is_own_macro_flag(const char *flag)
{
    return (g_str_has_prefix(flag, "-D") || g_str_has_prefix(flag, "-U")) && g_ascii_isalpha(flag[2]);
}

bool is_own_folder_flag(const char *flag)
{
    return (g_str_has_prefix(flag, "-I/") || g_str_has_prefix(flag, "-iquote/")) &&
           !strstr(flag, "/usr/include") && !strstr(flag, "/c++/") && !strstr(flag, "/lib/clang/") &&
           !strstr(flag, "/lib/gcc/") && !strstr(flag, "/usr/lib/");
}

static bool send_all(int socket, const void *data, gsize size)
{
    for (const char *at = data; size > 0;) {
        ssize_t sent = send(socket, at, size, MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR)
            return false;
        at += MAX(sent, 0);
        size -= (gsize)MAX(sent, 0);
    }
    return true;
}

static bool receive_all(int socket, void *data, gsize size)
{
    for (char *at = data; size > 0;) {
        ssize_t received = recv(socket, at, size, 0);
        if (received == 0 || (received < 0 && errno != EINTR))
            return false;
        at += MAX(received, 0);
        size -= (gsize)MAX(received, 0);
    }
    return true;
}

bool message_send(int socket, const GByteArray *message)
{
    return send_all(socket, &message->len, sizeof message->len) &&
           send_all(socket, message->data, message->len);
}

GByteArray *message_receive(int socket)
{
    guint size = 0;
    if (!receive_all(socket, &size, sizeof size) || size > MAX_MESSAGE)
        return NULL;
    g_autoptr(GByteArray) message = g_byte_array_set_size(g_byte_array_sized_new(size + 1), size);
    return receive_all(socket, message->data, size) ? g_steal_pointer(&message) : NULL;
}

static guint put_count(GByteArray *bytes, const GArray *array)
{
    bytes_put_number(bytes, array ? array->len : 0);
    return array ? array->len : 0;
}

static GArray *read_array(Reader *reader, guint element_size)
{
    return g_array_set_size(g_array_new(false, true, element_size), reader_count(reader));
}

void put_block(GByteArray *bytes, const void *data, gsize size)
{
    bytes_put_number(bytes, size);
    g_byte_array_append(bytes, data, (guint)size);
}

const void *read_block(Reader *reader, gsize *size)
{
    *size = reader_number(reader);
    if (*size > (gsize)(reader->end - reader->at)) {
        reader->failed = true;
        *size = 0;
    }
    reader->at += *size;
    return reader->at - *size;
}

void put_hashes(GByteArray *bytes, const GArray *hashes)
{
    for (guint i = 0, count = put_count(bytes, hashes); i < count; i++)
        bytes_put_key(bytes, g_array_index(hashes, guint64, i));
}

GArray *read_hashes(Reader *reader)
{
    GArray *hashes = read_array(reader, sizeof(guint64));
    for (guint i = 0; i < hashes->len; i++)
        g_array_index(hashes, guint64, i) = reader_key(reader);
    return hashes;
}

static int compare_hashes(const void *a, const void *b)
{
    guint64 left = *(const guint64 *)a;
    guint64 right = *(const guint64 *)b;
    return (left > right) - (left < right);
}

void hashes_sort(GArray *hashes)
{
    g_array_sort(hashes, compare_hashes);
}

bool sorted_hashes_contain(const GArray *hashes, guint64 hash)
{
    return g_array_binary_search((GArray *)hashes, &hash, compare_hashes, NULL);
}

bool hashes_contain(const GArray *hashes, guint64 hash)
{
    for (guint i = 0; i < hashes->len; i++)
        if (g_array_index(hashes, guint64, i) == hash)
            return true;
    return false;
}

void put_inputs(GByteArray *bytes, const GArray *inputs)
{
    for (guint i = 0, count = put_count(bytes, inputs); i < count; i++) {
        bytes_put_string(bytes, g_array_index(inputs, Input, i).path);
        bytes_put_key(bytes, g_array_index(inputs, Input, i).hash);
    }
}

GArray *read_inputs(Reader *reader)
{
    GArray *inputs = read_array(reader, sizeof(Input));
    for (guint i = 0; i < inputs->len; i++) {
        g_array_index(inputs, Input, i).path = reader_string(reader);
        g_array_index(inputs, Input, i).hash = reader_key(reader);
    }
    return inputs;
}

static void put_segments(GByteArray *bytes, const GArray *segments)
{
    put_block(bytes, segments ? segments->data : NULL, segments ? segments->len * sizeof(Segment) : 0);
}

static GArray *read_segments(Reader *reader)
{
    gsize size = 0;
    const void *data = read_block(reader, &size);
    return g_array_append_vals(g_array_new(false, false, sizeof(Segment)), data,
                               (guint)(size / sizeof(Segment)));
}

void put_words(GByteArray *bytes, const GPtrArray *words)
{
    bytes_put_number(bytes, words->len);
    for (guint i = 0; i < words->len; i++)
        bytes_put_string(bytes, words->pdata[i]);
}

GPtrArray *read_words(Reader *reader)
{
    GPtrArray *words = g_ptr_array_new();
    for (guint count = reader_count(reader); count > 0; count--)
        g_ptr_array_add(words, (char *)reader_string(reader));
    return words;
}

GByteArray *request_encode(const Request *request)
{
    GByteArray *bytes = g_byte_array_new();
    bytes_put_number(bytes, request->kind);
    bytes_put_string(bytes, request->root);
    bytes_put_string(bytes, request->source);
    bytes_put_string(bytes, request->link);
    bytes_put_string(bytes, request->language);
    put_words(bytes, request->arguments);
    put_words(bytes, request->forced);
    bytes_put_string(bytes, request->header);
    bytes_put_string(bytes, request->output);
    bytes_put_string(bytes, request->includes);
    bytes_put_key(bytes, request->meaning);
    put_segments(bytes, request->order);
    put_hashes(bytes, request->known_errors);
    return bytes;
}

bool request_decode(const GByteArray *message, Request *request)
{
    Reader reader = {message->data, message->data + message->len, false};
    request->kind = reader_index(&reader, JOB_PRECOMPILE + 1);
    request->root = reader_string(&reader);
    request->source = reader_string(&reader);
    request->link = reader_string(&reader);
    request->language = reader_string(&reader);
    request->arguments = read_words(&reader);
    request->forced = read_words(&reader);
    request->header = reader_string(&reader);
    request->output = reader_string(&reader);
    request->includes = reader_string(&reader);
    request->meaning = reader_key(&reader);
    request->order = read_segments(&reader);
    request->known_errors = read_hashes(&reader);
    return !reader.failed;
}

void request_clear(Request *request)
{
    g_clear_pointer(&request->arguments, g_ptr_array_unref);
    g_clear_pointer(&request->forced, g_ptr_array_unref);
    g_clear_pointer(&request->order, g_array_unref);
    g_clear_pointer(&request->known_errors, g_array_unref);
}

static void put_records(GByteArray *bytes, const GArray *records)
{
    for (guint i = 0, count = put_count(bytes, records); i < count; i++) {
        const Record *record = &g_array_index(records, Record, i);
        bytes_put_number(bytes, record->kind);
        bytes_put_key(bytes, record->key);
        put_block(bytes, record->data, record->size);
    }
}

static GArray *read_records(Reader *reader)
{
    GArray *records = read_array(reader, sizeof(Record));
    for (guint i = 0; i < records->len; i++) {
        Record *record = &g_array_index(records, Record, i);
        gsize size = 0;
        record->kind = reader_index(reader, RECORD_BODY + 1);
        record->key = reader_key(reader);
        record->data = read_block(reader, &size);
        record->size = (guint32)size;
        record->hash = record_hash(record->kind, record->key, record->data, size);
    }
    return records;
}

GByteArray *reply_encode(const Reply *reply)
{
    GByteArray *bytes = g_byte_array_new();
    bytes_put_string(bytes, reply->failure);
    bytes_put_string(bytes, reply->cause);
    bytes_put_number(bytes, reply->used_header);
    bytes_put_number(bytes, reply->blames_header);
    put_inputs(bytes, reply->inputs);
    put_records(bytes, reply->records);
    put_hashes(bytes, reply->errors);
    bytes_put_key(bytes, reply->meaning);
    for (guint i = 0, count = put_count(bytes, reply->headers); i < count; i++) {
        const ScannedHeader *header = &g_array_index(reply->headers, ScannedHeader, i);
        bytes_put_key(bytes, header->identity);
        bytes_put_number(bytes, header->weight);
        bytes_put_string(bytes, header->directive);
    }
    put_segments(bytes, reply->order);
    bytes_put_number(bytes, reply->parse_microseconds);
    bytes_put_number(bytes, reply->extract_microseconds);
    return bytes;
}

bool reply_decode(const GByteArray *message, Reply *reply)
{
    Reader reader = {message->data, message->data + message->len, false};
    reply->failure = reader_string(&reader);
    reply->cause = reader_string(&reader);
    reply->used_header = reader_number(&reader);
    reply->blames_header = reader_number(&reader);
    reply->inputs = read_inputs(&reader);
    reply->records = read_records(&reader);
    reply->errors = read_hashes(&reader);
    reply->meaning = reader_key(&reader);
    reply->headers = read_array(&reader, sizeof(ScannedHeader));
    for (guint i = 0; i < reply->headers->len; i++) {
        ScannedHeader *header = &g_array_index(reply->headers, ScannedHeader, i);
        header->identity = reader_key(&reader);
        header->weight = (guint32)reader_number(&reader);
        header->directive = reader_string(&reader);
    }
    reply->order = read_segments(&reader);
    reply->parse_microseconds = reader_number(&reader);
    reply->extract_microseconds = reader_number(&reader);
    return !reader.failed;
}

void reply_clear(Reply *reply)
{
    g_clear_pointer(&reply->inputs, g_array_unref);
    g_clear_pointer(&reply->records, g_array_unref);
    g_clear_pointer(&reply->errors, g_array_unref);
    g_clear_pointer(&reply->order, g_array_unref);
    g_clear_pointer(&reply->headers, g_array_unref);
}
