// The metrics in Prometheus's text format.
#pragma once

#include <jansson.h>

// Of a list of what hmp_observer_describe gives. Release the result with free().
char *hmp_prometheus_text(const json_t *runs);
