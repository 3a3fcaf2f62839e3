/* The program or library that an object file is for, as far as its path tells. */
#pragma once

/* `object` is the compiler's output as the command spells it, and may be NULL. `folder` is the stored path of
 * the command's directory. Returns a name to free with g_free, or NULL:
 *
 *     src/CMakeFiles/app.dir/main.c.o    app              CMake
 *     sub/libz.so.p/main.c.o             sub/libz.so      Meson
 *     .libs/libz_la-main.o               FOLDER/libz_la   Automake, for a target that has its own flags */
char *target_of_object(const char *object, const char *source, const char *folder);

/* The stored path that tells this target from another build's of the same name: the command's `directory`,
 * and for CMake what leads from there to CMakeFiles. Free it with g_free. */
char *target_home(const char *object, const char *directory, const char *root);
