# The C library. Manual pages are those of Linux man-pages 6.03; headers are glibc 2.36's.

# Endings
- match: exit|__builtin_exit
  exits: exit
  always: true
  source: glibc <stdlib.h>
- match: quick_exit
  exits: quick_exit
  always: true
  source: glibc <stdlib.h>
- match: (__builtin_)?(abort|_exit|_Exit)|__builtin_trap|__assert(_perror)?_fail
  exits: abrupt
  always: true
  source: abort(3), _exit(2), assert(3)
- match: v?errx?
  exits: exit
  always: true
  source: err(3)
- match: error
  signature: ^_, _, _$  # other libraries use the name too
  exits: exit
  unless_zero: 1
  because: when its status is not zero
  source: error(3)
- match: error_at_line
  signature: ^_, _, _, _, _$
  exits: exit
  unless_zero: 1
  because: when its status is not zero
  source: error(3)

# Exit handlers
- match: atexit
  registers_handler: 1
  fails_only_on_misuse: true
  source: atexit(3)
- match: on_exit  # dlclose neither runs nor drops it
  registers_handler: 1
  keeps_callback: 1
  repeat: true
  list: on_exit
  fails_only_on_misuse: true
  source: on_exit(3), and glibc's stdlib/cxa_finalize.c
- match: (__cxxabiv1::)?__cxa(_thread)?_atexit
  registers_handler: 1
  fails_only_on_misuse: true
  source: libstdc++ 12 <cxxabi.h>
- match: at_quick_exit
  registers_handler: 1
  ending: quick_exit
  fails_only_on_misuse: true
  source: glibc <stdlib.h>

# C11 threads
- match: mtx_lock
  locks: 1
  fails_only_on_misuse: true
  source: &threads glibc <threads.h>
- match: mtx_(try|timed)lock
  locks: 1
  try: zero
  source: *threads
- match: mtx_unlock
  unlocks: 1
  fails_only_on_misuse: true
  source: *threads
- match: mtx_init
  makes_recursive: 1
  value: 2
  mask: 1  # mtx_recursive
  fails_only_on_misuse: true
  source: *threads
- match: call_once
  once: 1
  routine: 2
  fails_only_on_misuse: true
  source: *threads
- match: cnd_timedwait
  retakes: 2
  on_condition: 1
  source: *threads
- match: cnd_wait
  waits: true
  retakes: 2
  fails_only_on_misuse: true
  on_condition: 1
  source: *threads
- match: cnd_(signal|broadcast)
  wakes: true
  fails_only_on_misuse: true
  on_condition: 1
  source: *threads
- match: thrd_create
  starts_thread: 2
  handle: 1
  source: *threads
- match: thrd_current
  own_thread: true
  source: *threads
- match: thrd_equal
  compares: 1
  value: 2
  computes: true
  source: *threads
- match: thrd_join
  joins: 1
  refuses_own: 2  # thrd_error
  fails_only_on_misuse: true
  source: *threads
- match: thrd_detach
  detaches: 1
  fails_only_on_misuse: true
  source: *threads
- match: thrd_exit
  needs_loader: true
  first_call: true
  ends_thread: true
  source: glibc <threads.h>; it unwinds as pthread_exit does
- match: tss_create
  creates_key: 1
  routine: 2
  fails_only_on_misuse: true
  source: *threads
- match: tss_delete
  deletes_key: 1
  fails_only_on_misuse: true
  source: *threads
- match: tss_get
  loads_slot: 1
  source: *threads
- match: tss_set
  sets_slot: 1
  value: 2
  fails_only_on_misuse: true
  source: *threads

# Callbacks that run before the call returns
- match: qsort(_r)?
  calls: 4
  repeat: true
  source: qsort(3)
- match: bsearch
  calls: 5
  repeat: true
  source: bsearch(3)
- match: n?ftw|twalk(_r)?
  calls: 2
  repeat: true
  source: ftw(3), tsearch(3)
- match: scandir
  calls: [3, 4]
  repeat: true
  source: scandir(3)

# Lookups, and functions that cannot take their null result
- match: (secure_)?getenv
  may_return_null: true
  source: getenv(3)
- match: getpw(nam|uid)|getgr(nam|gid)
  may_return_null: true
  source: getpwnam(3), getgrnam(3)
- match: (__builtin_)?(strn?dup|ato(i|l|ll|f)|strto(u?ll?|f|d|ld))
  dereferences: 1
  source: &nonnull the nonnull attributes in glibc <string.h>, <strings.h> and <stdlib.h>
- match: (__builtin_)?(strn?len|strr?chr)
  dereferences: 1
  computes: true
  source: *nonnull
- match: (__builtin_)?strcmp
  dereferences: [1, 2]
  computes: true
  compares_text: 1
  value: 2
  source: *nonnull
- match: (__builtin_)?(strn?(case)?cmp|st[rp]n?cpy|strn?cat|str(case)?str|strc?spn|strpbrk|mem(cpy|move|cmp))
  dereferences: [1, 2]
  computes: true
  source: *nonnull

# Long jumps
- match: _{0,2}(sig)?setjmp
  jump_lands: true
  source: &jumps glibc <setjmp.h> and <bits/setjmp2.h>
- match: _{0,2}(sig)?longjmp(_chk)?
  jumps: true
  source: *jumps
