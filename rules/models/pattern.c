#include "rules/models/pattern.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

enum { MAX_HEAP_KIB = 16 * 1024 };

struct Pattern {
    const Node *node;
    pcre2_code *code;
    pcre2_match_data *match;
    pcre2_match_context *limits;
    char *failed_on; /* the text on which it passed a limit */
};

static void fail_to_compile(const Node *node, int code, gsize offset, GError **error)
{
    PCRE2_UCHAR reason[256];
    pcre2_get_error_message(code, reason, sizeof reason);
    node_fail(node, error, "bad pattern '%s': %s at offset %zu%s", node->text, (const char *)reason, offset,
              strchr(node->text, '*') ? " (a pattern is a regular expression: write '.*' for any text)" : "");
}

Pattern *pattern_new(const Node *node, guint flags, GError **error)
{
    if (!node_expect(node, NODE_TEXT, "a pattern", error))
        return NULL;
    int problem = 0;
    PCRE2_SIZE offset = 0;
    guint32 options = PCRE2_NEVER_UTF | (flags & PATTERN_WHOLE ? PCRE2_ANCHORED | PCRE2_ENDANCHORED : 0);
    pcre2_code *code =
        pcre2_compile((PCRE2_SPTR)node->text, PCRE2_ZERO_TERMINATED, options, &problem, &offset, NULL);
    if (!code) {
        fail_to_compile(node, problem, offset, error);
        return NULL;
    }
    if (flags & PATTERN_HOT)
        pcre2_jit_compile(code, PCRE2_JIT_COMPLETE); /* where this fails, matching interprets */
    Pattern *pattern = g_new0(Pattern, 1);
    *pattern =
        (Pattern){node, code, pcre2_match_data_create(1, NULL), pcre2_match_context_create(NULL), NULL};
    if (!pattern->match || !pattern->limits)
        g_error("out of memory");
    pcre2_set_match_limit(pattern->limits, PATTERN_MAX_STEPS);
    pcre2_set_heap_limit(pattern->limits, MAX_HEAP_KIB);
    return pattern;
}

void pattern_free(Pattern *pattern)
{
    if (!pattern)
        return;
    pcre2_code_free(pattern->code);
    pcre2_match_data_free(pattern->match);
    pcre2_match_context_free(pattern->limits);
    g_free(pattern->failed_on);
    g_free(pattern);
}

static int run(Pattern *pattern, const char *text, guint32 options)
{
    return pcre2_match(pattern->code, (PCRE2_SPTR)text, strlen(text), 0, options, pattern->match,
                       pattern->limits);
}

bool pattern_matches(Pattern *pattern, const char *text)
{
    if (pattern->failed_on)
        return false;
    int result = run(pattern, text, 0);
    if (result == PCRE2_ERROR_JIT_STACKLIMIT)
        result = run(pattern, text, PCRE2_NO_JIT);
    if (result < 0 && result != PCRE2_ERROR_NOMATCH)
        pattern->failed_on = g_utf8_make_valid(text, -1);
    return result >= 0;
}

bool pattern_check(const Pattern *pattern, GError **error)
{
    if (!pattern || !pattern->failed_on)
        return true;
    return node_fail(
        pattern->node, error,
        "the pattern '%s' backtracks past the limit of %d steps on '%s'; avoid a repeat inside a repeat",
        pattern->node->text, PATTERN_MAX_STEPS, pattern->failed_on);
}

bool patterns_match(const GPtrArray *patterns, const char *text)
{
    for (guint i = 0; i < patterns->len; i++)
        if (pattern_matches(patterns->pdata[i], text))
            return true;
    return false;
}

bool patterns_check(const GPtrArray *patterns, GError **error)
{
    for (guint i = 0; i < patterns->len; i++)
        if (!pattern_check(patterns->pdata[i], error))
            return false;
    return true;
}

const Node *pattern_node(const Pattern *pattern)
{
    return pattern->node;
}
