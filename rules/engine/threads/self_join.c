/* A thread is sketched from its start, and again from the callers that set its objects up, since only those
 * know which object a callback or a back pointer leads to. */
#include "rules/engine/threads/self_join.h"

#include "rules/engine/threads/starts.h"

/* What the first three leave out makes a handle unknown, and a join that the last cuts off is taken from the
 * routine's summary. Either is unproven. */
enum { MAX_ROOTS = 24, MAX_ROOT_DEPTH = 5, SET_UP_STEPS = 4000, THREAD_STEPS = 12000 };
enum { HELPER_OPS = 24 };

/* A function from which the start is sketched. */
typedef struct Root {
    Function *function;
    struct Root *callee; /* on the way to the start */
    guint depth;
    bool is_passed_over; /* a caller knows more */
    Sketch *sketch;
} Root;

typedef struct {
    Engine *engine;
    GHashTable *joiners; /* a set of Function *: those that can reach a join */
    const Registration *start;
    Root *root;
    GArray *found;       /* SelfJoin */
    GHashTable *entered; /* a set of hashes of the calls that the thread has been followed into */
    guint last_step;
    bool is_cut;
} Search;

static void add_with_callers(GHashTable *set, Function *function)
{
    if (g_hash_table_add(set, function))
        FOR_EACH (Function, caller, function->callers)
            add_with_callers(set, caller);
}

static GHashTable *find_joiners(const Codebase *codebase)
{
    GHashTable *joiners = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < codebase->functions->len; i++) {
        Function *function = codebase->functions->pdata[i];
        if (model_action(function->model, ACTION_JOIN))
            add_with_callers(joiners, function);
    }
    return joiners;
}

static bool can_join(const Search *search, const Function *function)
{
    return g_hash_table_contains(search->joiners, function);
}

/* What stops a thread undoes its set-up. */
static bool sets_up(const Scene *scene, G_GNUC_UNUSED const Arguments *arguments, void *data)
{
    const Search *search = data;
    for (const Root *root = search->root; root; root = root->callee)
        if (root->function == scene->function && scene->sketch->steps < SET_UP_STEPS + THREAD_STEPS)
            return true;
    return function_is_project(scene->function) && !function_is_wide(scene->named) &&
           scene->sketch->steps < SET_UP_STEPS && !function_has(scene->function, SYMBOL_DESTRUCTOR) &&
           !(scene->sketch->spawns->len && can_join(search, scene->function) &&
             !function_has(scene->function, SYMBOL_CONSTRUCTOR));
}

static guint64 call_hash(const Scene *scene, const Arguments *arguments)
{
    guint64 hash = hash_mix(scene->function->id, scene->evidence * 2 + scene->has_asked);
    if (scene->caller)
        hash = hash_mix(hash_mix(hash, scene->caller->function->id), scene->caller->site);
    for (guint i = 0; i < arguments->count; i++) {
        const Term *object = term_object(arguments->at[i]);
        bool is_threads = object->kind == TERM_FRESH && object->site >= scene->sketch->first_on_thread;
        hash = hash_mix(hash, is_threads ? 0 : arguments->at[i]->hash);
    }
    return scene->owned ? hash_mix(hash, scene->owned->hash) : hash;
}

static bool asks_for_thread(const Function *function, guint depth)
{
    for (guint site = 0; site < function->body.op_count; site++) {
        const Function *callee = function->callees[site];
        if (site_action(function, site, ACTION_OWN_THREAD) ||
            (depth && callee && function_is_project(callee) && asks_for_thread(callee, depth - 1)))
            return true;
    }
    return false;
}

static bool is_helper(const Scene *scene, const Search *search)
{
    const Scene *caller = scene->caller;
    return caller && function_is_project(scene->function) &&
           (scene->function->body.op_count <= HELPER_OPS || asks_for_thread(scene->function, 1)) &&
           !choice_evidence(scene->named) &&
           (function_site(caller->function, caller->site)->target ||
            function_has(scene->function, SYMBOL_CONSTRUCTOR)) &&
           (can_join(search, caller->function) || !caller->caller ||
            can_join(search, caller->caller->function));
}

static bool leads_on(const Scene *scene, const Arguments *arguments, void *data)
{
    Search *search = data;
    search->is_cut |= scene->sketch->steps > search->last_step;
    if (scene->sketch->steps > search->last_step)
        return false;
    if (!can_join(search, scene->function))
        return is_helper(scene, search);
    return (function_is_project(scene->function) || scene->owned) &&
           g_hash_table_add(search->entered, GSIZE_TO_POINTER(call_hash(scene, arguments)));
}

