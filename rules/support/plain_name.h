/* A function's name as a debugger prints it, reduced to the form that symbols have. */
#pragma once

/* The qualified name in `text`, without return type, parameters, qualifiers, template arguments, ABI tags,
 * anonymous and well-known inline namespaces, or the ending of a clone. A mangled name is demangled, and a
 * lambda becomes "(lambda)". A symbol's name gives one that compares equal to a debugger's for it. The caller
 * frees the result. */
char *plain_name(const char *text);
