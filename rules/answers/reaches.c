/* The endings, exceptions and locks that a function reaches, with a path to each. */
#include "rules/answers/inquiry.h"
#include "rules/engine/graph/graph.h"
#include "rules/support/overloads.h"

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

Finding *note_of_function(Engine *engine, Function *function)
{
    Finding *finding = finding_new("why", LEVEL_NOTE);
    finding->at = story_location(function, NULL);
    finding->function = story_name(function);
    finding->signature = function->kind == FUNCTION_BODY ? overload_signature(function) : NULL;
    traits_compute(engine->codebase, function);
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
    return finding;
}
