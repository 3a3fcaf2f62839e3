/* Contexts: the code, classes and constants that make one call of a function differ from another. */
#include "rules/engine/graph/graph.h"
#include "rules/engine/interpret/run.h"

enum { MAX_CALLED_DEPTH = 5 };

static const Term *bound_value(const Run *run, const Term *term)
{
    const Context *context = &run->instance->context;
    for (guint i = 0; i < context->count; i++)
        if (context->bindings[i].term == term && context->bindings[i].value->kind != TERM_CONSTANT)
            return context->bindings[i].value;
    return NULL;
}

/* The parameter that a term is, or points to, or NULL. */
static const Term *parameter_in(const Term *term)
{
    term = term->kind == TERM_INITIAL ? term->left : term;
    return term->kind == TERM_PARAMETER && term->number < MAX_ARGUMENTS ? term : NULL;
}

static Function *code_in_table(const Run *run, const Term *address)
{
    if (term_object(address)->kind != TERM_GLOBAL)
        return NULL;
    return run_ask(run, (Question){.kind = ASK_TABLE, .terms = &address, .term_count = 1}).function;
}

/* The code in a constant table, or that the caller has named. Failing that, the caller is asked. */
static Function *known_code(Run *run, const Term *pointer)
{
    if (pointer->kind != TERM_INITIAL)
        return pointer->function;
    const Term *bound = bound_value(run, pointer);
    Function *known = bound ? bound->function : code_in_table(run, pointer->left);
    bool can_ask = term_is_entry(pointer) && (pointer->flags & TERM_HAS_PARAMETER) &&
                   pointer->depth <= MAX_CALLED_DEPTH && run->called_count < MAX_CALLED;
    for (guint i = 0; i < run->called_count; i++)
        can_ask &= run->called[i] != pointer;
    if (can_ask)
        run->called[run->called_count++] = pointer;
    return known;
}

Function *run_any_code(const Run *run, guint32 value)
{
    return value ? run_ask(run, (Question){.kind = ASK_FLOW, .number = value}).function : NULL;
}

static Function *stored_code(Run *run, const Term *pointer, guint32 value)
{
    Function *any = run_any_code(run, value);
    bool is_given = graph_is_given_code(run->function, value, any);
    bool is_open = any && any->target_count > 1 && (is_given || function_has_effects(run->codebase, any));
    Function *known = is_open ? known_code(run, pointer) : NULL;
    return known || is_given ? known : any;
}

/* In a replay, whatever a caller could say is in the state. */
static Function *replayed_code(Run *run, const Term *pointer, guint32 value)
{
    Function *known = term_is_content(pointer) ? code_in_table(run, pointer->left) : NULL;
    return known ? known : replay_expect(run, run_any_code(run, value));
}

Function *run_resolve_code(Run *run, const State *state, const Term *term, guint32 value)
{
    const Value *written = value ? &run->function->body.values[value] : NULL;
    if (written && written->kind == VALUE_TYPED)
        return run_ask(run, (Question){.kind = ASK_FUNCTOR, .type = run->function->syms[written->symbol]})
            .function;
    if (term->kind == TERM_CODE || term->kind == TERM_CONSTANT)
        return term->function;
    const Term *held = state_load(&run->memory, state, term);
    if (held->kind == TERM_CODE)
        return held->function;
    if (run->frame)
        return replayed_code(run, term_is_content(term) ? term : held, value);
    const Term *parameter = parameter_in(term) ? parameter_in(term) : parameter_in(held);
    if (!parameter)
        return stored_code(run, term->kind == TERM_INITIAL ? term : held, value);
    const Term *bound = bound_value(run, parameter);
    run->wants_code |= 1U << parameter->number;
    run->calls_under_lock |= state->hold_count > 0;
    return bound ? bound->function : NULL;
}

/* In a constructor or destructor, `this` is only of that class. */
Sym *run_exact_type(Run *run, const Term *object)
{
    Sym *built = run->frame ? replay_class(run, object) : NULL;
    if (built)
        return built;
    if (!run->frame && object->kind == TERM_PARAMETER && object->number == 0) {
        if (function_has(run->function, SYMBOL_CONSTRUCTOR | SYMBOL_DESTRUCTOR))
            return run->function->sym->owner;
        run->wants_type = function_has(run->function, SYMBOL_METHOD);
        const Term *bound = bound_value(run, NULL);
        return bound ? bound->sym : NULL;
    }
    const Sym *sym = object->kind == TERM_GLOBAL || object->kind == TERM_FIELD ? object->sym : NULL;
    return sym && !(sym->symbol.flags & SYMBOL_POINTER) ? sym->type : NULL;
}

static guint bind_constants(Run *run, const State *state, const Call *call, const Summary *summary,
                            Binding *bindings)
{
    if (!summary->is_coarse && call->callee == run->function)
        return 0;
    guint count = 0;
    for (guint i = 0; i < summary->sensitive_count; i++) {
        const Term *term = run_translate(run, state, call, summary->sensitive[i]);
        gint64 number;
        if (range_is_single(state_range(&run->memory, state, term), &number)) {
            bindings[count++] = (Binding){summary->sensitive[i], term_constant(run->terms, number)};
        } else if (summary->is_coarse && term_is_entry(term) && (term->flags & TERM_HAS_PARAMETER) &&
                   run->sensitive_count < MAX_SENSITIVE) {
            run->sensitive[run->sensitive_count++] = term;
            run->is_coarse = true;
        }
    }
    Question refinable = {.kind = ASK_REFINABLE, .function = call->callee, .context = {bindings, count}};
    return !count || run_ask(run, refinable).is_so ? count : 0;
}

/* The parameters that the callee calls. */
static guint bind_parameters(Run *run, const State *state, const Call *call, const Summary *generic,
                             Binding *bindings)
{
    guint count = 0;
    for (guint i = 0; i < call->count; i++) {
        if (!(generic->wants_code >> i & 1))
            continue;
        Function *code = run_resolve_code(run, state, call->arguments[i], call->values[i]);
        if (code && function_has_effects(run->codebase, code))
            bindings[count++] = (Binding){term_parameter(run->terms, i), term_code(run->terms, code)};
    }
    return count;
}

/* The pointers behind its parameters that the callee calls. */
static guint bind_pointers(Run *run, const State *state, const Call *call, const Summary *generic,
                           Binding *bindings)
{
    guint count = 0;
    for (guint i = 0; i < generic->called_count; i++) {
        Function *code = known_code(run, run_translate(run, state, call, generic->called[i]));
        if (code)
            bindings[count++] = (Binding){generic->called[i], term_code(run->terms, code)};
    }
    return count;
}

Context run_context(Run *run, const State *state, const Call *call, const Summary *generic, Binding *bindings)
{
    guint count = bind_constants(run, state, call, generic, bindings);
    count += bind_parameters(run, state, call, generic, bindings + count);
    count += bind_pointers(run, state, call, generic, bindings + count);
    run->calls_under_lock |= generic->calls_under_lock && run->wants_code;
    Sym *type = generic->wants_type && call->count ? run_exact_type(run, call->arguments[0]) : NULL;
    if (type)
        bindings[count++] = (Binding){NULL, term_global(run->terms, type)};
    return (Context){bindings, count};
}
