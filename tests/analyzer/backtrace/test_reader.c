#include "analyzer/backtrace/reader.h"
#include "tests/support/testing.h"

#include <string.h>

static void append_frame(GString *out, const StackFrame *frame)
{
    static const char *const kinds[] = {"?", "signal", "debugger"};
    g_string_append_printf(out, "#%u %s", frame->number,
                           frame->function ? frame->function : kinds[frame->kind]);
    if (frame->object)
        g_string_append_printf(out, " on %s", frame->object);
    if (frame->file)
        g_string_append_printf(out, " @%s:%u", frame->file, frame->line);
    if (frame->module)
        g_string_append_printf(out, " in %s", frame->module);
    g_string_append_c(out, '\n');
}

static char *read_bytes(const char *data, gsize size)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Backtrace) backtrace = backtrace_parse(data, size, "report.txt", &error);
    if (!backtrace)
        return g_strdup(error->message);
    GString *out = g_string_new(NULL);
    for (guint i = 0; i < backtrace->threads->len; i++) {
        const StackThread *thread = backtrace->threads->pdata[i];
        g_string_append_printf(out, "[%s %u %s]\n", thread->id ? thread->id : "-", (guint)thread->system_id,
                               thread->name ? thread->name : "-");
        for (guint k = 0; k < thread->frames->len; k++)
            append_frame(out, thread->frames->pdata[k]);
    }
    return g_string_free(out, FALSE);
}

static char *read_text(const char *text)
{
    return read_bytes(text, strlen(text));
}

typedef struct {
    const char *name, *text, *frames;
} Row;

#define GDB                                                                                                  \
    "Thread 2 (Thread 0x7f62 (LWP 12) \"worker\"):\n"                                                        \
    "#0  futex_wait (private=0, word=0x55ef70c0 <pool+8>) at ../sysdeps/nptl/futex-internal.h:146\n"         \
    "#1  0x00007f628e68a482 in ?? () from /lib/x86_64-linux-gnu/libc.so.6\n"                                 \
    "#2  0x000055ef76234417 in app::Pool<int>::grow (this=0x7ffb, why=0x1 \"a ) at b.c:1\") at "             \
    "src/pool.h:690\n"                                                                                       \
    "#3  <signal handler called>\n"                                                                          \
    "#4  0x000055ef762341d3 in app::run(int) [clone .cold] ()\n"                                             \
    "\n"                                                                                                     \
    "Thread 1 (Thread 0x7f61 (LWP 11)):\n"                                                                   \
    "#0  0x000055ef762342e1 in main () at /home/someone/main.c:37\n"

#define GDB_FRAMES                                                                                           \
    "[2 12 worker]\n#0 futex_wait on pool @../sysdeps/nptl/futex-internal.h:146\n"                           \
    "#1 ? in /lib/x86_64-linux-gnu/libc.so.6\n#2 app::Pool<int>::grow @src/pool.h:690\n#3 signal\n"          \
    "#4 app::run(int) [clone .cold]\n[1 11 -]\n#0 main @/home/someone/main.c:37\n"

#define NO_FRAMES                                                                                            \
    "report.txt has no stack frames; a backtrace is the output of gdb's 'thread apply all bt', of eu-stack " \
    "or of pstack"

