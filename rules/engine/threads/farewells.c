#include "rules/engine/threads/farewells.h"

#include "rules/engine/graph/flow.h"
#include "rules/engine/program/control_flow.h"
#include "rules/engine/query/path_actions.h"
#include "rules/engine/threads/starts.h"

struct Farewells {
    Engine *engine;
    Sieve *sieve;
    GHashTable *of_routine; /* Function * to a GArray */
    GHashTable *of_key;     /* Sym * to a List of the Registrations of its destructors */
};

/* A block's thread_local is built where it is declared, and any other where it is first used. */
static const ExitHandler *thread_local_at(Engine *engine, const Function *function, guint site)
{
    const Op *op = function_site(function, site);
    const Sym *variable = op->kind == OP_AT_EXIT && !function_runs_at_load(function)
                              ? value_sym(function, op->target)
                              : op_static_used(function, op);
    const ExitHandler *handler = variable ? engine_destroyer(engine, variable) : NULL;
    return handler && handler->phase == PHASE_THREAD_LOCAL ? handler : NULL;
}

/* In C, pthread_cleanup_push has a call of the handler, to which only the thread's end jumps. This gives the
 * site that then arms that jump, or NO_SITE if the op is no such call. */
static guint arming_site(const Function *function, const Op *op)
{
    const Body *body = &function->body;
    const Block *block =
        op && op->kind == OP_CALL && body->values[op->value].kind == VALUE_LOAD ? op_block(body, op) : NULL;
    if (!block || block->op_count != 2 || op != &body->ops[block->first_op] || block->end != END_JUMP)
        return NO_SITE;
    const Block *next = &body->blocks[block->next[0]];
    return next->op_count && site_action(function, next->first_op, ACTION_SHIELD) ? next->first_op : NO_SITE;
}

/* Whether the thread can end itself before the call that is passed the same buffer disarms the handler. */
static bool ends_while_armed(Engine *engine, const Function *function, guint arming)
{
    const Body *body = &function->body;
    guint32 buffer = op_argument(function, &body->ops[arming], 0);
    g_autofree bool *barriers = g_new0(bool, body->op_count);
    for (guint site = 0; site < body->op_count; site++)
        barriers[site] =
            value_is_local(function, op_argument(function, &body->ops[site], 0), body->values[buffer].number);
    for (guint site = 0; site < body->op_count; site++) {
        Function *callee = function->callees[site];
        bool ends = site_action(function, site, ACTION_END_THREAD) ||
                    (callee && function_reaches_action(engine, callee, ACTION_END_THREAD));
        if (ends &&
            op_is_reached(body, &body->ops[arming], &body->ops[site], &(Obstacles){.barriers = barriers}))
            return true;
    }
    return false;
}

bool path_is_of_clean_up(const Trace *path)
{
    for (; path; path = path->next)
        if (arming_site(path->function, path->op) != NO_SITE)
            return true;
    return false;
}

static bool arranges_farewell(Engine *engine, const Function *function, guint site)
{
    return thread_local_at(engine, function, site) || site_action(function, site, ACTION_SET_SLOT) ||
           site_action(function, site, ACTION_DEFER) ||
           arming_site(function, function_site(function, site)) != NO_SITE;
}

static guint32 operand_at(const Function *function, guint site, Operand operand)
{
    return op_argument(function, function_site(function, site),
                       operand_index(function->callees[site], operand));
}

/* The key at a call, or at a caller of the wrapper that is passed it. */
static Sym *key_at(const Function *function, guint site, ActionKind kind, const Trace *entry)
{
    const Action *action = site_action(function, site, kind);
    guint32 key = operand_at(function, site, action->a);
    guint parameter = value_parameter(function, key);
    if (parameter == NO_PARAMETER || !entry || !entry->op)
        return value_sym(function, key);
    return value_sym(entry->function, op_argument(entry->function, entry->op, parameter));
}

static void index_key(Farewells *farewells, const Registration *created, const Trace *entry)
{
    Sym *key = key_at(created->from, created->site, ACTION_NEW_KEY, entry);
    List *known = g_hash_table_lookup(farewells->of_key, key);
    if (key && !list_contains(known, created)) {
        list_push(farewells->engine->codebase, &known, (void *)created);
        g_hash_table_insert(farewells->of_key, key, known);
    }
}

static void index_key_by_callers(Farewells *farewells, const Registration *created)
{
    Codebase *codebase = farewells->engine->codebase;
    const Action *action = site_action(created->from, created->site, ACTION_NEW_KEY);
    bool is_given =
        value_parameter(created->from, operand_at(created->from, created->site, action->b)) != NO_PARAMETER;
    FOR_EACH (Function, caller, created->from->callers)
        for (guint site = 0; site < function_site_count(caller); site++)
            if (caller->callees[site] == created->from &&
                (!is_given || site_passes_code(codebase, caller, site, created->code)))
                index_key(farewells, created,
                          &(Trace){.function = caller, .op = function_site(caller, site)});
}

