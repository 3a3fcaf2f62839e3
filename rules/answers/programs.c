#include "rules/answers/programs.h"

#include "db/base/error.h"
#include "db/base/text.h"
#include "db/results/results.h"
#include "rules/engine/program/link.h"

#include <string.h>

/* A target of the build. Where that names none, a program is known by the source of its main, and each other
 * unit that no program claims is a library by itself. */
typedef struct {
    const char *name;
    ProgramSet set;    /* PROGRAMS_ALL for a library */
    bool is_listed;    /* the user can choose it */
    GPtrArray *bodies; /* Function *: those that no other target has */
    bool is_used_by_chosen, is_used_by_any;
} Target;

struct Programs {
    Engine *engine;
    GPtrArray *targets;
    Target **of_unit;
    Target *chosen;
};

static void target_free(gpointer data)
{
    g_ptr_array_unref(((Target *)data)->bodies);
    g_free(data);
}

static Target *target_named(Programs *programs, GHashTable *by_name, const char *name)
{
    Target *target = g_hash_table_lookup(by_name, name);
    if (!target) {
        target = g_new(Target, 1);
        *target = (Target){.name = name, .set = PROGRAMS_NONE, .bodies = g_ptr_array_new()};
        g_hash_table_insert(by_name, (char *)name, target);
        g_ptr_array_add(programs->targets, target);
    }
    return target;
}

Programs *programs_new(Engine *engine)
{
    Codebase *codebase = engine->codebase;
    const Facts *facts = codebase->facts;
    Programs *programs = g_new(Programs, 1);
    *programs = (Programs){engine, g_ptr_array_new_with_free_func(target_free),
                           g_new(Target *, facts->unit_count + 1), NULL};
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < facts->unit_count; i++) {
        const FactUnit *unit = &facts->units[i];
        Target *target = target_named(programs, by_name, unit->target ? unit->target : unit->path);
        target->set = programs_join(codebase, target->set, link_programs_of_unit(codebase, i));
        target->is_listed |= unit->target || link_unit_has_main(codebase, i);
        programs->of_unit[i] = target;
    }
    for (guint i = 0; i < codebase->body_count; i++) {
        Function *function = codebase->functions->pdata[i];
        if (function_is_project(function) && !function_has(function, SYMBOL_INLINE))
            g_ptr_array_add(programs->of_unit[function->unit]->bodies, function);
    }
    return programs;
}

void programs_free(Programs *programs)
{
    g_ptr_array_unref(programs->targets);
    g_free(programs->of_unit);
    g_free(programs);
}

static void use(Programs *programs, Target *target, bool by_chosen);

static void use_definitions(Programs *programs, const Sym *sym, bool by_chosen)
{
    for (const Function *body = sym->definitions; body; body = body->next_definition)
        if (function_is_project(body) && function_is_library(body) && !function_has(body, SYMBOL_INLINE))
            use(programs, programs->of_unit[body->unit], by_chosen);
}

/* As a linker would: a target needs each library that defines something which it names. */
static void use(Programs *programs, Target *target, bool by_chosen)
{
    bool *is_used = by_chosen ? &target->is_used_by_chosen : &target->is_used_by_any;
    if (*is_used)
        return;
    *is_used = true;
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) queue = g_ptr_array_new();
    g_ptr_array_extend(queue, target->bodies, NULL, NULL);
    for (guint i = 0; i < queue->len; i++) {
        const Function *function = queue->pdata[i];
        for (guint k = 0; k < function->body.key_count; k++) {
            Sym *sym = function->syms[k];
            if (!g_hash_table_add(seen, sym))
                continue;
            if (sym->definitions && function_has(sym->definitions, SYMBOL_INLINE))
                g_ptr_array_add(queue, sym->definitions);
            bool is_variable = sym->symbol.kind == SYMBOL_VARIABLE;
            use_definitions(programs, is_variable ? sym_initialiser(programs->engine->codebase, sym) : sym,
                            by_chosen);
        }
    }
}

