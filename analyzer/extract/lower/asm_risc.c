/* The ARM and POWER instructions that locks are made of. The destination is the first word.
 *
 * A load-linked and its store-conditional are one atomic operation. It is made at the load, from what the
 * instructions between them say, and the store then always succeeds. */
#include "analyzer/extract/lower/asm.h"

#include <string.h>

typedef enum {
    OTHER,
    BARRIER,
    MOVE,
    LOAD,
    STORE,
    LINK,
    STORE_IF,
    SWAP,
    COMPARE,
    COMPUTE,
    BRANCH,
    BRANCH_ON
} Kind;

typedef struct {
    const char *pattern;
    Kind kind;
    Operator op;
    const char *builtin;
} Meaning;

static const Meaning meanings[] = {
    {"dmb|dsb|isb|(lw|i|hw)?sync|eieio|nop|yield|wfe|sevl?|clrex|prfm|it[te]*", BARRIER, 0, NULL},
    {"mov|li|mr", MOVE, 0, NULL},
    {"ldar[bh]?|ldr[bh]?|lwz|ld", LOAD, 0, NULL},
    {"stlr[bh]?|str[bh]?|stw|std", STORE, 0, NULL},
    {"(lda?xr|ldrex|ldaex)[bh]?|l[bhwd]arx", LINK, 0, NULL},
    {"(stl?xr|strex|stlex)[bh]?|strexeq|st[bhwd]cx\\.", STORE_IF, 0, NULL},
    {"swpa?l?[bh]?", SWAP, 0, "__sync_lock_test_and_set"},
    {"ldadda?l?[bh]?", SWAP, 0, "__sync_fetch_and_add"},
    {"ldseta?l?[bh]?", SWAP, 0, "__sync_fetch_and_or"},
    {"casa?l?[bh]?", SWAP, 0, NULL},
    {"cmp|teq|cmpl?[wd]i?", COMPARE, 0, NULL},
    {"add|addic?", COMPUTE, OPERATOR_ADD, "__sync_fetch_and_add"},
    {"sub", COMPUTE, OPERATOR_SUB, "__sync_fetch_and_sub"},
    {"orr?|ori", COMPUTE, OPERATOR_OR, "__sync_fetch_and_or"},
    {"and", COMPUTE, OPERATOR_AND, "__sync_fetch_and_and"},
    {"eor|xor", COMPUTE, OPERATOR_XOR, "__sync_fetch_and_xor"},
    {"b(\\.?(eq|ne|lt|le|gt|ge)[-+]?)?", BRANCH, 0, NULL},
    {"cbn?z", BRANCH_ON, 0, NULL},
    /* Atomic, but not followed. */
    {"(lda?xp|ldrexd|casp|ld(clr|eor|[su]m(ax|in))|st(add|set|clr)|amo|lr\\.|lqarx).*", SWAP, 0, ""},
};

static const Meaning *meaning_of(const Instruction *at)
{
    static const Meaning other = {0};
    for (gsize i = 0; i < G_N_ELEMENTS(meanings) && !at->is_label; i++) {
        g_autofree char *whole = g_strdup_printf("^(%s)$", meanings[i].pattern);
        if (g_regex_match_simple(whole, at->name, 0, 0))
            return &meanings[i];
    }
    return &other;
}

static bool is_power(const Instruction *at)
{
    return g_str_has_suffix(at->name, "arx") || g_str_has_suffix(at->name, "cx.");
}

static ValueId read_word(Asm *code, const char *word)
{
    bool is_zero = g_strcmp0(word, "wzr") == 0 || g_strcmp0(word, "xzr") == 0;
    return is_zero ? draft_constant(code->in->draft, 0) : asm_read(code, word);
}

/* POWER adds two registers, of which the first is mostly 0. */
static ValueId linked_address(Asm *code, const Instruction *link)
{
    if (asm_is_memory(code, link->words[1]))
        return asm_place(code, link->words[1]);
    return strcmp(link->words[1], "0") == 0 ? asm_read(code, link->words[2]) : 0;
}

/* What lies between a load-linked and its store-conditional. */
typedef struct {
    const char *expected, *stored; /* words, or NULL */
    const Instruction *computation;
} Sequence;

static const char *other_word(const Instruction *at, const char *loaded)
{
    const char *last = at->words[at->count - 1];
    return strcmp(last, loaded) == 0 ? at->words[at->count - 2] : last;
}

static Sequence sequence_from(const Asm *code, const Instruction *link)
{
    Sequence found = {0};
    const Instruction *end = INSTRUCTION(code, code->instructions->len);
    for (const Instruction *at = link + 1; at < end && !found.stored; at++) {
        Kind kind = at->count < 2 ? OTHER : meaning_of(at)->kind;
        if (kind == STORE_IF)
            found.stored = at->words[!is_power(at)];
        else if (kind == COMPARE)
            found.expected = other_word(at, link->words[0]);
        else if (kind == COMPUTE)
            found.computation = at;
        else if (kind == BRANCH_ON)
            found.expected = found.computation ? other_word(found.computation, link->words[0]) : "0";
    }
    if (found.computation && g_strcmp0(found.computation->words[0], found.stored) != 0)
        found.computation = NULL;
    return found;
}

