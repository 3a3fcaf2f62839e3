#include "analyzer/index/pch_plan.h"

#include <string.h>

/* In the scale of ScannedHeader.weight, where a million is about what <string> and <vector> cost. */
#define NODE_COST 1500000 /* to try, write and index a file */
#define BUILD_COST 1.8    /* precompiling a header against parsing it */
#define MIN_RETRIED_UNITS 3
#define MAX_SAMPLE 256 /* units that are looked at to compare candidates */

typedef struct {
    guint64 identity;
    guint32 index, weight;
    char *directive;
} Header;

typedef struct {
    GArray *order; /* guint32: indices of its headers, as it includes them */
    guint64 *set;  /* the same as bits, while the plan is being made */
    PchChoice *choice;
} Member;

typedef struct {
    Node *node;
    guint64 *set;
    double weight;
} Candidate;

struct Plan {
    GPtrArray *headers; /* Header *, by index */
    GHashTable *by_identity;
    GPtrArray *nodes;
    GPtrArray *members;
    guint words; /* the length of a set */
};

static void header_free(void *data)
{
    g_free(((Header *)data)->directive);
    g_free(data);
}

static void node_free(void *data)
{
    Node *node = data;
    g_free(node->includes);
    g_free(node->name);
    g_array_unref(node->identities);
    g_free(node);
}

static void member_free(void *data)
{
    Member *member = data;
    g_array_unref(member->order);
    g_free(member->set);
    g_free(member);
}

Plan *pch_plan_new(void)
{
    Plan *plan = g_new0(Plan, 1);
    plan->headers = g_ptr_array_new_with_free_func(header_free);
    plan->by_identity = g_hash_table_new(g_int64_hash, g_int64_equal);
    plan->nodes = g_ptr_array_new_with_free_func(node_free);
    plan->members = g_ptr_array_new_with_free_func(member_free);
    return plan;
}

void pch_plan_free(Plan *plan)
{
    g_hash_table_unref(plan->by_identity);
    g_ptr_array_unref(plan->headers);
    g_ptr_array_unref(plan->nodes);
    g_ptr_array_unref(plan->members);
    g_free(plan);
}

const GPtrArray *plan_nodes(const Plan *plan)
{
    return plan->nodes;
}

Node *plan_add_node(Plan *plan, GArray *identities)
{
    Node *node = g_new(Node, 1);
    *node = (Node){.identities = identities};
    g_ptr_array_add(plan->nodes, node);
    return node;
}

static const Header *intern(Plan *plan, const ScannedHeader *scanned)
{
    Header *header = g_hash_table_lookup(plan->by_identity, &scanned->identity);
    if (!header) {
        header = g_new(Header, 1);
        *header =
            (Header){scanned->identity, plan->headers->len, scanned->weight, g_strdup(scanned->directive)};
        g_ptr_array_add(plan->headers, header);
        g_hash_table_insert(plan->by_identity, &header->identity, header);
    } else if (!*header->directive) {
        g_free(header->directive);
        header->directive = g_strdup(scanned->directive);
    }
    return header;
}

void plan_add_unit(Plan *plan, const GArray *headers, PchChoice *choice)
{
    Member *member = g_new(Member, 1);
    *member = (Member){g_array_sized_new(false, false, sizeof(guint32), headers->len), NULL, choice};
    for (guint i = 0; i < headers->len; i++)
        g_array_append_vals(member->order, &intern(plan, &g_array_index(headers, ScannedHeader, i))->index,
                            1);
    g_ptr_array_add(plan->members, member);
}

static bool has(const guint64 *set, guint32 index)
{
    return set[index / 64] >> (index % 64) & 1;
}

static void put(guint64 *set, guint32 index)
{
    set[index / 64] |= (guint64)1 << (index % 64);
}

static bool is_subset(const Plan *plan, const guint64 *part, const guint64 *whole)
{
    for (guint i = 0; i < plan->words; i++)
        if (part[i] & ~whole[i])
            return false;
    return true;
}

