#include "analyzer/confirm/fault/code.h"

#include <string.h>

enum { MAX_READ = 8000, CHUNK_BYTES = 256 };

struct Code {
    Gdb *gdb;
    Stacks *stacks;
    const Plan *plan;
    guint thread, step;
    bool is_lenient;  /* a goal may have lost its line, and a call through a pointer may be one */
    GHashTable *read; /* an address to its Instruction */
};

static const char *const throwers[] = {"__cxa_throw", "__cxa_rethrow", "std::rethrow_exception", NULL};
static const char *const dead_ends[] = {
    "__cxa_throw", "__cxa_rethrow", "__throw_",         "_Unwind_Resume", "<abort",
    "<exit",       "terminate",     "__stack_chk_fail", "__assert_fail",  NULL};

Code *code_new(Gdb *gdb, Stacks *stacks, const Plan *plan, guint thread, guint step)
{
    Code *code = g_new(Code, 1);
    *code = (Code){gdb, stacks, plan, thread, step, false, g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    return code;
}

void code_free(Code *code)
{
    g_hash_table_unref(code->read);
    g_free(code);
}

static bool names_any(const char *text, const char *const *names)
{
    while (*names && !strstr(text, *names))
        names++;
    return *names != NULL;
}

/* Code that the optimiser has merged has no line, or that of another function. */
static bool may_be_of(const Code *code, const Step *step, const Step *place)
{
    GPtrArray stack = {(gpointer *)&place, 1};
    return stack_is_at(code->stacks, &stack, &step->at) ||
           (code->is_lenient && !step_function_has(step, &place->at));
}

/* The compiler may have put any later step's code in this function. A call from a library's header has that
 * header's line. */
static bool is_goal(const Code *code, const char *call, const Step *place)
{
    if (strstr(call, "__throw_") && place->in_system_header)
        return code->plan->culprit && !strstr(call, "length_error") && !strstr(call, "_alloc");
    for (guint i = code->step; i < code->plan->path->len; i++) {
        const Step *step = plan_step(code->plan, i);
        bool is_its_call =
            step->callee ? strstr(call, short_name(step->callee)) != NULL : names_any(call, throwers);
        if (is_its_call && may_be_of(code, step, place))
            return true;
    }
    return false;
}

static const char *without_prefix(const char *text)
{
    bool has_prefix = g_str_has_prefix(text, "bnd ") || g_str_has_prefix(text, "notrack ") ||
                      g_str_has_prefix(text, "repz ");
    return has_prefix ? strchr(text, ' ') + 1 : text;
}

static Flow flow_of_call(const Code *code, const char *text, guint64 target, const Step *place)
{
    bool is_jump = *text == 'j';
    if (!target &&
        (is_jump || (code->is_lenient && may_be_of(code, plan_step(code->plan, code->step), place))))
        return FLOW_UNKNOWN;
    if (is_goal(code, text, place))
        return FLOW_GOAL;
    return is_jump || names_any(text, dead_ends) ? FLOW_END : FLOW_ON;
}

/* `text` is as in "jne    0x1189 <f()+41>". A jump to the start of another function is a call. */
static Instruction decode(const Code *code, const char *text, const Step *place)
{
    guint64 target = g_ascii_strtoull(text + strcspn(text, " "), NULL, 0);
    bool is_jump = g_str_has_prefix(text, "jmp");
    bool is_local =
        target && (g_regex_match_simple("[-+]\\d+>$", text, G_REGEX_RAW, 0) || strstr(text, ".cold"));
    if (g_str_has_prefix(text, "call") || (is_jump && !is_local))
        return (Instruction){.flow = flow_of_call(code, text, target, place)};
    if (*text == 'j')
        return (Instruction){.flow = is_jump ? FLOW_JUMP : FLOW_BRANCH, .target = target};
    return (Instruction){.flow = g_str_has_prefix(text, "ret") || g_str_has_prefix(text, "ud2") ? FLOW_END
                                                                                                : FLOW_ON};
}

/* An instruction is stored once the address of the next is known. */
static void read_line(Code *code, const json_t *line, guint64 *address, Instruction *waiting)
{
    const char *file = stacks_file(code->stacks, line);
    Step place = {.at = {(char *)file, (guint)mi_number(line, "line"), 0, 0},
                  .in_system_header = !*file || g_path_is_absolute(file)};
    const json_t *instructions = json_object_get(line, "line_asm_insn");
    for (size_t i = 0; i < json_array_size(instructions); i++) {
        const json_t *instruction = json_array_get(instructions, i);
        waiting->next = mi_number(instruction, "address");
        if (*address)
            g_hash_table_insert(code->read, GSIZE_TO_POINTER(*address), g_memdup2(waiting, sizeof *waiting));
        *address = waiting->next;
        *waiting = decode(code, without_prefix(mi_text(instruction, "inst")), &place);
    }
}

Instruction code_at(Code *code, guint64 address)
{
    gpointer key = GSIZE_TO_POINTER(address);
    if (!g_hash_table_contains(code->read, key) && g_hash_table_size(code->read) < MAX_READ) {
        g_autoptr(json_t) answer = gdb_ask(
            code->gdb, "-data-disassemble --thread %u -s %" G_GUINT64_FORMAT " -e %" G_GUINT64_FORMAT " -- 4",
            code->thread, address, address + CHUNK_BYTES);
        const json_t *lines = json_object_get(answer, "asm_insns");
        Instruction waiting = {0};
        guint64 last = 0;
        for (size_t i = 0; i < json_array_size(lines); i++)
            read_line(code, json_array_get(lines, i), &last, &waiting);
    }
    const Instruction *known = g_hash_table_lookup(code->read, key);
    return known ? *known : (Instruction){.flow = FLOW_UNKNOWN};
}

Flow code_prospect(Code *code, guint64 from, guint64 a, guint64 b)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) queue = g_array_new(FALSE, FALSE, sizeof(guint64));
    g_array_append_val(queue, from);
    Flow best = FLOW_END;
    for (guint i = 0; i < queue->len && best != FLOW_GOAL; i++) {
        guint64 address = g_array_index(queue, guint64, i);
        if (address == a || address == b || !g_hash_table_add(seen, GSIZE_TO_POINTER(address)))
            continue;
        Instruction instruction = code_at(code, address);
        if (instruction.flow == FLOW_GOAL || instruction.flow == FLOW_UNKNOWN)
            best = instruction.flow;
        if (instruction.flow == FLOW_ON || instruction.flow == FLOW_BRANCH)
            g_array_append_val(queue, instruction.next);
        if (instruction.flow == FLOW_JUMP || instruction.flow == FLOW_BRANCH)
            g_array_append_val(queue, instruction.target);
    }
    return best;
}

