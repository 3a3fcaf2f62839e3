/* What records hold: symbols, and function bodies as small control-flow graphs.
 *
 * Facts depend on a unit's source and flags alone, never on models or configuration.
 *
 * Bodies speak of memory, not of C++: a reference is a pointer, an object of class type is always named by
 * its address, `this` is parameter 0, and a function that returns an object builds it at VALUE_RESULT. */
#pragma once

#include "db/base/arena.h"
#include "db/facts/record.h"

/* Raised whenever extraction or the encoding changes, so that stored facts are parsed again. */
#define FACTS_VERSION 1

typedef enum {
    SYMBOL_FUNCTION,
    SYMBOL_VARIABLE,
    SYMBOL_FIELD,
    SYMBOL_TYPE,
    SYMBOL_FILE,
    SYMBOL_TEXT, /* a string literal that could name a function; its key is the string's hash */
} SymbolKind;

typedef enum {
    SYMBOL_SYSTEM = 1 << 0,   /* declared in a system header */
    SYMBOL_EXTERNAL = 1 << 1, /* has external linkage */
    SYMBOL_HIDDEN = 1 << 2,   /* hidden visibility */
    SYMBOL_METHOD = 1 << 3,   /* parameter 0 is `this` */
    SYMBOL_NOEXCEPT = 1 << 4,
    SYMBOL_NORETURN = 1 << 5,
    SYMBOL_CONSTRUCTOR = 1 << 6,
    SYMBOL_DESTRUCTOR = 1 << 7,
    SYMBOL_INLINE = 1 << 8, /* inline or instantiated: any unit may define it */
    SYMBOL_VIRTUAL = 1 << 9,
    SYMBOL_C_LINKAGE = 1 << 10,
    SYMBOL_IMPLICIT = 1 << 11,  /* written by the compiler */
    SYMBOL_MAY_THROW = 1 << 12, /* declared noexcept(false) */
    SYMBOL_LAMBDA = 1 << 13,
    SYMBOL_THREAD_LOCAL = 1 << 14,
    SYMBOL_POINTER = 1 << 15,      /* a variable or field that is a pointer or a reference */
    SYMBOL_CONST = 1 << 16,        /* a const variable or method */
    SYMBOL_INERT = 1 << 17,        /* a system function whose body leads nowhere, and so is not stored */
    SYMBOL_PRIVATE = 1 << 18,      /* a member that code outside its class cannot call */
    SYMBOL_INSTANTIATED = 1 << 19, /* made from a template */
    SYMBOL_VOLATILE = 1 << 20,     /* a volatile or atomic variable or field, or an array of those */
    SYMBOL_UNION = 1 << 21,
    SYMBOL_PRESET = 1 << 22,     /* a static that starts as its presets say, and as zero elsewhere */
    SYMBOL_UNSETTLED = 1 << 23,  /* a static with a definition whose start is not known; overrules the last */
    SYMBOL_UNDECLARED = 1 << 24, /* a C function that some unit calls with no declaration */
} SymbolFlag;

typedef enum {
    LINK_BASE,       /* type: a direct base class */
    LINK_DESTRUCTOR, /* type: its destructor, unless trivial */
    LINK_ARGUMENT,   /* type: its first template argument, if that is a class */
    LINK_LOCK,       /* type: its lock() */
    LINK_UNLOCK,     /* type: its unlock() */
    LINK_VIRTUAL,    /* type: a virtual method that it declares */
    LINK_OVERRIDES,  /* method: one that it directly overrides */
} LinkKind;

typedef struct {
    LinkKind kind;
    Key key;
} Link;

typedef enum { PRESET_OPAQUE, PRESET_CONSTANT, PRESET_STRING, PRESET_GLOBAL, PRESET_FUNCTION } PresetKind;

/* What a part of a static holds before any code runs. An opaque part, and all within it, is not known. */
typedef struct {
    Key path; /* 0 for the whole; see path_to_field and path_to_element */
    PresetKind kind;
    gint64 number; /* the constant, a string's hash, or the key of what it points to */
} Preset;

Key path_to_field(Key object, const char *short_name);
Key path_to_element(Key array, gint64 index);

typedef struct {
    Key key;
    SymbolKind kind;
    guint32 flags;
    /* Qualified, without template arguments or inline and anonymous namespaces. For a file, its stored path.
     */
    const char *name;
    /* A function's parameter types, as "path, error_code": system classes by name, anything else as "_". */
    const char *signature;
    /* What tells a C++ function of the project from others of its name, as "(int, const char *) const". An
     * instantiation has its template's, and a lambda that of the function round it. Empty for any other. */
    const char *overload;
    /* A function's thread-safety attributes, one a line, as "acquire mutex_". The verbs are acquire,
     * acquire_shared, try_acquire, try_acquire_zero and release; the operand is `this`, a parameter's number
     * or a name. */
    const char *attributes;
    Key owner; /* the class of a member, the function of a local static, or 0 */
    Key type;  /* the class of a variable or field, through pointers and arrays, or 0 */
    Key file;  /* where a variable or field is declared, or 0 */
    guint32 line, column;
    const Link *links;
    guint link_count;
    guint8 rank; /* how many array dimensions a variable or field has */
    guint8 preset_count;
    const Preset *presets; /* sorted by path */
} Symbol;

