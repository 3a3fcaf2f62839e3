#include "rules/engine/query/path_actions.h"
#include "rules/rules.h"

/* A reference to a pointer and the pointer itself name the same thing. */
static guint32 without_loads(const Function *function, guint32 value)
{
    while (function->body.values[value].kind == VALUE_LOAD ||
           function->body.values[value].kind == VALUE_TYPED)
        value = function->body.values[value].left;
    return value;
}

static bool are_alike(const Function *function, guint32 left, guint32 right)
{
    const Value *a = &function->body.values[without_loads(function, left)];
    const Value *b = &function->body.values[without_loads(function, right)];
    return a->kind != VALUE_UNKNOWN && a->kind == b->kind && a->symbol == b->symbol &&
           a->number == b->number && (a->kind < VALUE_FIELD || are_alike(function, a->left, b->left)) &&
           (!a->right || are_alike(function, a->right, b->right));
}

static bool start_alike(const Function *function, const Op *a, const Op *b, guint count)
{
    for (guint i = 0; i < count; i++)
        if (!are_alike(function, op_argument(function, a, i), op_argument(function, b, i)))
            return false;
    return true;
}

static bool asks_the_same(const Trace *lookup, guint site)
{
    const Function *function = lookup->function;
    const Op *op = function_site(function, site);
    if (function->callees[site] == lookup->callee)
        return op->argument_count == lookup->op->argument_count &&
               start_alike(function, op, lookup->op, op->argument_count);
    return site_action(function, site, ACTION_INSPECT) && start_alike(function, op, lookup->op, 1);
}

/* Whether the function has already asked about what it looks up: by the same call, or as with llvm::isa
 * before llvm::dyn_cast. */
static bool was_inspected(const Trace *lookup)
{
    const Function *function = lookup->function;
    for (guint site = 0; site < function->body.op_count && function_site(function, site) != lookup->op;
         site++)
        if (asks_the_same(lookup, site))
            return true;
    return false;
}

static Look look_at_use(Reporter *reporter, const char *cause, const Effect *use)
{
    const Trace *lookup = trace_end(use->subject->origin);
    Claim claim = claim_of_path(use->path);
    claim.is_brief = true;
    claim.evidence =
        was_inspected(lookup) || step_is_followed_by(lookup, ACTION_TEST_LOOKUP) ? EVIDENCE_ALLOWED_FOR : 0;
    Look look = look_at(reporter, cause, claim);
    g_autofree char *text = g_strdup_printf("when %s finds nothing", lookup->callee->sym->symbol.name);
    if (!look.is_refuted && look.trigger.kind <= TRIGGER_OUTSIDE)
        look.trigger = (Spark){TRIGGER_OUTSIDE,
                               arena_string(reporter->engine->codebase->arena, text),
                               lookup->function,
                               lookup->op->place,
                               {0}};
    return look;
}

static void check(Reporter *reporter, const Effect *use)
{
    const Trace *origin = use->subject->origin;
    const Trace *at = use->path;
    g_autofree char *cause = cause_at(origin->function, origin->op, "");
    Look look = look_at_use(reporter, cause, use);
    Finding *finding = report(reporter, cause, &look, trace_cost(origin), at->function, at->op);
    if (!finding)
        return;
    finding->subject = story_name(trace_end(origin)->callee);
    finding_say(finding, "test the result first, and report what is missing",
                "the result of %s can be null, and is used before any test", finding->subject);
    StoryPart *part = finding_add_part(finding, "null", 0);
    g_autofree char *lookup = g_strdup_printf("calls %s, which can return null", finding->subject);
    g_autofree char *user = at->callee ? story_name(at->callee) : NULL;
    story_add_calls(finding, part, origin, lookup);
    story_add_step(part->steps, at->function, at->op,
                   user ? g_strdup_printf("passes it to %s, which uses it", user) : g_strdup("uses it"));
}

void unchecked_lookup(Reporter *reporter)
{
    const GPtrArray *hazards = reporter->engine->hazards;
    for (guint i = 0; i < hazards->len; i++) {
        const Effect *use = hazards->pdata[i];
        if (use->kind == EFFECT_NULL_USE && function_is_project(use->path->function))
            check(reporter, use);
    }
}
