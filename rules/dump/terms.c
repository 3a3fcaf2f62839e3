/* Terms and ranges, written as C would have them. */
#include "rules/dump/page.h"

static const FlagName unknown_flags[] = {{TERM_IS_NEW, "new"},
                                         {TERM_IS_STATUS, "status"},
                                         {TERM_IS_LOOKUP, "lookup"},
                                         {TERM_IS_MOVED, "moved"},
                                         {0}};

static bool names_object(const Term *address)
{
    return address->kind == TERM_GLOBAL || address->kind == TERM_LOCAL || term_is_part(address);
}

const char *spell_object(Page *page, const Term *address)
{
    if (!names_object(address))
        return page_text(page, "*%s", spell_term(page, address));
    if (address->kind == TERM_GLOBAL)
        return address->sym->symbol.name;
    if (address->kind == TERM_LOCAL)
        return spell_local(page, page->function, address->number);
    bool is_named = names_object(address->left);
    const char *whole = is_named ? spell_object(page, address->left) : spell_term(page, address->left);
    if (address->kind == TERM_ELEMENT)
        return page_text(page, "%s[%s]", whole, spell_term(page, address->right));
    return page_text(page, "%s%s%s", whole, is_named ? "." : "->", sym_short_name(address->sym));
}

/* The digits only tell one unknown from another. */
static const char *spell_unknown(Page *page, const Term *term)
{
    const char *flags = page_flags(page, term->flags, unknown_flags);
    return page_text(page, "%s#%04x", *flags ? flags : "unknown", (guint16)term->hash);
}

const char *spell_term(Page *page, const Term *term)
{
    switch ((TermKind)term->kind) {
    case TERM_CONSTANT:
        return page_text(page, "%" G_GINT64_FORMAT, term->number);
    case TERM_STRING:
        return page_text(page, "string#%04x", (guint16)term->number);
    case TERM_CODE:
        return spell_function(page, term->function);
    case TERM_PARAMETER:
        return term->number == RESULT_PARAMETER ? "result_address"
                                                : page_text(page, "parameter%" G_GINT64_FORMAT, term->number);
    case TERM_FRESH:
        return spell_unknown(page, term);
    case TERM_INITIAL:
        return spell_object(page, term->left);
    case TERM_CURRENT:
        return page_text(page, "now(%s)", spell_object(page, term->left));
    case TERM_BINARY:
        return page_text(page, "(%s %s %s)", spell_term(page, term->left),
                         operator_sign((Operator)term->number), spell_term(page, term->right));
    case TERM_GLOBAL:
    case TERM_LOCAL:
    case TERM_FIELD:
    case TERM_ELEMENT:
        break;
    }
    return page_text(page, "&%s", spell_object(page, term));
}

static const char *spell_interval(Page *page, Interval interval)
{
    const char *low = interval.low == G_MININT64 ? "" : page_text(page, "%" G_GINT64_FORMAT, interval.low);
    const char *high = interval.high == G_MAXINT64 ? "" : page_text(page, "%" G_GINT64_FORMAT, interval.high);
    return interval.low == interval.high && *low ? low : page_text(page, "%s..%s", low, high);
}

const char *spell_constraint(Page *page, const Constraint *constraint)
{
    const Range *range = constraint->range;
    const char *term = spell_term(page, constraint->term);
    gint64 number;
    if (range_is_single(range, &number))
        return page_text(page, "%s == %" G_GINT64_FORMAT, term, number);
    if (range == page->engine->solver->terms->nonzero)
        return page_text(page, "%s != 0", term);
    GString *intervals = page_list(page);
    for (guint i = 0; i < range->count; i++)
        page_add(intervals, spell_interval(page, range->at[i]));
    return page_text(page, "%s in {%s}", term, intervals->str);
}
