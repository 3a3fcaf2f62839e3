#include "rules/engine/handles/life.h"

#include "rules/engine/graph/classes.h"
#include "rules/engine/graph/initial.h"

#include <string.h>

static bool is_member(const Walk *walk)
{
    return walk->keeper->symbol.kind == SYMBOL_FIELD;
}

static const Term *keeper_place(const Walk *walk)
{
    return is_member(walk) ? term_field(walk->terms, term_parameter(walk->terms, 0), walk->keeper)
                           : term_global(walk->terms, walk->keeper);
}

static void stage_free(gpointer data)
{
    g_ptr_array_unref(((Stage *)data)->stoppers);
    g_free(data);
}

static void add_stage(Life *life, Stage stage, Function *from)
{
    for (guint i = 0; i < life->stages->len; i++) {
        const Stage *known = life->stages->pdata[i];
        if (known->handle.state == stage.handle.state && known->is_guessed <= stage.is_guessed &&
            (!known->thrown || stage.thrown) && memcmp(known->flags, stage.flags, sizeof stage.flags) == 0)
            return;
    }
    if (life->stages->len == MAX_STAGES) {
        function_note_loss(from, LOSS_HANDLES);
        return;
    }
    stage.handle.turns = NULL;
    stage.stoppers = g_ptr_array_new();
    g_ptr_array_add(life->stages, g_memdup2(&stage, sizeof stage));
}

static Way *way_at(Walk *walk, const Stage *stage)
{
    Way *way = way_new(walk);
    if (stage)
        way_set_handle(walk, way, stage->handle);
    for (guint i = 0; stage && i < walk->flag_count; i++) {
        gint64 number;
        if (range_is_single(stage->flags[i], &number))
            state_store(&walk->memory, &way->state, walk->flags[i], term_constant(walk->terms, number));
        else if (stage->flags[i])
            state_constrain(&way->state, term_content(walk->terms, TERM_INITIAL, walk->flags[i]),
                            stage->flags[i]);
    }
    return way;
}

static bool is_running(const Stage *stage)
{
    return stage && stage->handle.state == HANDLE_JOINABLE;
}

/* A thread that loses sight of its handle, as in a callback, is not taken to let go of it. */
static void note_role(const Walk *walk, Stage *from, Entry *entry, const Way *way)
{
    const Handle *handle = way_handle(way, keeper_place(walk));
    bool is_given_out = way->state.returned && handle_place(way->state.returned) == keeper_place(walk);
    bool is_stopped = handle ? handle->state != HANDLE_JOINABLE || is_given_out : entry->kind != ENTRY_THREAD;
    if (from && is_running(from) && is_stopped && !g_ptr_array_find(from->stoppers, entry, NULL))
        g_ptr_array_add(from->stoppers, entry);
    entry->stops |= is_running(from) && is_stopped;
    entry->runs_through |=
        from && from->handle.state == HANDLE_EMPTY && handle && handle->state == HANDLE_IDLE;
    entry->adopts |= !handle && !is_running(from);
}

static void note_outcome(Life *life, Stage *from, Entry *entry, const Way *way)
{
    Walk *walk = life->walk;
    const Handle *handle = way_handle(way, keeper_place(walk));
    if (!way->thrown)
        note_role(walk, from, entry, way);
    if (!handle || entry->kind == ENTRY_END || (way->thrown && handle->state != HANDLE_JOINABLE))
        return;
    Stage stage = {.earlier = from,
                   .entry = entry,
                   .handle = *handle,
                   .starter = entry->function,
                   .is_guessed = from && from->is_guessed};
    if (is_running(&stage) && is_running(from) && handle->start == from->handle.start) {
        stage.starter = from->starter;
        stage.thrown = from->thrown;
        stage.change = way->change;
        stage.change.function = entry->function;
        stage.change.is_thread = entry->kind == ENTRY_THREAD;
        stage.is_guessed |= (!way->thrown && way_is_guessed(way)) || entry->kind == ENTRY_CALLBACK;
    } else if (is_running(&stage)) {
        entry->starts = true;
    }
    stage.thrown = way->thrown ? way->thrown : stage.thrown;
    for (guint i = 0; i < walk->flag_count; i++)
        stage.flags[i] = way_flag(walk, way, i);
    add_stage(life, stage, entry->function);
}

