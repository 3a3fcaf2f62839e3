/* Some function calls the take and then the release. Either the take changes an atomic and idles on a word
 * that the release writes, or both have no body and are given nothing but the same mutex. */
#include "rules/blind/lock_pairs.h"

#include "rules/blind/lock_words.h"
#include "rules/blind/survey.h"
#include "rules/engine/program/control_flow.h"

enum { TAKER_OPS = 64, PAUSE_OPS = 6 };

static const Action *atomic_change(const Function *function, guint site)
{
    const Action *update = site_action(function, site, ACTION_UPDATE);
    return update ? update : site_action(function, site, ACTION_SPIN);
}

/* The address that a site stores to, or 0. */
static guint32 written_address(const Function *function, guint site)
{
    const Op *op = function_site(function, site);
    const Action *change = atomic_change(function, site);
    const Action *write = change ? change : site_action(function, site, ACTION_SET);
    if (write)
        return operand_value(function, site, write->a);
    return op->kind == OP_STORE ? op->target : 0;
}

/* `word` is NULL for whatever a parameter points to. */
static bool is_word(const Function *function, guint32 address, const Sym *word)
{
    return word ? value_sym(function, address) == word : value_parameter(function, address) != NO_PARAMETER;
}

static bool reads_word(const Function *function, guint32 id, const Sym *word)
{
    const Value *value = &function->body.values[id];
    if (value->kind == VALUE_BINARY)
        return reads_word(function, value->left, word) || reads_word(function, value->right, word);
    return value->kind == VALUE_LOAD && is_word(function, value->left, word);
}

/* A loop that offers a computed value is a lock-free update, and one that calls or stores does work. */
static bool is_idle(const Function *function, guint site)
{
    const Op *op = function_site(function, site);
    const Function *callee = function->callees[site];
    const Action *change = atomic_change(function, site);
    if (change)
        return !change->b.kind ||
               function->body.values[operand_value(function, site, change->b)].kind == VALUE_CONSTANT;
    if (op->kind == OP_STORE)
        return function->body.values[op->target].kind == VALUE_LOCAL;
    if (op->kind != OP_CALL || !callee)
        return op->kind != OP_CALL;
    return function_has(callee, SYMBOL_SYSTEM) || callee->model ||
           (callee->kind == FUNCTION_BODY && callee->body.op_count <= PAUSE_OPS);
}

static bool may_be_spinning_take(const Function *function)
{
    if (!function->has_special_calls || function->body.op_count > TAKER_OPS ||
        !function_is_surveyed(function))
        return false;
    bool changes_atomic = false;
    for (guint site = 0; site < function->body.op_count; site++)
        changes_atomic |= atomic_change(function, site) != NULL;
    for (guint site = 0; changes_atomic && site < function->body.op_count; site++)
        if (!is_idle(function, site) && op_is_in_loop(function, function_site(function, site)))
            return false;
    return changes_atomic;
}

static bool idles_on(const Function *take, const Sym *word)
{
    for (guint i = 0; i < take->body.block_count; i++)
        if (take->body.blocks[i].is_loop_test && reads_word(take, take->body.blocks[i].condition, word))
            return true;
    for (guint site = 0; site < take->body.op_count; site++) {
        const Action *change = atomic_change(take, site);
        const Action *read = change ? change : site_action(take, site, ACTION_LOAD);
        if (read && is_word(take, operand_value(take, site, read->a), word) &&
            op_is_in_loop(take, function_site(take, site)))
            return true;
    }
    return false;
}

static bool ends_wait_of(const Function *release, const Function *take)
{
    for (guint site = 0; release->body.op_count <= TAKER_OPS && site < release->body.op_count; site++) {
        guint32 address = written_address(release, site);
        const Sym *word = value_sym(release, address);
        if (is_word(release, address, word) && idles_on(take, word))
            return true;
    }
    return false;
}

static bool is_bodiless(const Function *function)
{
    return function->kind == FUNCTION_OUTSIDE && !function->model &&
           !function_has(function, SYMBOL_SYSTEM | SYMBOL_METHOD);
}

/* The only argument of a call, if its name or its type's is that of a lock; else NULL. */
static const Sym *given_mutex(const Function *function, const Op *op)
{
    const Sym *sym = op->argument_count == 1 ? value_sym(function, op_argument(function, op, 0)) : NULL;
    bool is_mutex =
        sym && (names_a_lock(sym_short_name(sym)) || (sym->type && names_a_lock(sym->type->symbol.name)));
    return is_mutex ? sym : NULL;
}

/* A name that says what the function does to a lock is believed. */
static bool has_silent_name(const Function *function)
{
    LockWords words = lock_words(function->sym->symbol.name);
    return !words.has_noun && (words.sense || !names_upkeep(sym_short_name(function->sym))) &&
           !function_has(function, SYMBOL_CONSTRUCTOR | SYMBOL_DESTRUCTOR | SYMBOL_LAMBDA);
}

static bool is_release(const Function *caller, guint taking, guint site)
{
    const Function *take = caller->callees[taking];
    const Function *callee = caller->callees[site];
    if (!callee || callee == take)
        return false;
    if (take->kind == FUNCTION_BODY)
        return function_is_surveyed(callee) && ends_wait_of(callee, take);
    const Sym *mutex = is_bodiless(callee) ? given_mutex(caller, function_site(caller, site)) : NULL;
    return mutex && mutex == given_mutex(caller, function_site(caller, taking)) &&
           !(lock_words(take->sym->symbol.name).sense && lock_words(callee->sym->symbol.name).sense);
}

static const Function *release_in(const Function *caller, const Function *take)
{
    for (guint taking = 0; taking < caller->body.op_count; taking++) {
        if (caller->callees[taking] != take ||
            (take->kind == FUNCTION_OUTSIDE && !given_mutex(caller, function_site(caller, taking))))
            continue;
        for (guint site = taking + 1; site < caller->body.op_count; site++)
            if (is_release(caller, taking, site) && has_silent_name(caller->callees[site]))
                return caller->callees[site];
    }
    return NULL;
}

static void add_pair(GHashTable *pairs, const Function *take)
{
    FOR_EACH (const Function, caller, take->callers) {
        const Function *release = function_is_surveyed(caller) ? release_in(caller, take) : NULL;
        if (release) {
            g_hash_table_insert(pairs, take->sym, release->sym);
            g_hash_table_insert(pairs, release->sym, release->sym);
            return;
        }
    }
}

GHashTable *lock_pairs_find(const Codebase *codebase)
{
    GHashTable *pairs = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < codebase->functions->len; i++) {
        const Function *take = codebase->functions->pdata[i];
        if ((is_bodiless(take) || may_be_spinning_take(take)) && has_silent_name(take) &&
            !g_hash_table_contains(pairs, take->sym))
            add_pair(pairs, take);
    }
    return pairs;
}