static bool differ_only_in_indices(const Term *a, const Term *b)
{
    if (a == b || a->kind != b->kind || !a->left || a->sym != b->sym)
        return a == b;
    bool are_fixed = a->right && a->right->kind == TERM_CONSTANT && b->right->kind == TERM_CONSTANT;
    return (!are_fixed || a->right == b->right) && differ_only_in_indices(a->left, b->left);
}

static bool tells_index(const Term *given, const Term *index)
{
    return term_contains(given, index) || (term_is_content(index) && given == index->left);
}

/* A thread that is told more than its object, such as its place among the others, can leave itself out. */
static bool knows_its_index(const Sketch *sketch, const Spawn *spawn)
{
    bool is_told = spawn->given.count > 2;
    for (const Term *part = spawn->handle; part; part = part->left) {
        if (part->kind != TERM_ELEMENT)
            continue;
        for (guint i = 0; i < spawn->given.count; i++)
            is_told |= tells_index(spawn->given.at[i], part->right) ||
                       tells_index(sketch_load(sketch, spawn->given.at[i]), part->right);
        GHashTableIter cells;
        gpointer address;
        gpointer value;
        for (g_hash_table_iter_init(&cells, sketch->cells); g_hash_table_iter_next(&cells, &address, &value);)
            is_told |= ((const Term *)address)->left == spawn->given.at[0] && tells_index(value, part->right);
    }
    return is_told;
}

static const Sym *last_sym(const Term *address)
{
    while (address->left && !address->sym)
        address = address->left;
    return address->sym;
}

/* False if what the handle holds cannot be the followed thread. */
static bool may_be_own(const Scene *scene, const Term *thread, Evidence *evidence)
{
    const Sketch *sketch = scene->sketch;
    const Spawn *spawn = sketch->followed;
    if (thread == spawn->identity || thread == sketch->self)
        return true;
    if (!term_is_content(thread) || !spawn->handle)
        return false;
    bool is_swept = thread->left != spawn->handle && differ_only_in_indices(thread->left, spawn->handle) &&
                    scene_sweeps(scene, thread->left) && !knows_its_index(sketch, spawn);
    *evidence |= is_swept ? 0 : EVIDENCE_OTHER_THREAD;
    return is_swept || (last_sym(spawn->handle) && last_sym(thread) == last_sym(spawn->handle));
}

/* Threads that run one routine on the same objects are told apart by something that is not followed. */
static bool has_siblings(const Search *search, const Sketch *sketch)
{
    const Spawn *own = sketch->followed;
    guint count = 0;
    FOR_EACH (const Registration, start, registrations_of(search->engine, ROLE_THREAD, search->start->code))
        count += start->from == own->from && start->site != own->site;
    return count && own->handle && (own->given.count > 2 || term_object(own->handle)->kind == TERM_GLOBAL) &&
           !(own->given.count > 1 && term_is_within(own->handle, own->given.at[1]));
}

static void meet_join(const Scene *scene, const Term *thread, void *data)
{
    Search *search = data;
    const Sketch *sketch = scene->sketch;
    const Registration *start = search->start;
    SelfJoin join = {start->code, start->from, start->site, NULL, sketch->is_ending, false, scene->evidence};
    const Scene *first = scene;
    while (first->caller)
        first = first->caller;
    if ((!join.is_at_end && first->function != start->code && first->named->choice != CHOICE_VIRTUAL &&
         !function_has(start->code, SYMBOL_VIRTUAL)) ||
        !may_be_own(scene, thread, &join.evidence))
        return;
    join.path = scene_path(scene);
    join.evidence |= self_join_guards(scene, start->code, search->root->function);
    join.frees = scene_frees_in_use(scene);
    join.evidence |= has_siblings(search, sketch) ? EVIDENCE_OTHER_THREAD : 0;
    if (engine_same_program(search->engine, join.path->programs, search->root->function->programs))
        g_array_append_val(search->found, join);
}

/* A method's object has been built. One of its class's constructors stands for them all. */
static void add_constructor(GPtrArray *functions, const Search *search, const Function *method)
{
    Sym *class = function_has(method, SYMBOL_METHOD) && !function_has(method, SYMBOL_CONSTRUCTOR)
                     ? method->sym->owner
                     : NULL;
    for (guint i = 0; class && i < method->body.key_count; i++) {
        FOR_EACH (Function, user, method->syms[i]->owner == class ? method->syms[i]->mentions : NULL) {
            if (function_has(user, SYMBOL_CONSTRUCTOR) && user->sym->owner == class &&
                !function_has(user, SYMBOL_IMPLICIT) && user != search->start->from) {
                g_ptr_array_add(functions, user);
                return;
            }
        }
    }
}

static bool is_the_start(const Search *search, const Spawn *spawn)
{
    return spawn->from == search->start->from && spawn->site == search->start->site;
}

