/* An asm statement as instructions and operands. This is the contract between asm.c, asm_text.c and the files
 * that know one processor each. */
#pragma once

#include "analyzer/extract/lower/lower.h"

enum { MAX_ASM_WORDS = 4 };

/* In a word, the statement's operand N is `$N`, and an immediate starts with `#`. */
typedef struct {
    const char *name; /* in lower case; or a label's, without its colon */
    bool is_label, is_locked;
    const char *words[MAX_ASM_WORDS]; /* "" past `count` */
    guint count;
    guint32 block; /* that a label starts */
} Instruction;

typedef struct {
    const char *constraint;
    CXCursor expression;
    bool is_output, is_memory;
    ValueId address; /* of an output or a memory operand */
    ValueId value;   /* of any other */
    ValueId cell;    /* the local that stands for its register */
} AsmOperand;

typedef struct {
    Lowering *in;
    CXCursor statement;
    GArray *instructions; /* Instruction */
    AsmOperand *operands;
    guint operand_count;
    GHashTable *registers;     /* a name to its cell */
    ValueId zero, carry, less; /* the cells of the flags */
    guint32 exit;              /* the block that goes to the labels of an asm goto, or 0 */
} Asm;

#define INSTRUCTION(code, index) (&g_array_index((code)->instructions, Instruction, (index)))

/* asm_text.c. Directives that do not change what runs are left out. The text lives in `arena`. */
GArray *asm_parse(const char *template, bool is_x86, Arena *arena);

/* asm.c */
const AsmOperand *asm_operand(const Asm *code, const char *word); /* NULL unless the word is `$N` */
ValueId asm_register(Asm *code, const char *name);
bool asm_is_memory(const Asm *code, const char *word);
ValueId asm_place(Asm *code, const char *word); /* the address of a register's cell or of memory, or 0 */
ValueId asm_read(Asm *code, const char *word);
void asm_set(Asm *code, ValueId place, ValueId value);
void asm_compare(Asm *code, ValueId left, ValueId right);
ValueId asm_condition(Asm *code, const char *name); /* such as "ne"; 0 if it is not followed */

/* Calls the atomic builtin on the memory at `address`, and gives its result. `second` is for a swap that
 * compares. */
ValueId asm_builtin(Asm *code, const char *name, ValueId address, ValueId first, const ValueId *second);

/* The block that a jump from this instruction goes to, or 0 if it leaves the statement. */
guint32 asm_target(const Asm *code, const Instruction *jump);
void asm_jump_if(Asm *code, const Instruction *jump, ValueId condition);

typedef struct {
    bool (*is_atomic)(const Asm *code, const Instruction *instruction);
    bool (*is_plain)(const Instruction *instruction); /* it only moves a value, waits or orders memory */
    bool (*is_known)(Asm *code, const Instruction *instruction);
    void (*lower)(Asm *code, const Instruction *instruction); /* one that is known */
} Processor;

extern const Processor asm_x86;  /* in AT&T syntax */
extern const Processor asm_risc; /* ARM and POWER */
