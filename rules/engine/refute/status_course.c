#include "rules/engine/refute/status_course.h"

#include "rules/engine/program/control_flow.h"

/* A number that these leave out is unknown, so that a test of it goes both ways. */
enum { MAX_KNOWN = 8, MAX_HELPER_DEPTH = 4, MAX_VISITS = 6 };

/* A failure that no code has a name for, and how many comparisons make a table of names. */
enum { OTHER_FAILURE = 0x7ace, TABLE = 3 };

/* The numbers that some addresses hold. */
typedef struct {
    guint64 places[MAX_KNOWN];
    gint64 numbers[MAX_KNOWN];
    guint count;
} Known;

typedef struct {
    gint64 status;
    const Action *giver; /* each call with its kind of action gives the status; may be NULL */
    const Op *source;    /* the call that the present walk began at, which a loop can come back to */
    gint64 given;        /* its result */
    GHashTable *calls;   /* a set of the Ops that call, and of the Functions that return a failure */
    GHashTable *deaths;  /* a set of the Ops that throw or do not return */
    guint comparisons;   /* of the status with a constant, which failed */
    bool can_return;
} Course;

typedef struct {
    bool can_return, is_known;
    gint64 number;
} Result;

typedef struct {
    guint32 block, site;
    Known known;
} Visit;

typedef struct {
    Course *course;
    const Function *function;
    guint depth;
    Result result;
} Walk;

static guint64 local_place(gint64 number)
{
    return hash_mix(VALUE_LOCAL, (guint64)number);
}

static guint64 place_of(const Function *function, guint32 address)
{
    const Value *value = &function->body.values[address];
    if (value->kind == VALUE_LOCAL)
        return local_place(value->number);
    if (value->kind == VALUE_LOAD)
        return hash_mix(place_of(function, value->left), VALUE_LOAD);
    if (value->kind == VALUE_FIELD || value->kind == VALUE_GLOBAL)
        return hash_mix(value->left ? place_of(function, value->left) : 0,
                        function->body.keys[value->symbol]);
    return value->kind == VALUE_RESULT ? local_place(RETURN_LOCAL) : hash_mix(VALUE_UNKNOWN, address);
}

static bool recall(const Known *known, guint64 place, gint64 *number)
{
    for (guint i = 0; i < known->count; i++) {
        if (known->places[i] == place) {
            *number = known->numbers[i];
            return true;
        }
    }
    return false;
}

/* The oldest constant gives way, and the status itself last. */
static void remember(Known *known, guint64 place, const gint64 *number, gint64 status)
{
    guint at = 0;
    while (at < known->count && known->places[at] != place)
        at++;
    for (guint i = MAX_KNOWN; number && at >= MAX_KNOWN && i-- > 0;)
        at = known->numbers[i] != status || !i ? i : at;
    if (number) {
        known->count += at == known->count;
        known->places[at] = place;
        known->numbers[at] = *number;
    } else if (at < known->count) {
        known->places[at] = known->places[--known->count];
        known->numbers[at] = known->numbers[known->count];
    }
}

/* Sums stay unknown, so that no loop is unrolled. */
static bool evaluate(const Walk *walk, const Known *known, guint32 id, gint64 *number)
{
    const Value *value = &walk->function->body.values[id];
    gint64 left;
    gint64 right;
    *number = value->number;
    if (value->kind == VALUE_LOAD)
        return recall(known, place_of(walk->function, value->left), number);
    if (value->kind != VALUE_BINARY)
        return value->kind == VALUE_CONSTANT;
    if (value->number == OPERATOR_ADD || value->number == OPERATOR_SUB ||
        !evaluate(walk, known, value->left, &left) || !evaluate(walk, known, value->right, &right))
        return false;
    walk->course->comparisons +=
        value->number == OPERATOR_EQ && left == walk->course->status && left != right;
    *number = operator_apply((Operator)value->number, left, right);
    return true;
}

static Result walk_from(Course *course, const Function *function, Visit first, guint depth);

static bool gives_status(const Course *course, const Function *callee, guint depth)
{
    if (!callee || !course->giver || model_action(callee->model, course->giver->kind))
        return callee && course->giver;
    for (guint site = 0; depth && function_is_project(callee) && site < callee->body.op_count; site++)
        if (gives_status(course, callee->callees[site], depth - 1))
            return true;
    return false;
}

/* A helper is entered if it is passed a known number that is no literal, if it may not come back, or if its
 * result may be the status. */
