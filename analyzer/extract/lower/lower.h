/* From a function's syntax tree to its draft. This is the contract between the files of this folder. */
#pragma once

#include "analyzer/extract/class.h"
#include "analyzer/extract/draft.h"

/* Where a break or a continue goes. */
typedef struct {
    guint32 block, scope;
} Exit;

typedef struct Switch Switch;

typedef struct {
    Entities *entities;
    Arena *arena; /* lives until the function is done */
    Draft *draft;
    Entity *function;
    bool has_this, is_lambda;
    bool in_static;  /* lowering a static's initialiser, where plain data is of no interest */
    GArray *presets; /* DraftPreset, of that static; NULL once its start cannot be known */
    ValueId self;    /* what `this` means, when a default member initialiser is lowered for another object */
    ValueId base_under_construction; /* the value of `this` that a base initialiser is given */
    GHashTable *locals;              /* a set of structs that start with their declaration's cursor */
    GHashTable *judged;          /* the functions that dynamic.c has met, by cursor; in an initialiser only */
    GHashTable *labels;          /* name to Label * */
    GHashTable *gotos;           /* the index of each goto's OP_LEAVE, to its label */
    GPtrArray *computed_targets; /* the labels whose address is taken */
    guint32 computed_goto;       /* the block that chooses among them, or 0 */
    guint32 return_scope;        /* a return runs the clean-ups down to here */
    Exit on_break, on_continue;
    Switch *in_switch;
    guint clause, clause_count; /* the catch clause being lowered, numbered from 1 */
    guint32 last_use_block;     /* with last_use, to leave out a repeated dereference */
    gint64 last_use;
    const Mistake *mistakes, *mistakes_end; /* those of the function that are still to be marked */
    const char *critical;                   /* the text of the innermost statement under `omp critical` */
} Lowering;

/* What an expression gives: the address of an lvalue or of any object, or else a plain value. */
typedef struct {
    ValueId id;
    bool is_address;
} Lowered;

/* function.c. NULL if the function has no body here. */
Draft *lower_function(Entities *entities, Entity *function);

/* statement.c */
void lower_statement(Lowering *in, CXCursor statement);
void lower_try(Lowering *in, CXCursor statement, bool rethrows_at_end);
void resolve_gotos(Lowering *in);
void note_label_address(Lowering *in, CXCursor expression);
void jump_to_named_labels(Lowering *in, CXCursor statement); /* to any that an asm goto lists */

/* forward.c. NULL if the target is not in the unit. */
Draft *lower_forwarder(Lowering *in);

/* hidden.c: code that has no cursors. */
void find_mistakes(Entities *entities);
void mistakes_begin(Lowering *in);
void mark_mistakes(Lowering *in, CXSourceLocation before);
void lower_hidden_init(Lowering *in, CXCursor statement, CXCursor first_shown);

/* The project's function of this name whose first parameter is of this class, or a null cursor. */
CXCursor find_free_function(Lowering *in, const char *name, CXType class);

/* openmp.c. If a directive makes the statement critical, takes its lock and pushes the release. */
void enter_critical(Lowering *in, CXCursor statement);

/* range.c: the calls that a range-based loop makes. */
typedef struct {
    CXCursor variable, expression;
    ValueId object, iterator;
    CXType iterator_type;
} Range;

Range range_begin(Lowering *in, CXCursor variable, CXCursor expression);
void range_compare(Lowering *in, const Range *range);
void range_take(Lowering *in, const Range *range); /* defines the variable */
void range_advance(Lowering *in, const Range *range);

/* generic.c */
Lowered lower_generic(Lowering *in, CXCursor expression, ValueId into);

/* asm.c */
void lower_asm(Lowering *in, CXCursor statement);

/* expression.c. A new object is built at `into`, if that is not 0; otherwise it is a temporary whose clean-up
 * is pushed. The address that comes back is `into` only if the expression made a new object. */
Lowered lower(Lowering *in, CXCursor expression, ValueId into);
ValueId lower_value(Lowering *in, CXCursor expression);
ValueId lower_address(Lowering *in, CXCursor expression);
ValueId lower_this(Lowering *in);
void lower_discarded(Lowering *in, CXCursor expression); /* as a full expression */

/* Branches on the condition. `macro` is macro_of the statement or operator that tests it. That is as
 * entities_macro_at, but NULL throughout a system header. */
