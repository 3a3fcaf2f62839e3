/* Inline assembly. An atomic instruction becomes a call of the builtin that means the same, and the moves,
 * tests and jumps round it become stores and branches, with a local for each register and flag. Any other
 * assembly only makes what it may write unknown. */
#include "analyzer/extract/lower/asm.h"

#include <string.h>

const AsmOperand *asm_operand(const Asm *code, const char *word)
{
    guint64 number;
    bool is_operand = *word == '$' && code->operand_count &&
                      g_ascii_string_to_unsigned(word + 1, 10, 0, code->operand_count - 1, &number, NULL);
    return is_operand ? &code->operands[number] : NULL;
}

ValueId asm_register(Asm *code, const char *name)
{
    ValueId cell = GPOINTER_TO_UINT(g_hash_table_lookup(code->registers, name));
    if (!cell) {
        cell = draft_new_local(code->in->draft);
        g_hash_table_insert(code->registers, g_strdup(name), GUINT_TO_POINTER(cell));
    }
    return cell;
}

/* The parts of a register are one: %al, %eax and %rax are all "a", as in a constraint. */
static ValueId named_register(Asm *code, const char *word)
{
    if (*word != '%')
        return asm_register(code, word);
    word += 1 + ((word[1] == 'e' || word[1] == 'r') && g_ascii_isalpha(word[2]));
    bool is_index = *word && word[1] == 'i';
    char letter[] = {(char)(is_index ? g_ascii_toupper(*word) : *word), '\0'};
    return asm_register(code, *word && word[1] && strchr("xlhi", word[1]) ? letter : word);
}

bool asm_is_memory(const Asm *code, const char *word)
{
    const AsmOperand *operand = asm_operand(code, word);
    return operand ? operand->is_memory : *word != '#' && strpbrk(word, "([:");
}

ValueId asm_place(Asm *code, const char *word)
{
    const AsmOperand *operand = asm_operand(code, word);
    if (operand)
        return operand->is_memory ? operand->address : operand->cell;
    if (!asm_is_memory(code, word))
        return *word == '%' || g_ascii_isalpha(*word) ? named_register(code, word) : 0;
    word += *word == '0';
    if ((*word != '(' && *word != '[') || strchr(word, ','))
        return 0;
    g_autofree char *pointer = g_strndup(word + 1, strcspn(word + 1, ")]"));
    return asm_read(code, g_strstrip(pointer));
}

ValueId asm_read(Asm *code, const char *word)
{
    const char *digits = word + (*word == '#');
    char *end;
    gint64 number = g_ascii_strtoll(digits, &end, 0);
    if (end != digits && !*end)
        return draft_constant(code->in->draft, number);
    const AsmOperand *operand = asm_operand(code, digits);
    if (operand && !operand->is_memory && !operand->cell)
        return operand->value;
    return draft_load(code->in->draft, asm_place(code, digits));
}

void asm_set(Asm *code, ValueId place, ValueId value)
{
    draft_store(code->in->draft, code->statement, place, value, 0);
}

void asm_compare(Asm *code, ValueId left, ValueId right)
{
    asm_set(code, code->zero, draft_binary(code->in->draft, OPERATOR_EQ, left, right));
    asm_set(code, code->less, draft_binary(code->in->draft, OPERATOR_LT, left, right));
    asm_set(code, code->carry, 0);
}

ValueId asm_condition(Asm *code, const char *name)
{
    static const char *const opposites[][2] = {{"ae", "c"}, {"ge", "l"}, {"g", "le"}, {"gt", "le"}};
    Draft *draft = code->in->draft;
    for (gsize i = 0; i < G_N_ELEMENTS(opposites); i++)
        if (strcmp(name, opposites[i][0]) == 0)
            return draft_with(draft, OPERATOR_EQ, asm_condition(code, opposites[i][1]), 0);
    if (*name == 'n')
        return draft_with(draft, OPERATOR_EQ, asm_condition(code, name + 1), 0);
    if (g_strv_contains((const char *const[]){"e", "z", "eq", NULL}, name))
        return draft_load(draft, code->zero);
    if (g_strv_contains((const char *const[]){"c", "b", NULL}, name))
        return draft_load(draft, code->carry);
    if (g_strv_contains((const char *const[]){"s", "l", "lt", NULL}, name))
        return draft_load(draft, code->less);
    if (strcmp(name, "le") == 0)
        return draft_binary(draft, OPERATOR_OR, draft_load(draft, code->less), draft_load(draft, code->zero));
    return 0;
}

