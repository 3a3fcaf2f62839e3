/* The analysed code as one graph: symbols, functions, and the programs that they belong to.
 *
 * codebase_load builds it from facts; link.c, classes.c, flow.c and graph.c then fill in the parts named
 * after them. All of it lives in its arena. */
#pragma once

#include "db/facts/facts.h"
#include "rules/engine/program/key_map.h"
#include "rules/models/imports.h"
#include "rules/models/models.h"

typedef struct Sym Sym;
typedef struct Function Function;
typedef struct Term Term;
typedef struct Instance Instance;
typedef struct FlowNode FlowNode;
typedef struct FlowContents FlowContents;
typedef struct Writes Writes;
typedef struct Stored Stored;
typedef struct Touch Touch;
typedef struct Writer Writer;

/* A list in the arena, newest first. */
typedef struct List {
    void *item;
    struct List *next;
} List;

#define FOR_EACH(Type, name, list)                                                                           \
    for (const List *name##_at = (list); name##_at; name##_at = name##_at->next)                             \
        for (Type *name = name##_at->item; name; name = NULL) /* NOLINT(bugprone-macro-parentheses) */

/* An interned set of programs. */
typedef guint32 ProgramSet;
enum { PROGRAMS_ALL, PROGRAMS_NONE };

/* A large codebase has hundreds of thousands of symbols and functions, and each pass over its calls visits
 * them in no order. So both start on a cache line, and have in it what those passes read. */
enum { CACHE_LINE = 64 };

struct Sym {
    _Alignas(CACHE_LINE) Function *definitions;
    Function *stand_in; /* a function without its body, or a class as something to call */
    Sym *owner;
    FlowNode *node;
    FlowContents *contents;
    guint64 digest;        /* see digest.h; 0 until it is asked for */
    bool is_constructed;   /* a class of which a whole object is made somewhere */
    bool is_used;          /* a class whose constructor another class or a function calls */
    bool is_named_in_call; /* a method that is called without virtual dispatch somewhere */
    bool is_guarded;       /* a class that a lock guard is used on */
    bool is_alias;         /* a pointer that is given the address of something that others own */
    bool is_given;         /* a field that holds whichever function a caller passes */
    bool has_presets;      /* a class of which a static has constant initial values */
    bool may_start_at_one, starts_otherwise; /* a semaphore, by the calls that name it */
    bool is_spun_on;                         /* a loop in a small function exchanges it atomically */
    Symbol symbol;
    bool is_of_system; /* some unit knows it from a system header alone */
    Sym *type;
    const Model *model;   /* see sym_model */
    const Writes *alone;  /* see writes_of_sym */
    const Stored *stored; /* see stored.h; NULL until it is asked for */
    List *derived;        /* Sym: a class's direct subclasses */
    List *call_operators; /* Sym */
    List *mentions;       /* Function: for a variable or field, the project's functions that name it */
    Sym *only_target;     /* a pointer that is only ever given the address of this variable */
    guint owner_count;    /* a class: how many variables and fields own an object of it */
    guint32 entry;        /* in the journal, or 0 */
    guint32 write_number; /* see writes.c; 0 if nothing writes it */
};

typedef enum {
    FUNCTION_BODY,
    FUNCTION_OUTSIDE, /* only a model can speak for it */
    FUNCTION_CHOICE,  /* one of `targets` */
    FUNCTION_BOUND,   /* the first target, called on `object` */
} FunctionKind;

typedef enum { CHOICE_LINKER, CHOICE_VIRTUAL, CHOICE_POINTER, CHOICE_FUNCTOR } ChoiceKind;

/* What a function or anything that it may call does. */
typedef enum {
    TRAIT_LOCKS = 1 << 0,
    TRAIT_EXITS = 1 << 1,
    TRAIT_THROWS = 1 << 2,
    TRAIT_THREADS = 1 << 3,    /* spins, forks, or starts or waits for a thread */
    TRAIT_MARKS = 1 << 4,      /* makes a lock recursive */
    TRAIT_ENDS = 1 << 5,       /* itself calls something that does not return */
    TRAIT_ROOT = 1 << 6,       /* itself does something that the rules look at */
    TRAIT_SURE_EXITS = 1 << 7, /* exits by a path with no wide choice */
    TRAIT_DISPATCHES = 1 << 8, /* has a wide choice of which some targets lock */
} Trait;

struct Function {
    _Alignas(CACHE_LINE) FunctionKind kind;
    guint32 flags; /* its symbol's */
    guint32 traits;
    ProgramSet programs;
    guint order, low;
    guint target_count;
    bool is_live;            /* something can run it */
    bool calls_pointer;      /* makes, or passes code on to, a call whose target is not named */
    bool tracks_handles;     /* flow.c follows all its values, as one may be a thread */
    bool is_inferred : 1;    /* its model comes from thread-safety attributes, or from use through a guard */
    bool has_namesakes : 1;  /* its symbol has several definitions */
    bool has_attributes : 1; /* for thread safety */
    bool is_main : 1;
    bool is_in_large_cycle : 1; /* of calls */
    bool has_special_calls : 1; /* of a pointer, or of a function that has a model or no body */
    const Model *model;         /* NULL where its body speaks for it, or nothing does */
    Sym *sym;                   /* NULL for a choice among unrelated functions */
    List *callers;
    Function *next_definition;

    const Model *throw_model; /* says what it throws, in place of its body and `model`; or NULL */
    const Writes *writes;
    guint64 digest; /* see digest.h; 0 until it is asked for */
    guint index;    /* in Codebase.functions */
    guint32 entry;  /* in the journal, or 0 */

    Sym **syms;         /* one for each of body.keys */
    Function **callees; /* for each site; NULL where that is no call, or has no known target */
    Body body;
    guint64 id; /* unlike the index, it stays the same when other code changes */
    guint64 own_digest;
    const Record *record;

    GArray *units; /* guint, sorted: all that define it, where that matters to the link; else NULL */
    guint unit;    /* the first that does */

    guint context_count;
    guint32 roles;         /* a bit for each Role of engine.h */
    guint64 losses;        /* a bit for each Loss of loss.h */
    List *placed_losses;   /* PlacedLoss; see solver.h */
    Instance *instance;    /* the one with no context */
    List *named;           /* Function: those that it names other than by calling them */
    List *monitor_steps;   /* MonitorStep; see home_made.h */
    const Touch *touches;  /* see stored.c; NULL until they are asked for */
    const Writer *writers; /* see question.c; likewise */
    List *heirs;           /* Function: its callers within its cycle */
    FlowNode *node;

    ChoiceKind choice;
    Function **targets;
    const Term *object;
};

typedef struct ProgramSets ProgramSets;
typedef struct Flows Flows;

typedef struct {
    Arena *arena;
    Arena *nodes; /* Sym and Function, close together */
    const Facts *facts;
    Models *models;
    const Imports *imports;
    KeyMap syms;          /* Key to Sym * */
    GPtrArray *sym_list;  /* in no particular order */
    GPtrArray *functions; /* those with a body first, in source order */
    guint body_count;
    GArray *written; /* Key: of the symbol that has each write_number, from 1 on */
    Function **by_record;
    GHashTable *choices, *virtual_calls;
    GHashTable *named_locks; /* see named.h; NULL until it is needed */
    ProgramSets *sets;
    Flows *flows;
} Codebase;

/* NULL with `error` set if a record is damaged. The arguments must outlive the result. */
Codebase *codebase_load(const Facts *facts, Models *models, const Imports *imports, GError **error);
void codebase_free(Codebase *codebase);

/* Never NULL: a key with no record gets a nameless symbol. */
Sym *codebase_sym(Codebase *codebase, Key key);
Sym *sym_link(Codebase *codebase, const Sym *sym, LinkKind kind); /* the first, or NULL */
const Model *sym_model(Codebase *codebase, Sym *sym);             /* for a field; NULL if no row matches */
Sym *sym_initialiser(Codebase *codebase, const Sym *variable);    /* the function that initialises a static */
const char *sym_short_name(const Sym *sym);

Function *codebase_add_function(Codebase *codebase, FunctionKind kind, Sym *sym);
Function *codebase_outside(Codebase *codebase, Sym *sym);

/* Sorts `targets`. NULL for none, and the target itself for one, unless it is a functor's. */
Function *codebase_choice(Codebase *codebase, ChoiceKind kind, GPtrArray *targets);

static inline bool function_has(const Function *function, SymbolFlag flag)
{
    return function->flags & flag;
}

/* The row that says what it throws, or NULL. */
static inline const Model *function_throw_model(const Function *function)
{
    return function->throw_model ? function->throw_model : function->model;
}

/* Whether the user's word is that no exception leaves its body. */
bool function_never_throws(const Function *function);

/* Has a body outside system headers. */
static inline bool function_is_project(const Function *function)
{
    return function->kind == FUNCTION_BODY && !function_has(function, SYMBOL_SYSTEM);
}

/* Can be loaded into any program. */
static inline bool function_is_library(const Function *function)
{
    return function->kind == FUNCTION_BODY && function->programs == PROGRAMS_ALL;
}

/* Has the constructor attribute, or initialises a static. */
static inline bool function_runs_at_load(const Function *function)
{
    return function->body.flags & (BODY_AT_LOAD | BODY_INITIALISER);
}

/* The lowest is built first and ends last. What has no priority is built last, since 0 wraps round. */
static inline guint32 function_build_order(const Function *function)
{
    return function->body.priority - 1;
}

/* The stored path of the file that a place in a body is in. */
static inline const char *function_file(const Function *function, guint32 file)
{
    return function->syms[file]->symbol.name;
}

static inline bool function_is_main(const Function *function)
{
    return function->is_main;
}

bool function_is_exported(const Function *function);
/* Whether code that is out of sight chooses its arguments: it is exported, or nothing in sight calls it. */
bool function_is_entry(const Function *function);
bool function_is_standard(const Function *function);

/* Whether calling `any`, which may be NULL, can run `target`: it is that, or a choice that has it. */
bool function_can_be(const Function *any, const Function *target);

/* Whether a choice has so many targets that it says little about which one runs. */
bool function_is_wide(const Function *function);

/* Which of a callee's traits count for the function. Most of what one of very many targets does is left out.
 */
guint32 function_passes(const Function *function, guint32 traits);

/* A site is an op or a scope's op: those of the blocks come first. */
static inline guint function_site_count(const Function *function)
{
    return function->kind == FUNCTION_BODY ? function->body.op_count + function->body.scope_count - 1 : 0;
}

static inline const Op *function_site(const Function *function, guint site)
{
    const Body *body = &function->body;
    return site < body->op_count ? &body->ops[site] : &body->scopes[site - body->op_count + 1].op;
}

/* The op's site plus one, or 0 for NULL. */
guint32 function_op_number(const Function *function, const Op *op);

/* What a site calls, for a pass that looks for models and functions with no body. NULL throughout a function
 * that calls neither, which spares the pass a visit to each callee. */
static inline Function *site_special_callee(const Function *function, guint site)
{
    return function->has_special_calls ? function->callees[site] : NULL;
}

/* 0 if there is none. */
static inline guint32 op_argument(const Function *function, const Op *op, guint index)
{
    return index < op->argument_count ? function->body.arguments[op->first_argument + index] : 0;
}

/* Whether the callee may write through this argument. Op.written has no bit for those past the 32nd. */
static inline bool op_writes_argument(const Op *op, guint index)
{
    return index < 32 && (op->written >> index & 1);
}

/* The position of a model's operand among a call's arguments, or G_MAXUINT. */
guint operand_index(const Function *callee, Operand operand);

bool function_mentions(const Function *function, const Sym *sym);

/* Whether the variable or field ends the path to one of the op's arguments. */
bool op_is_given(const Function *function, const Op *op, const Sym *sym);

/* Whether a value is the address of this local. */
static inline bool value_is_local(const Function *function, guint32 value, gint64 local)
{
    return function->body.values[value].kind == VALUE_LOCAL && function->body.values[value].number == local;
}

/* The number of the parameter that a value reads, or NO_PARAMETER. */
#define NO_PARAMETER G_MAXUINT
guint value_parameter(const Function *function, guint32 value);

/* The last variable or field on the way to a value, or NULL. */
Sym *value_sym(const Function *function, guint32 value);

void list_push(Codebase *codebase, List **list, void *item);
bool list_contains(const List *list, const void *item);

static inline guint64 hash_mix(guint64 hash, guint64 more)
{
    hash = (hash ^ more) * 0x9e3779b97f4a7c15U + 1;
    return hash ^ hash >> 29;
}
