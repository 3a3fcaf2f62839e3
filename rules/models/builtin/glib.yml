# GLib. Headers are those of 2.74.

# Conditions
- match: g_cond_wait
  waits: true
  retakes: 2
  on_condition: 1
  source: &thread <glib/gthread.h>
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