ValueId asm_builtin(Asm *code, const char *name, ValueId address, ValueId first, const ValueId *second)
{
    Draft *draft = code->in->draft;
    ValueId arguments[] = {address, first, second ? *second : 0};
    DraftOp op = draft_call(draft, code->statement, builtin_value(code->in, name), arguments, second ? 3 : 2);
    op.op.written = 1;
    op.op.target = draft_new_local(draft);
    draft_emit(draft, op);
    return draft_load(draft, op.op.target);
}

/* `1b` is the last label 1 before the jump, and `1f` the first after it. */
guint32 asm_target(const Asm *code, const Instruction *jump)
{
    const char *word = jump->words[jump->count ? jump->count - 1 : 0];
    if (*word == '$')
        return code->exit;
    guint32 found = 0;
    for (guint i = 0; i < code->instructions->len; i++) {
        const Instruction *label = INSTRUCTION(code, i);
        if (!label->is_label || !g_str_has_prefix(word, label->name))
            continue;
        const char *direction = word + strlen(label->name);
        if (!*direction || strcmp(direction, label < jump ? "b" : "f") == 0)
            found = label < jump || !found ? label->block : found;
    }
    return found;
}

void asm_jump_if(Asm *code, const Instruction *jump, ValueId condition)
{
    Draft *draft = code->in->draft;
    guint32 next = draft_new_block(draft);
    draft_branch(draft, code->statement, condition, asm_target(code, jump), next);
    draft_enter(draft, next);
}

static AsmOperand read_operand(Lowering *in, CXCursor statement, guint index, bool is_output)
{
    AsmOperand operand = {.is_output = is_output};
    CXString constraint;
    (is_output ? clang_Cursor_getGCCAssemblyOutput
               : clang_Cursor_getGCCAssemblyInput)(statement, index, &constraint, &operand.expression);
    operand.constraint = take_string(constraint, in->arena);
    operand.is_memory = !strchr(operand.constraint, '@') && strpbrk(operand.constraint, "moQVZ") &&
                        !strpbrk(operand.constraint, "rqg");
    if (is_output || operand.is_memory)
        operand.address = lower_address(in, operand.expression);
    else
        operand.value = lower_value(in, operand.expression);
    return operand;
}

static void read_operands(Asm *code)
{
    guint outputs = clang_Cursor_getGCCAssemblyNumOutputs(code->statement);
    code->operand_count = outputs + clang_Cursor_getGCCAssemblyNumInputs(code->statement);
    code->operands = ARENA_NEW(code->in->arena, AsmOperand, code->operand_count);
    for (guint i = 0; i < code->operand_count; i++)
        code->operands[i] =
            read_operand(code->in, code->statement, i < outputs ? i : i - outputs, i < outputs);
}

/* An input can share an output's register, by its number or its name. Any other input needs none. */
static ValueId cell_for(Asm *code, const AsmOperand *operand)
{
    const char *letters = operand->constraint + strspn(operand->constraint, "=+&%");
    guint64 tied;
    if (g_ascii_string_to_unsigned(letters, 10, 0, code->operand_count - 1, &tied, NULL))
        return code->operands[tied].cell;
    if (*letters && !letters[1] && strchr("abcdSD", *letters))
        return asm_register(code, letters);
    return operand->is_output ? draft_new_local(code->in->draft) : 0;
}

static void fill_registers(Asm *code)
{
    for (guint i = 0; i < code->operand_count; i++) {
        AsmOperand *operand = &code->operands[i];
        if (operand->is_memory)
            continue;
        operand->cell = cell_for(code, operand);
        if (!operand->is_output)
            asm_set(code, operand->cell, operand->value);
        else if (strchr(operand->constraint, '+'))
            asm_set(code, operand->cell, draft_load(code->in->draft, operand->address));
    }
}

static void store_outputs(Asm *code)
{
    for (guint i = 0; i < code->operand_count; i++) {
        const AsmOperand *operand = &code->operands[i];
        const char *flag = strstr(operand->constraint, "@cc");
        if (operand->is_output && !operand->is_memory)
            asm_set(code, operand->address,
                    flag ? asm_condition(code, flag + 3) : draft_load(code->in->draft, operand->cell));
    }
}

static void lower_instructions(Asm *code, const Processor *processor)
{
    fill_registers(code);
    for (guint i = 0; i < code->instructions->len; i++) {
        const Instruction *instruction = INSTRUCTION(code, i);
        if (instruction->is_label)
            draft_fall_into(code->in->draft, instruction->block);
        else
            processor->lower(code, instruction);
    }
    store_outputs(code);
}