static const Row rows[] = {
    {"all threads of gdb", GDB, GDB_FRAMES},
    {"a plain bt",
     "(gdb) bt\n#0  f ()\n#1  <function called from gdb>\n#2  g (c=40 '(') at my file.c:3\n(gdb) quit",
     "[- 0 -]\n#0 f\n#1 debugger\n#2 g @my file.c:3\n"},
    {"operators and lambdas",
     "#0  0x1 in operator() (__closure=0x0) at a.cc:16\n#1  0x2 in main::{lambda()#1}::_FUN() ()\n"
     "#2  0x3 in (anonymous namespace)::operator<< (a=..., f=0x4 <g(int)>) at a.cc:2\n",
     "[- 0 -]\n#0 operator() @a.cc:16\n#1 main::{lambda()#1}::_FUN()\n"
     "#2 (anonymous namespace)::operator<< on g(int) @a.cc:2\n"},
    {"bt full",
     "#0  0x1 in f (n=1) at a.c:3\n        text = 0x2 \"#7  0x9 in g () at b.c:1\"\n        at = 3\n"
     "#1  0x2 in ?? ()\nNo symbol table info available.\n#2  0x3 in main () at a.c:9\nNo locals.\n",
     "[- 0 -]\n#0 f @a.c:3\n#1 ?\n#2 main @a.c:9\n"},
    {"gdb's own wrapping, and its pager",
     "#0  0x1 in f (a=1, \n    b=2)\n--Type <RET> for more, q to quit, c to continue without paging--c\n    "
     "at a.c:3\n"
     "---Type <return> to continue, or q <return> to quit---#1  0x2 in g\n    (n=1) at a.c:5\n#2  0x3 in "
     "h(int)\n"
     "    ()\n   from /lib/libx.so\n",
     "[- 0 -]\n#0 f @a.c:3\n#1 g @a.c:5\n#2 h(int) in /lib/libx.so\n"},
    {"colours", "#0  \x1b[34m0x1\x1b[m in \x1b[33mf\x1b[m (\x1b[36mn\x1b[m=1) at ^[[32ma.c^[[m:3\n",
     "[- 0 -]\n#0 f @a.c:3\n"},
    {"a web page", "#0&nbsp; 0x1 in\xc2\xa0P&lt;int&gt;::f (n=1) at a.c:3\n",
     "[- 0 -]\n#0 P<int>::f @a.c:3\n"},
    {"inline code and a list", "- `#0  0x1 in f () at a.c:3`\n- `#1  g () at a.c:4`\n",
     "[- 0 -]\n#0 f @a.c:3\n#1 g @a.c:4\n"},
    {"a frame that was cut off", "#0  0x1 in f (a=1, b=0x7ff\n#1  0x2 in g () at a.c:4\n",
     "[- 0 -]\n#0 f\n#1 g @a.c:4\n"},
    {"prose after a frame with no place", "#0  0x1 in main ()\nfrom what I see, it hangs\nat 10:30\n",
     "[- 0 -]\n#0 main\n"},
    {"two stacks with no headings", "#0  f ()\n#1  g ()\nand the other:\n#0  h ()\n",
     "[- 0 -]\n#0 f\n#1 g\n[- 0 -]\n#0 h\n"},
    {"a session that repeats itself",
     "#0  0x1 in f ()\n(gdb) bt\n#0  0x1 in f ()\n#1  0x2 in g ()\n(gdb) thread apply all bt 1\nThread 1 "
     "(process 7):\n"
     "#0  0x1 in f ()\nThread 1 (process 7):\n#0  0x1 in f ()\n#1  0x2 in g ()\n(gdb) up\n#1  0x2 in g ()\n",
     "[1 7 -]\n#0 f\n#1 g\n"},
    {"two processes",
     "Thread 1 (LWP 7):\n#0  f ()\nThread 1 (LWP 8):\n#0  f ()\nThread 2.1 (LWP 9):\n#0  g ()\n",
     "[1 7 -]\n#0 f\n[1 8 -]\n#0 f\n[2.1 9 -]\n#0 g\n"},
    {"eu-stack",
     "PID 7 - process\nTID 7:\n#0  0x00007f01 __lll_lock_wait\n#1  0x00007f02\n#2  0x00005503 "
     "Pool::grow(int) const\n"
     "TID 8:\n#0  0x00005504 _ZN4Pool4growEi\n#1  0x00005505 - 1 init\neu-stack: dwfl_thread_getframes tid "
     "8: no match\n",
     "[7 7 -]\n#0 __lll_lock_wait\n#1 ?\n#2 Pool::grow(int) const\n[8 8 -]\n#0 _ZN4Pool4growEi\n#1 init\n"},
    {"eu-stack with sources, modules and build ids",
     "TID 7:\n#0  0x00007f01 operator-(A, A) - /opt/my app/libx.so\n    /src/my dir/a.cc:12:7\n#1  "
     "0x00007f02 - /lib/libc.so.6\n"
     "#2  0x00005503 main\n    [0123abcd]@0x5500+0x3\n    a.c:3\n#3  0x00005504\n    b.c:4:1\n",
     "[7 7 -]\n#0 operator-(A, A) @/src/my dir/a.cc:12 in /opt/my app/libx.so\n#1 ? in /lib/libc.so.6\n#2 "
     "main @a.c:3\n"
     "#3 ? @b.c:4\n"},
    {"eu-stack with a library and a relative source", "TID 7:\n#0  0x00007f01 f - /lib/x.so\n    a.cc:12:7\n",
     "[7 7 -]\n#0 f @a.cc:12 in /lib/x.so\n"},
    {"gstack",
     "#0  0x00007f01 in pthread_mutex_lock () from /lib64/libpthread.so.0\n#1  0x00400512 in Pool::~Pool() "
     "()\n",
     "[- 0 -]\n#0 pthread_mutex_lock in /lib64/libpthread.so.0\n#1 Pool::~Pool()\n"},
    {"Debian's pstack",
     "7: ./app\n----- Thread 7 -----\n0x7f01: ???? (1, 7ffe, 0) + 20\n0x400512: grow + 0x1c (0, "
     "1)\n0x400600: main\n",
     "[7 7 -]\n#0 ?\n#1 grow\n#2 main\n"},
    {"systemd's journal",
     "Stack trace of thread 7:\n#0  0x00007f01 n/a (libc.so.6 + 0x85d)\n#1  0x00005502 _Z1fv (app + 0x12)\n",
     "[7 7 -]\n#0 ? in libc.so.6\n#1 _Z1fv in app\n"},
    {"a sanitizer", "    #0 0x4f in Pool::grow(int) /src/pool.cc:12:3\n    #1 0x5f in main (/opt/app+0x12)\n",
     "[- 0 -]\n#0 Pool::grow(int) @/src/pool.cc:12\n#1 main\n"},
    {"nothing", "", NO_FRAMES},
    {"prose",
     "As in #12 (which is closed), see #3 for more.\n#1 priority (really)\nThread 1 (LWP 7):\n#4 and then "
     "f()\n#5 I call exit()\n",
     NO_FRAMES},
    {"source code", "#include <a.h>\n#1 \"a.c\"\n0x601040: 0x00000002\n", NO_FRAMES},
};

