// Meta-World v3: a Sawyer arm at a table, with observable goals and the rewards named "v2".
#pragma once

#include "actor/tasks/definition.h"

extern const hmp_suite hmp_metaworld;
