/* The rows of `effects`. */
#include "rules/views/closure.h"

static const struct {
    EffectKind kind;
    const char *name;
} kinds[] = {{EFFECT_EXIT, "exit"},
             {EFFECT_THROW, "throw"},
             {EFFECT_TAKE, "lock"},
             {EFFECT_JOIN, "join"},
             {EFFECT_WAIT, "wait"}};

/* `subjects` may be NULL. */
static guint32 list_of(Drawing *drawing, Subjects *subjects)
{
    if (subjects && !subjects->list) {
        g_autofree const char **names = g_new(const char *, subjects->count);
        for (guint i = 0; i < subjects->count; i++)
            names[i] = subjects->items[i]->name;
        subjects->list = graph_add_subjects(drawing->graph, names, subjects->count);
    }
    return subjects ? subjects->list : GRAPH_NONE;
}

static void draw_kind(Drawing *drawing, EffectKind kind, const char *name)
{
    g_autoptr(Closure) all = closure_new(drawing, kind, false);
    g_autoptr(Closure) own = closure_new(drawing, kind, true);
    for (guint i = 0; i < drawing->listed->len; i++) {
        Function *function = drawing->listed->pdata[i];
        guint32 list = list_of(drawing, closure_of(all, function));
        if (list)
            graph_add_effects(drawing->graph, (GraphEffects){drawing_id(drawing, function), list,
                                                             list_of(drawing, closure_of(own, function)),
                                                             closure_is_summary(all, function), name});
    }
}

void draw_effects(Drawing *drawing)
{
    for (gsize i = 0; i < G_N_ELEMENTS(kinds); i++)
        draw_kind(drawing, kinds[i].kind, kinds[i].name);
}
