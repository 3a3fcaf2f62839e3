#include "analyzer/extract/worker/pch/gather.h"

#include "analyzer/extract/cursor.h"
#include "analyzer/extract/worker/pch/walk.h"

#include <string.h>

Gatherer *gatherer_new(Names *names, Parse *parse, const Order *order)
{
    Gatherer *gatherer = g_new(Gatherer, 1);
    *gatherer = (Gatherer){names,
                           parse,
                           naming_new(names, parse, order),
                           arena_new(),
                           g_hash_table_new(NULL, NULL),
                           g_array_new(false, false, sizeof(CXCursor)),
                           .nominated = g_array_new(false, false, sizeof(guint32))};
    return gatherer;
}

void gatherer_free(Gatherer *gatherer)
{
    naming_free(gatherer->naming);
    arena_free(gatherer->scratch);
    g_hash_table_unref(gatherer->asked);
    g_array_unref(gatherer->instantiations);
    g_array_unref(gatherer->nominated);
    g_free(gatherer);
}

/* Nothing can use it before each of `anchors` is declared. It is only latent if all are elsewhere. */
static void add_latent(const Gatherer *gatherer, Latent latent, Cursors anchors)
{
    bool is_anchored = false;
    for (guint i = 0; i < anchors.count; i++) {
        CXCursor definition = clang_getCursorDefinition(anchors.at[i]);
        Spot place;
        if (!gatherer_locate(gatherer, clang_Cursor_isNull(definition) ? anchors.at[i] : definition, &place))
            continue;
        if (gatherer_piece(gatherer, place)->text == gatherer_piece(gatherer, latent.place)->text)
            return;
        if (!is_anchored || !gatherer_piece(gatherer, place)->is_toolchain)
            latent.anchor = place;
        is_anchored = true;
    }
    if (is_anchored)
        g_array_append_val(gatherer->names->latents, latent);
}

static void note_latent(const Gatherer *gatherer, CXCursor declaration, Spot place)
{
    bool is_partial = declaration.kind == CXCursor_ClassTemplatePartialSpecialization;
    CXType type = clang_getCursorType(declaration);
    int count = is_partial ? clang_Cursor_getNumTemplateArguments(declaration) : clang_getNumArgTypes(type);
    if (gatherer_piece(gatherer, place)->is_toolchain || count < 0)
        return;
    Cursors anchors = {ARENA_NEW(gatherer->scratch, CXCursor, count + 1), 0};
    if (is_partial)
        anchors.at[anchors.count++] = clang_getSpecializedCursorTemplate(declaration);
    for (unsigned i = 0; i < (unsigned)count; i++)
        anchors.at[anchors.count++] = naming_class_in(
            is_partial ? clang_Cursor_getTemplateArgumentType(declaration, i) : clang_getArgType(type, i));
    add_latent(gatherer,
               (Latent){is_partial ? 0 : naming_target(gatherer->naming, declaration)->name, .place = place},
               anchors);
}

static void offer_definition(const Gatherer *gatherer, CXCursor class, Spot place)
{
    guint64 entity = naming_target(gatherer->naming, class)->entity;
    bool is_inert = cursor_is_class(class) && type_bases(cursor_type(class), gatherer->scratch).count == 0;
    Offer offer = {naming_definition(entity), entity, .place = place, .flags = is_inert ? OFFER_INERT : 0};
    g_array_append_val(gatherer->names->offers, offer);
}

/* libclang has no kind for a deduction guide, or for a variable template's specialisation. */
static void offer_amendment(const Gatherer *gatherer, CXCursor declaration, Spot place, guint32 scope)
{
    static const char guide[] = "<deduction guide for ";
    const char *spelling = take_string(clang_getCursorSpelling(declaration), gatherer->scratch);
    if (!g_str_has_prefix(spelling, guide))
        return;
    g_autofree char *name = g_strndup(spelling + strlen(guide), identifier_length(spelling + strlen(guide)));
    Offer offer = {naming_name(name), naming_target(gatherer->naming, declaration)->entity, .place = place,
                   .scope = scope, .flags = OFFER_AMENDS};
    g_array_append_val(gatherer->names->offers, offer);
}

static void note_declared(const Gatherer *gatherer, CXCursor cursor, Spot place, guint32 scope)
{
    const Target *target = naming_target(gatherer->naming, cursor);
    bool is_specialisation = !clang_Cursor_isNull(clang_getSpecializedCursorTemplate(cursor));
    if (cursor.kind == CXCursor_ClassTemplatePartialSpecialization)
        note_latent(gatherer, cursor, place);
    if (is_specialisation)
        return;
    if ((cursor_is_class(cursor) || cursor.kind == CXCursor_ClassTemplate) &&
        clang_isCursorDefinition(cursor))
        offer_definition(gatherer, cursor, place);
    if (!target->is_in_namespace)
        return;
    if (target->is_function)
        note_latent(gatherer, cursor, place);
    offer_amendment(gatherer, cursor, place, scope);
    gatherer_offer(gatherer, cursor, place, target->scope);
}

