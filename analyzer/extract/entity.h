/* The functions, variables, fields, types and files that one unit mentions, each once. */
#pragma once

#include "analyzer/extract/cursor.h"
#include "analyzer/extract/extract.h"
#include "db/facts/facts.h"

typedef struct Draft Draft;
typedef struct Class Class;
typedef struct Entity Entity;

typedef struct {
    Preset preset; /* but for the key of `target` */
    Entity *target;
} DraftPreset;

/* What a static holds before any code runs. */
typedef struct {
    guint32 flag; /* SYMBOL_PRESET, SYMBOL_UNSETTLED, or 0 where the unit does not define it */
    guint count;
    DraftPreset *presets;
} Start;

typedef enum {
    FORWARD_NONE,
    FORWARD_DIRECT,   /* an alias, or an allocation function that the project replaces */
    FORWARD_VIRTUAL,  /* what a pointer to a virtual method points to */
    FORWARD_RESOLVED, /* an ifunc: the target returns the function to call */
} ForwardKind;

/* The body of a function that has no statements, and only hands its arguments on. */
typedef struct {
    ForwardKind kind;
    CXCursor declaration;    /* its place, and the target itself unless that has a name */
    const char *target_name; /* the linker's */
    bool is_weak;
} Forward;

/* An error of the parse. */
typedef struct {
    CXFile file;
    unsigned offset, line;
    CXSourceLocation location;
} Mistake;

struct Entity {
    SymbolKind kind;
    CXCursor cursor;  /* the first declaration, or a null cursor for what has only a name */
    const char *name; /* set where the cursor does not give it */
    bool is_system;
    guint32 flags;  /* SymbolFlag, besides those that the cursor gives */
    Key key;        /* see entity_key */
    Key written_as; /* set once its symbol record is written */

    /* A variable that a lambda captures is also a field of the closure. */
    Entity *capture;
    /* A static's initialiser is a function of its own; each points to the other. */
    Entity *initialiser, *variable;
    Entity *guard;      /* of a thread_local: the variable that says whether this thread has built it */
    Entity *dispatcher; /* of a virtual method: the function that calls it by dispatch */
    Forward forward;
    Start start;
    bool is_tentative; /* a C variable that is defined only by a declaration without `extern` */
    bool members_mentioned;
    bool knows_call, is_callable, knows_code, holds_code; /* of a class, for type_holds_code */
    Class *class;                                         /* a type's, once class_of has looked at it */
    const char *text;                                     /* a file's, once it has been read */
    gsize text_size;

    bool leads;         /* is project code, or leads to some, or to a function that has no body */
    Draft *draft;       /* NULL if the body is missing or the precompiled header covers it */
    GPtrArray *callers; /* Entity *: the system functions that lead somewhere if this one does */
};

typedef struct {
    CXTranslationUnit unit;
    const ExtractOptions *options;
    Arena *arena;          /* lives as long as the table */
    Arena *scratch;        /* cleared after each function */
    GHashTable *by_cursor; /* a set of Entity * */
    GHashTable *by_name, *by_file;
    GHashTable *manglings;  /* how often each ambiguous mangled name has been seen */
    GPtrArray *functions;   /* Entity *, in order of first mention */
    GHashTable *top_level;  /* name to CXCursor *: free functions that a cleanup attribute could name */
    GArray *hidden_callees; /* CXCursor: the project's functions that a hidden call may mean; see extract.c */
    GArray *mistakes;       /* Mistake, sorted by file and offset */
    GArray *indexed;        /* see hidden.c; NULL until it is needed */
    bool missed_declaration;
} Entities;

Entities *entities_new(CXTranslationUnit unit, const ExtractOptions *options);
void entities_free(Entities *entities);

/* The table owns all that these return. */
Entity *entity_of(Entities *entities, SymbolKind kind, CXCursor declaration);
Entity *entity_named(Entities *entities, SymbolKind kind, const char *name);
Entity *entity_of_file(Entities *entities, CXFile file);
Entity *entity_of_type(Entities *entities, CXType canonical);
Entity *entity_of_capture(Entities *entities, CXCursor variable);
Entity *entity_of_initialiser(Entities *entities, Entity *variable);
Entity *entity_of_text(Entities *entities, const char *literal); /* NULL unless it is a quoted identifier */
Entity *entity_of_guard(Entities *entities, Entity *variable);
Entity *entity_of_dispatcher(Entities *entities, CXCursor method);

/* A function such as "operator new[]", which does nothing unless some unit replaces it. */
Entity *entity_of_replaceable(Entities *entities, const char *name);

/* The source text from where `location` is spelled (in a macro's definition, if need be), or from where it is
 * expanded, to the end of that file. Empty if there is none. It belongs to the unit and ends in a NUL.
 * `start`, unless NULL, gets the whole text of the file. */
const char *entities_text_spelled(Entities *entities, CXSourceLocation location, const char **start);
const char *entities_text_expanded(Entities *entities, CXSourceLocation location, const char **start);

/* The text from the name of the macro whose definition spells the start of the cursor, or NULL if none does.
 * Of macros that use each other, it is the one that the source names. */
const char *entities_macro_at(Entities *entities, CXCursor cursor);

/* The identity across units. An external function's or variable's is key_of(0, its linker name). */
Key entity_key(Entities *entities, Entity *entity);

/* Whether it is a system function whose body leads nowhere. Known once the whole unit has been walked. */
bool entity_is_inert(const Entity *entity);

/* The qualified name, in the table's arena. */
const char *entity_name(Entities *entities, Entity *entity);
