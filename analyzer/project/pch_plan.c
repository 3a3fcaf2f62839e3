#include "analyzer/project/pch_plan.h"

#include <string.h>

/* In the scale of ScannedHeader.weight, where a million is about what <string> and <vector> cost. */
#define NODE_COST 1500000 /* to load the parent, and to write and index a file */
#define BUILD_COST 1.6    /* precompiling a header against parsing it */
#define MAX_DEPTH 8
#define MIN_RETRIED_UNITS 3
#define MAX_SAMPLE 256 /* units that are looked at to compare candidates */

typedef struct {
    guint64 identity;
    guint32 index, weight;
    char *spelling; /* or NULL */
} Header;

typedef struct {
    GArray *order; /* guint32: indices of its headers, as it includes them */
    guint64 *set;  /* the same as bits, while the plan is being made */
    Choice *choice;
} Member;

struct Plan {
    GPtrArray *headers; /* Header *, by index */
    GHashTable *by_identity;
    GPtrArray *nodes;
    GPtrArray *members;
    guint words; /* the length of a set */
};

static void header_free(void *data)
{
    g_free(((Header *)data)->spelling);
    g_free(data);
}

static void node_free(void *data)
{
    Node *node = data;
    g_free(node->includes);
    g_free(node->all_includes);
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

Plan *plan_new(void)
{
    Plan *plan = g_new0(Plan, 1);
    plan->headers = g_ptr_array_new_with_free_func(header_free);
    plan->by_identity = g_hash_table_new(g_int64_hash, g_int64_equal);
    plan->nodes = g_ptr_array_new_with_free_func(node_free);
    plan->members = g_ptr_array_new_with_free_func(member_free);
    return plan;
}

void plan_free(Plan *plan)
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

Node *plan_add_node(Plan *plan, Node *parent, GArray *identities)
{
    Node *node = g_new(Node, 1);
    *node = (Node){.parent = parent, .identities = identities, .depth = parent ? parent->depth + 1 : 1};
    g_ptr_array_add(plan->nodes, node);
    return node;
}

static const Header *intern(Plan *plan, const ScannedHeader *scanned)
{
    Header *header = g_hash_table_lookup(plan->by_identity, &scanned->identity);
    if (!header) {
        header = g_new(Header, 1);
        *header = (Header){scanned->identity, plan->headers->len, scanned->weight, NULL};
        g_ptr_array_add(plan->headers, header);
        g_hash_table_insert(plan->by_identity, &header->identity, header);
    }
    if (!header->spelling && *scanned->spelling)
        header->spelling = g_strdup(scanned->spelling);
    return header;
}

void plan_add_unit(Plan *plan, const GArray *headers, Choice *choice)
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

/* The header whose includers gain most from a node of their own, or NULL if none gains. */
static const Header *best_split(const Plan *plan, const GPtrArray *members, const guint64 *covered)
{
    g_autofree guint64 *common = g_new(guint64, plan->words);
    guint step = members->len / MAX_SAMPLE + 1;
    const Header *best = NULL;
    double best_gain = 0;
    for (guint32 i = 0; i < plan->headers->len; i++) {
        const Header *header = plan->headers->pdata[i];
        guint count = header->spelling && !has(covered, i) ? intersect(plan, members, step, i, common) : 0;
        double gain =
            count < 2 ? 0 : (count * step - BUILD_COST) * weight_beyond(plan, common, covered) - NODE_COST;
        if (gain > best_gain) {
            best = header;
            best_gain = gain;
        }
    }
    return best;
}

/* The order of the directives is that of one member, where it is known to work. */
static Node *add_child(Plan *plan, Node *parent, const GPtrArray *members, const guint64 *common,
                       const guint64 *covered)
{
    Node *node = plan_add_node(plan, parent, g_array_new(false, false, sizeof(guint64)));
    const Member *model = members->pdata[0];
    GString *includes = g_string_new(NULL);
    GString *all_includes = g_string_new(NULL);
    for (guint i = 0; i < model->order->len; i++) {
        const Header *header = plan->headers->pdata[g_array_index(model->order, guint32, i)];
        if (!has(common, header->index))
            continue;
        g_array_append_val(node->identities, header->identity);
        if (header->spelling)
            g_string_append_printf(all_includes, "#include %s\n", header->spelling);
        if (header->spelling && !has(covered, header->index))
            g_string_append_printf(includes, "#include %s\n", header->spelling);
    }
    node->includes = g_string_free(includes, false);
    node->all_includes = g_string_free(all_includes, false);
    node->model = model->choice;
    node->spare = ((const Member *)members->pdata[members->len - 1])->choice;
    node->unit_count = members->len;
    return node;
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

static void grow(Plan *plan, Node *node, GPtrArray *members, const guint64 *covered)
{
    for (guint i = 0; i < members->len; i++)
        ((Member *)members->pdata[i])->choice->node = node;
    if (node && node->depth >= MAX_DEPTH)
        return;
    g_autofree guint64 *common = g_new(guint64, plan->words);
    for (const Header *split; members->len > 1 && (split = best_split(plan, members, covered));) {
        g_autoptr(GPtrArray) includers = take_includers(members, split->index);
        intersect(plan, includers, 1, split->index, common);
        grow(plan, add_child(plan, node, includers, common, covered), includers, common);
    }
}

static bool is_ready(const Node *node)
{
    return node->state == NODE_READY && (!node->parent || is_ready(node->parent));
}

/* NULL if the node cannot be used, or has a header that no member has. */
static guint64 *set_of_node(const Plan *plan, const Node *node)
{
    if (!is_ready(node))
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

/* Sets each member's choice to the heaviest of the present nodes that it can use. */
static void choose_present(const Plan *plan, const GPtrArray *sets)
{
    g_autofree double *best = g_new0(double, plan->members->len);
    for (guint i = 0; i < sets->len; i++) {
        double weight = sets->pdata[i] ? weight_beyond(plan, sets->pdata[i], NULL) : 0;
        for (guint j = 0; j < plan->members->len; j++) {
            const Member *member = plan->members->pdata[j];
            if (weight > best[j] && is_subset(plan, sets->pdata[i], member->set)) {
                best[j] = weight;
                member->choice->node = plan->nodes->pdata[i];
            }
        }
    }
}

static void grow_present(Plan *plan, Node *node, const guint64 *covered)
{
    g_autoptr(GPtrArray) members = g_ptr_array_new();
    for (guint i = 0; i < plan->members->len; i++)
        if (((Member *)plan->members->pdata[i])->choice->node == node)
            g_ptr_array_add(members, plan->members->pdata[i]);
    grow(plan, node, members, covered);
}

void plan_choose(Plan *plan, bool may_grow)
{
    plan->words = plan->headers->len / 64 + 1;
    for (guint i = 0; i < plan->members->len; i++) {
        Member *member = plan->members->pdata[i];
        member->choice->node = NULL;
        member->set = g_new0(guint64, plan->words);
        for (guint j = 0; j < member->order->len; j++)
            put(member->set, g_array_index(member->order, guint32, j));
    }
    g_autoptr(GPtrArray) sets = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < plan->nodes->len; i++)
        g_ptr_array_add(sets, set_of_node(plan, plan->nodes->pdata[i]));
    choose_present(plan, sets);
    g_autofree guint64 *nothing = g_new0(guint64, plan->words);
    if (may_grow)
        grow_present(plan, NULL, nothing);
    for (guint i = 0; may_grow && i < sets->len; i++)
        if (sets->pdata[i])
            grow_present(plan, plan->nodes->pdata[i], sets->pdata[i]);
    g_ptr_array_set_size(plan->members, 0);
}

bool plan_detach(Node *node)
{
    if (!node->parent || node->unit_count < MIN_RETRIED_UNITS)
        return false;
    g_free(node->includes);
    node->includes = g_steal_pointer(&node->all_includes);
    node->parent = NULL;
    node->state = NODE_PLANNED;
    return true;
}

bool plan_retry(Node *node)
{
    if (plan_detach(node))
        return true;
    if (!node->spare || node->unit_count < MIN_RETRIED_UNITS)
        return false;
    node->model = g_steal_pointer(&node->spare);
    node->state = NODE_PLANNED;
    return true;
}
