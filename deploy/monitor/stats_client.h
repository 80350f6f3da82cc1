// Reading a run's stats. Release each result with json_decref().
#pragma once

#include <jansson.h>

#include "common/net/node.h"

// On a client of the stats channel, one request at a time. NULL until the answer is in.
void hmp_stats_request(hmp_socket *socket);
json_t *hmp_stats_receive(hmp_socket *socket);

// From the socket if the run is live, else what it wrote when it ended.
json_t *hmp_stats_of_run(const char *folder, hmp_error *error);
json_t *hmp_stats_of_ended_run(const char *folder, hmp_error *error);
