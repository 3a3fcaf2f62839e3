/* Ranges, terms and traces in the journal. */
#include "rules/engine/solver/journal/codec.h"
#include "rules/engine/solver/journal/soundness.h"

static const void *pass_range_entry(Codec *codec, const void *item)
{
    Range range = item ? *(const Range *)item : (Range){0};
    range.count = pass_index(codec, (guint32)range.count, MAX_INTERVALS + 1);
    for (guint i = 0; i < range.count; i++) {
        range.at[i].low = pass_signed(codec, range.at[i].low);
        range.at[i].high = pass_signed(codec, range.at[i].high);
    }
    return item || !range_is_sound(&range) ? item : range_like(codec->solver->terms, &range);
}

const Range *pass_range(Codec *codec, const Range *range)
{
    static const Shared shared = {ENTRY_RANGE, pass_range_entry, NULL};
    return pass_shared(codec, &shared, range);
}

static void pass_parts(Codec *codec, Term *term)
{
    if (term->kind == TERM_CODE)
        codec_require(codec, (term->function = pass_function(codec, term->function)));
    if (term->kind == TERM_GLOBAL || term->kind == TERM_FIELD)
        codec_require(codec, (term->sym = pass_sym(codec, term->sym)));
    if (term->kind >= TERM_FIELD)
        codec_require(codec, (term->left = pass_term(codec, term->left)));
    if (term->kind == TERM_ELEMENT || term->kind == TERM_BINARY)
        codec_require(codec, (term->right = pass_term(codec, term->right)));
    if (term->flags & TERM_IS_LOOKUP)
        codec_require(codec, (term->origin = pass_trace(codec, term->origin)));
}

static const void *pass_term_entry(Codec *codec, const void *item)
{
    Term term = item ? *(const Term *)item : (Term){0};
    term.kind = (guint8)pass_index(codec, term.kind, TERM_BINARY + 1);
    term.flags = (guint8)pass_number(codec, term.flags);
    term.site = (guint32)pass_number(codec, term.site);
    term.number = pass_signed(codec, term.number);
    pass_parts(codec, &term);
    return item || codec->reader.failed || !term_is_sound(&term) ? item
                                                                 : term_like(codec->solver->terms, &term);
}

static guint32 *term_slot(const void *term)
{
    return &((Term *)term)->entry;
}

const Term *pass_term(Codec *codec, const Term *term)
{
    static const Shared shared = {ENTRY_TERM, pass_term_entry, term_slot};
    return pass_shared(codec, &shared, term);
}

const Term *const *pass_terms(Codec *codec, const Term *const *terms, guint count)
{
    const Term **passed = PASS_ARRAY(codec, const Term *, terms, count);
    for (guint i = 0; i < count; i++)
        codec_require(codec, (passed[i] = pass_term(codec, passed[i])));
    return passed;
}

static const void *pass_trace_entry(Codec *codec, const void *item)
{
    Trace *trace = PASS_ARRAY(codec, Trace, item, 1);
    trace->function = pass_function(codec, trace->function);
    if (!codec_require(codec, trace->function))
        return NULL;
    trace->op = pass_op(codec, trace->function, trace->op);
    trace->rethrown_at = pass_op(codec, trace->function, trace->rethrown_at);
    trace->callee = pass_function(codec, trace->callee);
    trace->through = pass_function(codec, trace->through);
    trace->next = pass_trace(codec, trace->next);
    trace->length = (guint16)pass_number(codec, trace->length);
    trace->evidence = (guint16)pass_number(codec, trace->evidence);
    trace->chances = (guint8)pass_number(codec, trace->chances);
    trace->destroys = pass_number(codec, trace->destroys);
    trace->programs = pass_programs(codec, trace->programs);
    if (!item)
        trace->read_end = trace->next ? read_path_end(trace->next) : trace;
    return item || step_is_sound(trace) ? trace : NULL;
}

static guint32 *trace_slot(const void *trace)
{
    return &((Trace *)trace)->entry;
}

const Trace *pass_trace(Codec *codec, const Trace *trace)
{
    static const Shared shared = {ENTRY_TRACE, pass_trace_entry, trace_slot};
    return pass_shared(codec, &shared, trace);
}
