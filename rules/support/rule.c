#include "rules/support/rule.h"

#include "rules/support/overloads.h"
#include "rules/support/places.h"
#include "rules/support/verdict.h"

/* The steps that the second look has for one cause, by the rule's level. A part of them may go to looks that
 * change nothing that is shown. */
static const guint allowances[] = {[LEVEL_NOTE] = 2000, [LEVEL_WARNING] = 12000, [LEVEL_ERROR] = 48000};
enum { PATIENCE_DIVISOR = 6 };

/* Whenever a rule has spent so many full allowances, those of its further causes are halved, so many times.
 */
enum { ALLOWANCES_PER_HALVING = 4, MAX_HALVINGS = 6 };

/* They are also halved for each full one that it has spent on stories that stay unproven, down to this. */
enum { LEAST_AFTER_VAIN = 6000 };

/* So many stories of a cause, of at most so many calls, get further steps by the size of their functions. */
enum { MAX_HEARINGS = 4, SHORT_STORY = 2, STEPS_PER_OP = 8 };

/* The steps for the further looks of one cause, and the part of what is left that each may take. */
enum { FURTHER_ALLOWANCE = 48000, FURTHER_FOR_NOTE = 6000, FURTHER_SHARE = 8 };

typedef struct {
    guint slot;                     /* of its finding, plus one */
    guint allowance, spent, wasted; /* steps of the second look */
    const Op *heard[MAX_HEARINGS];  /* the places that have had more than that */
    guint hearing_count;
    guint spent_further;
    Places *places;
    Verdict best;      /* of its candidates, silenced ones too */
    bool has_silenced; /* among its places */
} Cause;

static void cause_free(gpointer data)
{
    places_free(((Cause *)data)->places);
    g_free(data);
}

Reporter reporter_new(Engine *engine, Looker *looker, const char *rule, Level level)
{
    return (Reporter){.engine = engine,
                      .looker = looker,
                      .rule = rule,
                      .level = level,
                      .findings = g_ptr_array_new_with_free_func((GDestroyNotify)finding_free),
                      .causes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, cause_free)};
}

void reporter_clear(Reporter *reporter)
{
    g_ptr_array_unref(reporter->findings);
    g_hash_table_unref(reporter->causes);
}

char *cause_at(const Function *function, const Op *op, const char *detail)
{
    Place place = op ? op->place : function->body.place;
    return g_strdup_printf("%s:%u:%u %s", function_file(function, place.file), place.line, place.column,
                           detail);
}

char *cause_of_hold(const Hold *hold)
{
    const Sym *sym = lock_sym(hold->lock);
    return cause_at(hold->taken->function, hold->taken->op, sym ? sym->symbol.name : "");
}

static guint next_allowance(const Reporter *reporter)
{
    guint full = allowances[reporter->level];
    guint after_all = full >> MIN(reporter->spent / full / ALLOWANCES_PER_HALVING, MAX_HALVINGS);
    guint after_vain = full >> MIN(reporter->spent_in_vain / full, MAX_HALVINGS);
    return MIN(after_all, MAX(after_vain, LEAST_AFTER_VAIN));
}

static Cause *cause_named(Reporter *reporter, const char *name)
{
    Cause *cause = g_hash_table_lookup(reporter->causes, name);
    if (!cause) {
        cause = g_new0(Cause, 1);
        cause->allowance = next_allowance(reporter);
        cause->best = VERDICT_UNPROVEN;
        cause->places = places_new();
        g_hash_table_insert(reporter->causes, g_strdup(name), cause);
    }
    return cause;
}

static Finding *finding_of(const Reporter *reporter, const Cause *cause)
{
    return cause->slot ? reporter->findings->pdata[cause->slot - 1] : NULL;
}

/* One that a comment silences, or its path lowers, leaves the cause's other candidates all to prove. */
static const Finding *finding_to_beat(const Reporter *reporter, const Cause *cause)
{
    const Finding *known = finding_of(reporter, cause);
    bool is_quiet = known && (known->is_silenced ||
                              loudness_is_lowered(reporter->loudness, reporter->rule, known->at.file));
    return is_quiet ? NULL : known;
}