static const Mark *mark_of(const Trail *trail, guint step, PointKind kind)
{
    for (guint i = 0; i < trail->points->len; i++)
        if (plan_point(trail->plan, i).kind == kind && plan_point(trail->plan, i).step == step)
            return trail->points->pdata[i];
    return NULL;
}

static bool lacks_call(Code *code, const Trail *trail)
{
    const Mark *line = mark_of(trail, code->step, POINT_LINE);
    const Mark *entry = code->step ? mark_of(trail, code->step, POINT_ENTRY) : trail->start;
    if (!plan_step(code->plan, code->step)->callee || !line || line->has_code || !entry)
        return false;
    GHashTableIter starts;
    gpointer start;
    g_hash_table_iter_init(&starts, entry->addresses);
    while (g_hash_table_iter_next(&starts, &start, NULL))
        if (code_prospect(code, GPOINTER_TO_SIZE(start), 0, 0) != FLOW_END)
            return false;
    return g_hash_table_size(entry->addresses) &&
           gdb_evaluate(code->gdb, code->thread, "(unsigned long)$rip");
}

const Step *code_missing_step(Gdb *gdb, Stacks *stacks, const Trail *trail, guint thread)
{
    for (guint step = 0; step < trail->plan->path->len; step++) {
        g_autoptr(Code) code = code_new(gdb, stacks, trail->plan, thread, step);
        code->is_lenient = true;
        if (lacks_call(code, trail))
            return plan_step(trail->plan, step);
    }
    return NULL;
}