/* Values form trees within a body. Index 0 is VALUE_UNKNOWN, and an operand precedes its user. */
typedef enum {
    VALUE_UNKNOWN,
    VALUE_CONSTANT, /* number */
    VALUE_STRING,   /* the address of a literal; `number` is a hash of its text */
    VALUE_FUNCTION, /* symbol */
    VALUE_LOCAL,    /* the address of local `number`; the parameters come first */
    VALUE_GLOBAL,   /* the address of variable `symbol` */
    VALUE_RESULT,   /* the address at which the returned object is built */
    VALUE_FIELD,    /* the address of field `symbol` in the object at `left` */
    VALUE_ELEMENT,  /* the address of element `right` of the array at `left` */
    VALUE_LOAD,     /* what is stored at `left` */
    VALUE_BINARY,   /* `left` and `right` under Operator `number` */
    VALUE_TYPED,    /* `left`, the address of a callable or lockable object of class `symbol` */
} ValueKind;

/* A number of a type narrower than 64 bits is itself, and an unsigned one of 64 bits is its bit pattern.
 * Comparisons come first, in opposite pairs. */
typedef enum {
    OPERATOR_EQ,
    OPERATOR_NE,
    OPERATOR_LT,
    OPERATOR_GE,
    OPERATOR_GT,
    OPERATOR_LE,
    OPERATOR_UNSIGNED_LT,
    OPERATOR_UNSIGNED_GE,
    OPERATOR_UNSIGNED_GT,
    OPERATOR_UNSIGNED_LE,
    OPERATOR_AND,
    OPERATOR_OR,
    OPERATOR_XOR,
    OPERATOR_ADD, /* a sum or a difference does not overflow, unless it is the left of OPERATOR_WRAP */
    OPERATOR_SUB,
    OPERATOR_MUL,
    OPERATOR_SHL,
    OPERATOR_SHR,
    OPERATOR_DIV,
    OPERATOR_REM,
    OPERATOR_UNSIGNED_SHR,
    OPERATOR_UNSIGNED_DIV,
    OPERATOR_UNSIGNED_REM,
    /* These all convert the left to the Width on the right. They differ in what they say of the left. */
    OPERATOR_CAST, /* it is any number */
    OPERATOR_FLIP, /* it fits that many bits with the other sign */
    OPERATOR_WRAP, /* it is a sum or a difference whose first operand fits the width */
} Operator;

/* An integer type, as its number of bits, negated if it is signed. */
typedef gint64 Width;

static inline bool operator_is_comparison(Operator op)
{
    return op <= OPERATOR_UNSIGNED_LE;
}

static inline bool operator_is_conversion(Operator op)
{
    return op >= OPERATOR_CAST;
}

/* Whether every number of the inner type is one of the outer. */
static inline bool width_includes(Width outer, Width inner)
{
    return outer > 0 ? inner > 0 && inner <= outer : inner >= outer && inner < -outer;
}

typedef struct {
    guint8 kind;  /* ValueKind */
    bool is_code; /* its type can hold a function: a pointer to one, a functor, or a container of those */
    guint32 left, right;
    guint32 symbol; /* index into Body.keys */
    gint64 number;
} Value;

/* What C leaves undefined, such as a division by zero, has some result too. */
gint64 operator_apply(Operator op, gint64 left, gint64 right);
const char *operator_sign(Operator op);

/* Columns count bytes from 1. Inside a macro, this is where the macro is used. */
typedef struct {
    guint32 file; /* index into Body.keys */
    guint32 line;
    guint32 column, width; /* width is 0 where the construct leaves the line */
} Place;

typedef enum {
    OP_CALL,    /* calls `value` with the arguments; the result goes to address `target`, if not 0 */
    OP_STORE,   /* stores `value` at address `target` */
    OP_THROW,   /* throws a `symbol`, spelled at `origin`; or rethrows in the clause that `value` numbers */
    OP_USE,     /* dereferences the pointer `value`, or touches the static at `value` */
    OP_AT_EXIT, /* the static at `target` is now built, and function `value` will destroy it */
    OP_LEAVE,   /* runs the clean-ups of `scope` that scope `target` does not share */
    OP_CATCH,   /* in a Scope only: clause number `value` takes a `symbol` to block `target` */
    OP_RETURN,  /* sets the return value; the clean-ups and the end of the block follow */
    OP_UNSEEN,  /* a call may happen here that the facts do not have; `unseen` says why */
} OpKind;

