#include "rules/engine/graph/digest.h"

#include "rules/engine/graph/flow.h"
#include "rules/engine/graph/graph.h"
#include "rules/engine/graph/home_made.h"
#include "rules/engine/program/link.h"
#include "rules/engine/program/named.h"
#include "rules/engine/program/prefetch.h"
#include "rules/engine/program/writes.h"
#include "rules/engine/values/term.h"

#include <string.h>
#include <xxhash.h>

static guint64 mix_text(guint64 hash, const char *text)
{
    return *text ? XXH3_64bits_withSeed(text, strlen(text), hash) : hash_mix(hash, 0);
}

static guint64 mix_sym(Codebase *codebase, guint64 hash, Sym *sym)
{
    return hash_mix(hash, sym ? sym_digest(codebase, sym) : 0);
}

static guint64 mix_function(Codebase *codebase, guint64 hash, Function *function)
{
    return hash_mix(hash, function ? function_digest(codebase, function) : 0);
}

guint64 sym_digest(Codebase *codebase, Sym *sym)
{
    if (sym->digest)
        return sym->digest;
    const Symbol *symbol = &sym->symbol;
    guint64 hash =
        hash_mix(symbol->key, (guint64)symbol->flags << 8 | symbol->kind << 4 | sym->is_spun_on << 3 |
                                  sym->may_start_at_one << 2 | sym->starts_otherwise << 1 | sym->is_given);
    sym->digest = hash | 1; /* stored facts could describe a class that is its own base */
    hash = mix_text(mix_text(mix_text(hash, symbol->name), symbol->signature), symbol->attributes);
    if (symbol->kind != SYMBOL_TYPE)
        hash = mix_sym(codebase, mix_sym(codebase, hash, sym->owner), sym->type);
    for (guint i = 0; i < symbol->link_count; i++)
        if (symbol->links[i].kind == LINK_BASE)
            hash = mix_sym(codebase, hash, codebase_sym(codebase, symbol->links[i].key));
    return sym->digest = hash | 1;
}

static guint64 mix_operand(Codebase *codebase, guint64 hash, const Function *function, Operand operand)
{
    if (operand.kind != OPERAND_NAMED)
        return hash;
    hash = mix_sym(codebase, hash, named_lock(codebase, NULL, operand.name));
    return mix_sym(codebase, hash, named_lock(codebase, function->sym->owner, operand.name));
}

/* Which row applies follows from the symbol, and a change of the rows discards all summaries. */
static guint64 mix_model(Codebase *codebase, guint64 hash, const Function *function, const Model *model)
{
    for (guint i = 0; model && i < model->action_count; i++) {
        hash = mix_operand(codebase, hash, function, model->actions[i].a);
        hash = mix_operand(codebase, hash, function, model->actions[i].b);
        const Sym *field =
            model->actions[i].replaced_by ? named_field(codebase, model->actions[i].replaced_by) : NULL;
        hash = hash_mix(hash, field && flow_holds(field, FLOW_CODE));
    }
    return hash_mix(hash, (model != NULL) + function->is_inferred);
}

guint64 function_digest(Codebase *codebase, Function *function)
{
    if (function->digest)
        return function->digest;
    traits_compute(codebase, function);
    guint64 hash = mix_sym(codebase, function->id, function->sym);
    hash = hash_mix(hash, (guint64)function->traits << 3 | function_is_entry(function) << 2 |
                              writes_name_any(function->writes) << 1 | function->calls_pointer);
    hash = hash_mix(hash, (guint64)function->body.op_count << 32 | function->body.block_count);
    hash = hash_mix(hash, programs_digest(codebase, function->programs));
    if (function->throw_model)
        hash = mix_model(codebase, hash, function, function->throw_model);
    return function->digest = mix_model(codebase, hash, function, function->model) | 1;
}

guint64 function_own_digest(Codebase *codebase, Function *function)
{
    if (function->own_digest)
        return function->own_digest;
    prefetch_named(function);
    guint64 hash =
        mix_function(codebase, function->record ? body_hash_unplaced(function->record) : 0, function);
    for (guint i = 0; i < function->body.key_count; i++)
        hash = mix_sym(codebase, hash, function->syms[i]);
    for (guint site = 0; site < function_site_count(function); site++)
        hash = mix_function(codebase, hash, function->callees[site]);
    for (guint site = 0; site < function->body.op_count; site++)
        hash = hash_mix(hash, draws_ticket(function, site));
    FOR_EACH (const MonitorStep, step, function->monitor_steps)
        hash = mix_sym(codebase,
                       hash_mix(hash, (guint64)(step->op - function->body.ops) << 8 | step->kind << 2 |
                                          step->is_semaphore << 1 | step->is_shared),
                       step->gate);
    for (guint i = 0; i < function->target_count; i++)
        hash = mix_function(codebase, hash, function->targets[i]);
    return function->own_digest = hash | 1;
}

guint64 term_digest(Codebase *codebase, const Term *term)
{
    if (!term)
        return 0;
    guint64 hash = hash_mix((guint64)term->site << 16 | term->flags << 8 | term->kind, (guint64)term->number);
    hash = mix_function(codebase, mix_sym(codebase, hash, term->sym), term->function);
    return hash_mix(hash_mix(hash, term_digest(codebase, term->left)), term_digest(codebase, term->right));
}

guint64 op_position(const Function *function, const Op *op)
{
    return (guint64)(op->place.line - function->body.place.line) << 32 | op->place.column;
}
