/* Declares the function of each rule. A new rule is one file, one line in table.h, its cases and its page. */
#pragma once

#include "rules/support/rule.h"

#define RULE(id, function, level, on_by_default, summary) void function(Reporter *reporter);
#include "rules/table.h"
#undef RULE
