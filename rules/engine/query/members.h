/* Members that only constructors set, and only to constants: a log message's severity, say. */
#pragma once

#include "rules/engine/query/engine.h"

/* False if an effect needs a member of `this` to have a value that no constructor call gives it. */
bool members_allow(const Effect *effect);
