# Functions that keep a callback for the whole process, and those that drop one. A row with `repeat` adds to a list.
# Any other replaces what was kept.

# The C and C++ runtimes
- match: std::set_terminate
  keeps_callback: 1
  list: terminate handler
  source: libstdc++ 12 <exception>
- match: std::set_new_handler
  keeps_callback: 1
  list: new handler
  source: libstdc++ 12 <new>
- match: timer_create
  keeps_callback: 2
  repeat: true
  list: POSIX timers
  source: &timer glibc <time.h> and <bits/types/sigevent_t.h>
- match: timer_delete
  drops_callback: POSIX timers
  source: *timer
- match: register_printf_(specifier|function)
  keeps_callback: 2
  list: printf conversions
  source: glibc <printf.h>

# GLib
- match: g_timeout_add(_seconds)?
  keeps_callback: 2
  repeat: true
  list: GLib sources
  source: &sources GLib 2.74 <glib/gmain.h>
- match: g_timeout_add(_seconds)?_full
  keeps_callback: 3
  repeat: true
  list: GLib sources
  source: *sources
- match: g_source_(remove(_by_\w+)?|destroy)|g_clear_handle_id
  drops_callback: GLib sources
  source: *sources
- match: g_log_set_default_handler
  keeps_callback: 1
  list: GLib default log handler
  source: &messages GLib 2.74 <glib/gmessages.h>
- match: g_log_set_handler(_full)?
  keeps_callback: 3
  repeat: true
  list: GLib log handlers
  source: *messages
- match: g_log_remove_handler
  drops_callback: GLib log handlers
  source: *messages

# Others
- match: XSetErrorHandler
  keeps_callback: 1
  list: X error handler
  source: <X11/Xlib.h>
- match: XSetIOErrorHandler
  keeps_callback: 1
  list: X I/O error handler
  source: <X11/Xlib.h>
- match: XESetCloseDisplay
  keeps_callback: 3
  list: X close hooks
  source: <X11/Xlibint.h>
- match: CRYPTO_get_ex_new_index
  keeps_callback: [4, 5, 6]
  repeat: true
  list: OpenSSL extra data
  source: OpenSSL 3.0 <openssl/crypto.h>
- match: CRYPTO_free_ex_index
  drops_callback: OpenSSL extra data
  source: OpenSSL 3.0 <openssl/crypto.h>
- match: CRYPTO_set_locking_callback
  keeps_callback: 1
  list: OpenSSL locking callback
  source: &openssl OpenSSL <openssl/crypto.h>; these are functions up to 1.0.2
- match: CRYPTO_set_id_callback
  keeps_callback: 1
  list: OpenSSL thread id callback
  source: *openssl
- match: xmlSetExternalEntityLoader
  keeps_callback: 1
  list: libxml2 entity loader
  source: <libxml/parser.h>
- match: xmlSetGenericErrorFunc
  keeps_callback: 2
  list: libxml2 error handler
  source: <libxml/xmlerror.h>
- match: xmlSetStructuredErrorFunc
  keeps_callback: 2
  list: libxml2 structured error handler
  source: <libxml/xmlerror.h>
- match: sqlite3_auto_extension
  keeps_callback: 1
  repeat: true
  list: SQLite extensions
  source: <sqlite3.h>
- match: sqlite3_(cancel|reset)_auto_extension
  drops_callback: SQLite extensions
  source: <sqlite3.h>
- match: __gmp_set_memory_functions
  keeps_callback: 1
  list: GMP allocator
  source: <gmp.h>
- match: gcry_set_log_handler
  keeps_callback: 1
  list: Libgcrypt log handler
  source: <gcrypt.h>
- match: gnutls_global_set_log_function
  keeps_callback: 1
  list: GnuTLS log function
  source: <gnutls/gnutls.h>
- match: llvm::install_fatal_error_handler
  keeps_callback: 1
  list: LLVM fatal error handler
  source: &llvm LLVM 14 <llvm/Support/ErrorHandling.h>
- match: llvm::remove_fatal_error_handler
  drops_callback: LLVM fatal error handler
  source: *llvm
- match: av_log_set_callback
  keeps_callback: 1
  list: FFmpeg log callback
  source: FFmpeg libavutil/log.c
- match: event_set_log_callback
  keeps_callback: 1
  list: libevent log callback
  source: libevent <event2/event.h>
- match: qInstallMessageHandler
  keeps_callback: 1
  list: Qt message handler
  source: qtbase src/corelib/global/qlogging.h
- match: SDL_AddTimer
  keeps_callback: 2
  repeat: true
  list: SDL timers
  source: &sdl <SDL_timer.h>
- match: SDL_RemoveTimer
  drops_callback: SDL timers
  source: *sdl
- match: Tcl_DeleteExitHandler
  drops_callback: Tcl_CreateExitHandler
  source: Tcl 8.6 <tclDecls.h>

# Libraries that keep their caller loaded
- match: g_module_make_resident
  opens_library: 1
  source: <gmodule.h>