static bool clobbers_memory(const Asm *code)
{
    for (guint i = 0; i < clang_Cursor_getGCCAssemblyNumClobbers(code->statement); i++)
        if (strcmp(take_string(clang_Cursor_getGCCAssemblyClobber(code->statement, i), code->in->arena),
                   "memory") == 0)
            return true;
    return false;
}

static void forget(Asm *code, ValueId address, CXType type)
{
    if (!clang_isConstQualifiedType(type) && type.kind != CXType_Invalid && !type_is_function(type))
        draft_store(code->in->draft, code->statement, address, 0, type_is_object(type) ? OP_OBJECT : 0);
}

static void forget_what_is_written(Asm *code)
{
    bool writes_anywhere = clobbers_memory(code);
    for (guint i = 0; i < code->operand_count; i++) {
        const AsmOperand *operand = &code->operands[i];
        CXType type = cursor_type(operand->expression);
        if (operand->is_output || (writes_anywhere && operand->is_memory))
            forget(code, operand->address, type);
        else if (writes_anywhere)
            forget(code, operand->value, clang_getPointeeType(type));
    }
}

static bool calls(const Instruction *instruction, bool is_x86)
{
    static const char *const x86[] = {"call", "calll", "callq", "syscall", "sysenter", NULL};
    static const char *const others[] = {"bl",  "blx", "blr", "bctrl", "svc",
                                         "swi", "sc",  "scv", "ecall", NULL};
    return g_strv_contains(is_x86 ? x86 : others, instruction->name) ||
           (strcmp(instruction->name, "int") == 0 && strcmp(instruction->words[0], "#0x80") == 0);
}

static void lower_code(Asm *code, bool is_x86)
{
    const Processor *processor = is_x86 ? &asm_x86 : &asm_risc;
    bool is_atomic = false;
    bool is_plain = true;
    bool is_known = true;
    bool has_call = false;
    for (guint i = 0; i < code->instructions->len; i++) {
        const Instruction *instruction = INSTRUCTION(code, i);
        if (instruction->is_label)
            continue;
        is_atomic |= processor->is_atomic(code, instruction);
        is_plain &= processor->is_plain(instruction);
        is_known &= processor->is_known(code, instruction);
        has_call |= calls(instruction, is_x86);
    }
    code->in->draft->synchronises |= is_atomic;
    if (is_known && (is_atomic || (is_plain && !code->exit))) {
        lower_instructions(code, processor);
        return;
    }
    if (has_call || is_atomic)
        note_unseen(code->in, code->statement, is_atomic ? UNSEEN_ASM_ATOMIC : UNSEEN_ASM_CALL);
    forget_what_is_written(code);
    if (code->exit)
        asm_jump_if(code, &(Instruction){.words = {"$"}}, 0);
}

static bool targets_x86(Lowering *in)
{
    CXTargetInfo target = clang_getTranslationUnitTargetInfo(in->entities->unit);
    const char *triple = take_string(clang_TargetInfo_getTriple(target), in->arena);
    clang_TargetInfo_dispose(target);
    return g_str_has_prefix(triple, "x86_64") || g_pattern_match_simple("i?86*", triple);
}

void lower_asm(Lowering *in, CXCursor statement)
{
    Draft *draft = in->draft;
    bool is_x86 = targets_x86(in);
    const char *template = take_string(clang_Cursor_getGCCAssemblyTemplate(statement), in->arena);
    g_autoptr(GArray) instructions = asm_parse(template, is_x86, in->arena);
    g_autoptr(GHashTable) registers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Asm code = {.in = in, .statement = statement, .instructions = instructions, .registers = registers};
    code.zero = draft_new_local(draft);
    code.carry = draft_new_local(draft);
    code.less = draft_new_local(draft);
    code.exit = clang_Cursor_isGCCAssemblyHasGoto(statement) ? draft_new_block(draft) : 0;
    for (guint i = 0; i < instructions->len; i++)
        if (INSTRUCTION(&code, i)->is_label)
            INSTRUCTION(&code, i)->block = draft_new_block(draft);
    read_operands(&code);
    lower_code(&code, is_x86);
    if (!code.exit)
        return;
    guint32 after = draft->block;
    draft_enter(draft, code.exit);
    jump_to_named_labels(in, statement);
    draft_enter(draft, after);
}
