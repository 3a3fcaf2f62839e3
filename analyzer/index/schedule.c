#include "analyzer/index/schedule.h"

#include "analyzer/index/pch_cache.h"
#include "analyzer/index/pool.h"
#include "db/base/paths.h"

#include <sched.h>

#define DEFAULT_UNIT_SECONDS 600
#define DEFAULT_UNIT_MEGABYTES 8192
#define DEFAULT_CACHE_MEGABYTES 2048
#define MIN_GROUP 3 /* fewer units cannot gain from a new precompiled header what their scans cost */
#define MAX_REFUSALS 2
#define UNITS_PER_REFUSAL 16 /* a header for many units is not given up for the first few */

typedef struct {
    Unit *unit;
    Group *group; /* NULL unless it is to be scanned */
    GByteArray *scan;
    GArray *order; /* from the scan */
    PchChoice choice;
} Task;

typedef struct {
    Group *group;
    Node *node;
} Build;

typedef struct {
    const Indexing *indexing;
    Pool *pool;
    PchCache *cache;              /* NULL with --no-pch */
    GQueue scans, builds, parses; /* what has not been started: Task *, Build * and Task * */
    GPtrArray *owned;
    guint done, total;
    gint64 clock;
} Schedule;

double lap(gint64 *start)
{
    gint64 before = *start;
    *start = g_get_monotonic_time();
    return (double)(*start - before) / G_USEC_PER_SEC;
}

static bool submit(Schedule *schedule, Request request, const Flags *flags, Node *header, void *tag,
                   GError **error)
{
    g_autofree char *header_path = header ? pch_cache_path(schedule->cache, header) : NULL;
    request.root = schedule->indexing->root;
    request.language = language_text(flags->language);
    request.arguments = flags->arguments;
    request.forced = flags->forced;
    request.link = flags->link;
    request.header = header_path;
    request.known_errors = header ? pch_cache_known_errors(schedule->cache) : NULL;
    return pool_submit(schedule->pool, &request, tag, error);
}

static Node *usable_node(Node *node)
{
    while (node && node->state == NODE_UNUSABLE)
        node = node->fallback;
    return node;
}

static Build *take_build(Schedule *schedule)
{
    Build *build = NULL;
    while ((build = g_queue_pop_head(&schedule->builds)) && !pch_cache_has_room(schedule->cache))
        build->node->state = NODE_UNUSABLE;
    return build;
}

static Task *take_parse(Schedule *schedule)
{
    for (GList *link = schedule->parses.head; link; link = link->next) {
        Task *task = link->data;
        task->choice.node = usable_node(task->choice.node);
        if (!task->choice.node || task->choice.node->state == NODE_READY) {
            g_queue_delete_link(&schedule->parses, link);
            return task;
        }
    }
    return NULL;
}

static bool start_task(Schedule *schedule, JobKind kind, Task *task, GError **error)
{
    Request request = {
        .kind = kind, .source = task->unit->source, .meaning = task->choice.meaning, .order = task->order};
    return submit(schedule, request, task->unit->flags, task->choice.node, task, error);
}

static bool start_build(Schedule *schedule, Build *build, GError **error)
{
    g_autofree char *path = pch_cache_path(schedule->cache, build->node);
    const PchChoice *model = build->node->model;
    Request request = {.kind = JOB_PRECOMPILE,
                       .source = model->source,
                       .meaning = model->meaning,
                       .output = path,
                       .includes = build->node->includes};
    build->node->state = NODE_BUILDING;
    return submit(schedule, request, model->flags, NULL, build, error);
}

/* Scans go first, then precompiled headers, then parses. */
static bool fill_pool(Schedule *schedule, GError **error)
{
    bool is_ok = true;
    while (is_ok && pool_has_room(schedule->pool)) {
        Task *task;
        Build *build;
        if ((task = g_queue_pop_head(&schedule->scans)))
            is_ok = start_task(schedule, JOB_SCAN, task, error);
        else if ((build = take_build(schedule)))
            is_ok = start_build(schedule, build, error);
        else if ((task = take_parse(schedule)))
            is_ok = start_task(schedule, JOB_PARSE, task, error);
        else
            break;
    }
    return is_ok;
}

static void finish_build(Schedule *schedule, Build *build, const Reply *reply)
{
    if (*reply->failure) {
        build->node->state = NODE_UNUSABLE;
        if (plan_retry(build->node))
            g_queue_push_head(&schedule->builds, build);
        return;
    }
    pch_cache_add(schedule->cache, build->group, build->node, &(Parsed){reply->inputs, reply->records});
    schedule->indexing->report->pch_built++;
}