const char *macro_of(Lowering *in, CXCursor cursor);
void lower_test(Lowering *in, const char *macro, CXCursor condition, guint32 if_true, guint32 if_false);
ValueId mark_code(Lowering *in, ValueId value, CXType type);
void note_dereference(Lowering *in, CXCursor at, ValueId pointer);

/* operator.c */
ValueId as_stored(Lowering *in, ValueId address, ValueId value); /* a bit-field keeps only its bits */
Lowered lower_unary(Lowering *in, CXCursor expression);
Lowered lower_binary(Lowering *in, CXCursor expression, ValueId into);
Lowered lower_conditional(Lowering *in, CXCursor expression, Cursors operands, ValueId into);

/* call.c */
Lowered lower_call(Lowering *in, CXCursor cursor, ValueId into, bool is_discarded);
Lowered lower_atomic(Lowering *in, CXCursor expression, const char *name, Cursors operands);
Lowered lower_broken_call(Lowering *in, CXCursor expression, Cursors operands);
bool points_to_mutable(CXType type);
bool copies_bytes(Lowering *in, CXCursor method); /* it is the compiler's own, and runs nothing */

/* A call that libclang does not show. `first` is the object, or a function's first argument; the others are
 * `given` and then the defaults. An object that it returns is a temporary, whose address comes back. */
ValueId call_hidden(Lowering *in, CXCursor at, CXCursor function, ValueId first, Cursors given, guint8 flags);
ValueId function_value(Lowering *in, CXCursor function);
ValueId builtin_value(Lowering *in, const char *name); /* a function that only a model speaks for */
void note_unseen(Lowering *in, CXCursor at, Unseen why);
ValueId with_type(Lowering *in, ValueId address, CXType type);

/* variable.c */
ValueId variable_address(Lowering *in, CXCursor declaration, CXCursor use);
void declare_parameter(Lowering *in, CXCursor parameter, guint32 index);
void lower_variable(Lowering *in, CXCursor declaration);
void lower_array_sizes(Lowering *in, CXCursor declaration);
ValueId define_as_element(Lowering *in, CXCursor declaration,
                          ValueId element); /* gives the variable's cell */
void bind_names(Lowering *in, CXCursor declaration, ValueId object);
void lower_static(Lowering *in, CXCursor declaration);
Lowered lower_lambda(Lowering *in, CXCursor expression, ValueId into);

/* preset.c. Between the first and the last, the others hear of the initialiser of a static. Its stores that
 * are in the draft need no note. */
void presets_begin(Lowering *in, CXCursor declaration);
void presets_note(Lowering *in, ValueId address, ValueId value, CXCursor expression, bool is_object);
void presets_abandon(Lowering *in);
void presets_end(Lowering *in, Entity *variable, guint32 first_op);

/* dynamic.c */
guint32 initialiser_flags(Lowering *in, CXCursor definition); /* BodyFlag, once the static is lowered */
const Entity *static_at(Lowering *in, ValueId address);       /* that the address is within, or NULL */

/* list.c */
Lowered lower_list(Lowering *in, CXCursor list, ValueId into);

/* allocation.c */
Lowered lower_new(Lowering *in, CXCursor expression);
void lower_delete(Lowering *in, CXCursor expression);

/* object.c. `initialise` stores or builds the expression's value in the variable or member at `address`. If
 * that copies the bytes of an object that was there before, it gives that object. */
ValueId initialise(Lowering *in, ValueId address, CXType type, CXCursor expression);
CXCursor default_initialiser(Lowering *in, CXCursor field); /* or a null cursor */
bool initialise_as_declared(Lowering *in, ValueId object,
                            CXCursor field); /* false if it has no initialiser */

/* Calls the constructor that copies or moves an object of this type, if that can run anything. */
void copy_implicitly(Lowering *in, CXCursor at, CXType type, ValueId to, ValueId from, bool moves);
void destroy_now(Lowering *in, CXCursor at, ValueId object,
                 const Class *class); /* as its own class, by dispatch */
ValueId field_address(Lowering *in, ValueId object, CXCursor field);
void push_destruction(Lowering *in, CXCursor at, ValueId address, CXType type, guint8 flags);
void call_implicitly(Lowering *in, CXCursor at, CXCursor method, ValueId object, ValueId other, guint8 flags);
