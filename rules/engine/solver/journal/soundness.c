#include "rules/engine/solver/journal/soundness.h"

#include "rules/engine/summary/invariants.h"

bool range_is_sound(const Range *range)
{
    for (guint i = 0; i < range->count; i++)
        if (range->at[i].low > range->at[i].high || (i && range->at[i].low <= range->at[i - 1].high))
            return false;
    return true;
}

static bool is_width(const Term *term)
{
    return term->kind == TERM_CONSTANT && term->number && term->number >= -64 && term->number <= 64;
}

static bool is_operation(const Term *term)
{
    return term->number >= 0 && term->number <= OPERATOR_WRAP &&
           (!operator_is_conversion((Operator)term->number) || is_width(term->right));
}

/* The flags that follow from its kind and its parts. */
static guint implied_flags(const Term *term)
{
    static const guint8 own[TERM_BINARY + 1] = {[TERM_PARAMETER] = TERM_HAS_PARAMETER,
                                                [TERM_LOCAL] = TERM_HAS_LOCAL,
                                                [TERM_FRESH] = TERM_HAS_FRESH,
                                                [TERM_CURRENT] = TERM_HAS_CURRENT};
    guint parts = (term->left ? term->left->flags : 0) | (term->right ? term->right->flags : 0);
    return own[term->kind] | (parts & (TERM_IS_NEW - 1));
}

const Trace *read_path_end(const Trace *path)
{
    return path->read_end ? path->read_end : trace_end(path);
}

static bool ends_in_named_call(const Trace *path)
{
    const Function *callee = read_path_end(path)->callee;
    return callee && callee->sym;
}

/* Only an unknown has a site. A content with one is passing, and would be freed under the summary. */
bool term_is_sound(const Term *term)
{
    if (term->kind == TERM_FRESH)
        return (term->flags & (TERM_IS_NEW - 1)) == TERM_HAS_FRESH &&
               (!term->origin || ends_in_named_call(term->origin));
    return term->flags == implied_flags(term) && !term->site &&
           (term->kind != TERM_PARAMETER || term->number >= 0) &&
           (term->kind != TERM_BINARY || is_operation(term));
}

bool step_is_sound(const Trace *step)
{
    if (step->callee)
        return (step->op || step->function->kind != FUNCTION_BODY) && (!step->through || step->through->sym);
    return !step->next && !(step->evidence & (EVIDENCE_MODEL | EVIDENCE_IMPORT));
}

bool leak_is_sound(const Leak *leak)
{
    return leak->hold.lock && leak->hold.taken && leak->leaves;
}

static bool is_sound_context(Context context)
{
    for (guint i = 0; i < context.count; i++) {
        Binding binding = context.bindings[i];
        TermKind kind = binding.value->kind;
        if (binding.term ? kind != TERM_CODE && kind != TERM_CONSTANT : kind != TERM_GLOBAL)
            return false;
    }
    return true;
}

static bool is_constant_up_to(const Term *term, gint64 most)
{
    return term->kind == TERM_CONSTANT && term->number >= 0 && term->number <= most;
}

static bool is_sound_news(const Question *news, const Function *asker)
{
    bool is_at_site = news->number < function_site_count(asker);
    switch (news->kind) {
    case TELL_HOLD:
        return is_at_site && news->term_count == 2;
    case TELL_LOCK:
        return is_at_site && news->term_count == 3 && is_constant_up_to(news->terms[2], LOCK_HAND_BACK);
    case TELL_GIVEN_BACK:
        return news->sym;
    default:
        return true;
    }
}

bool question_is_sound(const Question *question, const Function *asker)
{
    switch (question->kind) {
    case ASK_SUMMARY: /* a function is summarised without a context first */
        return question->function && (!question->context.count || question->function->instance) &&
               is_sound_context(question->context);
    case ASK_REFINABLE:
        return question->function && question->function->instance;
    case ASK_LINK:
    case ASK_HOOKS:
    case ASK_WRITERS:
        return question->sym;
    case ASK_OVERRIDER:
        return question->sym && question->type;
    case ASK_FUNCTOR:
        return question->type;
    case ASK_POINTEE:
    case ASK_METHOD:
        return true;
    case ASK_FLOW:
        return question->number < asker->body.value_count;
    case ASK_TABLE:
        return question->term_count == 1;
    case ASK_WRITES:
        return question->function;
    default:
        return is_sound_news(question, asker);
    }
}

static bool ends_in_event(const Trace *path)
{
    const Trace *end = read_path_end(path);
    return end->callee ? end->callee->sym != NULL : end->op != NULL;
}

static bool is_whole_exit(const Effect *exit, const Function *code)
{
    if (function_is_main(code))
        return exit->held.lock;
    return code->sym && read_path_end(exit->path)->callee == code && exit->mode <= ENDING_ABRUPT &&
           (!code->model || model_action(code->model, ACTION_EXIT));
}

bool effect_is_whole(const Effect *effect)
{
    const Function *code = effect->subject ? effect->subject->function : NULL;
    switch ((EffectKind)effect->kind) {
    case EFFECT_EXIT:
        return code && is_whole_exit(effect, code);
    case EFFECT_SPAWN:
    case EFFECT_JOIN:
        return code && ends_in_named_call(effect->path);
    case EFFECT_WAIT:
    case EFFECT_THREAD_END:
        return ends_in_named_call(effect->path);
    case EFFECT_DISPATCH:
        return code;
    case EFFECT_TAKE:
        return effect->subject && ends_in_event(effect->path);
    case EFFECT_RECURSIVE:
        return effect->subject;
    case EFFECT_NULL_USE:
        return effect->subject && effect->subject->origin;
    case EFFECT_TERMINATE:
        return effect->boundary && effect->boundary->kind == FUNCTION_BODY && ends_in_event(effect->path);
    default:
        return ends_in_event(effect->path);
    }
}

static bool are_whole(const Effect *const *effects, guint count)
{
    for (guint i = 0; i < count; i++)
        if (!effect_is_whole(effects[i]))
            return false;
    return true;
}

bool summary_is_sound(const Summary *summary, const Function *function)
{
    return summary->sensitive_count <= MAX_SENSITIVE && summary->called_count <= MAX_CALLED &&
           !(summary->losses >> LOSS_COUNT) && !summary_breach(summary, function) &&
           are_whole(summary->effects, summary->effect_count) &&
           are_whole(summary->settled, summary->settled_count);
}
