# The locks of C libraries that have no file of their own.

# APR
- match: apr_(thread|proc|global)_mutex_lock|apr_thread_rwlock_wrlock
  locks: 1
  fails_only_on_misuse: true
  source: &apr APR 1.7 <apr_thread_mutex.h>, <apr_thread_rwlock.h> and <apr_thread_cond.h>
- match: apr_(thread|proc|global)_mutex_(try|timed)lock|apr_thread_rwlock_trywrlock
  locks: 1
  try: zero
  source: *apr
- match: apr_thread_rwlock_rdlock
  locks: 1
  shared: true
  fails_only_on_misuse: true
  source: *apr
- match: apr_thread_rwlock_tryrdlock
  locks: 1
  shared: true
  try: zero
  source: *apr
- match: apr_(thread|proc|global)_mutex_unlock|apr_thread_rwlock_unlock
  unlocks: 1
  fails_only_on_misuse: true
  source: *apr
- match: apr_thread_mutex_create
  cases:
    - if: 2
      has_bits: 1  # APR_THREAD_MUTEX_NESTED
      creates_recursive: 1
  fails_only_on_misuse: true
  source: APR's locks/unix/thread_mutex.c
- match: apr_thread_cond_wait
  waits: true
  retakes: 2
  on_condition: 1
  fails_only_on_misuse: true
  source: *apr
- match: apr_thread_cond_timedwait
  retakes: 2
  on_condition: 1
  source: *apr
- match: apr_thread_cond_(signal|broadcast)
  wakes: true
  on_condition: 1
  fails_only_on_misuse: true
  source: *apr
- match: apr_dso_sym
  needs_loader: true
  looks_up: 3
  into: 1
  source: APR 1.7 <apr_dso.h>

# NSPR
- match: PR_Lock|PR_RWLock_Wlock
  locks: 1
  source: &nspr NSPR 4.35 <prlock.h>, <prmon.h> and <prrwlock.h>
- match: PR_RWLock_Rlock
  locks: 1
  shared: true
  source: *nspr
- match: PR_EnterMonitor
  locks: 1
  recursive: true
  source: *nspr
- match: PR_Unlock|PR_ExitMonitor|PR_RWLock_Unlock
  unlocks: 1
  source: *nspr
- match: PR_Find(Function)?Symbol
  needs_loader: true
  may_return_null: true
  looks_up: 2
  source: NSPR 4.35 <prlink.h>

# SQLite
- match: sqlite3_mutex_enter
  locks: 1
  ignores_null: 1
  source: &sqlite SQLite 3.40 <sqlite3.h>
- match: sqlite3_mutex_try
  locks: 1
  try: zero
  ignores_null: 1
  source: *sqlite
- match: sqlite3_mutex_leave
  unlocks: 1
  ignores_null: 1
  source: *sqlite
- match: sqlite3_mutex_alloc
  cases:
    - {if: 1, is: 0}  # SQLITE_MUTEX_FAST
    - {if: 1, is: 1, creates_recursive: result}
    - returns_lock_of: 1  # one of the static ones
  source: *sqlite
- match: sqlite3_db_mutex
  returns_lock_of: 1
  recursive: true
  source: *sqlite

# Python
- match: PyThread_acquire_lock
  cases:
    - {if: 2, locks: 1, returns: 1}
    - {locks: 1, try: nonzero}
  source: &python Python 3.11 <pythread.h>
- match: PyThread_acquire_lock_timed
  cases:
    - {if: 2, is: -1, locks: 1, returns: 1}
    - {locks: 1, try: nonzero}
  source: *python
- match: PyThread_release_lock
  unlocks: 1
  source: *python

# JNI. In C its functions are the fields of a table.
- match: JNINativeInterface_?::MonitorEnter
  locks: 2
  recursive: true
  is_pointer: true
  source: &jni OpenJDK 17 <jni.h>
- match: JNINativeInterface_?::MonitorExit
  unlocks: 2
  is_pointer: true
  source: *jni
- match: (JNIEnv_|_JNIEnv)::MonitorEnter
  locks: 1
  recursive: true
  source: *jni
- match: (JNIEnv_|_JNIEnv)::MonitorExit
  unlocks: 1
  source: *jni

# libatomic_ops
- match: AO_test_and_set(_\w+)?
  updates: 1
  by: swap
  yields: old
  overrides_body: true
  source: libatomic_ops <atomic_ops.h> and its sysdeps
