/* The facts of a source that is given as text. */
#pragma once

#include "analyzer/extract/extract.h"

/* The name's extension picks the language. The text must parse without a diagnostic, and include nothing. */
Extraction *extract_source(const char *name, const char *text);

/* The same with one more flag, and the text may have errors. "-D_OPENMP" also turns OpenMP on. */
Extraction *extract_source_with(const char *name, const char *text, const char *flag);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Extraction, extraction_free)