/* Meson and Automake put a folder before the name, and Automake changes its signs. */
static char *short_name(const char *name)
{
    char *base = g_path_get_basename(name);
    base[strcspn(base, ".@")] = '\0';
    return g_strdelimit(base, "-+", '_');
}

static GPtrArray *targets_like(const Programs *programs, const char *name)
{
    GPtrArray *like = g_ptr_array_new();
    g_autofree char *wanted = short_name(name);
    for (guint i = 0; i < programs->targets->len; i++) {
        Target *target = programs->targets->pdata[i];
        g_autofree char *own = short_name(target->name);
        bool is_exact = target->is_listed && g_str_equal(target->name, name);
        if (is_exact)
            g_ptr_array_set_size(like, 0);
        if (is_exact || (target->is_listed && g_str_equal(own, wanted)))
            g_ptr_array_add(like, target);
        if (is_exact)
            break;
    }
    return like;
}

/* "; the `what` are a, b", or "". */
static char *list_targets(const GPtrArray *targets, bool are_libraries, const char *what)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = 0; i < targets->len; i++) {
        const Target *target = targets->pdata[i];
        if (target->is_listed && (target->set == PROGRAMS_ALL) == are_libraries)
            g_ptr_array_add(names, (char *)target->name);
    }
    strings_sort(names);
    g_ptr_array_add(names, NULL);
    g_autofree char *list = g_strjoinv(", ", (char **)names->pdata);
    return *list ? g_strdup_printf("; the %s are %s", what, list) : g_strdup("");
}

bool programs_choose(Programs *programs, const char *name, GError **error)
{
    g_autoptr(GPtrArray) like = targets_like(programs, name);
    if (like->len != 1) {
        g_autofree char *mains = list_targets(like->len ? like : programs->targets, false, "programs");
        g_autofree char *libraries = list_targets(like->len ? like : programs->targets, true, "libraries");
        return FAIL(error, "the build has %s program called '%s'%s%s%s", like->len ? "more than one" : "no",
                    name, mains, libraries,
                    *mains || *libraries ? "" : "; it has no main, and names no target");
    }
    programs->chosen = like->pdata[0];
    for (guint i = 0; i < programs->targets->len; i++) {
        Target *target = programs->targets->pdata[i];
        bool is_program = target->set != PROGRAMS_ALL;
        if (is_program)
            use(programs, target, false);
        if (target == programs->chosen ||
            (is_program && programs->chosen->set != PROGRAMS_ALL &&
             engine_same_program(programs->engine, target->set, programs->chosen->set)))
            use(programs, target, true);
    }
    return true;
}

ProgramSet programs_chosen(const Programs *programs)
{
    return programs->chosen ? programs->chosen->set : PROGRAMS_ALL;
}

/* A library that no program names is one that any of them may load. What a header defines is in several. */
Membership programs_membership(const Programs *programs, const Function *function)
{
    const Target *chosen = programs->chosen;
    if (!chosen)
        return PART_OF_IT;
    const Target *own = programs->of_unit[function->unit];
    if (chosen->set == PROGRAMS_ALL)
        return function_is_library(function) && own->is_used_by_chosen ? PART_OF_IT : PART_OF_ANOTHER;
    if (!function_is_library(function))
        return engine_same_program(programs->engine, function->programs, chosen->set) ? PART_OF_IT
                                                                                      : PART_OF_ANOTHER;
    bool is_shared = function_has(function, SYMBOL_INLINE) || own->set != PROGRAMS_ALL;
    return own->is_used_by_chosen || !own->is_used_by_any || is_shared ? PART_OF_IT : PART_NOT_USED;
}

void programs_name(const Programs *programs, const Function *function, GPtrArray *names)
{
    for (guint i = 0; i < programs->targets->len; i++) {
        const Target *target = programs->targets->pdata[i];
        bool has_it = function_is_library(function)
                          ? target == programs->of_unit[function->unit]
                          : target->set != PROGRAMS_ALL &&
                                engine_same_program(programs->engine, target->set, function->programs);
        if (has_it && target->is_listed)
            names_add(names, target->name);
    }
}