static Result call_helper(const Walk *walk, const Known *known, const Op *op, const Function *callee)
{
    Visit entry = {0};
    bool is_told = false;
    for (guint i = 0; i < MIN(op->argument_count, callee->body.parameter_count); i++) {
        guint32 argument = op_argument(walk->function, op, i);
        gint64 number;
        bool by_value = evaluate(walk, known, argument, &number);
        if (!by_value && !recall(known, place_of(walk->function, argument), &number))
            continue;
        remember(&entry.known, by_value ? local_place(i) : hash_mix(local_place(i), VALUE_LOAD), &number,
                 walk->course->status);
        is_told |= walk->function->body.values[argument].kind != VALUE_CONSTANT;
    }
    bool may_end = (callee->traits & (TRAIT_ENDS | TRAIT_EXITS | TRAIT_THROWS)) && walk->depth < 2;
    if (walk->depth >= MAX_HELPER_DEPTH ||
        !(is_told || may_end || (op->target && gives_status(walk->course, callee, 1))))
        return (Result){.can_return = true};
    entry.site = callee->body.blocks[0].first_op;
    return walk_from(walk->course, callee, entry, walk->depth + 1);
}

static Result call(const Walk *walk, const Known *known, guint32 site)
{
    const Op *op = function_site(walk->function, site);
    const Function *callee = walk->function->callees[site];
    if (callee && function_has(callee, SYMBOL_NORETURN))
        return (Result){0};
    if (!callee || !function_is_standard(callee) || !function_has(callee, SYMBOL_CONSTRUCTOR))
        g_hash_table_add(walk->course->calls, (void *)op);
    if (op == walk->course->source)
        return (Result){true, true, walk->course->given};
    if (gives_status(walk->course, callee, 0))
        return (Result){true, true, walk->course->status};
    return callee && function_is_project(callee) ? call_helper(walk, known, op, callee)
                                                 : (Result){.can_return = true};
}

/* False if the way ends there. */
static bool pass_op(const Walk *walk, Known *known, guint32 site)
{
    const Op *op = function_site(walk->function, site);
    Result result = {.can_return = op->kind != OP_THROW};
    if (op->kind == OP_CALL)
        result = call(walk, known, site);
    else if (op->kind == OP_STORE || op->kind == OP_RETURN)
        result.is_known = evaluate(walk, known, op->value, &result.number);
    else if (op->kind != OP_THROW)
        return true;
    if (!result.can_return)
        g_hash_table_add(walk->course->deaths, (void *)op);
    else if (op->kind == OP_RETURN || op->target)
        remember(known,
                 op->kind == OP_RETURN ? local_place(RETURN_LOCAL) : place_of(walk->function, op->target),
                 result.is_known ? &result.number : NULL, walk->course->status);
    return result.can_return;
}

static void note_return(Walk *walk, const Known *known)
{
    Result *result = &walk->result;
    gint64 number = 0;
    bool is_known = recall(known, local_place(RETURN_LOCAL), &number);
    result->is_known = is_known && (!result->can_return || (result->is_known && result->number == number));
    result->number = number;
    result->can_return = true;
    if (is_known && number)
        g_hash_table_add(walk->course->calls, (void *)walk->function);
}

static guint64 visit_hash(const Visit *visit)
{
    guint64 hash = 0;
    for (guint i = 0; i < visit->known.count; i++)
        hash += hash_mix(visit->known.places[i], (guint64)visit->known.numbers[i]);
    return hash_mix(hash, visit->block);
}

/* A block that is come to in many ways is then entered knowing only where the status is. */
static Visit next_visit(const Walk *walk, Known known, guint32 block, guint visits)
{
    for (guint i = known.count; visits >= MAX_VISITS && i-- > 0;)
        if (known.numbers[i] != walk->course->status || visits >= 2 * MAX_VISITS)
            remember(&known, known.places[i], NULL, 0);
    return (Visit){block, walk->function->body.blocks[block].first_op, known};
}

