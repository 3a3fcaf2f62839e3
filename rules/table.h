/* The rules: id, function, level, whether it is on by default, and summary. Each has a page in docs/rules. */
/* clang-format off */
RULE("exit-deadlock", exit_deadlock, LEVEL_ERROR, true,
     "A lock is held across a call that can exit, and an exit handler takes the same lock.")
RULE("exit-under-lock", exit_under_lock, LEVEL_WARNING, true,
     "A lock that outlives the call is held across a call that can exit.")
RULE("throwing-dealloc", throwing_dealloc, LEVEL_ERROR, true,
     "An exception can leave a destructor, a deallocation function, a deleter or an exit handler.")
RULE("self-deadlock", self_deadlock, LEVEL_ERROR, true,
     "A thread takes a lock that it already holds.")
RULE("lock-order", lock_order, LEVEL_WARNING, false,
     "Locks are taken in a cycle, with no common outer lock.")
RULE("lock-leak", lock_leak, LEVEL_WARNING, true,
     "A function that releases a lock on its other paths can leave while still holding it.")
RULE("join-deadlock", join_deadlock, LEVEL_ERROR, true,
     "A thread is joined while a lock that it needs is held, or a thread can join itself.")
RULE("joinable-thread", joinable_thread, LEVEL_WARNING, true,
     "A `std::thread` that can still be joinable is destroyed or assigned to.")
RULE("teardown-order", teardown_order, LEVEL_WARNING, true,
     "An exit handler uses a static or `thread_local` object that may be destroyed before it runs.")
RULE("thread-at-exit", thread_at_exit, LEVEL_WARNING, true,
     "A thread that no exit handler stops uses a static that exit destroys, or a static `std::thread` is still joinable then.")
RULE("exit-wait", exit_wait, LEVEL_WARNING, true,
     "An exit handler waits, with no time limit, for something that may never come.")
RULE("driver-after-exit", driver_after_exit, LEVEL_WARNING, true,
     "An exit handler calls a GPU runtime that may already have shut down, and does not allow for that.")
RULE("exit-in-handler", exit_in_handler, LEVEL_WARNING, true,
     "An exit handler can call `exit()` again.")
RULE("signal-exit", signal_exit, LEVEL_WARNING, true,
     "A signal handler takes a lock, or calls `exit()` while an exit handler takes one.")
RULE("fork-exit", fork_exit, LEVEL_WARNING, true,
     "The child of a `fork` can call `exit()`, and an exit handler takes a lock or stops a thread that the child did not inherit.")
RULE("throwing-init", throwing_init, LEVEL_WARNING, true,
     "An exception can leave, or exit is reached from, a static's initialiser or a `constructor` function.")
RULE("init-order", init_order, LEVEL_WARNING, true,
     "A static's initialiser or a `constructor` function uses a static that may not be built yet.")
RULE("unload-dangling", unload_dangling, LEVEL_WARNING, true,
     "A library that can be unloaded leaves a pointer to its own code behind, and no finaliser takes it back.")
RULE("loader-deadlock", loader_deadlock, LEVEL_ERROR, true,
     "A library's initialiser or finaliser waits for a thread that needs the dynamic loader's lock.")
RULE("symbol-clash", symbol_clash, LEVEL_WARNING, true,
     "Two shared objects export the same symbol, and one reaches its own copy through the dynamic linker.")
RULE("library-exit", library_exit, LEVEL_NOTE, true,
     "An exported function of a library can call `exit()`.")
RULE("throwing-c-api", throwing_c_api, LEVEL_WARNING, true,
     "An exception can leave an `extern \"C\"` function, a thread's start routine or a callback handed to C.")
RULE("unchecked-lookup", unchecked_lookup, LEVEL_WARNING, true,
     "The result of a lookup that can return null is used before any test.")
RULE("unused-suppression", unused_suppression, LEVEL_WARNING, true,
     "An `exitlint-ignore` comment silences nothing, or is malformed.")
