/* A command line through the flag clean-up. Nothing may come out that writes a file or loads code. */
#include "analyzer/project/flags.h"
#include "analyzer/project/target.h"

#include <string.h>

static const char *const forbidden[] = {"-o",       "-M",          "-X",
                                        "-W",       "-B",          "@",
                                        "-save",    "-fplugin",    "-fpass-plugin",
                                        "-fmodule", "-ftime",      "-mllvm=",
                                        "--config", "--serialize", "-include"};

int LLVMFuzzerTestOneInput(const guint8 *data, gsize size)
{
    g_autofree char *line = g_strndup((const char *)data, size);
    /* Response files are looked for in this machine's folders, so none may have an absolute path or leave its
     * own. */
    bool names_a_file = strchr(line, '@') || strstr(line, "opt");
    char **words = split_words(names_a_file ? g_strdelimit(line, "/", '_') : line, NULL);
    if (!words)
        return 0;
    const char *file = words[0] ? words[g_strv_length(words) - 1] : "a.c";
    g_autoptr(GPtrArray) commands = compile_commands_new();
    g_ptr_array_add(commands, compile_command_new("/nonexistent", file, NULL, words));
    const FlagEdits edits = {0};
    g_autoptr(FileTree) tree = file_tree_new("/", NULL);
    g_autoptr(FlagCleaner) cleaner = flag_cleaner_new(&edits, tree);
    g_autoptr(Flags) flags = flags_clean(cleaner, commands->pdata[0]);
    for (guint i = 0; i < flags->arguments->len; i++) {
        const char *argument = flags->arguments->pdata[i];
        g_assert(argument[0] == '-');
        for (guint j = 0; j < G_N_ELEMENTS(forbidden); j++)
            g_assert(!g_str_has_prefix(argument, forbidden[j]));
    }
    flags_digest(flags, "/nonexistent");
    g_free(target_of_object(flags->output, file, ""));
    return 0;
}
