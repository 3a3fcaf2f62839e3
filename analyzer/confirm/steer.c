#include "analyzer/confirm/steer.h"

#include <string.h>

enum { MAX_STEPS = 2000, MAX_READ = 8000, CHUNK_BYTES = 256 };

typedef enum { FLOW_ON, FLOW_BRANCH, FLOW_JUMP, FLOW_END, FLOW_GOAL } Flow;

typedef struct {
    Flow flow;
    guint64 next, target;
} Instruction;

struct Steering {
    Gdb *gdb;
    Stacks *stacks;
    const Plan *plan;
    guint step;
    const Location *test;
    GHashTable *code; /* an address to its Instruction */
    guint64 start;
    guint64 branch;   /* the last instruction, if it was one */
    GPtrArray *stack; /* at that branch */
    guint steps;
    Location turn;
};

static const char *const throwers[] = {"__cxa_throw", "__cxa_rethrow", "std::rethrow_exception", NULL};
static const char *const dead_ends[] = {
    "__cxa_throw", "__cxa_rethrow", "__throw_",         "_Unwind_Resume", "<abort",
    "<exit",       "terminate",     "__stack_chk_fail", "__assert_fail",  NULL};

Steering *steering_new(Gdb *gdb, Stacks *stacks, const Plan *plan, guint step, const Location *test)
{
    Steering *steering = g_new(Steering, 1);
    *steering =
        (Steering){gdb, stacks, plan, step, test, .code = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    return steering;
}

void steering_free(Steering *steering)
{
    g_hash_table_unref(steering->code);
    g_clear_pointer(&steering->stack, g_ptr_array_unref);
    g_free(steering->turn.file);
    g_free(steering);
}

static bool names_any(const char *text, const char *const *names)
{
    while (*names && !strstr(text, *names))
        names++;
    return *names != NULL;
}

static const char *last_name(const char *qualified)
{
    const char *colon = strrchr(qualified, ':');
    return colon ? colon + 1 : qualified;
}

/* The compiler may have put any later step's code in this function. A call from a library's header has that
 * header's line. */
static bool is_goal(const Steering *steering, const char *call, const Step *place)
{
    GPtrArray stack = {(gpointer *)&place, 1};
    if (strstr(call, "__throw_") && place->in_system_header)
        return plan_fault_is_optional(steering->plan) && !strstr(call, "length_error") &&
               !strstr(call, "_alloc");
    for (guint i = steering->step; i < steering->plan->path->len; i++) {
        const Step *step = plan_step(steering->plan, i);
        bool is_its_call =
            step->callee ? strstr(call, last_name(step->callee)) != NULL : names_any(call, throwers);
        if (is_its_call && stack_is_at(steering->stacks, &stack, &step->at))
            return true;
    }
    return false;
}

/* `text` is as in "jne    0x1189 <f()+41>". A jump to the start of another function is a call. */
static Instruction decode(const Steering *steering, const char *text, const Step *place)
{
    if (g_str_has_prefix(text, "bnd ") || g_str_has_prefix(text, "notrack ") ||
        g_str_has_prefix(text, "repz "))
        text = strchr(text, ' ') + 1;
    guint64 target = g_ascii_strtoull(text + strcspn(text, " "), NULL, 0);
    bool is_jump = g_str_has_prefix(text, "jmp");
    bool is_local = target && (g_regex_match_simple("[-+]\\d+>$", text, 0, 0) || strstr(text, ".cold"));
    if (g_str_has_prefix(text, "call") || (is_jump && !is_local)) {
        bool ends = is_jump || names_any(text, dead_ends);
        return (Instruction){.flow = is_goal(steering, text, place) ? FLOW_GOAL : ends ? FLOW_END : FLOW_ON};
    }
    if (*text == 'j')
        return (Instruction){.flow = is_jump ? FLOW_JUMP : FLOW_BRANCH, .target = target};
    return (Instruction){.flow = g_str_has_prefix(text, "ret") || g_str_has_prefix(text, "ud2") ? FLOW_END
                                                                                                : FLOW_ON};
}

/* An instruction is stored once the address of the next is known. */
static void read_line(Steering *steering, const json_t *line, guint64 *address, Instruction *waiting)
{
    const char *file = stacks_file(steering->stacks, line);
    Step place = {.at = {(char *)file, (guint)mi_number(line, "line"), 0, 0},
                  .in_system_header = !*file || g_path_is_absolute(file)};
    const json_t *instructions = json_object_get(line, "line_asm_insn");
    for (size_t i = 0; i < json_array_size(instructions); i++) {
        const json_t *instruction = json_array_get(instructions, i);
        waiting->next = mi_number(instruction, "address");
        if (*address)
            g_hash_table_insert(steering->code, GSIZE_TO_POINTER(*address),
                                g_memdup2(waiting, sizeof *waiting));
        *address = waiting->next;
        *waiting = decode(steering, mi_text(instruction, "inst"), &place);
    }
}

static Instruction instruction_at(Steering *steering, guint thread, guint64 address)
{
    gpointer key = GSIZE_TO_POINTER(address);
    if (!g_hash_table_contains(steering->code, key) && g_hash_table_size(steering->code) < MAX_READ) {
        g_autoptr(json_t) answer =
            gdb_ask(steering->gdb,
                    "-data-disassemble --thread %u -s %" G_GUINT64_FORMAT " -e %" G_GUINT64_FORMAT " -- 4",
                    thread, address, address + CHUNK_BYTES);
        const json_t *lines = json_object_get(answer, "asm_insns");
        Instruction waiting = {0};
        guint64 last = 0;
        for (size_t i = 0; i < json_array_size(lines); i++)
            read_line(steering, json_array_get(lines, i), &last, &waiting);
    }
    const Instruction *known = g_hash_table_lookup(steering->code, key);
    return known ? *known : (Instruction){.flow = FLOW_END};
}

/* Without going round a loop, which comes back to the branch or to where the thread started. */
static bool leads_to_goal(Steering *steering, guint thread, guint64 from)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_hash_table_add(seen, GSIZE_TO_POINTER(steering->start));
    g_hash_table_add(seen, GSIZE_TO_POINTER(steering->branch));
    g_autoptr(GArray) queue = g_array_new(FALSE, FALSE, sizeof(guint64));
    g_array_append_val(queue, from);
    for (guint i = 0; i < queue->len; i++) {
        guint64 address = g_array_index(queue, guint64, i);
        if (!g_hash_table_add(seen, GSIZE_TO_POINTER(address)))
            continue;
        Instruction instruction = instruction_at(steering, thread, address);
        if (instruction.flow == FLOW_GOAL)
            return true;
        if (instruction.flow == FLOW_ON || instruction.flow == FLOW_BRANCH)
            g_array_append_val(queue, instruction.next);
        if (instruction.flow == FLOW_JUMP || instruction.flow == FLOW_BRANCH)
            g_array_append_val(queue, instruction.target);
    }
    return false;
}

