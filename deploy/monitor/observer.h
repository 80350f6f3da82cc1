// Follows one run, by its socket while it is live and by its folder if there is one, and describes
// it for the terminal view, the dashboard and the report.
#pragma once

#include "deploy/monitor/client.h"

typedef struct {
  uint64_t stamp;  // of the file that it was read from
  json_t *value, *problems;
} hmp_cached;

// Start it zeroed, with the target set.
typedef struct {
  hmp_target target;
  hmp_socket *socket;
  double asked, answered, dialled;
  json_t *stats;  // the last answer
  hmp_cached settings, ending, evaluations, history;
  double best_return;
} hmp_observer;

// One for each name, which is a folder or HOST:PORT.
hmp_observer *hmp_observers_new(char **names, int count, const char *key_path, hmp_error *error);
void hmp_observers_free(hmp_observer *observers, int count);

// Asks a live run for its stats about once a second, and never waits. Returns whether any came.
bool hmp_observer_poll(hmp_observer *observer, hmp_node *node);

// Polls them all until each live one has answered, for a moment at most.
void hmp_observers_settle(hmp_observer *observers, int count, hmp_node *node);

// An object with
//   name, state: live, ended, unreachable, cut short or damaged
//   problems: messages about its files
//   settings: each as text, and components: their names
//   stats: the latest, or null
//   evaluations, and if asked for, the history of its metrics: tables of table.h
//   best_return
json_t *hmp_observer_describe(hmp_observer *observer, bool with_history);
