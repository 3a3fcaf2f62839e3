# SDL 2 and SDL 3

# Semaphores
- match: SDL_CreateSemaphore
  starts_count: result
  value: 1
  source: &both <SDL_mutex.h> in SDL 2 and SDL 3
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
