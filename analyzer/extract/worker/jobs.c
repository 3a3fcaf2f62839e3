#include "analyzer/extract/worker/jobs.h"

#include "analyzer/extract/extract.h"
#include "analyzer/extract/worker/inputs.h"
#include "analyzer/extract/worker/pch/order.h"
#include "analyzer/extract/worker/pch/pinned.h"
#include "analyzer/extract/worker/pch/rivals.h"
#include "analyzer/extract/worker/pch/summary.h"
#include "db/base/paths.h"

#include <time.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Extraction, extraction_free)

typedef struct {
    Session *session;
    const Request *request;
    guint64 started, extracting; /* processor microseconds */
    guint64 suspect;             /* an error that the precompiled header may have caused, or 0 */
    bool blames_header;
} Job;

static guint64 processor_microseconds(void)
{
    struct timespec time = {0};
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
    return (guint64)time.tv_sec * G_USEC_PER_SEC + (guint64)time.tv_nsec / 1000;
}

static GByteArray *finish(const Job *job, Reply reply)
{
    reply.blames_header = job->blames_header;
    reply.extract_microseconds = job->extracting;
    reply.parse_microseconds = processor_microseconds() - job->started - reply.extract_microseconds;
    return reply_encode(&reply);
}

static char *stored_path(const char *path, void *data)
{
    const Job *job = data;
    return path_stored(job->request->root, session_real_path(job->session, path));
}

static Extraction *extract(Job *job, const Parse *parse, const char *name, const GArray *covered)
{
    guint64 started = processor_microseconds();
    ExtractOptions options = {.stored_path = stored_path,
                              .data = job,
                              .name = name,
                              .covered = covered ? (const guint64 *)covered->data : NULL,
                              .covered_count = covered ? covered->len : 0,
                              .is_c = g_str_equal(job->request->language, "c")};
    for (guint i = 0; i < job->request->arguments->len; i++)
        options.has_openmp |= g_str_has_prefix(job->request->arguments->pdata[i], "-D_OPENMP=");
    Extraction *extraction = extract_unit(parse->unit, &options);
    job->extracting += processor_microseconds() - started;
    return extraction;
}

static GByteArray *refuse(const Job *job)
{
    g_autoptr(GString) text = g_string_new("libclang cannot parse it with these flags: -x ");
    g_string_append(text, job->request->language);
    for (guint i = 0; i < job->request->arguments->len; i++)
        g_string_append_printf(text, " %s", (const char *)job->request->arguments->pdata[i]);
    return finish(job, (Reply){.failure = text->str});
}

static GByteArray *parse_alone(Job *job)
{
    g_autoptr(Parse) parse = parse_new(job->session, job->request, PARSE_ALONE, NULL);
    if (!parse)
        return refuse(job);
    g_auto(Errors) errors = errors_collect(parse, NULL);
    g_autoptr(GArray) inputs = inputs_collect(parse, NULL);
    g_autofree char *name = stored_path(job->request->source, job);
    g_autoptr(Extraction) extraction = extract(job, parse, name, NULL);
    job->blames_header |= job->suspect && !hashes_contain(errors.hashes, job->suspect);
    return finish(job, (Reply){.cause = errors.cause,
                               .inputs = inputs,
                               .records = extraction->records,
                               .errors = errors.hashes});
}

/* An error that no parse without a precompiled header has had may be the header's doing. */
static bool has_new_error(Job *job, const Errors *errors)
{
    for (guint i = 0; i < errors->hashes->len && !job->suspect; i++)
        if (!hashes_contain(job->request->known_errors, g_array_index(errors->hashes, guint64, i)))
            job->suspect = g_array_index(errors->hashes, guint64, i);
    return job->suspect != 0;
}

static GByteArray *blame_header(Job *job)
{
    job->blames_header = true;
    return NULL;
}

/* Where a unit has folders of its own, only a scan of it looks in them for the precompiled files. */
static GByteArray *finish_with_header(const Job *job, Parse *parse, const PchSummary *summary, Reply reply)
{
    const Request *request = job->request;
    g_autoptr(Parse) scan = summary_has_other_folders(summary, request->arguments)
                                ? parse_new(job->session, request, PARSE_SCAN, NULL)
                                : NULL;
    g_autoptr(GArray) own = inputs_collect(parse, summary->inputs);
    g_autoptr(GArray) all = scan ? inputs_collect(scan, own) : NULL;
    reply.inputs = all ? all : own;
    return finish(job, reply);
}

