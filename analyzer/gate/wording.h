/* The source text at a place, in forms that outlast an edit. The caller frees each. None has blanks or
 * comments. */
#pragma once

#include "analyzer/git/checkout.h"

char *wording_of_line(Checkout *text, const Location *at);

/* That of the line with every name and number alike. */
char *wording_of_shape(Checkout *text, const Location *at);

/* From the place up to the first bracket: what is called there. */
char *wording_of_callee(Checkout *text, const Location *at);

/* That of the line, and of the line of code on either side of it. */
char *wording_of_passage(Checkout *text, const Location *at);