static Result walk_from(Course *course, const Function *function, Visit first, guint depth)
{
    const Body *body = &function->body;
    Walk walk = {course, function, depth, {0}};
    g_autofree guint *visits = g_new0(guint, body->block_count);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) queue = g_array_new(FALSE, FALSE, sizeof(Visit));
    g_array_append_val(queue, first);
    for (guint i = 0; i < queue->len; i++) {
        Visit visit = g_array_index(queue, Visit, i);
        const Block *block = &body->blocks[visit.block];
        while (visit.site < block->first_op + block->op_count && pass_op(&walk, &visit.known, visit.site))
            visit.site++;
        if (visit.site < block->first_op + block->op_count)
            continue;
        if (block->end == END_RETURN)
            note_return(&walk, &visit.known);
        gint64 truth = 0;
        bool is_decided = block->end == END_BRANCH && evaluate(&walk, &visit.known, block->condition, &truth);
        for (guint edge = 0; edge < block_successor_count(block); edge++) {
            Visit next = next_visit(&walk, visit.known, block->next[edge], visits[block->next[edge]]);
            if ((is_decided && edge != (truth == 0)) ||
                !g_hash_table_add(seen, GSIZE_TO_POINTER(visit_hash(&next))))
                continue;
            visits[next.block]++;
            g_array_append_val(queue, next);
        }
    }
    return walk.result;
}

/* From the last call outwards, for as long as the result says how it went. */
static Result follow(Course *course, const Trace *step)
{
    Result inner = step->next ? follow(course, step->next) : (Result){true, true, course->status};
    if (!inner.can_return || !inner.is_known || !step->op)
        return inner;
    const Body *body = &step->function->body;
    const Block *block = op_block(body, step->op);
    if (!block || !step->op->target)
        return (Result){.can_return = true};
    Visit first = {(guint32)(block - body->blocks), (guint32)(step->op - body->ops) + 1, {.count = 0}};
    remember(&first.known, place_of(step->function, step->op->target), &inner.number, course->status);
    course->source = step->op;
    course->given = inner.number;
    return walk_from(course, step->function, first, 0);
}

static Course course_new(gint64 status)
{
    return (Course){
        .status = status, .calls = g_hash_table_new(NULL, NULL), .deaths = g_hash_table_new(NULL, NULL)};
}

static Course course_along(const Trace *path, gint64 status)
{
    Course course = course_new(status);
    course.can_return = follow(&course, path).can_return;
    return course;
}

static void course_clear(Course *course)
{
    g_hash_table_unref(course->calls);
    g_hash_table_unref(course->deaths);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Course, course_clear)

/* Whether the set has something that neither of the others has. */
static bool has_more(GHashTable *set, GHashTable *one, GHashTable *other)
{
    GHashTableIter members;
    gpointer member;
    for (g_hash_table_iter_init(&members, set); g_hash_table_iter_next(&members, &member, NULL);)
        if (!g_hash_table_contains(one, member) && !g_hash_table_contains(other, member))
            return true;
    return false;
}

static bool dies_of(const Course *failure, const Course *success)
{
    return (success->can_return && !failure->can_return) ||
           has_more(failure->deaths, success->deaths, success->deaths);
}

bool status_is_fatal(const Trace *path, gint64 status)
{
    g_auto(Course) success = course_along(path, 0);
    g_auto(Course) failure = course_along(path, status);
    return dies_of(&failure, &success);
}

bool status_is_spared(const Trace *path, gint64 status)
{
    g_auto(Course) success = course_along(path, 0);
    g_auto(Course) own = course_along(path, status);
    g_auto(Course) other = course_along(path, OTHER_FAILURE);
    if (own.can_return && !other.can_return)
        return true;
    if (dies_of(&own, &success) && !(own.can_return && has_more(other.deaths, own.deaths, success.deaths)))
        return false;
    bool is_named = other.comparisons >= TABLE && has_more(own.calls, other.calls, success.calls);
    return dies_of(&other, &success) || (has_more(other.calls, own.calls, own.calls) && !is_named);
}

static bool is_reached_with(const Trace *step, ActionKind kind, gint64 status, bool *can_return)
{
    g_auto(Course) course = course_new(status);
    course.giver = &(Action){.kind = kind};
    Visit entry = {.site = step->function->body.blocks[0].first_op};
    *can_return = walk_from(&course, step->function, entry, 0).can_return;
    return g_hash_table_contains(course.calls, step->op) || g_hash_table_contains(course.deaths, step->op);
}

bool status_turns_back(const Trace *path, ActionKind kind, gint64 status)
{
    for (const Trace *step = trace_first_in_project(path); step; step = trace_first_in_project(step->next)) {
        bool can_return;
        if (op_block(&step->function->body, step->op) && !is_reached_with(step, kind, status, &can_return) &&
            can_return && is_reached_with(step, kind, 0, &can_return))
            return true;
    }
    return false;
}