static void judge_node(Schedule *schedule, Node *node, const JobResult *result)
{
    node->uses += result->reply.used_header;
    node->refusals += result->reply.blames_header || result->is_lost;
    if (node->refusals >= MAX(MAX_REFUSALS, node->unit_count / UNITS_PER_REFUSAL) &&
        node->refusals > node->uses)
        pch_cache_drop(schedule->cache, node);
}

static void store_parse(const Indexing *indexing, const Task *task, const Reply *reply)
{
    indexing->report->parsed++;
    if (*reply->failure) {
        for (const Unit *unit = task->unit; unit; unit = unit->twin)
            store_set_problem(indexing->store, unit->row, STATE_FAILED, reply->failure);
        return;
    }
    const Node *node = reply->used_header ? task->choice.node : NULL;
    indexing->report->with_pch += node != NULL;
    const char *cause = task->unit->flags->trouble ? task->unit->flags->trouble : reply->cause;
    for (const Unit *unit = task->unit; unit; unit = unit->twin)
        store_set_facts(indexing->store, unit->row, node ? node->row : NULL,
                        &(Parsed){reply->inputs, reply->records}, *cause ? cause : NULL);
}

static void finish_parse(Schedule *schedule, Task *task, const JobResult *result)
{
    if (task->choice.node)
        judge_node(schedule, task->choice.node, result);
    if (task->choice.node && result->is_lost) {
        task->choice.node = NULL;
        g_queue_push_head(&schedule->parses, task);
        return;
    }
    if (task->group && result->reply.errors)
        pch_cache_learn_errors(schedule->cache, result->reply.errors);
    store_parse(schedule->indexing, task, &result->reply);
    const IndexOptions *options = schedule->indexing->options;
    if (options->progress)
        options->progress(++schedule->done, schedule->total, task->unit->path, options->data);
}

static void finish_job(Schedule *schedule, JobResult *result)
{
    IndexReport *report = schedule->indexing->report;
    double *seconds[] = {[JOB_PARSE] = &report->parse_seconds,
                         [JOB_SCAN] = &report->scan_seconds,
                         [JOB_PRECOMPILE] = &report->pch_seconds};
    *seconds[result->kind] += (double)result->reply.parse_microseconds / G_USEC_PER_SEC;
    report->extract_seconds += (double)result->reply.extract_microseconds / G_USEC_PER_SEC;
    if (result->kind == JOB_PARSE)
        finish_parse(schedule, result->tag, result);
    else if (result->kind == JOB_PRECOMPILE)
        finish_build(schedule, result->tag, &result->reply);
    else if (!*result->reply.failure)
        ((Task *)result->tag)->scan = g_steal_pointer(&result->raw);
}

static bool has_time(const Schedule *schedule)
{
    return g_get_monotonic_time() < schedule->indexing->deadline;
}

/* Runs until the queues are empty and the workers idle, or the time is up. */
static bool drain(Schedule *schedule, GError **error)
{
    const Indexing *indexing = schedule->indexing;
    while (has_time(schedule)) {
        if (!fill_pool(schedule, error))
            return false;
        if (pool_is_idle(schedule->pool))
            break;
        g_auto(JobResult) result = {0};
        if (!pool_wait(schedule->pool, indexing->deadline, &result, error))
            return false;
        indexing->report->wait_seconds += lap(&schedule->clock);
        if (result.tag)
            finish_job(schedule, &result);
        if (!store_commit(indexing->store, error))
            return false;
        indexing->report->store_seconds += lap(&schedule->clock);
    }
    return true;
}

/* In the order of the tasks, not of the workers' answers, so that the plan is the same for every -j. */
static void add_to_plan(Task *task)
{
    Reply reply = {0};
    if (task->group && task->scan && reply_decode(task->scan, &reply)) {
        task->choice = (PchChoice){NULL, task->unit->source, task->unit->flags, reply.meaning};
        task->order = g_steal_pointer(&reply.order);
        plan_add_unit(task->group->plan, reply.headers, &task->choice);
    }
    reply_clear(&reply);
    g_clear_pointer(&task->scan, g_byte_array_unref);
}

