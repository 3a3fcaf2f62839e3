/* The calls of the listed functions. A call into system code also leads to whatever that comes to: the
 * project's functions, and the outside ones that matter. */
#include "rules/engine/graph/flow.h"
#include "rules/engine/graph/graph.h"
#include "rules/views/drawing.h"

enum { LEAF_TRAITS = TRAIT_LOCKS | TRAIT_EXITS | TRAIT_THREADS };
#define NO_LIST G_MAXUINT32

/* How a function is come to; GraphTarget has the fields. */
typedef struct {
    EdgeKind kind;
    const Function *through;
    guint choices;
    const Function *from; /* the system function that calls it, or NULL */
} Way;

/* What is known of one function. */
typedef struct {
    guint32 list;  /* for a call of it; 0 until it is asked for, or NO_LIST */
    guint entered; /* the last search that went through its body */
    guint choices; /* of that way */
    guint found;   /* the last search that listed it */
    guint place;   /* in that search's targets */
} Mark;

typedef struct {
    Drawing *drawing;
    GArray *marks;   /* Mark, by a function's index */
    GArray *targets; /* GraphTarget, of the present search */
    guint search;
    guint32 unknown;            /* the list for a call with no known target */
    GHashTable *callback_lists; /* cache: a hash of what callback_list is given, to its result */
} Edges;

/* Valid until the next call. */
static Mark *mark_of(Edges *edges, const Function *function)
{
    if (function->index >= edges->marks->len)
        g_array_set_size(edges->marks, edges->drawing->codebase->functions->len);
    return &g_array_index(edges->marks, Mark, function->index);
}

static bool is_listed(const Function *function, const Function *from)
{
    if (function_is_project(function))
        return true;
    if (!from)
        return !function_has(function, SYMBOL_INERT) || function->traits;
    if (body_is_followed(function))
        return false;
    if (function->traits & LEAF_TRAITS)
        return true;
    bool is_plumbing = function_is_standard(function) || function_has(function, SYMBOL_INERT);
    return !function_is_standard(from) && (!is_plumbing || (function->traits & TRAIT_THROWS));
}

/* Of several ways to one function, the surest is kept. */
static void add_target(Edges *edges, const Function *function, Way way)
{
    Drawing *drawing = edges->drawing;
    GraphTarget target = {.callee = drawing_id(drawing, function),
                          .kind = way.kind,
                          .through = way.through ? drawing_id(drawing, way.through) : GRAPH_NONE,
                          .choices = way.choices};
    Mark *mark = mark_of(edges, function);
    if (mark->found != edges->search) {
        mark->found = edges->search;
        mark->place = edges->targets->len;
        g_array_append_val(edges->targets, target);
    }
    GraphTarget *known = &g_array_index(edges->targets, GraphTarget, mark->place);
    if (target.choices < known->choices || (known->through && !target.through))
        *known = target;
}

static EdgeKind kind_of(const Function *function, const Op *op)
{
    if (op->kind == OP_CALL && function->body.values[op->value].kind != VALUE_FUNCTION)
        return EDGE_POINTER;
    if (op->flags & OP_VIRTUAL)
        return EDGE_VIRTUAL;
    return op->kind != OP_CALL || (op->flags & OP_IMPLICIT) ? EDGE_IMPLICIT : EDGE_DIRECT;
}

static void visit(Edges *edges, Function *function, Way way);

static void visit_from(Edges *edges, Function *callee, EdgeKind kind, Way way)
{
    way.kind = MAX(way.kind, kind);
    if (callee)
        visit(edges, callee, way);
}

static void enter(Edges *edges, Function *function, Way way)
{
    Mark *mark = mark_of(edges, function);
    if (mark->entered == edges->search && mark->choices <= way.choices)
        return;
    mark->entered = edges->search;
    mark->choices = way.choices;
    way = (Way){MAX(way.kind, EDGE_IMPLICIT), way.through ? way.through : function, way.choices, function};
    for (guint site = 0; site < function_site_count(function); site++) {
        if (!function->callees[site])
            continue;
        visit_from(edges, function->callees[site], kind_of(function, function_site(function, site)), way);
        Callback callbacks[MAX_ARGUMENTS];
        guint count = site_callbacks(edges->drawing->codebase, function, site, callbacks);
        for (guint i = 0; i < count; i++)
            visit_from(edges, callbacks[i].code, callbacks[i].kind, way);
    }
}

static void visit(Edges *edges, Function *function, Way way)
{
    if (function->kind == FUNCTION_CHOICE) {
        way.choices = choice_evidence(function) ? MAX(way.choices, function->target_count) : way.choices;
        for (guint i = 0; i < function->target_count; i++)
            visit(edges, function->targets[i], way);
        return;
    }
    if (is_listed(function, way.from))
        add_target(edges, function, way);
    if (!function_is_project(function) && body_is_followed(function))
        enter(edges, function, way);
}

