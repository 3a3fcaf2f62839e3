/* What surrounds an #include, judged from the text before it alone. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum {
    CONTEXT_BARE,   /* only comments and harmless directives precede it */
    CONTEXT_TOP,    /* whole declarations or an #undef do, and it is at file scope */
    CONTEXT_NESTED, /* it is in a declaration, a namespace or extern "C", or under a pushed #pragma */
} IncludeContext;

/* `text` ends somewhere within the directive. */
IncludeContext context_after(const char *text, gsize size);
