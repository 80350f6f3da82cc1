// The one web page of the dashboard, the report and a sweep's results, whole in itself.
#pragma once

#include <jansson.h>

// `view` is the function of web/ that draws `data`, an object which this takes over. startDashboard
// and showReport read its `runs`, a list of what hmp_observer_describe gives. Release the result
// with free().
char *hmp_page(json_t *data, const char *view);
