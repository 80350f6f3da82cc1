#include <signal.h>
#include <stdlib.h>

#include "deploy/local/child.h"
#include "deploy/monitor/progress.h"
#include "deploy/monitor/stats_client.h"

enum { LEARNER, REPLAY, EVALUATOR, FIRST_ACTOR };
static const double POLL_PERIOD = 0.2;   // seconds between requests for stats
static const double GRACE_SECONDS = 20;  // for the learner to write its results

typedef struct {
  const hmp_launch *launch;
  hmp_child *children;
  int count;
  hmp_socket *stats;
  hmp_progress progress;
  bool awaiting_stats, learner_answered;
  double next_poll;
} supervisor;

static bool start_all(supervisor *s, hmp_error *error) {
  static const char *const roles[] = {"learner", "replay", "evaluator", "actor"};
  // Each role would start a pool of BLAS threads, only to stop it again.
  setenv("OPENBLAS_NUM_THREADS", "1", false);
  for (int i = 0; i < s->count; i++)
    if (!hmp_child_start(&s->children[i], s->launch, roles[HMP_MIN(i, FIRST_ACTOR)],
                         i - FIRST_ACTOR, error))
      return false;
  return true;
}

static void show_progress(supervisor *s) {
  json_t *stats = hmp_stats_receive(s->stats);
  if (stats) {
    hmp_progress_show(&s->progress, stats);
    json_decref(stats);
    s->awaiting_stats = false;
    s->learner_answered = true;
  }
  if (s->awaiting_stats || hmp_now() < s->next_poll) return;
  hmp_stats_request(s->stats);
  s->awaiting_stats = true;
  s->next_poll = hmp_now() + POLL_PERIOD;
}

// The learner's failure comes first, as it may be the cause of others.
static const hmp_child *first_failure(const supervisor *s) {
  for (const hmp_child *child = s->children; child < s->children + s->count; child++)
    if (!child->running && (child->status != 0 || child->signal != 0)) return child;
  return NULL;
}

// Only the learner has anything to save. A second signal, or a frozen learner, cuts that short.
static void end_all(supervisor *s) {
  hmp_node *node = s->launch->node;
  hmp_child *learner = &s->children[LEARNER];
  for (int i = LEARNER + 1; i < s->count; i++) hmp_child_signal(&s->children[i], SIGKILL);
  const double deadline = hmp_now() + GRACE_SECONDS;
  const double impatience = hmp_now() + 1;  // `timeout` and others signal twice at once
  bool asked = false;
  for (int signals = 0; learner->running; hmp_node_wait(node, POLL_PERIOD / 4)) {
    show_progress(s);
    if (hmp_now() < impatience) signals = hmp_node_signals(node);
    // Until it has answered, the learner may not be catching signals yet.
    if (!asked && s->learner_answered) hmp_child_signal(learner, SIGTERM);
    asked = s->learner_answered;
    if (hmp_now() > deadline || hmp_node_signals(node) > signals)
      hmp_child_signal(learner, SIGKILL);
  }
  for (int i = 0; i < s->count; i++) {
    while (s->children[i].running) {
      json_decref(hmp_stats_receive(s->stats));
      hmp_node_wait(node, POLL_PERIOD);
    }
  }
  hmp_node_wait(node, 0);  // lets the loop close their handles
}

bool hmp_supervise(const hmp_launch *launch, hmp_error *error) {
  supervisor s = {.launch = launch,
                  .count = FIRST_ACTOR + hmp_config_actors(launch->config),
                  .stats = hmp_node_connect(launch->node, HMP_CHANNEL_STATS, error),
                  .progress = hmp_progress_start(launch->config)};
  if (!s.stats) return false;
  s.children = HMP_NEW(hmp_child, s.count);
  const hmp_child *learner = &s.children[LEARNER];
  bool ok = start_all(&s, error);
  while (ok && learner->running && !first_failure(&s) && hmp_node_signals(launch->node) == 0) {
    show_progress(&s);
    hmp_node_wait(launch->node, POLL_PERIOD);
  }
  // A scheduler may signal every process at once, and then a role's death is no failure.
  const hmp_child *failed = hmp_node_signals(launch->node) == 0 ? first_failure(&s) : NULL;
  end_all(&s);
  hmp_progress_end(&s.progress);
  if (!failed && (learner->status != 0 || learner->signal != 0)) failed = learner;
  if (ok && failed) hmp_child_explain(failed, launch->folder, error);
  ok = ok && !failed;
  free(s.children);
  return ok;
}