static void check_row(void **state)
{
    const Row *row = *state;
    g_autofree char *frames = read_text(row->text);
    assert_string_equal(frames, row->frames);
}

static void assert_reads_as_gdb(const char *data, gsize size)
{
    g_autofree char *frames = read_bytes(data, size);
    g_autoptr(GString) read = g_string_new(frames);
    g_autoptr(GString) wanted = g_string_new(GDB_FRAMES);
    g_string_replace(read, " ", "", 0); /* a blank at which a line was broken may be lost */
    g_string_replace(wanted, " ", "", 0);
    if (!g_string_equal(read, wanted))
        fail_msg("%s\ngives\n%s", data, frames);
}

static void add_margin(GString *text, const char *margin)
{
    g_autofree char *start = g_strconcat("\n", margin, NULL);
    g_string_replace(g_string_prepend_c(text, '\n'), "\n", start, 0);
}

/* As a terminal does, or with `at_blanks` as mail does. */
static GString *wrapped(guint width, bool at_blanks)
{
    GString *out = g_string_new(NULL);
    g_auto(GStrv) lines = g_strsplit(GDB, "\n", -1);
    for (char **line = lines; *line; line++) {
        const char *rest = *line;
        while (strlen(rest) > width && **line == '#') {
            const char *blank = at_blanks ? g_strrstr_len(rest, width, " ") : NULL;
            g_string_append_printf(out, "%.*s\n", blank ? (int)(blank - rest) : (int)width, rest);
            rest = blank ? blank + 1 : rest + width;
        }
        g_string_append_printf(out, "%s\n", rest);
    }
    return out;
}

TEST(a_line_may_be_wrapped_anywhere_behind_any_margin)
{
    static const char *const margins[] = {
        "", "    ", "> > ", "\t", "Jan  1 05:08:55 host app[7]: ", "[job #4 of 9] ", "#8 12.3 "};
    for (guint width = 48; width < 110; width++)
        for (gsize i = 0; i < 2 * G_N_ELEMENTS(margins); i++) {
            g_autoptr(GString) text = wrapped(width, i % 2);
            add_margin(text, margins[i / 2]);
            assert_reads_as_gdb(text->str, text->len);
        }
}

TEST(any_encoding_and_line_end_will_do)
{
    g_autoptr(GString) text = g_string_new("\xef\xbb\xbfIt h\xe4ngs:\n```\n" GDB "```\n");
    g_string_replace(text, "\n", "\r\n", 0);
    g_string_replace(text, "#3", "\xff#3", 0);
    assert_reads_as_gdb(text->str, text->len);
    g_string_insert_c(text, 5, '\0');
    assert_reads_as_gdb(text->str, text->len);
    gsize size = 0;
    g_autofree char *wide = g_convert(GDB, -1, "UTF-16", "UTF-8", NULL, &size, NULL);
    assert_reads_as_gdb(wide, size);
}

TEST(input_past_a_limit_is_refused)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *large = g_malloc0(BACKTRACE_MAX_BYTES + 1);
    assert_null(backtrace_parse(large, BACKTRACE_MAX_BYTES + 1, "core", &error));
    assert_fails_with(&error, "core is larger than 32 MiB");
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i <= BACKTRACE_MAX_FRAMES; i++)
        g_string_append_printf(text, "#%u 0x1 f\n", i);
    assert_null(backtrace_parse(text->str, text->len, "deep", &error));
    assert_fails_with(&error, "deep has more than 200000 frames");
    g_string_truncate(text, 0);
    for (guint i = 0; i <= BACKTRACE_MAX_THREADS; i++)
        g_string_append_printf(text, "TID %u:\n#0 0x1 f\n", i);
    assert_null(backtrace_parse(text->str, text->len, "wide", &error));
    assert_fails_with(&error, "or 10000 threads");
    assert_null(backtrace_read("/", &error));
    assert_fails_with(&error, "cannot read /: Is a directory");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_line_may_be_wrapped_anywhere_behind_any_margin),
        cmocka_unit_test(any_encoding_and_line_end_will_do),
        cmocka_unit_test(input_past_a_limit_is_refused),
    };
    return RUN_ROWS(rows, check_row) + cmocka_run_group_tests(tests, NULL, NULL);
}