/* Returns where the thread goes on, or 0 if the way is lost. */
static guint64 correct(Steering *steering, guint thread, guint64 address)
{
    if (leads_to_goal(steering, thread, address))
        return address;
    Instruction branch = instruction_at(steering, thread, steering->branch);
    guint64 other = address == branch.next ? branch.target : branch.next;
    bool may_turn = !steering->test || stack_is_at(steering->stacks, steering->stack, steering->test);
    if (!may_turn || !leads_to_goal(steering, thread, other) ||
        !gdb_console(steering->gdb, thread, "set var $rip = %" G_GUINT64_FORMAT, other))
        return 0;
    const Step *top = stack_top(steering->stack);
    if (top && !steering->turn.file)
        steering->turn = (Location){g_strdup(top->at.file), top->at.line, 0, 0};
    return other;
}

bool steer(Steering *steering, guint thread, guint64 address)
{
    if (!steering->start)
        steering->start = address;
    if (steering->branch && address != steering->branch)
        address = correct(steering, thread, address);
    Flow flow = address ? instruction_at(steering, thread, address).flow : FLOW_END;
    steering->branch = flow == FLOW_BRANCH ? address : 0;
    g_clear_pointer(&steering->stack, g_ptr_array_unref);
    if (steering->branch)
        steering->stack = stack_read(steering->stacks, steering->gdb, thread);
    return flow != FLOW_END && flow != FLOW_GOAL && ++steering->steps < MAX_STEPS;
}

const Location *steering_turn(const Steering *steering)
{
    return steering->turn.file ? &steering->turn : NULL;
}
