#include "rules/engine/graph/initial.h"

#include "rules/engine/program/link.h"

#include <stdlib.h>

/* A part of a static. */
typedef struct {
    const Sym *sym; /* the last variable or field on the way */
    guint rank;     /* how many of its array dimensions are left */
    Key path;
    const Preset *preset; /* NULL if it has none */
} Part;

static int compare_path(const void *path, const void *preset)
{
    Key a = *(const Key *)path;
    Key b = ((const Preset *)preset)->path;
    return (a > b) - (a < b);
}

static const Sym *class_at(const Part *part)
{
    return part->sym->symbol.flags & SYMBOL_POINTER ? NULL : part->sym->type;
}

/* A part with no preset is zero, so a path that the types do not have, as after a cast, must fail here. */
static bool step_into(Part *part, const Term *address)
{
    if (address->kind == TERM_ELEMENT) {
        if (!part->rank || address->right->kind != TERM_CONSTANT || address->right->number < 0)
            return false;
        part->rank--;
        part->path = path_to_element(part->path, address->right->number);
        return true;
    }
    const Sym *class = part->rank ? NULL : class_at(part);
    const Sym *field = address->sym;
    *part = (Part){field, field->symbol.rank, path_to_field(part->path, sym_short_name(field)), NULL};
    return class && class == field->owner && !(class->symbol.flags & SYMBOL_UNION);
}

static bool find_part(const Sym *variable, const Term *address, Part *part)
{
    const Symbol *symbol = &variable->symbol;
    if (!term_is_part(address))
        *part = (Part){.sym = variable, .rank = symbol->rank};
    else if (!find_part(variable, address->left, part) || !step_into(part, address))
        return false;
    part->preset = symbol->preset_count ? bsearch(&part->path, symbol->presets, symbol->preset_count,
                                                  sizeof(Preset), compare_path)
                                        : NULL;
    return !part->preset || part->preset->kind != PRESET_OPAQUE;
}

const Term *initial_content(Codebase *codebase, Terms *terms, const Term *address)
{
    const Term *object = term_object(address);
    Part part;
    if (object->kind != TERM_GLOBAL ||
        (object->sym->symbol.flags & (SYMBOL_PRESET | SYMBOL_UNSETTLED)) != SYMBOL_PRESET ||
        !find_part(object->sym, address, &part) || part.rank || class_at(&part))
        return NULL;
    if (!part.preset)
        return term_constant(terms, 0);
    gint64 number = part.preset->number;
    switch (part.preset->kind) {
    case PRESET_STRING:
        return term_string(terms, number);
    case PRESET_GLOBAL:
        return term_global(terms, codebase_sym(codebase, (Key)number));
    case PRESET_FUNCTION:
        return term_code(terms, link_function(codebase, NULL, codebase_sym(codebase, (Key)number)));
    default:
        return term_constant(terms, number);
    }
}
