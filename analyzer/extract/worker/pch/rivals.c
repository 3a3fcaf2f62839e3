#include "analyzer/extract/worker/pch/rivals.h"

#include "analyzer/extract/worker/pch/gather.h"

#include <string.h>

typedef enum { WRITTEN, PARSED, ORDER_COUNT } OrderKind;

typedef struct {
    guint32 ranks[ORDER_COUNT];
    bool has_moved_directive; /* it has changed places with a using-directive */
} Standing;

typedef struct {
    Names *names;
    Ranks *written, *precompiled;
    guint32 last;         /* the written rank of the last segment that is precompiled */
    GArray *standings;    /* Standing, by piece */
    GArray *doubts;       /* guint64: the texts with a template whose instantiations have to be seen */
    GArray *is_nominated; /* bool, by scope */

    /* Of the Ask in hand: the scopes that its ordinary lookup searches have `stamp`, once `is_reached`. */
    GArray *reached[ORDER_COUNT];
    guint32 stamp;
    bool is_reached;
} Judge;

static const Piece *piece_at(const Judge *judge, Spot place)
{
    return &g_array_index(judge->names->pieces, Piece, place.piece);
}

static Standing *standing_at(const Judge *judge, Spot place)
{
    return &g_array_index(judge->standings, Standing, place.piece);
}

static bool precedes(const Judge *judge, Spot first, Spot second, OrderKind order)
{
    guint32 left = standing_at(judge, first)->ranks[order];
    guint32 right = standing_at(judge, second)->ranks[order];
    return left < right || (left == right && first.offset <= second.offset);
}

static bool are_swapped(const Judge *judge, Spot first, Spot second)
{
    return precedes(judge, first, second, WRITTEN) != precedes(judge, first, second, PARSED) &&
           !(piece_at(judge, first)->is_toolchain && piece_at(judge, second)->is_toolchain);
}

static guint32 parent_of(const Judge *judge, guint32 scope)
{
    return (guint32)g_array_index(judge->names->scopes, Namespace, scope).parent;
}

static bool is_within(const Judge *judge, guint32 scope, guint32 outer)
{
    while (scope != outer && scope != GLOBAL_SCOPE)
        scope = parent_of(judge, scope);
    return scope == outer;
}

static void reach(const Judge *judge, const Ask *ask, guint32 scope, OrderKind order)
{
    guint32 *stamp = &g_array_index(judge->reached[order], guint32, scope);
    if (*stamp == judge->stamp)
        return;
    *stamp = judge->stamp;
    for (guint i = 0; i < judge->names->directives->len; i++) {
        const Directive *directive = &g_array_index(judge->names->directives, Directive, i);
        if (directive->home == scope && precedes(judge, directive->place, ask->place, order))
            reach(judge, ask, directive->target, order);
    }
}

static bool is_reached(Judge *judge, const Ask *ask, guint32 scope, OrderKind order)
{
    for (OrderKind each = 0; each < ORDER_COUNT && !judge->is_reached; each++) {
        guint32 at = ask->scope;
        for (reach(judge, ask, at, each); at != GLOBAL_SCOPE && !(ask->flags & ASK_QUALIFIED);
             reach(judge, ask, at, each))
            at = parent_of(judge, at);
    }
    judge->is_reached = true;
    return g_array_index(judge->reached[order], guint32, scope) == judge->stamp;
}

static bool is_too_late(const Judge *judge, const Ask *ask, const Offer *offer)
{
    const Piece *piece = piece_at(judge, offer->place);
    return (ask->flags & ASK_EARLY) && !piece->is_precompiled &&
           !(piece->is_toolchain && piece_at(judge, ask->place)->is_toolchain);
}

/* With too many namespaces to list, a function is taken to be found by them unless that would hide a change.
 */
static bool is_associated(const Judge *judge, const Ask *ask, const Offer *offer)
{
    if (!(offer->flags & OFFER_FUNCTION) || (ask->flags & ASK_QUALIFIED))
        return false;
    for (guint i = 0; i < MAX_ASSOCIATED; i++)
        if (ask->associated[i] == offer->scope + 1)
            return true;
    return (ask->flags & ASK_MANY) && (!(ask->flags & ASK_INSTANTIATED) || is_too_late(judge, ask, offer));
}

