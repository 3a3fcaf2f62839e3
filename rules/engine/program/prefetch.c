#include "rules/engine/program/prefetch.h"

enum { MAX_BYTES = 2048, MAX_POINTERS = 64 };

void prefetch_bytes(const void *start, gsize size)
{
    for (gsize at = 0; at < MIN(size, MAX_BYTES); at += CACHE_LINE)
        prefetch((const char *)start + at);
}

static void prefetch_body(const Function *function)
{
    const Body *body = &function->body;
    prefetch_bytes(function->syms, body->key_count * sizeof(Sym *));
    if (function->callees)
        prefetch_bytes(function->callees, function_site_count(function) * sizeof(Function *));
    prefetch_bytes(body->ops, body->op_count * sizeof(Op));
    prefetch_bytes(body->scopes, body->scope_count * sizeof(Scope));
    prefetch_bytes(body->values, body->value_count * sizeof(Value));
    prefetch_bytes(body->arguments, body->argument_count * sizeof(guint32));
}

void prefetch_callees(const Function *function)
{
    for (guint site = 0; function->callees && site < MIN(function_site_count(function), MAX_POINTERS); site++)
        if (function->callees[site])
            prefetch_bytes(function->callees[site], 2 * CACHE_LINE);
}

void prefetch_named(const Function *function)
{
    prefetch_callees(function);
    for (guint i = 0; i < MIN(function->body.key_count, MAX_POINTERS); i++)
        prefetch(function->syms[i]);
}

static void prefetch_definitions(const Function *function)
{
    for (guint i = 0; i < MIN(function->body.key_count, MAX_POINTERS); i++)
        prefetch(function->syms[i]->definitions);
}

void prefetch_function(const Function *function)
{
    prefetch_bytes(function, sizeof *function);
    prefetch(function->sym);
    prefetch_body(function);
    prefetch_named(function);
}

/* Each stage reads what the one before it has asked for. */
Function *body_in_pass(const Codebase *codebase, guint index)
{
    Function **ahead = (Function **)codebase->functions->pdata + index;
    if (index + 4 < codebase->body_count) {
        prefetch_bytes(ahead[4], sizeof(Function));
        prefetch_body(ahead[3]);
        prefetch_named(ahead[2]);
        if (!ahead[1]->callees)
            prefetch_definitions(ahead[1]);
    }
    return *ahead;
}
