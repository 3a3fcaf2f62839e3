#include "rules/driver/overview.h"

#include "rules/support/rule.h"

enum { MAX_EXITS_SHOWN = 100 };

static const char *const phase_names[] = {"thread_local", "static", "atexit", "destructor attribute",
                                          "quick_exit"};

typedef struct {
    LockIndex *hazards; /* the exits that block some handler */
    GHashTable *shown;  /* cache: a hash of what exits_for asks, to its result */
} Exits;

static GPtrArray *find_exits(Engine *engine, const LockIndex *hazards, Ending ending, const Effect *take)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    GPtrArray *anchors = g_ptr_array_new();
    FOR_EACH_LIKE (const Effect, hazard, hazards, ending, take->subject) {
        if (anchors->len == MAX_EXITS_SHOWN)
            return anchors;
        if (lock_match(hazard->held.lock, take->subject) &&
            engine_same_program(engine, engine_programs_of(engine, hazard), take->path->programs) &&
            g_hash_table_add(seen, cause_of_hold(&hazard->held)))
            g_ptr_array_add(anchors, (void *)story_anchor(hazard));
    }
    return anchors;
}

/* Trace *: the places that can exit with the lock of the take. */
static const GPtrArray *exits_for(Engine *engine, const Exits *exits, Ending ending, const Effect *take)
{
    gpointer key =
        GSIZE_TO_POINTER(hash_mix(hash_mix(GPOINTER_TO_SIZE(take->subject), ending), take->path->programs));
    if (!g_hash_table_contains(exits->shown, key))
        g_hash_table_insert(exits->shown, key, find_exits(engine, exits->hazards, ending, take));
    return g_hash_table_lookup(exits->shown, key);
}

static void add_exits(const GPtrArray *anchors, HandlerLock *out)
{
    for (guint i = 0; i < anchors->len; i++) {
        const Trace *at = anchors->pdata[i];
        g_autofree char *name = story_name(at->function);
        story_add_step(out->exits, at->function, at->op,
                       g_strdup_printf("%s can exit while it holds the lock", name));
    }
}

static void add_locks(Engine *engine, const ExitHandler *handler, const Exits *exits, Handler *out)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const Summary *summary = engine_summary(engine, handler->bound, TRAIT_LOCKS | TRAIT_THREADS);
    FOR_EACH_EFFECT (take, summary, EFFECT_TAKE) {
        const Trace *at = trace_last_in_project(take->path);
        if (!at || (take->path->evidence & EVIDENCE_WIDE) || take->subject == engine->solver->loader ||
            !g_hash_table_add(seen, lock_name(take->subject)))
            continue;
        g_autofree char *name = lock_name(take->subject);
        HandlerLock *lock = handler_add_lock(out, name);
        lock->taken_at = story_location(at->function, at->op);
        add_exits(exits_for(engine, exits, handler_ending(handler), take), lock);
    }
}

void overview_add_handlers(Engine *engine, Results *results)
{
    g_autoptr(LockIndex) hazards = lock_index_new(engine->codebase);
    g_autoptr(GHashTable) shown = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = engine->hazards->len; i-- > 0;) {
        const Effect *hazard = engine->hazards->pdata[i];
        if (hazard->kind == EFFECT_EXIT && hold_is_intended(&hazard->held) && story_anchor(hazard) &&
            engine_blocks_handler(engine, hazard))
            lock_index_add(hazards, hazard->mode, hazard->held.lock, hazard);
    }
    for (guint i = 0; i < engine->handlers->len; i++) {
        const ExitHandler *handler = engine->handlers->pdata[i];
        const Function *where = handler->registrar ? handler->registrar : handler->code;
        const Op *op = handler->registrar ? function_site(where, handler->site) : NULL;
        g_autofree char *name = story_handler_name(handler);
        if (!function_is_project(where) || !g_hash_table_add(seen, cause_at(where, op, name)))
            continue;
        Handler *out = results_add_handler(results, name, phase_names[handler->phase]);
        out->at = story_location(where, op);
        add_locks(engine, handler, &(Exits){hazards, shown}, out);
    }
}

static char *title_of(const Effect *effect)
{
    if (effect->kind == EFFECT_EXIT)
        return g_strdup(effect->subject->function->sym->symbol.name);
    return effect->kind == EFFECT_TAKE ? lock_name(effect->subject) : story_exception_name(effect);
}

/* Adds a part for each distinct ending, exception or lock, and returns their names. */
static char *add_parts(Engine *engine, Finding *finding, const Summary *summary, EffectKind kind,
                       const char *label)
{
    g_autoptr(GPtrArray) effects = g_ptr_array_new();
    g_autoptr(GPtrArray) titles = g_ptr_array_new_with_free_func(g_free);
    FOR_EACH_EFFECT (effect, summary, kind)
        g_ptr_array_add(effects, (void *)effect);
    for (guint i = 0; kind == EFFECT_TERMINATE && i < summary->settled_count; i++)
        if (summary->settled[i]->kind == kind && !summary->settled[i]->context)
            g_ptr_array_add(effects, (void *)summary->settled[i]);
    effects_sort(effects);
    for (guint i = 0; i < effects->len; i++) {
        const Effect *effect = effects->pdata[i];
        g_autofree char *title = title_of(effect);
        if (g_ptr_array_find_with_equal_func(titles, title, g_str_equal, NULL))
            continue;
        g_ptr_array_add(titles, g_steal_pointer(&title));
        StoryPart *part = finding_add_part(finding, label, 0);
        if (kind == EFFECT_TAKE)
            story_add_take(finding, part, effect->path, effect->subject, "");
        else
            story_add_event(engine, finding, part, effect);
    }
    g_ptr_array_add(titles, NULL);
    return g_strjoinv(", ", (char **)titles->pdata);
}

static void explain(Reporter *reporter, Function *function)
{
    g_autofree char *cause = cause_at(function, NULL, "");
    Finding *finding = report(reporter, cause, &(Look){0}, 0, function, NULL);
    if (!finding)
        return;
    Engine *engine = reporter->engine;
    const Summary *summary = solver_summary(engine->solver, function);
    bool is_noexcept = function_has(function, SYMBOL_NOEXCEPT);
    g_autofree char *exits = add_parts(engine, finding, summary, EFFECT_EXIT, "exits");
    g_autofree char *throws =
        add_parts(engine, finding, summary, is_noexcept ? EFFECT_TERMINATE : EFFECT_THROW, "throws");
    g_autofree char *locks = add_parts(engine, finding, summary, EFFECT_TAKE, "locks");
    const char *throwing = is_noexcept ? "can terminate on " : "can throw ";
    finding_say(finding, NULL, "%s %s%s; %s%s; %s%s", finding->function,
                *exits ? "can exit through " : "reaches no known exit", exits,
                *throws ? throwing : "throws nothing known", throws,
                *locks ? "takes " : "takes no known lock", locks);
}

Results *overview_why(Engine *engine, const GPtrArray *functions)
{
    Reporter reporter = reporter_new(engine, NULL, "why", LEVEL_NOTE);
    for (guint i = 0; i < functions->len; i++)
        explain(&reporter, functions->pdata[i]);
    reporter_finish(&reporter);
    Results *results = results_new();
    for (guint i = 0; i < reporter.findings->len; i++)
        g_ptr_array_add(results->findings, g_steal_pointer(&reporter.findings->pdata[i]));
    reporter_clear(&reporter);
    results_sort(results);
    return results;
}
