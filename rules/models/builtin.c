#include "rules/models/builtin.h"

#include <stddef.h>

static const char libc[] = {
#include "rules/models/builtin/libc.yml.inc"
};
static const char posix[] = {
#include "rules/models/builtin/posix.yml.inc"
};
static const char atomics[] = {
#include "rules/models/builtin/atomics.yml.inc"
};
static const char cxx_threads[] = {
#include "rules/models/builtin/cxx_threads.yml.inc"
};
static const char cxx_objects[] = {
#include "rules/models/builtin/cxx_objects.yml.inc"
};
static const char cxx_exceptions[] = {
#include "rules/models/builtin/cxx_exceptions.yml.inc"
};
static const char gpu[] = {
#include "rules/models/builtin/gpu.yml.inc"
};
static const char llvm[] = {
#include "rules/models/builtin/llvm.yml.inc"
};
static const char fmt[] = {
#include "rules/models/builtin/fmt.yml.inc"
};
static const char xlib[] = {
#include "rules/models/builtin/xlib.yml.inc"
};
static const char glib[] = {
#include "rules/models/builtin/glib.yml.inc"
};
static const char libuv[] = {
#include "rules/models/builtin/libuv.yml.inc"
};
static const char sdl[] = {
#include "rules/models/builtin/sdl.yml.inc"
};
static const char qt[] = {
#include "rules/models/builtin/qt.yml.inc"
};
static const char c_locks[] = {
#include "rules/models/builtin/c_locks.yml.inc"
};
static const char cxx_locks[] = {
#include "rules/models/builtin/cxx_locks.yml.inc"
};
static const char exits[] = {
#include "rules/models/builtin/exits.yml.inc"
};
static const char callbacks[] = {
#include "rules/models/builtin/callbacks.yml.inc"
};
static const char blocking[] = {
#include "rules/models/builtin/blocking.yml.inc"
};
static const char results[] = {
#include "rules/models/builtin/results.yml.inc"
};

const BuiltinFile builtin_files[] = {
    {"libc.yml", libc},
    {"posix.yml", posix},
    {"atomics.yml", atomics},
    {"cxx_threads.yml", cxx_threads},
    {"cxx_objects.yml", cxx_objects},
    {"cxx_exceptions.yml", cxx_exceptions},
    {"gpu.yml", gpu},
    {"llvm.yml", llvm},
    {"fmt.yml", fmt},
    {"xlib.yml", xlib},
    {"glib.yml", glib},
    {"libuv.yml", libuv},
    {"sdl.yml", sdl},
    {"qt.yml", qt},
    {"c_locks.yml", c_locks},
    {"cxx_locks.yml", cxx_locks},
    {"exits.yml", exits},
    {"callbacks.yml", callbacks},
    {"blocking.yml", blocking},
    {"results.yml", results},
    {NULL, NULL},
};