static bool is_found(Judge *judge, const Ask *ask, const Offer *offer, OrderKind order)
{
    bool is_visible = precedes(judge, offer->place, ask->place, order);
    if (is_associated(judge, ask, offer))
        return is_visible ||
               ((ask->flags & ASK_INSTANTIATED) && (order == WRITTEN || !is_too_late(judge, ask, offer)));
    return is_visible && is_reached(judge, ask, offer->scope, order);
}

static bool fits(const Judge *judge, guint64 has, guint64 needs)
{
    if (!needs || has == ANY_CLASS || (needs & has & CLASS_FLAGS))
        return true;
    return sorted_hashes_contain(judge->names->kinships, names_kinship(has, needs));
}

/* A function that needs a user's conversion where the picked one needs none cannot be better. */
static bool competes(const Judge *judge, const Ask *ask, const Offer *offer)
{
    if (offer->flags & OFFER_INERT)
        return false;
    if (!(offer->flags & OFFER_FUNCTION) || !(ask->flags & ASK_FUNCTION))
        return !ask->picked || (ask->flags & ASK_QUALIFIED) ||
               !is_within(judge, ask->scope, ask->picked_scope) ||
               is_within(judge, offer->scope, ask->picked_scope);
    if ((ask->flags & ASK_CALL) && (ask->count < offer->least || MIN(ask->count, G_MAXUINT8) > offer->most))
        return false;
    if ((ask->flags & ASK_REVERSIBLE) && fits(judge, ask->has[0], offer->needs[1]) &&
        fits(judge, ask->has[1], offer->needs[0]))
        return true;
    for (guint i = 0; i < COMPARED_ARGUMENTS && i < ask->count; i++)
        if (!fits(judge, ask->has[i], offer->needs[i]))
            return false;
    return true;
}

/* The Offers of one name, or of one entity. */
typedef struct {
    const Offer *at, *end;
} Offers;

/* What one Ask sees of one entity. */
typedef struct {
    bool is_visible[ORDER_COUNT], is_found[ORDER_COUNT];
    bool competes, is_amended, is_by_argument;
} Sight;

static Sight look(Judge *judge, const Ask *ask, Offers entity)
{
    Sight sight = {0};
    for (const Offer *offer = entity.at; offer < entity.end; offer++) {
        bool is_seen = false;
        for (OrderKind order = 0; order < ORDER_COUNT; order++) {
            bool found = is_found(judge, ask, offer, order);
            sight.is_visible[order] |= precedes(judge, offer->place, ask->place, order);
            sight.is_found[order] |= found;
            is_seen |= found;
        }
        sight.competes |= is_seen && competes(judge, ask, offer);
        sight.is_by_argument |= (offer->flags & OFFER_BY_ARGUMENT) != 0;
        sight.is_amended |= (offer->flags & OFFER_AMENDS ||
                             (offer->flags & OFFER_OF_FIRST && offer->entity == ask->picked)) &&
                            !piece_at(judge, offer->place)->is_toolchain &&
                            are_swapped(judge, offer->place, ask->place);
    }
    return sight;
}

/* Several of the C library's headers declare a type, and the first that is read does. */
static bool may_be_elsewhere(const Judge *judge, const Offer *offer)
{
    return piece_at(judge, offer->place)->is_toolchain && offer->scope == GLOBAL_SCOPE &&
           !(offer->flags & OFFER_FUNCTION);
}

static bool changes_open_ask(const Judge *judge, const Ask *ask, Sight sight)
{
    if (sight.is_found[WRITTEN] == sight.is_found[PARSED] || !sight.competes)
        return false;
    const Piece *piece = piece_at(judge, ask->place);
    if ((ask->flags & ASK_DEFERRED) && !piece->is_unguarded) {
        if (!hashes_contain(judge->doubts, piece->text))
            g_array_append_val(judge->doubts, piece->text);
        return false;
    }
    return !(ask->flags & ASK_DEPENDENT) || (ask->flags & ASK_QUALIFIED) || !sight.is_by_argument;
}