static void try_entry(Life *life, Stage *from, Entry *entry)
{
    Walk *walk = life->walk;
    g_array_set_size(walk->faults, 0);
    walk->is_of_thread = entry->kind == ENTRY_THREAD;
    walk->keeps_thrown = entry->kind == ENTRY_CALL && walk->flag_count;
    Way *ways = entry->is_too_large ? NULL : walk_function(walk, entry->function, way_at(walk, from));
    entry->is_too_large = entry->is_too_large || walk_is_spent(walk);
    if (entry->is_too_large && is_running(from))
        g_ptr_array_add(from->stoppers, entry);
    walk->keeps_thrown = walk->is_of_thread = false;
    for (const Way *way = ways; way; way = way->next)
        note_outcome(life, from, entry, way);
    ways_drop(walk, ways);
    for (guint i = 0; is_running(from) && i < walk->faults->len; i++) {
        Incident incident = {g_array_index(walk->faults, Fault, i), from, entry};
        if (incident.fault.start == from->handle.start)
            g_array_append_val(life->incidents, incident);
    }
}

/* For a static, or a class with no constructor in sight. */
static void add_first_stage(Life *life)
{
    Walk *walk = life->walk;
    Stage stage = {.handle = {.place = keeper_place(walk), .state = HANDLE_EMPTY}};
    for (guint i = 0; !is_member(walk) && i < walk->flag_count; i++) {
        const Term *value = initial_content(walk->engine->codebase, walk->terms, walk->flags[i]);
        stage.flags[i] = value && value->kind == TERM_CONSTANT
                             ? range_between(walk->terms, value->number, value->number)
                             : NULL;
    }
    add_stage(life, stage, NULL);
}

static void explore(Life *life)
{
    for (guint i = 0; i < life->entries->len; i++)
        if (g_array_index(life->entries, Entry, i).kind == ENTRY_BUILD)
            try_entry(life, NULL, &g_array_index(life->entries, Entry, i));
    if (!life->stages->len)
        add_first_stage(life);
    for (guint i = 0; i < life->stages->len; i++) {
        Stage *stage = life->stages->pdata[i];
        for (guint k = 0; k < life->entries->len; k++) {
            Entry *entry = &g_array_index(life->entries, Entry, k);

            bool has_run = function_is_main(entry->function) && stage->entry &&
                           stage->entry->function == entry->function;
            if (entry->kind != ENTRY_BUILD && !has_run && (entry->kind != ENTRY_END || is_running(stage)))
                try_entry(life, stage, entry);
        }
    }
}

/* A part of the object itself, or for a static's thread another static. */
static bool can_be_flag(const Walk *walk, const Term *address)
{
    const Term *outermost = address;
    for (; outermost->kind == TERM_FIELD && outermost->left->kind == TERM_FIELD; outermost = outermost->left)
        if (outermost->sym->symbol.flags & SYMBOL_SYSTEM)
            return false;
    if (!is_member(walk))
        return address->kind == TERM_GLOBAL && address->sym != walk->keeper;
    return outermost->kind == TERM_FIELD && outermost->left == term_parameter(walk->terms, 0) &&
           outermost->sym != walk->keeper && outermost->sym->owner &&
           class_derives(walk->engine->codebase, walk->keeper->owner, outermost->sym->owner);
}

/* Destructors are walked last, and their flags matter most. Returns whether there are new ones. */
static bool add_flags(Walk *walk, const GPtrArray *addresses, guint limit)
{
    guint before = walk->flag_count;
    for (guint i = addresses->len; i-- > 0 && walk->flag_count < limit;) {
        const Term *address = addresses->pdata[i];
        if (can_be_flag(walk, address) && !walk_has_flag(walk, address))
            walk->flags[walk->flag_count++] = address;
    }
    return walk->flag_count > before;
}

static Life life_new(Walk *walk)
{
    g_autoptr(GPtrArray) named = g_ptr_array_new();
    g_ptr_array_add(named, walk->keeper);
    for (guint i = 0; i < walk->flag_count; i++)
        g_ptr_array_add(named, walk->flags[i]->sym);
    g_hash_table_remove_all(walk->flag_setters);
    return (Life){walk, entries_of(walk->engine, walk->keeper, named, walk->flag_setters),
                  g_ptr_array_new_with_free_func(stage_free), g_array_new(FALSE, FALSE, sizeof(Incident))};
}

Life life_explore(Walk *walk)
{
    g_autoptr(GHashTable) flag_setters = walk->flag_setters = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) tested = walk->tested = g_ptr_array_new();
    g_autoptr(GPtrArray) armed = walk->armed = g_ptr_array_new();
    walk->is_of_life = true;
    Life life = life_new(walk);
    explore(&life);
    while (life.incidents->len &&
           (add_flags(walk, tested, MAX_FLAGS) || add_flags(walk, armed, MAX_FLAGS / 2))) {
        life_clear(&life);
        life = life_new(walk);
        explore(&life);
    }
    g_array_set_size(walk->faults, 0);
    walk->is_of_life = false;
    walk->flag_count = 0;
    walk->flag_setters = NULL;
    walk->tested = walk->armed = NULL;
    return life;
}

void life_clear(Life *life)
{
    g_array_unref(life->entries);
    g_ptr_array_unref(life->stages);
    g_array_unref(life->incidents);
}