/* Returns whether the root comes to the start. */
static bool set_up_from(Search *search, Root *root)
{
    g_autoptr(GPtrArray) functions = g_ptr_array_new();
    search->root = root;
    root->sketch = sketch_new(search->engine);
    add_constructor(functions, search, root->function);
    g_ptr_array_add(functions, root->function);
    sketch_set_up(root->sketch, functions, (Guide){sets_up, NULL, search});
    for (guint i = 0; i < root->sketch->spawns->len; i++)
        if (is_the_start(search, root->sketch->spawns->pdata[i]))
            return true;
    return false;
}

static void follow_from(Search *search, Root *root, GArray *found)
{
    Sketch *sketch = root->sketch;
    search->root = root;
    search->found = found;
    search->last_step = sketch->steps + THREAD_STEPS;
    for (guint i = 0, count = sketch->spawns->len; i < count; i++) {
        if (!is_the_start(search, sketch->spawns->pdata[i]))
            continue;
        g_hash_table_remove_all(search->entered);
        sketch_follow(sketch, sketch->spawns->pdata[i], (Guide){leads_on, meet_join, search});
    }
}

/* Past a choice, and past a library's code such as make_unique. */
static void add_roots(GArray *roots, Root *callee, const Function *function, GHashTable *seen)
{
    FOR_EACH (Function, caller, function->callers) {
        Root root = {caller, callee, callee->depth + 1, false, NULL};
        if (roots->len == MAX_ROOTS || function_is_wide(caller) || !caller->is_live ||
            !g_hash_table_add(seen, caller))
            continue;
        if (function_is_project(caller))
            g_array_append_val(roots, root);
        else
            add_roots(roots, callee, caller, seen);
    }
}

static void add_from_summary(const Search *search, GArray *found)
{
    const Registration *start = search->start;
    FOR_EACH_EFFECT (join, engine_summary(search->engine, start->code, TRAIT_THREADS), EFFECT_JOIN)
        if (join->subject->function == start->code)
            g_array_append_vals(found,
                                &(SelfJoin){start->code, start->from, start->site, join->path, false, false,
                                            EVIDENCE_OTHER_THREAD},
                                1);
}

static void search_start(Search *search, GArray *found)
{
    /* It never grows, so that its items stay where they are. */
    g_autoptr(GArray) roots = g_array_sized_new(FALSE, FALSE, sizeof(Root), MAX_ROOTS);
    g_array_append_vals(roots, &(Root){.function = search->start->from}, 1);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_hash_table_add(seen, search->start->from);
    search->is_cut = false;
    for (guint i = 0; i < roots->len; i++) {
        Root *root = &g_array_index(roots, Root, i);
        if (!set_up_from(search, root))
            continue;
        if (root->callee)
            root->callee->is_passed_over = true;
        if (root->depth < MAX_ROOT_DEPTH)
            add_roots(roots, root, root->function, seen);
    }
    for (guint i = 0; i < roots->len; i++) {
        Root *root = &g_array_index(roots, Root, i);
        if (!root->is_passed_over)
            follow_from(search, root, found);
        sketch_free(root->sketch);
    }
    if (search->is_cut) {
        add_from_summary(search, found);
        function_note_loss(search->start->code, LOSS_SELF_JOIN);
    }
}

/* Its thread may be given a shared pointer to an object whose destructor joins. */
static bool shares_a_joiner(const Search *search, const Function *starter)
{
    for (guint site = 0; site < function_site_count(starter); site++)
        if (can_join(search, sketch_shared_destructor(search->engine->codebase, starter->callees[site])))
            return true;
    return false;
}

static void search_routine(Search *search, Function *routine, GArray *found)
{
    g_autoptr(GArray) starts = thread_starts(search->engine, routine);
    for (guint i = 0; i < starts->len; i++) {
        search->start = &g_array_index(starts, Registration, i);
        if (can_join(search, routine) || shares_a_joiner(search, search->start->from))
            search_start(search, found);
    }
}

GArray *self_joins_find(Engine *engine)
{
    GArray *found = g_array_new(FALSE, FALSE, sizeof(SelfJoin));
    if (!engine->roles[ROLE_THREAD]->len && !engine->roles[ROLE_TASK]->len)
        return found;
    g_autoptr(GHashTable) joiners = find_joiners(engine->codebase);
    g_autoptr(GHashTable) entered = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    Search search = {.engine = engine, .joiners = joiners, .entered = entered};
    for (Role role = ROLE_THREAD; role <= ROLE_TASK; role++) {
        for (guint i = 0; i < engine->roles[role]->len; i++) {
            const Registration *start = engine->roles[role]->pdata[i];
            if (function_is_project(start->code) && g_hash_table_add(seen, start->code))
                search_routine(&search, start->code, found);
        }
    }
    return found;
}
