# libuv 1.x

# Locks and threads
- match: uv_mutex_lock|uv_rwlock_wrlock
  locks: 1
  source: &uv libuv <uv.h> and src/unix/thread.c
- match: uv_mutex_trylock|uv_rwlock_trywrlock
  locks: 1
  try: zero
  source: *uv
- match: uv_rwlock_rdlock
  locks: 1
  shared: true
  source: *uv
- match: uv_rwlock_tryrdlock
  locks: 1
  shared: true
  try: zero
  source: *uv
- match: uv_mutex_unlock|uv_rwlock_(rd|wr)unlock
  unlocks: 1
  source: *uv
- match: uv_mutex_init_recursive
  makes_recursive: 1
  fails_only_on_misuse: true
  source: *uv
- match: uv_once
  once: 1
  routine: 2
  source: *uv
- match: uv_thread_create
  starts_thread: 2
  handle: 1
  source: *uv
- match: uv_thread_create_ex
  starts_thread: 3
  handle: 1
  source: *uv
- match: uv_thread_join
  joins: 1
  fails_only_on_misuse: true
  source: *uv

# Conditions and semaphores
- match: uv_cond_wait
  waits: true
  retakes: 2
  on_condition: 1
  source: *uv
- match: uv_cond_timedwait
  retakes: 2
  on_condition: 1
  source: *uv
- match: uv_cond_(signal|broadcast)
  wakes: true
  on_condition: 1
  source: *uv
- match: uv_sem_init
  starts_count: 1
  value: 2
  fails_only_on_misuse: true
  source: *uv
- match: uv_sem_wait
  waits: true
  takes_one: 1
  source: *uv
- match: uv_sem_trywait
  takes_one: 1
  try: zero
  source: *uv
- match: uv_sem_post
  wakes: true
  gives_one: 1
  source: *uv

# Shared objects
- match: uv_dlsym
  needs_loader: true
  looks_up: 2
  into: 3
  source: libuv <uv.h> and src/unix/dl.c
