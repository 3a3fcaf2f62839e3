/* Whether the threads of a cycle lock the same objects, where the paths name them only by class and field. */
#pragma once

#include "rules/engine/contention/cycles.h"

/* 0 if each lock has one name. */
Evidence cycle_objects_evidence(const Cycle *cycle);
