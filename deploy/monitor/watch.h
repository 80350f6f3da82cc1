// `hmp stats --watch`.
#pragma once

#include "deploy/monitor/client.h"

// Follows the run until it ends, or the user leaves: as a view that fills the terminal, else as a
// line of JSON or of text for each answer. Fails if the run turns out to be cut short or damaged.
bool hmp_watch(const hmp_target *target, bool as_json, hmp_error *error);
