// The one web page of the dashboard and the report, whole in itself.
#pragma once

#include <jansson.h>

// It takes over `runs`, a list of what hmp_observer_describe gives. A dashboard's page goes on to
// ask its server for newer ones. Release the result with free().
char *hmp_page(json_t *runs, bool dashboard);
