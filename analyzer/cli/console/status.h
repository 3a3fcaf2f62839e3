/* The exit status of the process. */
#pragma once

typedef enum { STATUS_OK = 0, STATUS_FINDINGS = 1, STATUS_ERROR = 2 } Status;