static bool changes_ask(Judge *judge, const Ask *ask, Offers entity)
{
    Sight sight = look(judge, ask, entity);
    if (ask->flags & ASK_OPEN)
        return changes_open_ask(judge, ask, sight);
    if (sight.is_amended && !(ask->flags & ASK_INSTANTIATED))
        return true;
    if (entity.at->entity != ask->picked)
        return sight.is_found[WRITTEN] && !sight.is_found[PARSED] && sight.competes;
    if (sight.is_found[WRITTEN] || may_be_elsewhere(judge, entity.at))
        return false;
    return sight.is_found[PARSED] || (sight.is_visible[PARSED] && !sight.is_visible[WRITTEN]);
}

static Offers offers_named(const Names *names, guint64 name)
{
    const Offer *at = (const Offer *)names->offers->data;
    const Offer *last = at + names->offers->len;
    for (const Offer *end = last; at < end;) {
        const Offer *middle = at + (end - at) / 2;
        if (middle->name < name)
            at = middle + 1;
        else
            end = middle;
    }
    Offers offers = {at, at};
    while (offers.end < last && offers.end->name == name)
        offers.end++;
    return offers;
}

/* Takes the first entity's off `offers`. */
static Offers take_entity(Offers *offers)
{
    const Offer *first = offers->at;
    while (offers->at < offers->end && offers->at->name == first->name && offers->at->entity == first->entity)
        offers->at++;
    return (Offers){first, offers->at};
}

static bool may_differ(const Judge *judge, const Ask *ask, Offers entity)
{
    for (const Offer *offer = entity.at; offer < entity.end; offer++)
        if (are_swapped(judge, offer->place, ask->place) || is_too_late(judge, ask, offer) ||
            (standing_at(judge, ask->place)->has_moved_directive &&
             g_array_index(judge->is_nominated, bool, offer->scope)))
            return true;
    return false;
}

static bool changes_any_ask(Judge *judge, guint first)
{
    for (guint i = first; i < judge->names->asks->len; i++) {
        const Ask *ask = &g_array_index(judge->names->asks, Ask, i);
        judge->stamp++;
        judge->is_reached = false;
        for (Offers offers = offers_named(judge->names, ask->name); offers.at < offers.end;) {
            Offers entity = take_entity(&offers);
            if (may_differ(judge, ask, entity) && changes_ask(judge, ask, entity))
                return true;
        }
    }
    return false;
}

/* Facts take a variable's place, and the attributes of a function with no body, from its first declaration.
 */
static bool changes_first_declaration(const Judge *judge)
{
    const Offer *all = (const Offer *)judge->names->offers->data;
    for (Offers offers = {all, all + judge->names->offers->len}; offers.at < offers.end;) {
        Offers entity = take_entity(&offers);
        for (const Offer *one = entity.at; one < entity.end; one++)
            for (const Offer *other = entity.at; other < one && (one->flags & OFFER_OF_FIRST); other++)
                if ((other->flags & OFFER_OF_FIRST) && are_swapped(judge, one->place, other->place))
                    return true;
    }
    return false;
}

static bool may_be_picked(const Judge *judge, const Latent *latent)
{
    for (guint i = 0; i < judge->names->pieces->len; i++) {
        const Piece *piece = &g_array_index(judge->names->pieces, Piece, i);
        Spot place = {i, piece->offset};
        if (piece->has_asks && !piece->is_toolchain && are_swapped(judge, latent->place, place) &&
            precedes(judge, latent->anchor, place, WRITTEN) && precedes(judge, latent->anchor, place, PARSED))
            return true;
    }
    return false;
}

static bool changes_latent(const Judge *judge)
{
    g_autoptr(GArray) probed = g_array_new(false, false, sizeof(guint64));
    for (guint i = 0; i < judge->names->asks->len; i++) {
        const Ask *ask = &g_array_index(judge->names->asks, Ask, i);
        if ((ask->flags & (ASK_PROBE | ASK_QUALIFIED)) == ASK_PROBE &&
            !piece_at(judge, ask->place)->is_toolchain)
            g_array_append_val(probed, ask->name);
    }
    hashes_sort(probed);
    for (guint i = 0; i < judge->names->latents->len; i++) {
        const Latent *latent = &g_array_index(judge->names->latents, Latent, i);
        if ((!latent->name || sorted_hashes_contain(probed, latent->name)) && may_be_picked(judge, latent))
            return true;
    }
    return false;
}

