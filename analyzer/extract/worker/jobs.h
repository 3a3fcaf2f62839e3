/* The three things that a worker does. */
#pragma once

#include "analyzer/extract/worker/parse.h"

/* Returns the encoded reply. */
GByteArray *job_run(Session *session, const Request *request);
