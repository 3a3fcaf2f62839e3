/* The x86 instructions that locks are made of. The destination is the last word. */
#include "analyzer/extract/lower/asm.h"

#include <string.h>

typedef struct Meaning Meaning;

struct Meaning {
    const char *name; /* without the letter for its size */
    guint count;      /* of its words */
    void (*lower)(Asm *code, const Instruction *at, const Meaning *meaning);
    Operator op;
    const char *builtin;
};

static const char *destination(const Instruction *at)
{
    return at->words[at->count ? at->count - 1 : 0];
}

/* A locked change of nothing on the stack is the usual barrier. */
static bool is_barrier(const Instruction *at)
{
    static const char *const names[] = {"nop", "pause", "mfence", "lfence", "sfence", NULL};
    return g_strv_contains(names, at->name) || (at->is_locked && strstr(destination(at), "sp)"));
}

/* The flags see a result as signed, whatever its type. */
static void set_flags(Asm *code, const Instruction *at, ValueId left, ValueId right)
{
    Draft *draft = code->in->draft;
    const AsmOperand *operand = asm_operand(code, destination(at));
    Width width = operand ? type_width(cursor_type(operand->expression)) : 0;
    if (width > 0 && width < 64) {
        left = draft_with(draft, OPERATOR_CAST, left, -width);
        right = draft_with(draft, OPERATOR_CAST, right, -width);
    }
    asm_compare(code, left, right);
}

static void move(Asm *code, const Instruction *at, const Meaning *meaning)
{
    (void)meaning;
    code->in->draft->synchronises |= asm_is_memory(code, at->words[1]);
    asm_set(code, asm_place(code, at->words[1]), asm_read(code, at->words[0]));
}

static void exchange(Asm *code, const Instruction *at, const Meaning *meaning)
{
    guint memory = asm_is_memory(code, at->words[0]) ? 0 : 1;
    const char *other = at->words[1 - memory];
    ValueId place = asm_place(code, at->words[memory]);
    if (asm_is_memory(code, at->words[memory])) {
        asm_set(code, asm_place(code, other),
                asm_builtin(code, meaning->builtin, place, asm_read(code, other), NULL));
    } else {
        asm_set(code, place, 0);
        asm_set(code, asm_place(code, other), 0);
    }
    if (meaning->op == OPERATOR_ADD)
        asm_compare(code, 0, 0);
}

static bool reads_flags(const Asm *code)
{
    for (guint i = 0; i < code->operand_count; i++)
        if (strstr(code->operands[i].constraint, "@cc"))
            return true;
    for (guint i = 0; i < code->instructions->len; i++)
        if (*INSTRUCTION(code, i)->name == 'j' || g_str_has_prefix(INSTRUCTION(code, i)->name, "set"))
            return true;
    return false;
}

/* The accumulator has the value that is expected, and gets the one that was found. */
static void compare_exchange(Asm *code, const Instruction *at, const Meaning *meaning)
{
    (void)meaning;
    Draft *draft = code->in->draft;
    bool gives_flag = reads_flags(code);
    ValueId accumulator = asm_register(code, "a");
    ValueId value = asm_read(code, at->words[0]);
    ValueId result =
        asm_builtin(code, gives_flag ? "__sync_bool_compare_and_swap" : "__sync_val_compare_and_swap",
                    asm_place(code, at->words[1]), draft_load(draft, accumulator), &value);
    if (!gives_flag) {
        asm_set(code, accumulator, result);
        return;
    }
    asm_compare(code, 0, 0);
    asm_set(code, code->zero, result);
    asm_set(code, accumulator, 0);
}

static void compute(Asm *code, const Instruction *at, const Meaning *meaning)
{
    Draft *draft = code->in->draft;
    ValueId place = asm_place(code, destination(at));
    ValueId amount = at->count == 2 ? asm_read(code, at->words[0]) : draft_constant(draft, 1);
    if (at->is_locked) {
        set_flags(code, at, asm_builtin(code, meaning->builtin, place, amount, NULL),
                  draft_constant(draft, 0));
        return;
    }
    bool clears = (meaning->op == OPERATOR_XOR || meaning->op == OPERATOR_SUB) &&
                  strcmp(at->words[0], at->words[1]) == 0;
    asm_set(code, place,
            clears ? draft_constant(draft, 0)
                   : draft_binary(draft, meaning->op, draft_load(draft, place), amount));
    set_flags(code, at, draft_load(draft, place), draft_constant(draft, 0));
}

static void test_bit(Asm *code, const Instruction *at, const Meaning *meaning)
{
    Draft *draft = code->in->draft;
    ValueId mask = draft_binary(draft, OPERATOR_SHL, draft_constant(draft, 1), asm_read(code, at->words[0]));
    ValueId operand = meaning->op == OPERATOR_AND ? draft_with(draft, OPERATOR_XOR, mask, -1) : mask;
    ValueId old = meaning->builtin
                      ? asm_builtin(code, meaning->builtin, asm_place(code, at->words[1]), operand, NULL)
                      : asm_read(code, at->words[1]);
    asm_set(code, code->carry,
            draft_with(draft, OPERATOR_NE, draft_binary(draft, OPERATOR_AND, old, mask), 0));
}

