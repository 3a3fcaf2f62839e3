#include "analyzer/project/language.h"

#include "db/base/paths.h"

#include <string.h>

/* Lists are words between spaces. */
static const struct {
    const char *text, *extensions, *flags;
} languages[] = {
    [LANGUAGE_C] = {"c", " c i ", " c cpp-output "},
    [LANGUAGE_CXX] = {"c++", " cc cpp cxx c++ cp C CC CPP CXX ii cppm ixx ",
                      " c++ c++-cpp-output c++-module "},
    [LANGUAGE_CUDA] = {"cuda", " cu ", " cuda cu "},
    [LANGUAGE_HIP] = {"hip", " hip ", " hip "},
    [LANGUAGE_HEADER] = {"a header is analysed through the sources that include it",
                         " h hh hpp hxx h++ H cuh ", ""},
    [LANGUAGE_ASSEMBLY] = {"assembly is not analysed", " s S sx asm ASM nasm ",
                           " assembler assembler-with-cpp "},
    [LANGUAGE_FORTRAN] = {"Fortran is not analysed",
                          " f F for FOR ftn FTN fpp FPP f77 F77 f90 F90 f95 F95 f03 F03 f08 F08 ",
                          " f77 f77-cpp-input f95 f95-cpp-input "},
    [LANGUAGE_OTHER] = {"it is not C, C++, CUDA or HIP", "", ""},
    [LANGUAGE_NONE] = {"", "", " c-header c++-header "},
};

static bool is_listed(const char *list, const char *word)
{
    g_autofree char *padded = g_strconcat(" ", word, " ", NULL);
    return !strchr(word, ' ') && strstr(list, padded);
}

Language language_of_file(const char *path)
{
    for (guint i = 0; i < G_N_ELEMENTS(languages); i++)
        if (is_listed(languages[i].extensions, path_extension(path)))
            return (Language)i;
    return LANGUAGE_OTHER;
}

Language language_of_flag(const char *value)
{
    for (guint i = 0; i < G_N_ELEMENTS(languages); i++)
        if (is_listed(languages[i].flags, value))
            return (Language)i;
    return LANGUAGE_OTHER;
}

const char *language_text(Language language)
{
    return languages[language].text;
}

char *language_standard(Language language, const char *value)
{
    bool is_c = language == LANGUAGE_C;
    if (is_c &&
        is_listed(" iso9899:1990 iso9899:199409 iso9899:1999 iso9899:2011 iso9899:2017 iso9899:2018 ", value))
        return g_strdup(value);
    if (is_c == (strstr(value, "++") != NULL))
        return NULL;
    const char *version = value + strcspn(value, "0123456789");
    const char *known =
        is_c ? " 89 90 9x 99 1x 11 17 18 2x 23 2y " : " 98 03 0x 11 1y 14 1z 17 2a 20 2b 23 2c 26 ";
    /* One that libclang does not know is newer than all that it does. */
    const char *newest = is_c ? "2y" : "26";
    return g_strconcat(value[0] == 'c' ? "c" : "gnu", is_c ? "" : "++",
                       is_listed(known, version) ? version : newest, NULL);
}
