#include "rules/dump/dump.h"

#include "rules/dump/page.h"
#include "rules/engine/program/writes.h"

static const FlagName symbol_flags[] = {{SYMBOL_SYSTEM, "system"},
                                        {SYMBOL_EXTERNAL, "external"},
                                        {SYMBOL_HIDDEN, "hidden"},
                                        {SYMBOL_METHOD, "method"},
                                        {SYMBOL_NOEXCEPT, "noexcept"},
                                        {SYMBOL_NORETURN, "noreturn"},
                                        {SYMBOL_CONSTRUCTOR, "constructor"},
                                        {SYMBOL_DESTRUCTOR, "destructor"},
                                        {SYMBOL_INLINE, "inline"},
                                        {SYMBOL_VIRTUAL, "virtual"},
                                        {SYMBOL_C_LINKAGE, "C linkage"},
                                        {SYMBOL_IMPLICIT, "implicit"},
                                        {SYMBOL_MAY_THROW, "noexcept(false)"},
                                        {SYMBOL_LAMBDA, "lambda"},
                                        {SYMBOL_PRIVATE, "private"},
                                        {SYMBOL_INSTANTIATED, "instantiated"},
                                        {0}};

static const FlagName body_flags[] = {{BODY_AT_LOAD, "runs at load"},
                                      {BODY_AT_UNLOAD, "runs at unload"},
                                      {BODY_INITIALISER, "initialises a static"},
                                      {BODY_WEAK, "weak"},
                                      {BODY_CONSTANT, "run by the compiler"},
                                      {BODY_DYNAMIC, "run by code"},
                                      {BODY_UNORDERED, "unordered"},
                                      {0}};

static const FlagName traits[] = {
    {TRAIT_LOCKS, "locks"},     {TRAIT_EXITS, "exits"},           {TRAIT_THROWS, "throws"},
    {TRAIT_THREADS, "threads"}, {TRAIT_MARKS, "marks"},           {TRAIT_ENDS, "ends"},
    {TRAIT_ROOT, "root"},       {TRAIT_SURE_EXITS, "sure exits"}, {0}};

static const FlagName role_names[] = {{1 << ROLE_THREAD, "thread"},
                                      {1 << ROLE_TASK, "task"},
                                      {1 << ROLE_JOINED, "joined"},
                                      {1 << ROLE_DETACHED, "detached"},
                                      {1 << ROLE_CANCELLED, "cancelled"},
                                      {1 << ROLE_SIGNAL, "signal handler"},
                                      {1 << ROLE_FORK_HOOK, "fork hook"},
                                      {1 << ROLE_DELETER, "deleter"},
                                      {1 << ROLE_C_CALLBACK, "C callback"},
                                      {1 << ROLE_KEY_DESTRUCTOR, "key destructor"},
                                      {0}};

/* Each program goes by the place of its main. */
static const char *spell_programs(Page *page)
{
    if (function_is_library(page->function))
        return "any, as library code";
    const Codebase *codebase = page->engine->codebase;
    GString *list = page_list(page);
    for (guint i = 0; i < codebase->body_count; i++) {
        const Function *main = codebase->functions->pdata[i];
        if (function_is_main(main) &&
            engine_same_program(page->engine, main->programs, page->function->programs))
            page_add(list, spell_place(page, main, NULL));
    }
    return list->str;
}

static const char *spell_roles(Page *page)
{
    GString *roles = page_list(page);
    page_add(roles, page_flags(page, page->function->roles, role_names));
    page_add(roles, is_exit_handler(page->engine, page->function) ? "exit handler" : "");
    return roles->str;
}

static int compare_write_numbers(gconstpointer left, gconstpointer right)
{
    return (int)(*(Sym *const *)left)->write_number - (int)(*(Sym *const *)right)->write_number;
}

static const char *spell_writes(Page *page)
{
    const Writes *writes = page->function->writes;
    const GPtrArray *all = page->engine->codebase->sym_list;
    g_autoptr(GPtrArray) written = g_ptr_array_new();
    for (guint i = 0; i < all->len; i++)
        if (writes_include(writes, all->pdata[i]))
            g_ptr_array_add(written, all->pdata[i]);
    g_ptr_array_sort(written, compare_write_numbers);
    GString *list = page_list(page);
    for (guint i = 0; i < written->len; i++)
        page_add(list, ((const Sym *)written->pdata[i])->symbol.name);
    page_add(list, writes_have(writes, WRITES_BY_POINTER) ? "(through a pointer)" : "");
    page_add(list, writes_have(writes, WRITES_UNKNOWN) ? "(unknown)" : "");
    return list->str;
}

/* One to a line, since there can be thousands. */
static void dump_callers(Page *page)
{
    FOR_EACH (const Function, caller, page->function->callers)
        page_item(page, 1, caller->sym ? "called by" : "called as", spell_function(page, caller));
}

static void dump_heading(Page *page)
{
    const Function *function = page->function;
    page_line(page, 0, "function %s  %s", spell_function(page, function), spell_place(page, function, NULL));
    page_item(page, 1, "symbol", page_flags(page, function->flags, symbol_flags));
    page_item(page, 1, "definition", page_flags(page, function->body.flags, body_flags));
    page_item(page, 1, "live", function->is_live ? "yes" : "no");
    page_item(page, 1, "programs", spell_programs(page));
    page_item(page, 1, "roles", spell_roles(page));
    page_item(page, 1, "model", spell_model(page, function));
    page_item(page, 1, "traits", page_flags(page, function->traits, traits));
    page_item(page, 1, "writes", spell_writes(page));
    for (Loss loss = 0; loss < LOSS_COUNT; loss++)
        page_item(page, 1, "loss", function->losses >> loss & 1 ? loss_text(loss) : "");
    dump_callers(page);
}

static void free_text(void *text)
{
    g_string_free(text, TRUE);
}

void dump_function(Engine *engine, Function *function, const GArray *candidates, GPtrArray *lines)
{
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(free_text);
    Page page = {engine, function, lines, texts};
    dump_heading(&page);
    dump_body(&page);
    dump_targets(&page);
    dump_summaries(&page);
    dump_candidates(&page, candidates);
    page_line(&page, 0, "%s", "");
}
