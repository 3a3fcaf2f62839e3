# Xlib reports a protocol error or a lost connection to a handler, and the default handlers call exit().

- match: _XDefaultIOError(Exit)?
  exits: exit
  always: true
  source: libX11 XlibInt.c and <X11/Xlibint.h>
- match: _X(Default|IO)?Error
  exits: exit
  because: through Xlib's default error handlers
  source: libX11 XErrHndlr.c and <X11/Xlibint.h>
- match: X(Sync|Flush|Pending|EventsQueued|CloseDisplay|(Next|Peek|If|PeekIf|Mask|Window)Event)
  exits: exit
  because: when the connection to the X server is lost
  source: the Xlib manual, XSetIOErrorHandler