static void plan_builds(Schedule *schedule, Group *group, bool may_build)
{
    const GPtrArray *nodes = plan_nodes(group->plan);
    guint first = nodes->len;
    plan_choose(group->plan, may_build);
    for (guint i = first; i < nodes->len; i++) {
        Build *build = g_new(Build, 1);
        *build = (Build){group, nodes->pdata[i]};
        g_ptr_array_add(schedule->owned, build);
        g_queue_push_tail(&schedule->builds, build);
    }
}

static bool run_wave(Schedule *schedule, Task *tasks, guint count, bool may_build, GError **error)
{
    for (guint i = 0; i < count; i++) {
        const Group *group = tasks[i].group;
        if (group && ((may_build && group->unit_count >= MIN_GROUP) || plan_nodes(group->plan)->len > 0))
            g_queue_push_tail(&schedule->scans, &tasks[i]);
    }
    bool is_ok = drain(schedule, error);
    for (guint i = 0; i < count; i++) {
        add_to_plan(&tasks[i]);
        g_queue_push_tail(&schedule->parses, &tasks[i]);
    }
    const GPtrArray *groups = schedule->cache ? pch_cache_groups(schedule->cache) : NULL;
    for (guint i = 0; groups && i < groups->len; i++)
        plan_builds(schedule, groups->pdata[i], may_build);
    schedule->indexing->report->plan_seconds += lap(&schedule->clock);
    return is_ok && drain(schedule, error);
}

/* Planning for all units at once is fastest in the end, but yields nothing for a while. Under a time budget
 * the units go in growing waves, and the first wave waits for no new header: a budget that is shorter than
 * precompiling still gets those units done. */
static bool run_waves(Schedule *schedule, Task *tasks, guint jobs, GError **error)
{
    bool has_budget = schedule->indexing->options->budget_seconds > 0;
    guint size = has_budget ? jobs : schedule->total;
    for (guint first = 0; first < schedule->total && has_time(schedule); size = MIN(4 * size, 16 * jobs)) {
        guint count = MIN(size, schedule->total - first);
        if (!run_wave(schedule, tasks + first, count, !has_budget || first > 0, error))
            return false;
        first += count;
    }
    return true;
}

/* C is so quick to parse that a scan would cost most of what a precompiled header saves. */
static Task *list_tasks(const GPtrArray *units, PchCache *cache)
{
    Task *tasks = g_new0(Task, units->len);
    for (guint i = 0; i < units->len; i++) {
        tasks[i].unit = units->pdata[i];
        if (cache && tasks[i].unit->flags->language == LANGUAGE_CXX && !tasks[i].unit->flags->link) {
            tasks[i].group = pch_cache_group(cache, tasks[i].unit->flags);
            tasks[i].group->unit_count++;
        }
    }
    return tasks;
}

static guint or_default(guint value, guint fallback)
{
    return value ? value : fallback;
}

/* Those that this process may run on, which in a container can be few of the machine's. */
static guint processor_count(void)
{
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (guint)CPU_COUNT(&allowed)
                                                               : g_get_num_processors();
}

bool schedule_run(const Indexing *indexing, const GPtrArray *units, GError **error)
{
    const IndexOptions *options = indexing->options;
    PoolOptions limits = {options->worker,
                          MIN(units->len, or_default(options->jobs, processor_count())),
                          or_default(options->unit_seconds, DEFAULT_UNIT_SECONDS),
                          or_default(options->unit_megabytes, DEFAULT_UNIT_MEGABYTES),
                          indexing->root,
                          options->overlay};
    g_autoptr(PchCache) cache =
        options->no_pch ? NULL
                        : pch_cache_open(indexing->store, indexing->changes, indexing->root,
                                         or_default(options->cache_megabytes, DEFAULT_CACHE_MEGABYTES));
    g_autoptr(Pool) pool = pool_new(&limits);
    g_autoptr(GPtrArray) owned = g_ptr_array_new_with_free_func(g_free);
    g_autofree Task *tasks = list_tasks(units, cache);
    Schedule schedule = {.indexing = indexing,
                         .pool = pool,
                         .cache = cache,
                         .owned = owned,
                         .total = units->len,
                         .clock = g_get_monotonic_time()};
    pch_cache_sweep(indexing->store);
    if (options->progress)
        options->progress(0, units->len, ((const Unit *)units->pdata[0])->path, options->data);
    bool is_ok = run_waves(&schedule, tasks, limits.count, error);
    for (guint i = 0; i < units->len; i++)
        g_clear_pointer(&tasks[i].order, g_array_unref);
    g_queue_clear(&schedule.scans);
    g_queue_clear(&schedule.builds);
    g_queue_clear(&schedule.parses);
    return is_ok;
}
