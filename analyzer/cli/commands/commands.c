#include "analyzer/cli/commands/commands.h"

#include "analyzer/cli/console/output.h"
#include "db/base/error.h"

/* In the order of the help. */
static const Command *const commands[] = {
    &check_command,    &report_command,
    &baseline_command, &why_command,
    &handlers_command, &query_command,
    &path_command,     &confirm_command,
    &explain_command,  &hook_command,
    &index_command,    &merge_command,
    &dump_command,     NULL,
};

static const Command *find_command(const char *name, GError **error)
{
    for (const Command *const *command = commands; *command; command++)
        if (g_str_equal((*command)->name, name))
            return *command;
    (void)FAIL(error, "unknown command '%s'; `exitlint --help` lists the commands", name);
    return NULL;
}

static void describe_program(GString *out)
{
    g_string_append(out, "Usage: exitlint COMMAND [OPTION...]\n\n"
                         "Finds deadlocks and crashes on the locking and exit paths of C and C++ code.\n\n"
                         "Commands:\n");
    for (const Command *const *command = commands; *command; command++)
        g_string_append_printf(out, "  %-10s %s\n", (*command)->name, (*command)->summary);
    g_string_append(out,
                    "\nOptions:\n"
                    "  -h, --help     show this help; after a command, show that command's\n"
                    "      --version  show the version\n\n"
                    "Examples:\n"
                    "  exitlint check -p build\n"
                    "  exitlint check pool.c log.c -- -Iinclude\n\n"
                    "Status: 0 nothing at the failing level, 1 findings, 2 the job could not be done.\n");
}

static void describe_command(const Command *command, GString *out)
{
    g_string_append_printf(out, "Usage: exitlint %s [OPTION...] %s\n\n%c%s.\n", command->name,
                           command->arguments, g_ascii_toupper(command->summary[0]), command->summary + 1);
    if (command->details)
        g_string_append_printf(out, "\n%s", command->details);
    g_string_append(out, "\nOptions:\n");
    options_describe(command->option_groups, command->formats, out);
    g_string_append_printf(out, "\nExamples:\n%s", command->examples);
}

/* `command` is NULL for the program's own help. */
static Status show_help(const Command *command, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    if (command)
        describe_command(command, text);
    else
        describe_program(text);
    return output_write(NULL, text, error) ? STATUS_OK : STATUS_ERROR;
}

static Status show_version(GError **error)
{
    g_autoptr(GString) text = g_string_new("exitlint " EXITLINT_VERSION "\n");
    return output_write(NULL, text, error) ? STATUS_OK : STATUS_ERROR;
}

static Status run_command(const Command *command, const char *const *words, GError **error)
{
    g_autoptr(GError) misuse = NULL;
    g_autoptr(Options) options = options_parse(words, command->option_groups, &misuse);
    if (!options || (command->formats && !options_choose_format(options, command->formats, &misuse))) {
        (void)FAIL(error, "%s; see `exitlint %s --help`", misuse->message, command->name);
        return STATUS_ERROR;
    }
    return options->help ? show_help(command, error) : command->run(options, error);
}

static Status dispatch(const char *const *words, GError **error)
{
    if (!words[0]) {
        (void)FAIL(error, "no command; try `exitlint check`, or `exitlint --help` for the others");
        return STATUS_ERROR;
    }
    if (g_str_equal(words[0], "--version"))
        return show_version(error);
    bool is_help = g_strv_contains((const char *const[]){"help", "--help", "-h", NULL}, words[0]);
    if (is_help && !words[1])
        return show_help(NULL, error);
    const Command *command = find_command(words[is_help], error);
    if (!command)
        return STATUS_ERROR;
    return is_help ? show_help(command, error) : run_command(command, words + 1, error);
}

Status commands_run(const char *const *words)
{
    g_autoptr(GError) error = NULL;
    Status status = dispatch(words, &error);
    if (error)
        output_message("error: %s", error->message);
    return status;
}