static void lower_link(Asm *code, const Instruction *link)
{
    Sequence sequence = sequence_from(code, link);
    ValueId address = linked_address(code, link);
    const Meaning *computed = sequence.computation ? meaning_of(sequence.computation) : NULL;
    ValueId value =
        read_word(code, computed ? other_word(sequence.computation, link->words[0]) : sequence.stored);
    ValueId old;
    if (sequence.expected) {
        ValueId expected = read_word(code, sequence.expected);
        value = computed ? draft_binary(code->in->draft, computed->op, expected, value) : value;
        old = asm_builtin(code, "__sync_val_compare_and_swap", address, expected, &value);
    } else {
        old = asm_builtin(code, computed ? computed->builtin : "__sync_lock_test_and_set", address, value,
                          NULL);
    }
    asm_set(code, asm_place(code, link->words[0]), old);
}

static void lower_store_if(Asm *code, const Instruction *at)
{
    Draft *draft = code->in->draft;
    if (is_power(at)) {
        asm_set(code, code->zero, draft_constant(draft, 1));
        return;
    }
    guint32 stores = draft_new_block(draft);
    guint32 after = draft_new_block(draft);
    draft_branch(draft, code->statement,
                 g_str_has_suffix(at->name, "eq") ? asm_condition(code, "eq") : draft_constant(draft, 1),
                 stores, after);
    draft_enter(draft, stores);
    asm_set(code, asm_place(code, at->words[0]), draft_constant(draft, 0));
    draft_fall_into(draft, after);
}

static void lower_swap(Asm *code, const Instruction *at, const char *builtin)
{
    ValueId address = asm_place(code, at->words[2]);
    ValueId first = read_word(code, at->words[0]);
    ValueId second = read_word(code, at->words[1]);
    if (builtin)
        asm_set(code, asm_place(code, at->words[1]), asm_builtin(code, builtin, address, first, NULL));
    else
        asm_set(code, asm_place(code, at->words[0]),
                asm_builtin(code, "__sync_val_compare_and_swap", address, first, &second));
}

static ValueId branch_condition(Asm *code, const Instruction *at)
{
    const char *name = at->name + 1 + (at->name[1] == '.');
    g_autofree char *condition = g_strndup(name, 2);
    return *name ? asm_condition(code, condition) : draft_constant(code->in->draft, 1);
}

static void lower_instruction(Asm *code, const Instruction *at)
{
    Draft *draft = code->in->draft;
    const Meaning *meaning = meaning_of(at);
    switch (meaning->kind) {
    case MOVE:
    case LOAD:
        asm_set(code, asm_place(code, at->words[0]), read_word(code, at->words[1]));
        break;
    case STORE:
        draft->synchronises = true;
        asm_set(code, asm_place(code, at->words[1]), read_word(code, at->words[0]));
        break;
    case LINK:
        lower_link(code, at);
        break;
    case STORE_IF:
        lower_store_if(code, at);
        break;
    case SWAP:
        lower_swap(code, at, meaning->builtin);
        break;
    case COMPARE:
        asm_compare(code, read_word(code, at->words[at->count - 2]),
                    read_word(code, at->words[at->count - 1]));
        break;
    case COMPUTE:
        asm_set(
            code, asm_place(code, at->words[0]),
            draft_binary(draft, meaning->op, read_word(code, at->words[1]), read_word(code, at->words[2])));
        break;
    case BRANCH:
        asm_jump_if(code, at, branch_condition(code, at));
        break;
    case BRANCH_ON:
        asm_jump_if(code, at,
                    draft_with(draft, at->name[2] == 'n' ? OPERATOR_NE : OPERATOR_EQ,
                               read_word(code, at->words[0]), 0));
        break;
    case OTHER:
    case BARRIER:
        break;
    }
}

static bool is_atomic(const Asm *code, const Instruction *at)
{
    (void)code;
    Kind kind = meaning_of(at)->kind;
    return kind == LINK || kind == STORE_IF || kind == SWAP;
}

static bool is_plain(const Instruction *at)
{
    Kind kind = meaning_of(at)->kind;
    return kind >= BARRIER && kind <= STORE;
}

static bool follows_link(const Asm *code, const Instruction *store)
{
    for (const Instruction *at = INSTRUCTION(code, 0); at < store; at++)
        if (meaning_of(at)->kind == LINK)
            return true;
    return false;
}

static bool is_known(Asm *code, const Instruction *at)
{
    const Meaning *meaning = meaning_of(at);
    switch (meaning->kind) {
    case BARRIER:
        return true;
    case BRANCH:
    case BRANCH_ON:
        return asm_target(code, at);
    case LINK:
        return sequence_from(code, at).stored;
    case STORE_IF:
        return follows_link(code, at);
    case SWAP:
    case COMPUTE:
        return at->count == 3 && g_strcmp0(meaning->builtin, "") != 0;
    case COMPARE:
        return at->count >= 2;
    default:
        return meaning->kind != OTHER && at->count == 2;
    }
}

const Processor asm_risc = {is_atomic, is_plain, is_known, lower_instruction};
