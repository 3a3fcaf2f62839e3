# Libraries that end the process on behalf of their caller.

# Option parsers
- match: argp_parse
  cases:
    - {if: 4, has_bits: 32}  # ARGP_NO_EXIT
    - exits: exit
  because: on a bad option, --help or --version
  source: &argp glibc <argp.h>, argp/argp-parse.c and argp/argp-help.c
- match: argp_(error|usage)
  exits: exit
  because: unless the parser was told not to
  source: *argp
- match: argp_failure
  cases:
    - {if: 2, exits: exit}
  because: when its status is not zero
  source: *argp
- match: (gflags|google)::ParseCommandLine(NonHelp)?Flags
  exits: exit
  because: on a bad flag
  source: gflags' src/gflags.cc
- match: (gflags|google)::HandleCommandLineHelpFlags
  exits: exit
  because: on --help
  source: gflags' src/gflags_reporting.cc

# Interpreters. Each has exit handlers of its own, which exit() does not run.
- match: Py_AtExit
  adds_hook: 1
  list: Py_AtExit
  source: &python Python 3.11 <pylifecycle.h>, Python/pylifecycle.c and Python/pythonrun.c
- match: Py_Finalize(Ex)?
  runs_hooks: Py_AtExit
  source: *python
- match: Py_Exit
  runs_hooks: Py_AtExit
  exits: exit
  always: true
  source: *python
- match: PyErr_Print(Ex)?|PyRun_Simple(String(Flags)?|File(Ex)?(Flags)?)
  exits: exit
  because: on SystemExit
  source: *python
- match: Py_FatalError|_Py_FatalErrorFunc
  exits: abrupt
  always: true
  source: *python
- match: Tcl_CreateExitHandler
  adds_hook: 1
  keeps_callback: 1
  repeat: true
  list: Tcl_CreateExitHandler
  source: &tcl Tcl 8.6 <tclDecls.h> and generic/tclEvent.c
- match: Tcl_Finalize
  runs_hooks: Tcl_CreateExitHandler
  source: *tcl
- match: Tcl_Exit
  runs_hooks: Tcl_CreateExitHandler
  exits: exit
  always: true
  source: *tcl

# Others
- match: "jpeg_(read_(header|scanlines|raw_data|coefficients)|write_(scanlines|raw_data)|(start\
    |finish)_(de)?compress|consume_input)"
  exits: exit
  replaced_by: jpeg_error_mgr::error_exit
  because: on bad data, through its default error handler
  source: <jpeglib.h>, and error_exit in jerror.c
- match: initscr
  exits: exit
  because: on an unknown terminal
  source: curs_initscr(3X)
- match: P?MPI_Abort
  exits: exit
  because: in MPICH
  source: MPICH's src/mpid/ch4/src/ch4_globals.c. Open MPI's ompi/runtime/ompi_rte.c calls _exit instead