typedef enum {
    UNSEEN_HIDDEN_CALL, /* a construct whose calls libclang does not show */
    UNSEEN_INVALID,     /* code that did not compile, such as a call of an undeclared function in C++ */
    UNSEEN_ASM_CALL,    /* inline assembly that calls or traps into the kernel */
    UNSEEN_ASM_ATOMIC,  /* inline assembly that is atomic, in a way that is not understood */
    UNSEEN_STATEMENT,   /* a kind of statement that the extractor does not know */
} Unseen;

/* As a noun phrase, such as "inline assembly that makes a call". */
const char *unseen_text(Unseen unseen);

typedef enum {
    OP_VIRTUAL = 1 << 0,  /* dispatched on argument 0; `symbol` is that object's static type */
    OP_IMPLICIT = 1 << 1, /* a destruction or construction that the source does not spell */
    OP_OBJECT = 1 << 2,   /* the result, or what is stored, is a whole object */
    OP_ANY = 1 << 3,      /* `catch (...)`, or `throw;` */
    OP_NEW = 1 << 4,      /* the stored value is fresh memory */
    OP_PART = 1 << 5,     /* constructs or destroys a base of `this` */
    OP_CODE = 1 << 6,     /* the result can hold a function */
    OP_READ = 1 << 7, /* an OP_USE that reads a number at `value`, which the body may not show otherwise */
} OpFlag;

typedef struct {
    guint8 kind;  /* OpKind */
    guint8 flags; /* OpFlag */
    guint16 argument_count;
    guint32 first_argument; /* index into Body.arguments */
    guint32 value, target, symbol;
    guint32 scope; /* the innermost scope, where an exception starts to unwind */
    union {
        guint32 written; /* OP_CALL. Bit i: argument i points to memory that the callee may change. */
        guint32 unseen;  /* OP_UNSEEN: an Unseen */
    };
    Place place;
    guint32 origin_file, origin_line;
} Op;

/* One pending clean-up (an OP_CALL) or catch clause (an OP_CATCH). Scope 0 is the root and has no op; a
 * parent precedes its children. */
typedef struct {
    guint32 parent;
    Op op;
} Scope;

typedef enum { END_RETURN, END_JUMP, END_BRANCH, END_UNREACHABLE } BlockEnd;

typedef struct {
    guint32 first_op, op_count;
    guint8 end;        /* BlockEnd */
    bool is_loop_test; /* part of a loop's condition */
    guint32 condition; /* END_BRANCH goes to next[0] when this value is not zero, else to next[1] */
    guint32 next[2];
    Place place;          /* of the condition; line 0 if it has none */
    bool is_assertion;    /* the condition is tested by an assertion's macro */
    bool needs_bad_value; /* entered only with a value that its enumeration does not have */
} Block;

typedef enum {
    BODY_AT_LOAD = 1 << 0,     /* has the constructor attribute */
    BODY_AT_UNLOAD = 1 << 1,   /* has the destructor attribute */
    BODY_INITIALISER = 1 << 2, /* initialises a namespace-scope or class static; no source calls it */
    BODY_WEAK = 1 << 3,
    BODY_CONSTANT = 1 << 4, /* an initialiser that the compiler runs */
    BODY_DYNAMIC = 1 << 5,  /* an initialiser that the compiler cannot run, so its static starts as zero */
    BODY_UNORDERED =
        1 << 6, /* an initialiser of a template's member, which has no place in its unit's order */
} BodyFlag;

/* Block 0 is the entry. */
typedef struct {
    Key key;
    guint32 flags;
    Place place; /* of the name */
    guint32 first_line, last_line;
    guint32 priority; /* of a constructor, destructor or init_priority attribute, or 0 */
    guint32 parameter_count, local_count;
    guint32 key_count, value_count, argument_count, op_count, scope_count, block_count;
    const Key *keys;
    const Value *values;
    const guint32 *arguments; /* indices into values */
    const Op *ops;
    const Scope *scopes;
    const Block *blocks;
} Body;

/* Encode into a record whose data lives in `arena`. */
Record symbol_encode(const Symbol *symbol, Arena *arena);
Record body_encode(const Body *body, Arena *arena);

/* Decode a record. The result points into `arena` and into the record's data. Returns false for bytes that
 * encoding cannot have produced; after true, every index in the result is in range. */
bool symbol_decode(const Record *record, Symbol *symbol, Arena *arena);
bool body_decode(const Record *record, Body *body, Arena *arena);

/* A hash of a body's record that stays the same when the whole body moves up or down its file. */
guint64 body_hash_unplaced(const Record *record);

/* Decodes no more of a body than its header, keys and place. */
bool body_decode_head(const Record *record, Body *body, Arena *arena);

/* The hash that a record with this kind, key and data has. */
guint64 record_hash(RecordKind kind, Key key, const guint8 *data, gsize size);

/* The key for `text` within `parent`, which may be 0. */
Key key_of(Key parent, const char *text);