GHashTable *reporter_unproven_causes(const Reporter *reporter)
{
    GHashTable *unproven = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    GHashTableIter causes;
    gpointer name;
    gpointer cause;
    for (g_hash_table_iter_init(&causes, reporter->causes); g_hash_table_iter_next(&causes, &name, &cause);)
        if (finding_of(reporter, cause) && ((const Cause *)cause)->best == VERDICT_UNPROVEN)
            g_hash_table_add(unproven, g_strdup(name));
    return unproven;
}

/* Whether a story with this evidence would be shown, and at a higher level than the cause has so far. */
static bool is_news(const Reporter *reporter, const Cause *cause, Evidence evidence)
{
    const Finding *known = finding_to_beat(reporter, cause);
    Level level = MIN(reporter->level, verdict_level(evidence_verdict(evidence)));
    return level > LEVEL_NOTE && (!known || known->level < level);
}

static guint steps_for(const Trace *path)
{
    guint ops = 0;
    for (; path; path = path->next)
        ops += path->function->body.op_count + path->function->body.block_count;
    return ops * STEPS_PER_OP;
}

static bool deserves_hearing(const Reporter *reporter, const Cause *cause, const Claim *claim)
{
    const Finding *known = finding_to_beat(reporter, cause);
    const Effect *effect = &claim->effect;
    for (guint i = 0; i < cause->hearing_count; i++)
        if (cause->heard[i] == effect->path->op)
            return false;
    return effect->kind == EFFECT_EXIT && effect->held.lock &&
           effect->path->length <= SHORT_STORY * PROJECT_STEP &&
           (!known || known->verdict == VERDICT_UNPROVEN) && cause->hearing_count < MAX_HEARINGS &&
           evidence_verdict(claim->evidence) != VERDICT_UNPROVEN;
}

/* A short way from a lock to an exit is heard, however much the far-fetched candidates and its own callers
 * have spent. It is replayed from its holder, as it would be if the lock were a global. */
static Look hear_again(Reporter *reporter, Cause *cause, Claim claim)
{
    const Trace *context = g_steal_pointer(&claim.effect.context);
    cause->heard[cause->hearing_count++] = claim.effect.path->op;
    claim.is_brief |= reporter->level < LEVEL_ERROR;
    guint halvings =
        MIN(reporter->spent_on_hearings / allowances[LEVEL_ERROR] / ALLOWANCES_PER_HALVING, MAX_HALVINGS);
    guint budget = (allowances[LEVEL_WARNING] >> halvings) + steps_for(claim.effect.path) +
                   (claim.then ? steps_for(claim.then->effect.path) : 0);
    Look look = second_look(reporter->looker, &claim, budget, 0);
    reporter->spent_on_hearings += look.steps;
    look.effect.context = context;
    return look;
}

/* Below an error's, an allowance is so small that real stories outrun it too. */
static bool is_in_vain(const Reporter *reporter, const Look *look)
{
    return !look->is_refuted && evidence_doubt(look->evidence) >= HOPELESS &&
           (!look->is_cut_short || reporter->level == LEVEL_ERROR);
}

/* No replay can have such a candidate shown. It could only refute it. */
static bool is_given_up(const Reporter *reporter, const Claim *claim)
{
    return evidence_doubt(claim->evidence) >= HOPELESS &&
           reporter->spent_in_vain > allowances[reporter->level];
}

