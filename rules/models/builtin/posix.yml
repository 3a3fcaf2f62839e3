# POSIX and the dynamic loader. Manual pages are those of Linux man-pages 6.03; headers are glibc 2.36's.

# Locks
- match: pthread_mutex_lock
  locks: 1
  refuses_relock: 35  # EDEADLK
  if_checking: true
  also_locks_on: 130  # EOWNERDEAD
  fails_only_on_misuse: true
  source: &pthread glibc <pthread.h>
- match: pthread_mutex_(try|timed|clock)lock
  locks: 1
  try: zero
  also_locks_on: 130
  source: *pthread
- match: pthread_spin_lock
  locks: 1
  fails_only_on_misuse: true
  source: *pthread
- match: pthread_spin_trylock|pthread_rwlock_(try|timed|clock)wrlock
  locks: 1
  try: zero
  source: *pthread
- match: pthread_rwlock_wrlock
  locks: 1
  refuses_relock: 35
  fails_only_on_misuse: true
  source: *pthread
- match: pthread_rwlock_rdlock
  locks: 1
  shared: true
  refuses_relock: 35
  fails_only_on_misuse: true
  source: *pthread
- match: pthread_rwlock_(try|timed|clock)rdlock
  locks: 1
  shared: true
  try: zero
  source: *pthread
- match: pthread_(mutex|spin|rwlock)_unlock
  unlocks: 1
  fails_only_on_misuse: true
  source: *pthread
- match: flockfile
  locks: 1
  recursive: true
  source: &stream flockfile(3)
- match: ftrylockfile
  locks: 1
  recursive: true
  try: zero
  source: *stream
- match: funlockfile
  unlocks: 1
  source: *stream
- match: pthread_once
  once: 1
  routine: 2
  fails_only_on_misuse: true
  source: *pthread
- match: pthread_mutexattr_settype
  makes_recursive: 1
  value: 2
  equals: 1  # PTHREAD_MUTEX_RECURSIVE
  checking_when: 2  # PTHREAD_MUTEX_ERRORCHECK
  fails_only_on_misuse: true
  source: *pthread
- match: pthread_mutexattr_set(protocol|pshared|prioceiling|robust(_np)?)  # these leave the type as it is
  never_throws: true
  fails_only_on_misuse: true
  source: *pthread
- match: pthread_mutex_init
  makes_recursive: 1
  attributes: 2
  fails_only_on_misuse: true
  source: *pthread
- match: __pthread_mutex_s::__kind
  recursive_when: 1
  checking_when: 2
  source: the PTHREAD_*_MUTEX_INITIALIZER_NP macros in glibc <pthread.h> and <bits/struct_mutex.h>

# Threads. A timed wait or join ends by itself, so it does not count as one.
- match: pthread_create
  starts_thread: 3
  handle: 1
  source: *pthread
- match: pthread_join
  joins: 1
  refuses_own: 35  # EDEADLK
  fails_only_on_misuse: true
  source: *pthread
- match: pthread_detach
  detaches: 1
  fails_only_on_misuse: true
  source: *pthread
- match: pthread_exit
  needs_loader: true
  first_call: true
  ends_thread: true
  source: &unwinder glibc <pthread.h>, and misc/unwind-link.c, which opens libgcc_s
- match: pthread_cancel
  cancels: 1
  needs_loader: true
  first_call: true
  source: *unwinder
- match: pthread_cond_destroy
  destroys_condition: 1
  returns: 0
  fails_only_on_misuse: true
  source: glibc's nptl/pthread_cond_destroy.c
- match: pthread_(mutex|rwlock|spin)_destroy|pthread_(rwlock|cond|spin)_init
  returns: 0  # as for a lock, misuse and exhaustion do not count
  fails_only_on_misuse: true
  source: *pthread
- match: pthread_self|gettid
  own_thread: true
  source: pthread_self(3), gettid(2)
- match: pthread_equal
  compares: 1
  value: 2
  computes: true
  source: *pthread
- match: pthread_key_create
  creates_key: 1
  routine: 2
  fails_only_on_misuse: true
  source: *pthread