static int compare_targets(const void *left, const void *right)
{
    const GraphTarget *a = left;
    const GraphTarget *b = right;
    return a->callee != b->callee ? (a->callee > b->callee) - (a->callee < b->callee)
                                  : (a->choices > b->choices) - (a->choices < b->choices);
}

/* Copies of one function share an id. */
static guint32 find_list(Edges *edges, Function *callee, Way way)
{
    GArray *targets = g_array_set_size(edges->targets, 0);
    edges->search++;
    visit(edges, callee, way);
    g_array_sort(targets, compare_targets);
    GraphTarget *all = (GraphTarget *)(void *)targets->data;
    guint count = 0;
    for (guint i = 0; i < targets->len; i++)
        if (!count || all[count - 1].callee != all[i].callee)
            all[count++] = all[i];
    return graph_add_targets(edges->drawing->graph, all, count);
}

static guint32 list_for(Edges *edges, Function *callee)
{
    guint32 list = mark_of(edges, callee)->list;
    if (!list) {
        list = find_list(edges, callee, (Way){.choices = 1});
        mark_of(edges, callee)->list = list ? list : NO_LIST;
    }
    return list == NO_LIST ? GRAPH_NONE : list;
}

static void add_call(Edges *edges, const Function *function, guint site, EdgeKind kind, guint32 list)
{
    if (!list)
        return;
    Drawing *drawing = edges->drawing;
    Place place = function_site(function, site)->place;
    const char *file =
        place.file == function->body.place.file ? "" : drawing_sym_name(drawing, function->syms[place.file]);
    GraphCall call = {drawing_id(drawing, function), place.line, list, kind, file};
    graph_add_call(drawing->graph, call);
    draw_held_call(drawing, function, site, call);
}

static guint32 callback_list(Edges *edges, const Callback *callback, const Function *through)
{
    if (!callback->code) {
        GraphTarget unknown = {.callee = GRAPH_NONE, .through = drawing_id(edges->drawing, through)};
        return graph_add_targets(edges->drawing->graph, &unknown, 1);
    }
    gpointer key = GSIZE_TO_POINTER(hash_mix(site_key(callback->code, callback->kind), through->index));
    gpointer list;
    if (!g_hash_table_lookup_extended(edges->callback_lists, key, NULL, &list)) {
        list = GUINT_TO_POINTER(find_list(edges, callback->code, (Way){callback->kind, through, 1, NULL}));
        g_hash_table_insert(edges->callback_lists, key, list);
    }
    return GPOINTER_TO_UINT(list);
}

static void add_site(Edges *edges, Function *function, guint site)
{
    const Op *op = function_site(function, site);
    if (op->kind != OP_CALL && op->kind != OP_UNSEEN)
        return;
    Codebase *codebase = edges->drawing->codebase;
    Function *callee = function->callees[site];
    EdgeKind kind = kind_of(function, op);
    bool is_known = callee && !(kind == EDGE_POINTER && flow_is_cut(codebase, function, op->value));
    if (!is_known && (op->kind == OP_CALL || op->unseen != UNSEEN_ASM_ATOMIC))
        add_call(edges, function, site, kind, edges->unknown);
    if (!callee)
        return;
    add_call(edges, function, site, kind, list_for(edges, callee));
    Callback callbacks[MAX_ARGUMENTS];
    guint count = site_callbacks(codebase, function, site, callbacks);
    for (guint i = 0; i < count; i++)
        add_call(edges, function, site, callbacks[i].kind, callback_list(edges, &callbacks[i], callee));
    guint32 pointer = count ? graph_callback_value(function, site) : 0;
    if (pointer && flow_is_cut(codebase, function, pointer))
        add_call(edges, function, site, EDGE_POINTER, callback_list(edges, &(Callback){0}, callee));
}

/* For the handler of a static shared pointer, whose model stands for its body. */
static void add_last_owner(Edges *edges, const Function *function)
{
    Function *destructor = owned_destructor(edges->drawing->codebase, function);
    guint32 list = destructor ? list_for(edges, destructor) : GRAPH_NONE;
    if (list)
        graph_add_call(edges->drawing->graph,
                       (GraphCall){drawing_id(edges->drawing, function), function->body.place.line, list,
                                   EDGE_IMPLICIT, ""});
}

void draw_edges(Drawing *drawing)
{
    g_autoptr(GArray) marks = g_array_new(FALSE, TRUE, sizeof(Mark));
    g_autoptr(GArray) targets = g_array_new(FALSE, FALSE, sizeof(GraphTarget));
    g_autoptr(GHashTable) callback_lists = g_hash_table_new(NULL, NULL);
    Edges edges = {drawing,       marks, targets, 0, graph_add_targets(drawing->graph, &(GraphTarget){0}, 1),
                   callback_lists};
    for (guint i = 0; i < drawing->listed->len; i++) {
        Function *function = drawing->listed->pdata[i];
        bool has_sites = function_is_project(function) || body_is_followed(function);
        for (guint site = 0; has_sites && site < function_site_count(function); site++)
            add_site(&edges, function, site);
        add_last_owner(&edges, function);
    }
}