Farewells *farewells_new(Engine *engine)
{
    Farewells *farewells = g_new(Farewells, 1);
    *farewells = (Farewells){engine, sieve_new(engine, arranges_farewell),
                             g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref),
                             g_hash_table_new(NULL, NULL)};
    for (guint i = 0; i < engine->roles[ROLE_KEY_DESTRUCTOR]->len; i++) {
        const Registration *created = engine->roles[ROLE_KEY_DESTRUCTOR]->pdata[i];
        if (site_operand(created->from, created->site, ACTION_NEW_KEY))
            index_key(farewells, created, NULL);
        else
            index_key_by_callers(farewells, created);
    }
    return farewells;
}

void farewells_free(Farewells *farewells)
{
    sieve_free(farewells->sieve);
    g_hash_table_unref(farewells->of_routine);
    g_hash_table_unref(farewells->of_key);
    g_free(farewells);
}

/* What one routine is found to arrange. */
typedef struct {
    Farewells *farewells;
    const Reach *reach;
    bool is_cancelled;
    GArray *found;
    GHashTable *seen;    /* a set of the handlers, Registrations and Ops behind those */
    GHashTable *emptied; /* a set of Sym *: the keys that it sets to null */
} Survey;

static void add_farewell(Survey *survey, const void *reason, Farewell farewell, Function *user, guint site)
{
    if (!g_hash_table_add(survey->seen, (void *)reason))
        return;
    farewell.use = reach_path(survey->farewells->engine, survey->reach, user, site);
    g_array_append_val(survey->found, farewell);
}

static void survey_key(Survey *survey, Function *user, guint site, const Action *set)
{
    Sym *key = key_at(user, site, ACTION_SET_SLOT, g_hash_table_lookup(survey->reach->entries, user));
    const Value *value = &user->body.values[operand_at(user, site, set->b)];
    if (value->kind == VALUE_CONSTANT && !value->number) {
        g_hash_table_add(survey->emptied, key);
        return;
    }
    const List *destructors = g_hash_table_lookup(survey->farewells->of_key, key);
    FOR_EACH (const Registration, created, destructors) {
        Farewell farewell = {.kind = FAREWELL_KEY, .code = created->code, .subject = key};
        farewell.evidence = destructors->next ? EVIDENCE_GUESSED_TAKE : 0;
        add_farewell(survey, created, farewell, user, site);
    }
}

/* The handler that a site pushes, if the thread can end with it pushed; else NULL. Where the thread ends
 * itself in C++, its routine's summary has the handler. */
static Function *clean_up_at(const Survey *survey, Function *user, guint site)
{
    Engine *engine = survey->farewells->engine;
    const Action *defer = site_action(user, site, ACTION_DEFER);
    guint arming = arming_site(user, function_site(user, site));
    if (defer)
        return survey->is_cancelled ? flow_targets(engine->codebase, user, operand_at(user, site, defer->a))
                                    : NULL;
    return arming != NO_SITE && (survey->is_cancelled || ends_while_armed(engine, user, arming))
               ? user->callees[site]
               : NULL;
}

static void survey_site(Survey *survey, Function *user, guint site)
{
    const ExitHandler *handler = thread_local_at(survey->farewells->engine, user, site);
    const Action *set = site_action(user, site, ACTION_SET_SLOT);
    Function *clean_up = clean_up_at(survey, user, site);
    const Op *op = function_site(user, site);
    guint arming = arming_site(user, op);
    if (handler)
        add_farewell(survey, handler,
                     (Farewell){FAREWELL_THREAD_LOCAL, handler->bound, handler, handler->object, NULL, 0},
                     user, site);
    else if (set)
        survey_key(survey, user, site, set);
    else if (clean_up && clean_up->kind == FUNCTION_BODY)
        add_farewell(survey, op, (Farewell){.kind = FAREWELL_CLEAN_UP, .code = clean_up}, user,
                     arming == NO_SITE ? site : arming);
}

const GArray *farewells_of(Farewells *farewells, Function *routine)
{
    GArray *found = g_hash_table_lookup(farewells->of_routine, routine);
    if (found)
        return found;
    found = g_array_new(FALSE, FALSE, sizeof(Farewell));
    g_hash_table_insert(farewells->of_routine, routine, found);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) emptied = g_hash_table_new(NULL, NULL);
    Survey survey = {farewells,
                     sieve_reach(farewells->sieve, routine),
                     function_has_role(routine, ROLE_CANCELLED),
                     found,
                     seen,
                     emptied};
    for (guint i = 0; i < survey.reach->functions->len; i++)
        for (guint site = 0; site < function_site_count(survey.reach->functions->pdata[i]); site++)
            survey_site(&survey, survey.reach->functions->pdata[i], site);
    for (guint i = 0; i < found->len; i++) {
        Farewell *farewell = &g_array_index(found, Farewell, i);
        if (farewell->kind == FAREWELL_KEY && g_hash_table_contains(emptied, farewell->subject))
            farewell->evidence |= EVIDENCE_ALLOWED_FOR;
    }
    return found;
}
