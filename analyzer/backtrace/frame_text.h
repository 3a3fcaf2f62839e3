/* One frame, as the text after its "#3". */
#pragma once

#include "db/hang/backtrace.h"

/* NULL if the text is no whole frame. The caller frees the result, and sets its number. */
StackFrame *frame_text_parse(const char *text);

/* Whether the next line goes on with a frame that is whole already, as its place does. */
bool frame_text_goes_on(const StackFrame *frame, const char *text, const char *line);

/* Appends the next line of a frame. */
void frame_text_join(GString *text, const char *line);