/* NULL if the unit has to be parsed alone. */
static GByteArray *parse_with_header(Job *job)
{
    g_auto(PchSummary) summary = {0};
    if (!summary_read(job->request->header, &summary))
        return blame_header(job);
    if (has_new_error(job, &summary.errors))
        return NULL;
    Request request = *job->request;
    g_autoptr(GPtrArray) flags = request.arguments = summary_flags_for(&summary, request.arguments);
    g_autoptr(Parse) parse = pinned_parse(summary.pinned, job->session, &request, PARSE_WITH_HEADER);
    if (!parse || meaning_add(summary.meaning, parse) != request.meaning ||
        pending_is_supplied(summary.pending, parse))
        return blame_header(job);
    g_auto(Errors) errors = errors_collect(parse, &summary.errors);
    if (has_new_error(job, &errors))
        return NULL;
    if (rivals_change_lookup(summary.names, parse, request.order, errors.hashes->len > 0))
        return blame_header(job);
    g_autofree char *name = stored_path(request.source, job);
    g_autoptr(Extraction) extraction = extract(job, parse, name, summary.covered);
    if (extraction->needs_all_declarations)
        return NULL;
    return finish_with_header(
        job, parse, &summary,
        (Reply){.cause = errors.cause, .used_header = true, .records = extraction->records});
}

static GByteArray *scan(const Job *job)
{
    g_autoptr(Parse) parse = parse_new(job->session, job->request, PARSE_SCAN, NULL);
    if (!parse)
        return refuse(job);
    g_autoptr(Meaning) meaning = meaning_new();
    guint64 digest = meaning_add(meaning, parse);
    g_autoptr(GArray) headers = meaning_headers(meaning);
    g_autoptr(Order) order = order_new(parse);
    return finish(job, (Reply){.meaning = digest, .headers = headers, .order = order_segments(order)});
}

/* A scan shows at little cost whether the header would change the meaning of the unit that it is modelled on.
 */
static bool suits_model(const Job *job, GArray *pinned)
{
    g_autoptr(Parse) parse = parse_new(job->session, job->request, PARSE_SCAN, NULL);
    g_autoptr(Meaning) meaning = meaning_new();
    if (!parse || meaning_add(meaning, parse) != job->request->meaning)
        return false;
    pinned_add(pinned, parse);
    return true;
}

static GByteArray *precompile(Job *job)
{
    const Request *request = job->request;
    g_auto(PchSummary)
        summary = {.pinned = g_array_new(false, false, sizeof(Input)), .meaning = meaning_new()};
    if (!suits_model(job, summary.pinned))
        return refuse(job);
    g_autoptr(Parse) parse = pinned_parse(summary.pinned, job->session, request, PARSE_PRECOMPILE);
    g_autofree char *binary = g_strconcat(request->output, PCH_BINARY, NULL);
    if (!parse ||
        clang_saveTranslationUnit(parse->unit, binary, CXSaveTranslationUnit_None) != CXSaveError_None)
        return refuse(job);

    g_autofree char *name =
        g_strdup_printf("<header %" G_GINT64_MODIFIER "x>", meaning_add(summary.meaning, parse));
    g_autoptr(Extraction) extraction = extract(job, parse, name, NULL);
    summary.covered = g_array_ref(extraction->covered);
    summary.pending = pending_find(extraction->records);
    summary.errors = errors_collect(parse, NULL);
    summary.inputs = inputs_collect(parse, NULL);
    summary.names = rivals_gather(parse);
    summary_take_flags(&summary, request);
    if (!summary.names || meaning_is_open(summary.meaning) || extraction->needs_all_declarations ||
        pending_has_failed(parse) || !summary_write(request->output, &summary))
        return refuse(job);
    return finish(job, (Reply){.inputs = summary.inputs, .records = extraction->records});
}

GByteArray *job_run(Session *session, const Request *request)
{
    Job job = {.session = session, .request = request, .started = processor_microseconds()};
    if (request->kind == JOB_SCAN)
        return scan(&job);
    if (request->kind == JOB_PRECOMPILE)
        return precompile(&job);
    GByteArray *reply = *request->header ? parse_with_header(&job) : NULL;
    return reply ? reply : parse_alone(&job);
}
