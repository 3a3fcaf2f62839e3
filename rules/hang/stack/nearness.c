#include "rules/hang/stack/nearness.h"

guint nearness_of(GHashTable *nearness, const Function *function)
{
    guint known = GPOINTER_TO_UINT(g_hash_table_lookup(nearness, function));
    return known ? known - 1 : TOO_FAR;
}

static void add_callers(GHashTable *nearness, GQueue *queue, const Function *function)
{
    guint own = nearness_of(nearness, function);
    FOR_EACH (Function, caller, function->callers) {
        guint distance = own + function_is_project(caller);
        if (distance > MAX_MISSING || distance >= nearness_of(nearness, caller))
            continue;
        g_hash_table_insert(nearness, caller, GUINT_TO_POINTER(distance + 1));
        (distance == own ? g_queue_push_head : g_queue_push_tail)(queue, caller);
    }
}

GHashTable *nearness_new(const List *targets)
{
    GHashTable *nearness = g_hash_table_new(NULL, NULL);
    GQueue queue = G_QUEUE_INIT;
    FOR_EACH (Function, target, targets) {
        g_hash_table_insert(nearness, target, GUINT_TO_POINTER(1));
        g_queue_push_tail(&queue, target);
    }
    while (queue.length)
        add_callers(nearness, &queue, g_queue_pop_head(&queue));
    return nearness;
}