/* A candidate leaves a third of what there is to the next. */
Look look_at(Reporter *reporter, const char *cause, Claim claim)
{
    Cause *known = cause_named(reporter, cause);
    guint allowance = known->allowance;
    guint patience = allowance / PATIENCE_DIVISOR - MIN(known->wasted, allowance / PATIENCE_DIVISOR);
    claim.is_brief |= !is_news(reporter, known, claim.evidence);
    claim.fair_doubt = reporter->level == LEVEL_ERROR ? 0 : HOPELESS - 1;
    bool is_in_earnest =
        known->spent ? patience && !claim.is_brief : evidence_doubt(claim.evidence) < HOPELESS;
    guint budget = MIN((allowance - known->spent) * 2 / 3, is_in_earnest ? allowance : patience);
    budget = is_given_up(reporter, &claim) ? 0 : budget;
    Look look = second_look(reporter->looker, &claim, budget, patience);
    reporter->spent += look.steps;
    reporter->spent_in_vain += is_in_vain(reporter, &look) ? look.steps : 0;
    known->spent += look.steps;
    known->wasted += look.is_refuted || !is_news(reporter, known, look.evidence) ? look.steps : 0;
    return look.is_cut_short && deserves_hearing(reporter, known, &claim) ? hear_again(reporter, known, claim)
                                                                          : look;
}

/* The verdict that is enough for a further look. Beside a silenced place, its story may be the one to tell.
 */
static Verdict further_goal(const Cause *cause)
{
    return cause->has_silenced ? VERDICT_SUPPORTED : MAX(cause->best, VERDICT_PLAUSIBLE);
}

static bool is_known(const Cause *cause, const Claim *claim, Verdict goal)
{
    const Effect *effect = &claim->effect;
    g_autofree char *type =
        effect_is_exception(effect) && !effect->held.lock ? story_exception_name(effect) : NULL;
    const Trace *at = function_is_project(claim->place->function) ? claim->place : story_anchor(effect);
    return at && places_have(cause->places, (Site){at->function, at->op, goal, false}, type);
}

/* Its steps depend on nothing outside the cause, so that an edit elsewhere does not change what a finding
 * stands for. An unproven finding stands for whatever the summaries have, so it needs no replay. */
Look look_further(Reporter *reporter, const char *cause, Claim claim)
{
    Cause *known = g_hash_table_lookup(reporter->causes, cause);
    if (!known || !known->slot || is_known(known, &claim, further_goal(known)))
        return (Look){.is_refuted = true, .is_further = true, .effect = claim.effect};
    Verdict goal = further_goal(known);
    guint allowance = reporter->level == LEVEL_NOTE ? FURTHER_FOR_NOTE : FURTHER_ALLOWANCE;
    guint budget = goal == VERDICT_UNPROVEN ? 0 : (allowance - known->spent_further) / FURTHER_SHARE;
    claim.fair_doubt = goal == VERDICT_SUPPORTED ? 0 : HOPELESS - 1;
    Look look = second_look(reporter->looker, &claim, budget, budget);
    known->spent_further += look.steps;
    look.is_further = true;
    if (look.is_cut_short && evidence_verdict(look.evidence) > goal)
        function_note_loss(claim.place->function, LOSS_FURTHER);
    return look;
}

Claim claim_of(const Effect *effect)
{
    return (Claim){.kind = CLAIM_EVENT, .effect = *effect};
}

Claim claim_of_path(const Trace *path)
{
    return (Claim){.kind = CLAIM_SITE, .effect.path = path};
}

/* Of two equally good places, the earlier in the source, whatever the order in which they were found. */
static bool is_better(const Reporter *reporter, Site site, guint rank, const Location *at,
                      const Finding *known)
{
    if (site.is_silenced != known->is_silenced)
        return known->is_silenced;
    guint loud = loudness_of(reporter->loudness, reporter->rule, at->file, site.verdict);
    guint known_loud = loudness_of(reporter->loudness, reporter->rule, known->at.file, known->verdict);
    if (loud != known_loud)
        return loud > known_loud;
    if (site.verdict != known->verdict)
        return site.verdict < known->verdict;
    return rank != known->rank ? rank < known->rank : location_compare(at, &known->at) < 0;
}

/* The steps for a silenced place are given back, so that a comment does not starve the others. */
static void note_site(Cause *cause, Site site, const Look *look, const char *exception)
{
    if (site.function)
        places_add(cause->places, site, exception);
    if (look->is_further)
        return;
    cause->best = MIN(cause->best, site.verdict);
    cause->has_silenced |= site.is_silenced;
    if (site.is_silenced) {
        cause->spent -= MIN(cause->spent, look->steps);
        cause->wasted = MIN(cause->wasted, cause->spent);
    }
}

