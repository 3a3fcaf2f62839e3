#include "rules/engine/refute/background.h"

#include "rules/engine/program/writes.h"

Background background_new(Engine *engine)
{
    return (Background){engine, g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL),
                        g_hash_table_new(NULL, NULL)};
}

void background_clear(Background *background)
{
    g_hash_table_unref(background->meanwhile);
    g_hash_table_unref(background->before_main);
    g_hash_table_unref(background->before_handler);
}

static const Writes *add_writes(Engine *engine, const Writes *writes, const Function *writer,
                                const Function *main)
{
    return engine_same_program(engine, writer->programs, main->programs)
               ? writes_join(engine->codebase->arena, writes, writer->writes)
               : writes;
}

const Writes *written_meanwhile(Background *background, const Function *main)
{
    Engine *engine = background->engine;
    gpointer key = GUINT_TO_POINTER(main->programs);
    if (g_hash_table_contains(background->meanwhile, key))
        return g_hash_table_lookup(background->meanwhile, key);
    const Writes *writes = NULL;
    for (Role role = 0; role < ROLE_COUNT; role++)
        for (guint i = 0; i < engine->roles[role]->len; i++)
            writes =
                add_writes(engine, writes, ((const Registration *)engine->roles[role]->pdata[i])->code, main);
    g_hash_table_insert(background->meanwhile, key, (void *)writes);
    return writes;
}

const Writes *written_before_main(Background *background, const Function *main)
{
    Engine *engine = background->engine;
    gpointer key = GUINT_TO_POINTER(main->programs);
    if (g_hash_table_contains(background->before_main, key))
        return g_hash_table_lookup(background->before_main, key);
    const Writes *writes = written_meanwhile(background, main);
    for (guint i = 0; i < engine->initialisers->len; i++)
        writes = add_writes(engine, writes, engine->initialisers->pdata[i], main);
    g_hash_table_insert(background->before_main, key, (void *)writes);
    return writes;
}

/* Answers for each handler of the same programs and ending: what those before it in the list write, and then
 * those after it. */
static void answer_for_peers(Background *background, const ExitHandler *handler)
{
    Engine *engine = background->engine;
    guint count = engine->handlers->len;
    const Writes *writes = NULL;
    for (guint i = 0; i < 2 * count; i++) {
        ExitHandler *other = engine->handlers->pdata[i < count ? i : 2 * count - 1 - i];
        writes = i == count ? NULL : writes;
        if (handler_ending(other) != handler_ending(handler))
            continue;
        if (other->code->programs == handler->code->programs) {
            const Writes *before = g_hash_table_lookup(background->before_handler, other);
            g_hash_table_insert(background->before_handler, other,
                                (void *)writes_join(engine->codebase->arena, before, writes));
        }
        writes = add_writes(engine, writes, other->code, handler->code);
    }
}

const Writes *written_before_handler(Background *background, const ExitHandler *handler)
{
    if (handler && !g_hash_table_contains(background->before_handler, handler))
        answer_for_peers(background, handler);
    return g_hash_table_lookup(background->before_handler, handler);
}
