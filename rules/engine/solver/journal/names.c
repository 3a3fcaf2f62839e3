/* Names for what the codebase has, that mean the same in the next analysis. */
#include "rules/engine/graph/digest.h"
#include "rules/engine/program/link.h"
#include "rules/engine/solver/journal/codec.h"

static const void *pass_sym_entry(Codec *codec, const void *item)
{
    Codebase *codebase = codec->solver->codebase;
    Sym *sym = (Sym *)item;
    Key key = pass_key(codec, sym ? sym->symbol.key : 0);
    sym = sym ? sym : codebase_sym(codebase, key);
    codec->digest = sym_digest(codebase, sym);
    return sym;
}

static guint32 *sym_slot(const void *sym)
{
    return &((Sym *)sym)->entry;
}

Sym *pass_sym(Codec *codec, Sym *sym)
{
    static const Shared shared = {ENTRY_SYM, pass_sym_entry, sym_slot};
    return (Sym *)pass_shared(codec, &shared, sym);
}

static Function *pass_definition(Codec *codec, Function *function)
{
    Key key = pass_key(codec, function ? function->sym->symbol.key : 0);
    guint64 id = pass_key(codec, function ? function->id : 0);
    Function *found = function ? function : codebase_sym(codec->solver->codebase, key)->definitions;
    while (found && found->id != id)
        found = found->next_definition;
    return found;
}

static Function *pass_outside(Codec *codec, Function *function)
{
    Sym *sym = pass_sym(codec, function ? function->sym : NULL);
    return sym ? codebase_outside(codec->solver->codebase, sym) : NULL;
}

static Function *pass_choice(Codec *codec, Function *choice)
{
    ChoiceKind kind = pass_index(codec, choice ? choice->choice : 0, CHOICE_FUNCTOR + 1);
    guint count = pass_count(codec, choice ? choice->target_count : 0);
    g_autoptr(GPtrArray) targets = g_ptr_array_new();
    for (guint i = 0; i < count; i++) {
        Function *target = pass_function(codec, choice ? choice->targets[i] : NULL);
        if (!codec_require(codec, target))
            return NULL;
        g_ptr_array_add(targets, target);
    }
    return choice ? choice : codebase_choice(codec->solver->codebase, kind, targets);
}

static const void *pass_function_entry(Codec *codec, const void *item)
{
    Function *function = (Function *)item;
    FunctionKind kind = pass_index(codec, function ? function->kind : 0, FUNCTION_BOUND);
    function = kind == FUNCTION_BODY      ? pass_definition(codec, function)
               : kind == FUNCTION_OUTSIDE ? pass_outside(codec, function)
                                          : pass_choice(codec, function);
    codec->digest = function ? function_digest(codec->solver->codebase, function) : 0;
    return function;
}

static guint32 *function_slot(const void *function)
{
    return &((Function *)function)->entry;
}

Function *pass_function(Codec *codec, Function *function)
{
    static const Shared shared = {ENTRY_FUNCTION, pass_function_entry, function_slot};
    return (Function *)pass_shared(codec, &shared, function);
}

/* The item is the set's number. */
static const void *pass_programs_entry(Codec *codec, const void *item)
{
    Codebase *codebase = codec->solver->codebase;
    gsize size = 0;
    const guint8 *known =
        item ? g_bytes_get_data(programs_to_bits(codebase, GPOINTER_TO_UINT(item)), &size) : NULL;
    size = pass_count(codec, (guint32)size);
    g_autofree guint8 *bits = g_malloc(size + 1);
    for (gsize i = 0; i < size; i++)
        bits[i] = (guint8)pass_index(codec, known ? known[i] : 0, G_MAXUINT8 + 1);
    return item ? item : GUINT_TO_POINTER(programs_from_bits(codebase, bits, size));
}

ProgramSet pass_programs(Codec *codec, ProgramSet programs)
{
    static const Shared shared = {ENTRY_PROGRAMS, pass_programs_entry, NULL};
    G_STATIC_ASSERT(PROGRAMS_ALL == 0);
    return GPOINTER_TO_UINT(pass_shared(codec, &shared, GUINT_TO_POINTER(programs)));
}

const Op *pass_op(Codec *codec, const Function *function, const Op *op)
{
    guint32 number =
        pass_index(codec, function_op_number(function, op), function_site_count(function) + 1ULL);
    op = number ? function_site(function, number - 1) : NULL;
    codec_mix(codec, op ? op_position(function, op) : 0);
    return op;
}

static const void *pass_names_entry(Codec *codec, const void *item)
{
    guint count = pass_count(codec, item ? g_strv_length((char **)item) : 0);
    const char **names = PASS_ARRAY(codec, const char *, item, count + 1);
    for (guint i = 0; i < count; i++) {
        const char *name = pass_text(codec, names[i]);
        if (!item)
            names[i] = name;
    }
    return count ? names : NULL;
}

const char *const *pass_names(Codec *codec, const char *const *names)
{
    static const Shared shared = {ENTRY_NAMES, pass_names_entry, NULL};
    return pass_shared(codec, &shared, names);
}