static void compare(Asm *code, const Instruction *at, const Meaning *meaning)
{
    Draft *draft = code->in->draft;
    ValueId left = asm_read(code, at->words[1]);
    ValueId right = asm_read(code, at->words[0]);
    if (meaning->op == OPERATOR_SUB)
        set_flags(code, at, left, right);
    else if (strcmp(at->words[0], at->words[1]) == 0)
        set_flags(code, at, left, draft_constant(draft, 0));
    else
        set_flags(code, at, draft_binary(draft, OPERATOR_AND, left, right), draft_constant(draft, 0));
}

/* Of a register from itself, it gives 0 or -1 by the carry. */
static void borrow(Asm *code, const Instruction *at, const Meaning *meaning)
{
    (void)meaning;
    ValueId carry = strcmp(at->words[0], at->words[1]) == 0 ? asm_condition(code, "c") : 0;
    asm_set(code, asm_place(code, at->words[1]), draft_with(code->in->draft, OPERATOR_MUL, carry, -1));
}

static const Meaning meanings[] = {
    {"mov", 2, move, 0, NULL},
    {"movzx", 2, move, 0, NULL},
    {"movzb", 2, move, 0, NULL},
    {"movzw", 2, move, 0, NULL},
    {"xchg", 2, exchange, 0, "__sync_lock_test_and_set"},
    {"xadd", 2, exchange, OPERATOR_ADD, "__sync_fetch_and_add"},
    {"cmpxchg", 2, compare_exchange, 0, NULL},
    {"add", 2, compute, OPERATOR_ADD, "__sync_add_and_fetch"},
    {"inc", 1, compute, OPERATOR_ADD, "__sync_add_and_fetch"},
    {"sub", 2, compute, OPERATOR_SUB, "__sync_sub_and_fetch"},
    {"dec", 1, compute, OPERATOR_SUB, "__sync_sub_and_fetch"},
    {"and", 2, compute, OPERATOR_AND, "__sync_and_and_fetch"},
    {"or", 2, compute, OPERATOR_OR, "__sync_or_and_fetch"},
    {"xor", 2, compute, OPERATOR_XOR, "__sync_xor_and_fetch"},
    {"bts", 2, test_bit, OPERATOR_OR, "__sync_fetch_and_or"},
    {"btr", 2, test_bit, OPERATOR_AND, "__sync_fetch_and_and"},
    {"btc", 2, test_bit, OPERATOR_XOR, "__sync_fetch_and_xor"},
    {"bt", 2, test_bit, 0, NULL},
    {"cmp", 2, compare, OPERATOR_SUB, NULL},
    {"test", 2, compare, OPERATOR_AND, NULL},
    {"sbb", 2, borrow, 0, NULL},
};

static const Meaning *meaning_of(const Instruction *at)
{
    for (gsize i = 0; i < G_N_ELEMENTS(meanings); i++) {
        if (!g_str_has_prefix(at->name, meanings[i].name) || at->count != meanings[i].count)
            continue;
        const char *size = at->name + strlen(meanings[i].name);
        if (!*size || (!size[1] && strchr("bwlq", *size)))
            return &meanings[i];
    }
    return NULL;
}

static bool is_atomic(const Asm *code, const Instruction *at)
{
    bool swaps_memory = g_str_has_prefix(at->name, "xchg") &&
                        (asm_is_memory(code, at->words[0]) || asm_is_memory(code, at->words[1]));
    return (at->is_locked || swaps_memory) && !is_barrier(at);
}

static bool is_plain(const Instruction *at)
{
    const Meaning *meaning = meaning_of(at);
    return is_barrier(at) || (meaning && meaning->lower == move);
}

static bool is_known(Asm *code, const Instruction *at)
{
    if (is_barrier(at))
        return true;
    if (*at->name == 'j')
        return asm_target(code, at);
    for (guint i = 0; i < at->count; i++)
        if (!asm_operand(code, at->words[i]) && asm_is_memory(code, at->words[i]) &&
            !g_pattern_match_simple("(*)", at->words[i] + (*at->words[i] == '0')))
            return false;
    return g_str_has_prefix(at->name, "set") || meaning_of(at);
}

static void lower_instruction(Asm *code, const Instruction *at)
{
    if (is_barrier(at))
        return;
    if (strcmp(at->name, "jmp") == 0)
        asm_jump_if(code, at, draft_constant(code->in->draft, 1));
    else if (*at->name == 'j')
        asm_jump_if(code, at, asm_condition(code, at->name + 1));
    else if (g_str_has_prefix(at->name, "set"))
        asm_set(code, asm_place(code, at->words[0]), asm_condition(code, at->name + 3));
    else
        meaning_of(at)->lower(code, at, meaning_of(at));
}

const Processor asm_x86 = {is_atomic, is_plain, is_known, lower_instruction};
