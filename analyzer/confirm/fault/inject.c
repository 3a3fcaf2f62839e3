#include "analyzer/confirm/fault/inject.h"

#include <string.h>

/* An object of a class with no known constructor is this many zeros, after its table of methods. */
enum { EXCEPTION_SIZE = 1024 };

/* gdb gives the call up at the breakpoint, and reports that as an error. */
bool inject_exit(Gdb *gdb, guint thread, const char *ending)
{
    guint64 before = gdb_evaluate(gdb, thread, "(unsigned long)$sp");
    gdb_evaluate(gdb, thread, "((void (*)(int))%s)(1)", ending);
    return gdb_evaluate(gdb, thread, "(unsigned long)$sp") != before;
}

bool inject_result(Gdb *gdb, guint thread, gint64 result)
{
    return gdb_console(gdb, thread, "return (long)%" G_GINT64_FORMAT, result);
}

static guint64 address_of(Gdb *gdb, guint thread, const char *prefix, const char *name)
{
    return gdb_evaluate(gdb, thread, "(unsigned long)&'%s%s'", prefix, name);
}

/* The unwinder must see the real call, so the callee is replaced. A call by gdb would end the stack there. */
static bool replace_call(Gdb *gdb, guint thread, guint64 function, guint64 first, guint64 second)
{
    return gdb_console(gdb, thread, "return") &&
           gdb_console(gdb, thread,
                       "set var $rdi = %" G_GUINT64_FORMAT ", $rsi = %" G_GUINT64_FORMAT ", $rdx = 0, "
                       "*(unsigned long *)($rsp - 8) = $rip, $rsp = $rsp - 8, $rip = %" G_GUINT64_FORMAT,
                       first, second, function);
}

/* The standard library has a function to throw each of its types. It takes a text, a number or nothing. */
static guint64 find_thrower(Gdb *gdb, guint thread, const char *type)
{
    static const char *const parameters[] = {"PKc", "v", "i"};
    guint64 address = 0;
    for (guint i = 0; g_str_has_prefix(type, "std::") && !address && i < G_N_ELEMENTS(parameters); i++) {
        g_autofree char *name = g_strconcat("__throw_", type + strlen("std::"), NULL);
        g_autofree char *mangled = g_strdup_printf("%zu%s%s", strlen(name), name, parameters[i]);
        address = address_of(gdb, thread, "_ZSt", mangled);
    }
    return address;
}

static bool throw_blank(Gdb *gdb, guint thread, const char *type)
{
    guint64 information = address_of(gdb, thread, "typeinfo for ", type);
    guint64 methods = address_of(gdb, thread, "vtable for ", type);
    guint64 object =
        information ? gdb_evaluate(gdb, thread, "((unsigned long (*)(long))__cxa_allocate_exception)(%d)",
                                   EXCEPTION_SIZE)
                    : 0;
    if (!object)
        return false;
    gdb_tell(gdb, "-data-write-memory-bytes --thread %u %" G_GUINT64_FORMAT " 00 %d", thread, object,
             EXCEPTION_SIZE);
    if (methods)
        gdb_evaluate(gdb, thread, "*(unsigned long *)%" G_GUINT64_FORMAT " = %" G_GUINT64_FORMAT " + 16",
                     object, methods);
    return replace_call(gdb, thread, address_of(gdb, thread, "", "__cxa_throw"), object, information);
}

bool inject_throw(Gdb *gdb, guint thread, const char *type)
{
    if (!gdb_evaluate(gdb, thread, "(unsigned long)$rip"))
        return false;
    type = type && !g_str_equal(type, "std::exception") ? type : "std::runtime_error";
    guint64 thrower = find_thrower(gdb, thread, type);
    if (!thrower)
        return throw_blank(gdb, thread, type);
    guint64 text = gdb_evaluate(gdb, thread, "(unsigned long)*((char **)&'_ZTISt9exception' + 1)");
    return text && replace_call(gdb, thread, thrower, text, 0);
}