static void add_standings(Judge *judge)
{
    const Names *names = judge->names;
    guint first = judge->standings->len;
    for (guint i = first; i < names->pieces->len; i++) {
        const Piece *piece = &g_array_index(names->pieces, Piece, i);
        guint32 written = ranks_find(judge->written, piece->text, piece->offset);
        guint32 parsed = piece->is_precompiled ? ranks_find(judge->precompiled, piece->text, piece->offset)
                                               : names->segments->len + written;
        g_array_append_val(judge->standings, ((Standing){{written, parsed}, false}));
    }
    g_array_set_size(judge->is_nominated, names->scopes->len);
    for (OrderKind order = 0; order < ORDER_COUNT; order++)
        g_array_set_size(judge->reached[order], names->scopes->len);
    for (guint i = 0; i < names->directives->len; i++) {
        const Directive *directive = &g_array_index(names->directives, Directive, i);
        g_array_index(judge->is_nominated, bool, directive->target) = true;
        for (Spot place = {first, 0}; place.piece < names->pieces->len; place.piece++)
            standing_at(judge, place)->has_moved_directive |= are_swapped(judge, directive->place, place);
    }
}

static bool is_before_last(const Piece *piece, void *data)
{
    const Judge *judge = data;
    guint32 rank = ranks_find(judge->written, piece->text, piece->offset);
    return rank < judge->last || rank == NO_RANK;
}

static bool is_in_doubt(const Piece *piece, void *data)
{
    return hashes_contain(((const Judge *)data)->doubts, piece->text);
}

static bool judge_unit(Judge *judge, Parse *unit)
{
    const GArray *segments = judge->names->segments;
    for (guint i = 0; i < segments->len; i++) {
        const Segment *segment = &g_array_index(segments, Segment, i);
        guint32 rank = ranks_find(judge->written, segment->text, segment->offset);
        judge->last = rank == NO_RANK ? judge->last : MAX(judge->last, rank);
    }
    g_autoptr(Order) order = order_new(unit);
    g_autoptr(Gatherer) gatherer = gatherer_new(judge->names, unit, order);
    if (!gather_declarations(gatherer, is_before_last, judge))
        return true;
    add_standings(judge);
    if (changes_any_ask(judge, 0) || changes_first_declaration(judge) || changes_latent(judge))
        return true;
    guint count = judge->names->asks->len;
    if (judge->doubts->len > 0)
        gather_instantiations(gatherer, is_in_doubt, judge);
    add_standings(judge);
    return changes_any_ask(judge, count);
}

static bool has_any_moved(const Judge *judge)
{
    for (Spot one = {0}; one.piece < judge->standings->len; one.piece++)
        for (Spot other = {0}; other.piece < one.piece; other.piece++)
            if (are_swapped(judge, one, other))
                return true;
    return false;
}

bool rivals_change_lookup(Names *names, Parse *unit, const GArray *written, bool has_errors)
{
    g_autoptr(Ranks) written_ranks = ranks_new(written);
    g_autoptr(Ranks) precompiled_ranks = ranks_new(names->segments);
    g_autoptr(GArray) standings = g_array_new(false, false, sizeof(Standing));
    g_autoptr(GArray) doubts = g_array_new(false, false, sizeof(guint64));
    g_autoptr(GArray) is_nominated = g_array_new(false, true, sizeof(bool));
    g_autoptr(GArray) reached_written = g_array_new(false, true, sizeof(guint32));
    g_autoptr(GArray) reached_parsed = g_array_new(false, true, sizeof(guint32));
    Judge judge = {names,
                   written_ranks,
                   precompiled_ranks,
                   .standings = standings,
                   .doubts = doubts,
                   .is_nominated = is_nominated,
                   .reached = {reached_written, reached_parsed}};
    return judge_unit(&judge, unit) || (has_errors && has_any_moved(&judge));
}

Names *rivals_gather(Parse *header)
{
    g_autoptr(Names) names = names_new();
    g_autoptr(Order) order = order_new(header);
    g_array_append_vals(names->segments, order_segments(order)->data, order_segments(order)->len);
    g_autoptr(Gatherer) gatherer = gatherer_new(names, header, order);
    if (!gather_declarations(gatherer, NULL, NULL))
        return NULL;
    gather_instantiations(gatherer, NULL, NULL);
    return g_steal_pointer(&names);
}