- match: pthread_key_delete
  deletes_key: 1
  fails_only_on_misuse: true
  source: *pthread
- match: pthread_getspecific
  loads_slot: 1
  source: *pthread
- match: pthread_setspecific
  sets_slot: 1
  value: 2
  fails_only_on_misuse: true
  source: *pthread
- match: pthread_cond_wait
  waits: true
  retakes: 2
  fails_only_on_misuse: true
  on_condition: 1
  source: *pthread
- match: pthread_cond_(timed|clock)wait
  retakes: 2
  on_condition: 1
  source: *pthread
- match: pthread_barrier_wait
  waits: true
  fails_only_on_misuse: true
  source: *pthread
- match: pthread_cond_(signal|broadcast)
  wakes: true
  returns: 0
  fails_only_on_misuse: true
  on_condition: 1
  source: *pthread

# Semaphores
- match: sem_init
  starts_count: 1
  value: 3
  fails_only_on_misuse: true
  source: &semaphore glibc <semaphore.h>
- match: sem_wait  # a signal interrupts it
  waits: true
  takes_one: 1
  source: sem_wait(3)
- match: sem_(try|timed|clock)wait
  takes_one: 1
  try: zero
  source: *semaphore
- match: sem_post
  wakes: true
  gives_one: 1
  fails_only_on_misuse: true
  source: *semaphore

# What pthread_cleanup_push and pthread_cleanup_pop expand to in C++, and in C with and without exceptions
- match: __pthread_cleanup_class::__pthread_cleanup_class
  defers: 1
  value: 2
  source: *pthread
- match: __pthread_cleanup_class::__setdoit
  runs_deferred: true
  unless_zero: 1
  source: *pthread
- match: __pthread_cleanup_class::~__pthread_cleanup_class
  runs_deferred: true
  source: *pthread
- match: __pthread_cleanup_class::__(defer|restore)
  never_throws: true
  source: *pthread
- match: __pthread_cleanup_routine
  calls_field: [__cancel_routine, __cancel_arg, __do_it]
  follow_body: true
  source: *pthread
- match: __pthread_register_cancel(_defer)?
  catches_thread_end: true
  source: *pthread

# Processes and signals. An exec can fail and return, so it has no row.
- match: v?fork|forkpty
  forks: true
  source: vfork(2), forkpty(3)
- match: getpid
  own_process: true
  fails_only_on_misuse: true
  source: glibc <unistd.h>
- match: pthread_atfork
  fork_hooks: true
  fails_only_on_misuse: true
  source: *pthread
- match: (bsd_|sysv_)?signal|sigset
  signal_handler: 2
  value: 1
  fails_only_on_misuse: true
  source: bsd_signal(3), sysv_signal(3), sigset(3)
- match: sigaction
  sets_signal_action: 2
  value: 1
  fails_only_on_misuse: true
  source: glibc <signal.h>
- match: sigaction::(\w+::)?sa_(handler|sigaction)
  holds_signal_handler: true
  source: glibc <bits/sigaction.h>

# The dynamic loader
- match: dlv?sym
  needs_loader: true
  may_return_null: true
  looks_up: 2
  source: dlsym(3), and dl_load_lock in glibc's dlfcn/dlsym.c
- match: lt_dlsym
  needs_loader: true
  may_return_null: true
  looks_up: 2
  source: libtool 2.4 <ltdl.h>
- match: (lt_)?dlerror
  tests_lookup: true
  source: dlsym(3)
- match: dlopen
  needs_loader: true
  opens_library: 2
  mask: 4096  # RTLD_NODELETE
  source: &loader dlopen(3), and dl_load_lock in glibc's elf/dl-addr.c
- match: dlmopen
  needs_loader: true
  opens_library: 3
  mask: 4096
  source: *loader
- match: dlclose
  needs_loader: true
  closes_library: 1
  source: *loader
- match: dladdr1?
  needs_loader: true
  names_library: true
  source: *loader
- match: dl_iterate_phdr
  calls: 1
  repeat: true
  source: dl_iterate_phdr(3)
