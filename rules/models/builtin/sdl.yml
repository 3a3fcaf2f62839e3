# SDL 2 and SDL 3

# Locks. The two versions give opposite results for an attempt, and spell the type differently.
- match: SDL_LockMutex
  locks: 1
  recursive: true
  ignores_null: 1
  source: &both <SDL_mutex.h> in SDL 2 and SDL 3
- match: SDL_TryLockMutex
  signature: SDL_mutex
  locks: 1
  recursive: true
  try: zero
  source: *both
- match: SDL_TryLockMutex
  signature: SDL_Mutex
  locks: 1
  recursive: true
  try: nonzero
  source: *both
- match: SDL_LockRWLockForWriting
  locks: 1
  source: *both
- match: SDL_TryLockRWLockForWriting
  locks: 1
  try: nonzero
  source: *both
- match: SDL_LockRWLockForReading
  locks: 1
  shared: true
  source: *both
- match: SDL_TryLockRWLockForReading
  locks: 1
  shared: true
  try: nonzero
  source: *both
- match: SDL_Unlock(Mutex|RWLock)
  unlocks: 1
  ignores_null: 1
  source: *both

# Conditions
- match: SDL_(CondWait|WaitCondition)
  waits: true
  retakes: 2
  on_condition: 1
  source: *both
- match: SDL_(CondWait|WaitCondition)Timeout
  retakes: 2
  on_condition: 1
  source: *both
- match: SDL_(Cond(Signal|Broadcast)|(Signal|Broadcast)Condition)
  wakes: true
  on_condition: 1
  source: *both

# Semaphores
- match: SDL_CreateSemaphore
  starts_count: result
  value: 1
  source: *both
- match: SDL_(SemWait|WaitSemaphore)
  waits: true
  takes_one: 1
  source: *both
- match: SDL_Sem(TryWait|WaitTimeout)
  takes_one: 1
  try: zero
  source: &sdl2 SDL 2 <SDL_mutex.h>
- match: SDL_(TryWaitSemaphore|WaitSemaphoreTimeout)
  takes_one: 1
  try: nonzero
  source: &sdl3 SDL 3 <SDL3/SDL_mutex.h>
- match: SDL_(SemPost|SignalSemaphore)
  wakes: true
  gives_one: 1
  source: *both

# Shared objects
- match: SDL_LoadFunction
  needs_loader: true
  may_return_null: true
  looks_up: 2
  source: <SDL_loadso.h> in SDL 2 and SDL 3
