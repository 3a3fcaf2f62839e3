/* How a function comes to be among those that a value can hold. */
#include "rules/engine/graph/flow_node.h"

/* For each node that the target has reached, the one that it came from first. */
static GHashTable *spread(const Function *target)
{
    GHashTable *came_from = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) queue = g_ptr_array_new();
    g_hash_table_insert(came_from, target->node, NULL);
    g_ptr_array_add(queue, target->node);
    for (guint i = 0; i < queue->len; i++) {
        FlowNode *node = queue->pdata[i];
        FOR_EACH (FlowNode, successor, node->successors) {
            if (g_hash_table_contains(came_from, successor) || !list_contains(successor->targets, target))
                continue;
            g_hash_table_insert(came_from, successor, node);
            g_ptr_array_add(queue, successor);
        }
    }
    return came_from;
}

GArray *flow_route(Codebase *codebase, const Function *function, guint32 value, const Function *target)
{
    const FlowNode *node = flow_node(codebase, function, value);
    if (!node || !list_contains(node->targets, target))
        return NULL;
    g_autoptr(GHashTable) came_from = spread(target);
    GArray *route = g_array_new(FALSE, FALSE, sizeof(FlowPlace));
    for (; node; node = g_hash_table_lookup(came_from, node))
        if (node->place.sym || node->place.function)
            g_array_prepend_vals(route, &node->place, 1);
    return route;
}