static void note_outer_declaration(Gatherer *gatherer, CXCursor cursor, Spot place, guint32 scope)
{
    if (cursor.kind == CXCursor_UsingDirective) {
        Directive directive = {place, scope, gatherer_nominee(gatherer, cursor)};
        g_array_append_val(gatherer->names->directives, directive);
    } else if (cursor.kind == CXCursor_UsingDeclaration) {
        CXCursor named = clang_getCursorReferenced(cursor);
        for (unsigned i = 0, count = clang_getNumOverloadedDecls(named); i < count; i++) {
            gatherer_offer(gatherer, clang_getOverloadedDecl(named, i), place, scope);
            g_array_index(gatherer->names->offers, Offer, gatherer->names->offers->len - 1).flags &=
                ~OFFER_OF_FIRST;
        }
    } else {
        note_declared(gatherer, cursor, place, scope);
    }
}

/* The outline knows of braces that are written out. */
static bool hides_include(const Gatherer *gatherer, CXCursor block)
{
    CXSourceRange extent = clang_getCursorExtent(block);
    unsigned start = 0;
    unsigned end = 0;
    SourceFile *file = parse_file_at(gatherer->parse, clang_getRangeStart(extent), &start);
    if (!file || file->is_toolchain)
        return false;
    if (file != parse_file_at(gatherer->parse, clang_getRangeEnd(extent), &end))
        return true;
    const Outline *outline = file_outline(gatherer->parse, file);
    for (guint i = outline_includes_before(outline, start); i < outline_includes_before(outline, end); i++)
        if (g_array_index(outline->includes, OutlineInclude, i).context <= CONTEXT_TOP)
            return true;
    return false;
}

/* A unit's instantiations are among its children, at the place of their template. */
static bool is_instantiation(CXCursor cursor)
{
    CXSourceLocation location = clang_getCursorLocation(cursor);
    for (CXCursor pattern = clang_getSpecializedCursorTemplate(cursor); !clang_Cursor_isNull(pattern);
         pattern = clang_getSpecializedCursorTemplate(pattern))
        if (clang_equalLocations(location, clang_getCursorLocation(pattern)) ||
            clang_equalLocations(location, clang_getCursorLocation(clang_getCursorDefinition(pattern))))
            return true;
    return false;
}

static bool is_wanted(const Gatherer *gatherer, Spot place)
{
    return !gatherer->wants || gatherer->wants(gatherer_piece(gatherer, place), gatherer->data);
}

static enum CXChildVisitResult visit_outer(CXCursor cursor, CXCursor parent, CXClientData data)
{
    Gatherer *gatherer = data;
    Spot place;
    if (!clang_isDeclaration(cursor.kind))
        return CXChildVisit_Continue;
    if (parent.kind == CXCursor_TranslationUnit && is_instantiation(cursor)) {
        g_array_append_val(gatherer->instantiations, cursor);
        return CXChildVisit_Continue;
    }
    if (!gatherer_locate(gatherer, cursor, &place))
        return CXChildVisit_Continue;
    if (cursor.kind != CXCursor_LinkageSpec)
        note_outer_declaration(gatherer, cursor, place, naming_scope(gatherer->naming, parent));
    bool is_block = cursor.kind == CXCursor_Namespace || cursor.kind == CXCursor_LinkageSpec;
    if (is_wanted(gatherer, place) && is_block)
        gatherer->hides_include |= hides_include(gatherer, cursor);
    else if (is_wanted(gatherer, place))
        gatherer_walk(gatherer, cursor, place, false);
    return is_block ? CXChildVisit_Recurse : CXChildVisit_Continue;
}

bool gather_declarations(Gatherer *gatherer, PieceFilter wants, void *data)
{
    gatherer->wants = wants;
    gatherer->data = data;
    clang_visitChildren(clang_getTranslationUnitCursor(gatherer->parse->unit), visit_outer, gatherer);
    names_sort(gatherer->names);
    return !gatherer->hides_include;
}

void gather_instantiations(Gatherer *gatherer, PieceFilter wants, void *data)
{
    gatherer->wants = wants;
    gatherer->data = data;
    for (guint i = 0; i < gatherer->instantiations->len; i++) {
        CXCursor function = g_array_index(gatherer->instantiations, CXCursor, i);
        Spot place;
        if (gatherer_locate(gatherer, function, &place) && is_wanted(gatherer, place))
            gatherer_walk(gatherer, function, place, true);
    }
    hashes_sort(gatherer->names->kinships);
}
