#include "rules/hang/stack/signs.h"

#include <string.h>

/* What no program calls, and so no model speaks of. A name is public, and stands for all that start so. */
static const struct {
    const char *start;
    guint signs;
} insides[] = {
    {"start_main", SIGN_MAIN},
    {"start_call_main", SIGN_MAIN},
    {"start_thread", SIGN_THREAD},
    {"execute_native_thread_routine", SIGN_THREAD},
    {"std::thread::_State_impl::", SIGN_THREAD},
    {"std::__thread_proxy", SIGN_THREAD},
    {"run_exit_handlers", SIGN_EXIT},
    {"dl_fini", SIGN_EXIT},
    {"cxa_finalize", SIGN_FINALISERS},
    {"call_tls_dtors", SIGN_FINALISERS},
    {"nptl_deallocate_tsd", SIGN_FINALISERS},
    {"do_global_dtors_aux", SIGN_FINALISERS},
    {"dl_call_fini", SIGN_FINALISERS},
    {"GLOBAL__sub_I", SIGN_INITIALISERS},
    {"static_initialization_and_destruction", SIGN_INITIALISERS},
    {"cxx_global_var_init", SIGN_INITIALISERS},
    {"dl_init", SIGN_INITIALISERS},
    {"call_init", SIGN_INITIALISERS},
    {"restore_rt", SIGN_SIGNAL},
    {"kernel_rt_sigreturn", SIGN_SIGNAL},
    {"dl_open", SIGN_LOADER},
    {"dl_close", SIGN_LOADER},
    {"dl_addr", SIGN_LOADER},
    {"dlopen_", SIGN_LOADER},
    {"dlclose_", SIGN_LOADER},
    {"dlsym_", SIGN_LOADER},
    {"dlerror_run", SIGN_LOADER},
    {"dl_catch_", SIGN_LOADER},
    {"cxa_thread_atexit", SIGN_LOADER},
    {"std::terminate", SIGN_TERMINATE},
    {"std::__terminate", SIGN_TERMINATE},
    {"cxxabiv1::__terminate", SIGN_TERMINATE},
    {"gnu_cxx::__verbose_terminate_handler", SIGN_TERMINATE},
    {"cxa_call_terminate", SIGN_TERMINATE | SIGN_CATCH},
    {"clang_call_terminate", SIGN_TERMINATE | SIGN_CATCH},
    {"cxa_throw", SIGN_THROW},
    {"cxxabiv1::__cxa_throw", SIGN_THROW},
    {"gxx_personality", SIGN_CATCH},
    {"Unwind_R", SIGN_CATCH},
    {"cxa_rethrow", SIGN_THROW},
    {"cxxabiv1::__gxx_personality", SIGN_CATCH},
    {"lll_lock_wait", SIGN_LOCK},
    {"lll_mutex_lock", SIGN_LOCK},
    {"pthread_mutex_lock", SIGN_LOCK},
    {"pthread_mutex_cond_lock", SIGN_LOCK | SIGN_RETAKE},
    {"pthread_rwlock_rdlock", SIGN_LOCK},
    {"pthread_rwlock_wrlock", SIGN_LOCK},
    {"pthread_once", SIGN_LOCK | SIGN_ONCE},
    {"GOMP_critical", SIGN_LOCK},
    {"kmpc_critical", SIGN_LOCK},
    {"cxa_guard_acquire", SIGN_LOCK},
    {"cxxabiv1::__cxa_guard_acquire", SIGN_LOCK},
    {"pthread_clockjoin", SIGN_JOIN},
    {"pthread_timedjoin", SIGN_JOIN},
    {"pthread_cond_wait", SIGN_CONDITION},
    {"sem_wait", SIGN_CONDITION},
    {"futex_wait", SIGN_FUTEX},
    {"futex_abstimed_wait", SIGN_FUTEX},
    {"syscall", SIGN_FUTEX},
    {"std::__atomic_futex_unsigned", SIGN_CONDITION},
    {"std::atomic", SIGN_PAUSE},
    {"std::__atomic_base", SIGN_PAUSE},
    {"std::__cxx_atomic", SIGN_PAUSE},
    {"std::__cmpexch", SIGN_PAUSE},
    {"mm_pause", SIGN_PAUSE},
};

const char *public_name(const char *name)
{
    static const char *const prefixes[] = {"_", "GI_", "libc_", "new_", "IO_new_", "IO_"};
    if (*name != '_')
        return name;
    for (gsize i = 0; i < G_N_ELEMENTS(prefixes);) {
        bool has_it = g_str_has_prefix(name, prefixes[i]);
        name += has_it ? strlen(prefixes[i]) : 0;
        i = has_it ? 0 : i + 1;
    }
    return name;
}

static guint signs_of_action(const Action *action)
{
    switch (action->kind) {
    case ACTION_LOCK:
    case ACTION_LOCK_ALL:
    case ACTION_ONCE:
    case ACTION_KEEP:
    case ACTION_RELOCK_KEPT:
        return SIGN_LOCK;
    case ACTION_JOIN:
        return SIGN_JOIN;
    case ACTION_WAIT:
    case ACTION_RETAKE:
        return SIGN_CONDITION;
    case ACTION_END_CONDITION:
        return SIGN_CONDITION | SIGN_DESTROY;
    case ACTION_TAKE_ONE:
        return action->attempt ? 0 : SIGN_CONDITION;
    case ACTION_LOADER:
        return SIGN_LOADER;
    case ACTION_PAUSE:
        return SIGN_PAUSE;
    default:
        return 0;
    }
}

guint signs_of_model(const Model *model)
{
    guint signs = 0;
    for (guint i = 0; model && i < model->action_count; i++)
        signs |= signs_of_action(&model->actions[i]);
    return signs;
}

guint signs_of_name(Models *models, const char *name)
{
    const char *public = public_name(name);
    if (g_str_equal(public, "abort"))
        return SIGN_ABORT;
    if (g_str_equal(public, "exit") || g_str_equal(public, "quick_exit"))
        return g_str_has_suffix(name, "GI__exit") || g_str_equal(name, "_exit") ? 0 : SIGN_EXIT;
    for (gsize i = 0; i < G_N_ELEMENTS(insides); i++)
        if (g_str_has_prefix(public, insides[i].start))
            return insides[i].signs;
    const Model *model = models_find(models, name, NULL);
    return signs_of_model(model || public == name ? model : models_find(models, public, NULL));
}

static bool has_any(const char *text, const char *const *parts)
{
    for (; text && *parts; parts++)
        if (strstr(text, *parts))
            return true;
    return false;
}

bool frame_is_of_runtime(const StackFrame *frame)
{
    static const char *const libraries[] = {"libc.so", "libc-2.",    "libpthread", "libdl",    "libstdc++.",
                                            "libc++.", "libc++abi",  "libgcc_s",   "ld-linux", "ld-2.",
                                            "ld-musl", "linux-vdso", NULL};
    static const char *const folders[] = {"sysdeps/", "nptl/",         "./stdlib/", "./csu/",   "./elf/",
                                          "./dlfcn/", "libstdc++-v3/", "/glibc-",   "/libgcc/", NULL};
    return has_any(frame->module, libraries) || has_any(frame->file, folders);
}

bool name_is_reserved(const char *name)
{
    return *name == '_' || g_str_has_prefix(name, "std::");
}