static double weight_beyond(const Plan *plan, const guint64 *set, const guint64 *covered)
{
    double weight = 0;
    for (guint i = 0; i < plan->words; i++)
        for (guint64 bits = set[i] & ~(covered ? covered[i] : 0); bits; bits &= bits - 1)
            weight += ((const Header *)plan->headers->pdata[i * 64 + (guint)__builtin_ctzll(bits)])->weight;
    return weight;
}

/* Sets `common` to what every `step`th member that has header `index` has. Returns how many those are. */
static guint intersect(const Plan *plan, const GPtrArray *members, guint step, guint32 index, guint64 *common)
{
    guint count = 0;
    memset(common, 0xff, plan->words * sizeof *common);
    for (guint i = 0; i < members->len; i += step) {
        const guint64 *set = ((const Member *)members->pdata[i])->set;
        if (!has(set, index))
            continue;
        count++;
        for (guint j = 0; j < plan->words; j++)
            common[j] &= set[j];
    }
    return count;
}

/* What `count` units save with a node of the headers `common`, in place of one of `covered`. */
static double gain_of(const Plan *plan, guint count, const guint64 *common, const guint64 *covered)
{
    return count * weight_beyond(plan, common, covered) - BUILD_COST * weight_beyond(plan, common, NULL) -
           NODE_COST;
}

/* The header whose includers gain most from a node of their own, or NULL if none gains. */
static const Header *best_split(const Plan *plan, const GPtrArray *members, const guint64 *covered)
{
    g_autofree guint64 *common = g_new(guint64, plan->words);
    guint step = members->len / MAX_SAMPLE + 1;
    const Header *best = NULL;
    double best_gain = 0;
    for (guint32 i = 0; i < plan->headers->len; i++) {
        const Header *header = plan->headers->pdata[i];
        guint count = has(covered, i) ? 0 : intersect(plan, members, step, i, common);
        double gain = count < 2 ? 0 : gain_of(plan, count * step, common, covered);
        if (gain > best_gain) {
            best = header;
            best_gain = gain;
        }
    }
    return best;
}

static void add_node(Plan *plan, const GPtrArray *members, const guint64 *common)
{
    Node *node = plan_add_node(plan, g_array_new(false, false, sizeof(guint64)));
    const Member *model = members->pdata[0];
    GString *includes = g_string_new(NULL);
    for (guint i = 0; i < model->order->len; i++) {
        const Header *header = plan->headers->pdata[g_array_index(model->order, guint32, i)];
        if (!has(common, header->index))
            continue;
        g_array_append_val(node->identities, header->identity);
        g_string_append(includes, header->directive);
    }
    node->includes = g_string_free(includes, false);
    node->model = model->choice;
    node->spare = ((const Member *)members->pdata[members->len - 1])->choice;
    node->unit_count = members->len;
}

/* Moves the members that have header `index` to a new array, and keeps the order of both. */
static GPtrArray *take_includers(GPtrArray *members, guint32 index)
{
    GPtrArray *taken = g_ptr_array_new();
    guint kept = 0;
    for (guint i = 0; i < members->len; i++) {
        Member *member = members->pdata[i];
        if (has(member->set, index))
            g_ptr_array_add(taken, member);
        else
            members->pdata[kept++] = member;
    }
    g_ptr_array_set_size(members, (int)kept);
    return taken;
}

/* Adds nodes for groups of the members, and then for smaller groups within those, which have more in common.
 * Leaves in `members` those that are best served by `covered`, which all of them have. */
static void grow(Plan *plan, GPtrArray *members, const guint64 *covered)
{
    g_autofree guint64 *common = g_new(guint64, plan->words);
    g_autoptr(GPtrArray) returned = g_ptr_array_new();
    for (const Header *split; members->len > 1 && (split = best_split(plan, members, covered));) {
        g_autoptr(GPtrArray) includers = take_includers(members, split->index);
        intersect(plan, includers, 1, split->index, common);
        grow(plan, includers, common);
        guint count = intersect(plan, includers, 1, split->index, common);
        if (count > 1 && gain_of(plan, count, common, covered) > 0)
            add_node(plan, includers, common);
        else
            g_ptr_array_extend(returned, includers, NULL, NULL);
    }
    g_ptr_array_extend(members, returned, NULL, NULL);
}