static Trigger trigger_of(Spark spark)
{
    Location at =
        spark.function ? story_location(spark.function, &(Op){.place = spark.place}) : (Location){0};
    Trigger trigger = {.kind = spark.kind, .text = g_strdup(spark.text), .at = at};
    if (spark.call.caller)
        trigger.call = (FailingCall){g_strdup(spark.call.callee),
                                     story_location(spark.call.caller, &(Op){.place = spark.call.place}),
                                     spark.call.result};
    return trigger;
}

static void put_finding(Reporter *reporter, Cause *cause, Finding *finding)
{
    if (cause->slot) {
        finding_free(finding_of(reporter, cause));
        reporter->findings->pdata[cause->slot - 1] = finding;
    } else {
        g_ptr_array_add(reporter->findings, finding);
        cause->slot = reporter->findings->len;
    }
}

static Finding *report_site(Reporter *reporter, const char *cause, const Look *look, guint rank, Site site,
                            const char *exception)
{
    const Function *function = site.function;
    if (reporter->candidates && !look->is_further)
        g_array_append_vals(reporter->candidates, &(Candidate){reporter->rule, function, site.op, *look}, 1);
    if (look->is_refuted)
        return NULL;
    Cause *known = cause_named(reporter, cause);
    Location at = function ? story_location(function, site.op) : (Location){0};
    site.verdict = evidence_verdict(look->evidence);
    const Silence *silence = &reporter->silence;
    site.is_silenced = at.file && silence->covers && silence->covers(reporter->rule, &at, silence->data);
    note_site(known, site, look, exception);
    bool competes = !look->is_further || known->has_silenced;
    if (known->slot && !(competes && is_better(reporter, site, rank, &at, finding_of(reporter, known)))) {
        g_free(at.file);
        return NULL;
    }
    Finding *finding = finding_new(reporter->rule, reporter->level);
    finding->at = at;
    finding->function = function ? story_name(function) : NULL;
    finding->signature = function ? overload_signature(function) : NULL;
    finding->is_silenced = site.is_silenced;
    finding->rank = rank;
    finding->trigger = trigger_of(look->trigger);
    finding_judge(finding, look->evidence);
    put_finding(reporter, known, finding);
    return finding;
}

Finding *report(Reporter *reporter, const char *cause, const Look *look, guint rank, const Function *function,
                const Op *op)
{
    return report_site(reporter, cause, look, rank, (Site){.function = function, .op = op}, NULL);
}

Finding *report_exception(Reporter *reporter, const char *cause, const Look *look, guint rank,
                          const Function *function, const Op *op)
{
    g_autofree char *type = story_exception_name(&look->effect);
    Finding *finding = report_site(reporter, cause, look, rank, (Site){.function = function, .op = op}, type);
    if (finding) {
        finding->subject = g_steal_pointer(&type);
        finding->cause = story_cause(&look->effect);
    }
    return finding;
}

void reporter_finish(Reporter *reporter)
{
    GHashTableIter causes;
    gpointer cause;
    for (g_hash_table_iter_init(&causes, reporter->causes); g_hash_table_iter_next(&causes, NULL, &cause);)
        if (finding_of(reporter, cause))
            places_describe(((Cause *)cause)->places, finding_of(reporter, cause));
}

void finding_say(Finding *finding, const char *help, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    finding->message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    finding->help = g_strdup(help);
}

const char *finding_about_lock(Reporter *reporter, Finding *finding, const Term *lock)
{
    finding->subject = lock_name(lock);
    while (lock->kind == TERM_FIELD && term_sym(lock->left) && lock->sym->owner &&
           lock->sym->owner->owner_count > 1)
        lock = lock->left; /* the declaration of a wrapper's inside is the same for every lock */
    finding->subject_at = story_declaration(reporter->engine, lock_sym(lock));
    return finding->subject;
}
