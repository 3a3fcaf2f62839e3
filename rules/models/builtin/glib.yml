# GLib. Headers are those of 2.74.

# Locks. A writer that locks again is refused with a logged message, and goes on without the lock.
- match: g_mutex_lock
  locks: 1
  source: &thread <glib/gthread.h>
- match: g_mutex_trylock|g_rw_lock_writer_trylock
  locks: 1
  try: nonzero
  source: *thread
- match: g_rw_lock_reader_lock
  locks: 1
  shared: true
  source: *thread
- match: g_rw_lock_reader_trylock
  locks: 1
  shared: true
  try: nonzero
  source: *thread
- match: g_rw_lock_writer_lock
  locks: 1
  refuses_relock: 0
  always: true
  source: *thread
- match: g_rec_mutex_lock
  locks: 1
  recursive: true
  source: *thread
- match: g_rec_mutex_trylock
  locks: 1
  recursive: true
  try: nonzero
  source: *thread
- match: g_(rec_)?mutex_unlock|g_rw_lock_(reader|writer)_unlock
  unlocks: 1
  source: *thread
- match: g_once_impl
  once: 1
  routine: 2
  source: *thread

# Threads
- match: g_thread_(try_)?new
  starts_thread: 2
  handle: result
  source: *thread
- match: g_thread_join
  joins: 1
  source: *thread
- match: g_thread_self
  own_thread: true
  source: *thread

# Conditions
- match: g_cond_wait
  waits: true
  retakes: 2
  on_condition: 1
  source: *thread
- match: g_cond_(wait_until|timed_wait)
  retakes: 2
  on_condition: 1
  source: *thread
- match: g_cond_(signal|broadcast)
  wakes: true
  on_condition: 1
  source: *thread

# Modules
- match: g_module_symbol
  needs_loader: true
  looks_up: 2
  into: 3
  source: <gmodule.h>

# Options
- match: g_option_context_set_help_enabled
  configures: 1
  value: 2
  source: &option <glib/goption.h>, and print_help in glib/goption.c
- match: g_option_context_parse(_strv)?
  cases:
    - if_setting: 1
      exits: exit
  because: on --help
  source: *option