/* NULL if the node cannot be used, or has a header that no member has. */
static guint64 *set_of_node(const Plan *plan, const Node *node)
{
    if (node->state == NODE_UNUSABLE)
        return NULL;
    g_autofree guint64 *set = g_new0(guint64, plan->words);
    for (guint i = 0; i < node->identities->len; i++) {
        const Header *header =
            g_hash_table_lookup(plan->by_identity, &g_array_index(node->identities, guint64, i));
        if (!header)
            return NULL;
        put(set, header->index);
    }
    return g_steal_pointer(&set);
}

/* The heaviest node that has only headers of `whole`, and is lighter than `bound`; or NULL. */
static Node *best_within(const Plan *plan, const GArray *candidates, const guint64 *whole, double bound)
{
    const Candidate *best = NULL;
    for (guint i = 0; i < candidates->len; i++) {
        const Candidate *next = &g_array_index(candidates, Candidate, i);
        if (next->weight < bound && (!best || next->weight > best->weight) &&
            is_subset(plan, next->set, whole))
            best = next;
    }
    return best ? best->node : NULL;
}

static void candidate_clear(void *data)
{
    g_free(((Candidate *)data)->set);
}

/* Gives each member its best node, and each node its fallback. Returns the usable nodes, as Candidates. */
static GArray *assign(const Plan *plan)
{
    GArray *candidates = g_array_new(false, false, sizeof(Candidate));
    g_array_set_clear_func(candidates, candidate_clear);
    for (guint i = 0; i < plan->nodes->len; i++) {
        Node *node = plan->nodes->pdata[i];
        guint64 *set = set_of_node(plan, node);
        if (set)
            g_array_append_val(candidates, ((Candidate){node, set, weight_beyond(plan, set, NULL)}));
    }
    for (guint i = 0; i < candidates->len; i++) {
        const Candidate *candidate = &g_array_index(candidates, Candidate, i);
        candidate->node->fallback = best_within(plan, candidates, candidate->set, candidate->weight);
    }
    for (guint i = 0; i < plan->members->len; i++) {
        const Member *member = plan->members->pdata[i];
        member->choice->node = best_within(plan, candidates, member->set, G_MAXDOUBLE);
    }
    return candidates;
}

static void grow_users(Plan *plan, const Node *node, const guint64 *covered)
{
    g_autoptr(GPtrArray) members = g_ptr_array_new();
    for (guint i = 0; i < plan->members->len; i++)
        if (((Member *)plan->members->pdata[i])->choice->node == node)
            g_ptr_array_add(members, plan->members->pdata[i]);
    grow(plan, members, covered);
}

static void add_nodes(Plan *plan)
{
    g_autoptr(GArray) present = assign(plan);
    g_autofree guint64 *nothing = g_new0(guint64, plan->words);
    grow_users(plan, NULL, nothing);
    for (guint i = 0; i < present->len; i++)
        grow_users(plan, g_array_index(present, Candidate, i).node, g_array_index(present, Candidate, i).set);
}

void plan_choose(Plan *plan, bool may_grow)
{
    plan->words = plan->headers->len / 64 + 1;
    for (guint i = 0; i < plan->members->len; i++) {
        Member *member = plan->members->pdata[i];
        member->set = g_new0(guint64, plan->words);
        for (guint j = 0; j < member->order->len; j++)
            put(member->set, g_array_index(member->order, guint32, j));
    }
    if (may_grow)
        add_nodes(plan);
    g_array_unref(assign(plan));
    g_ptr_array_set_size(plan->members, 0);
}

bool plan_retry(Node *node)
{
    if (!node->spare || node->unit_count < MIN_RETRIED_UNITS)
        return false;
    node->model = g_steal_pointer(&node->spare);
    node->state = NODE_PLANNED;
    return true;
}
