#include "analyzer/confirm/throws.h"

struct Throws {
    Marks *marks;
    Mark *throw, *catch, *terminate;
    GHashTable
        *flying; /* a thread to its uncaught exceptions: each the stack of a predicted throw, or NULL */
    GPtrArray *fatal;
};

static void free_stack(gpointer stack)
{
    if (stack)
        g_ptr_array_unref(stack);
}

Throws *throws_new(Marks *marks)
{
    Throws *throws = g_new0(Throws, 1);
    throws->marks = marks;
    throws->throw = mark_function(marks, "_Unwind_RaiseException");
    throws->catch = mark_function(marks, "__cxa_begin_catch");
    throws->terminate = mark_function(marks, "std::terminate");
    throws->flying = g_hash_table_new_full(NULL, NULL, NULL, free_stack);
    mark_switch(marks, throws->catch, false);
    return throws;
}

void throws_free(Throws *throws)
{
    g_hash_table_unref(throws->flying);
    free_stack(throws->fatal);
    g_free(throws);
}

void throws_follow(Throws *throws, bool is_on)
{
    mark_switch(throws->marks, throws->throw, is_on);
}

bool throws_stop_at(const Throws *throws, guint64 address)
{
    return mark_is_at(throws->throw, address) || mark_is_at(throws->catch, address) ||
           mark_is_at(throws->terminate, address);
}

/* The runtime catches an exception itself just before it terminates, and may bypass std::terminate. */
static bool is_last_catch(const GPtrArray *stack)
{
    GPtrArray above = stack_above_project(stack);
    return stack_has(&above, "__gxx_personality") || stack_has(&above, "__cxa_throw") ||
           stack_has(&above, "__cxa_rethrow") || stack_has(&above, "rethrow_exception") ||
           stack_has(stack, "_call_terminate");
}

/* A destructor that runs on the exception's way can call std::terminate for reasons of its own. */
static bool is_on_its_way(const GPtrArray *thrown, const GPtrArray *stack)
{
    const Step *top = stack_top(stack);
    return !top || !top->function || stack_has(thrown, top->function);
}

static void add_flying(Throws *throws, gpointer thread, GPtrArray *stack)
{
    if (!g_hash_table_contains(throws->flying, thread))
        g_hash_table_insert(throws->flying, thread, g_ptr_array_new_with_free_func(free_stack));
    g_ptr_array_add(g_hash_table_lookup(throws->flying, thread), stack ? g_ptr_array_ref(stack) : NULL);
}

ThrowNews throws_note(Throws *throws, guint thread, guint64 address, GPtrArray *stack, bool is_predicted)
{
    GPtrArray *flying = g_hash_table_lookup(throws->flying, GUINT_TO_POINTER(thread));
    bool has_flying = flying && flying->len;
    if (mark_is_at(throws->throw, address)) {
        if (is_predicted || has_flying)
            add_flying(throws, GUINT_TO_POINTER(thread), is_predicted ? stack : NULL);
        mark_switch(throws->marks, throws->catch, is_predicted || throws->catch->is_on);
        return is_predicted ? THROWS_THROWN : THROWS_NOTHING;
    }
    GPtrArray *thrown = has_flying ? g_ptr_array_steal_index(flying, flying->len - 1) : NULL;
    if (thrown &&
        (mark_is_at(throws->terminate, address) ? is_on_its_way(thrown, stack) : is_last_catch(stack))) {
        throws->fatal = thrown;
        return THROWS_TERMINATED;
    }
    free_stack(thrown);
    return THROWS_NOTHING;
}

GPtrArray *throws_fatal_stack(const Throws *throws)
{
    return throws->fatal;
}
