# libuv 1.x

# Conditions and semaphores
- match: uv_cond_wait
  waits: true
  retakes: 2
  on_condition: 1
  source: &uv libuv <uv.h> and src/unix/thread.c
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
