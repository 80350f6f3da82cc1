#include "deploy/monitor/stats_client.h"

#include <stdlib.h>
#include <unistd.h>

#include "common/run_folder.h"

enum { PATIENCE_SECONDS = 10 };
static const double POLL_PERIOD = 0.05;

void hmp_stats_request(hmp_socket *socket) {
  hmp_send_text(socket, "stats");
}

json_t *hmp_stats_receive(hmp_socket *socket) {
  size_t size = 0;
  const char *text = hmp_receive_text(socket, &size);
  return text ? json_loadb(text, size, 0, NULL) : NULL;
}

json_t *hmp_stats_of_ended_run(const char *folder, hmp_error *error) {
  char *path = hmp_format("%s/" HMP_STATS_FILE, folder);
  json_error_t cause;
  json_t *stats = json_load_file(path, 0, &cause);
  if (!stats)
    hmp_error_set(error, "the run in '%s' is not live, and left no stats: %s", folder, cause.text);
  free(path);
  return stats;
}

// Returns NULL at the deadline, or as soon as the run is no longer live.
static json_t *ask(const char *folder, const char *sockets, double deadline, hmp_error *error) {
  hmp_node *node = hmp_node_new(sockets);
  hmp_socket *socket = hmp_node_connect(node, HMP_CHANNEL_STATS, error);
  json_t *stats = NULL;
  if (socket) hmp_stats_request(socket);
  while (socket && !stats && hmp_now() < deadline && hmp_run_folder_is_live(folder)) {
    hmp_node_wait(node, POLL_PERIOD);
    stats = hmp_stats_receive(socket);
  }
  hmp_node_free(node);
  return stats;
}

json_t *hmp_stats_of_run(const char *folder, hmp_error *error) {
  char *link = hmp_format("%s/" HMP_SOCKETS_LINK, folder);
  json_t *stats = NULL;
  const double deadline = hmp_now() + PATIENCE_SECONDS;
  while (!stats && hmp_now() < deadline && hmp_run_folder_is_live(folder)) {
    char *sockets = realpath(link, NULL);  // absent while the run starts or ends
    if (sockets) stats = ask(folder, sockets, deadline, error);
    if (!stats) usleep((useconds_t)(1e6 * POLL_PERIOD));
    free(sockets);
  }
  free(link);
  if (stats) return stats;
  if (!hmp_run_folder_is_live(folder)) return hmp_stats_of_ended_run(folder, error);
  hmp_error_set(
      error, "the run in '%s' did not answer in %d seconds; is it frozen, or on another machine?",
      folder, PATIENCE_SECONDS);
  return NULL;
}
