#include <signal.h>
#include <stdlib.h>

#include "deploy/local/child.h"
#include "deploy/local/launch.h"
#include "deploy/monitor/client.h"
#include "deploy/monitor/progress.h"

enum { LEARNER, REPLAY, EVALUATOR, FIRST_ACTOR, MOST_CHILDREN = FIRST_ACTOR + HMP_MAX_ACTORS };
enum { PORTS_TO_TRY = 100 };
// All in seconds.
static const double POLL_PERIOD = 0.2;  // between requests for stats
static const double LATE = 3;           // for their answer
static const double GRACE = 25;         // for the learner to save

typedef struct {
  const hmp_launch *launch;
  hmp_address learner, replay_listen;
  hmp_path replay_folder, key;
  const char *arguments[FIRST_ACTOR + 1][12];
  hmp_child children[MOST_CHILDREN];
  int wanted;  // children before this one should run

  hmp_socket *stats;
  hmp_progress progress;
  double achieved;  // the most steps and updates so far
  double asked, answered;
} supervisor;

// Actors hear of the replay's port from the learner, so any will do. The next is the easiest to
// open in a firewall.
static bool find_replay_port(supervisor *s, hmp_error *error) {
  const hmp_address *listen = &s->launch->record.listen;
  for (int i = 1; i <= PORTS_TO_TRY; i++) {
    s->replay_listen = hmp_address_with_port(listen, (hmp_address_port(listen) + i) % 65536);
    if (hmp_address_probe(&s->replay_listen, error)) return true;
  }
  return false;
}

static void describe_children(supervisor *s) {
  const hmp_launch *launch = s->launch;
  s->learner = hmp_socket_in(launch->sockets, "learner");
  s->replay_folder = hmp_path_in(launch->folder, HMP_REPLAY_FOLDER);
  s->key = hmp_run_key_path(launch->folder, HMP_OWNER);
  const typeof(s->arguments) arguments = {
      [LEARNER] = {"learn", "--sockets", launch->sockets, "--", launch->folder},
      [REPLAY] = {"replay", "--join", s->learner.text, "--out", s->replay_folder.text,
                  *s->replay_listen.text ? "--listen" : NULL, s->replay_listen.text, "--key",
                  s->key.text},
      [EVALUATOR] = {"evaluate", "--join", s->learner.text},
      [FIRST_ACTOR] = {"actor", "--join", s->learner.text}};
  memcpy((void *)s->arguments, (const void *)arguments, sizeof arguments);
  static const char *const NAMES[] = {"learner", "replay", "evaluator"};
  for (int i = 0; i < MOST_CHILDREN; i++) {
    hmp_child *child = &s->children[i];
    child->arguments = s->arguments[HMP_MIN(i, FIRST_ACTOR)];
    child->folder = launch->folder;
    child->notices = true;
    if (i < FIRST_ACTOR)
      snprintf(child->name, sizeof child->name, "%s", NAMES[i]);
    else
      snprintf(child->name, sizeof child->name, "actor-%d", i - FIRST_ACTOR);
  }
  // It may still be saving after this process has been killed.
  s->children[LEARNER].lock = launch->lock;
}

static void scale(supervisor *s, int actors) {
  const int wanted = FIRST_ACTOR + HMP_MIN(HMP_MAX(actors, 0), HMP_MAX_ACTORS);
  if (wanted == s->wanted) return;
  hmp_notice("Scaling from %d to %d actors on this machine", s->wanted - FIRST_ACTOR, actors);
  for (int i = wanted; i < HMP_MIN(s->wanted, MOST_CHILDREN); i++) {
    hmp_child_signal(&s->children[i], SIGTERM);
    hmp_child_signal(&s->children[i], SIGCONT);
    s->children[i].started = s->children[i].strikes = 0;  // so that its end is no death
  }
  s->wanted = wanted;
}

static void follow_stats(supervisor *s) {
  const double now = hmp_now();
  for (json_t *stats; (stats = hmp_receive_answer(s->stats)); json_decref(stats)) {
    hmp_progress_show(&s->progress, stats);
    s->answered = now;
    s->achieved = fmax(s->achieved, json_number_value(json_object_get(stats, "env_steps")) +
                                        json_number_value(json_object_get(stats, "updates")));
    const json_t *actors = json_object_get(stats, "scaled_to");
    if (json_is_integer(actors)) scale(s, (int)json_integer_value(actors));
  }
  const double silence = now - fmax(s->answered, s->children[LEARNER].started);
  if (silence > LATE) hmp_progress_miss_learner(&s->progress, silence);
  if (now < s->asked + (s->answered >= s->asked ? POLL_PERIOD : LATE / 3)) return;
  hmp_send_text(s->stats, NULL, "stats");
  s->asked = now;
}

static bool has_ended(const hmp_child *learner) {
  return learner->started > 0 && !learner->running && !learner->signal &&
         learner->status == HMP_EXIT_DONE;
}

// Returns the child that cannot be kept running, or NULL.
static const hmp_child *watch(supervisor *s, hmp_error *error) {
  hmp_node *node = s->launch->node;
  // A scheduler may signal every process at once, and then a role's death is no failure.
  while (!has_ended(&s->children[LEARNER]) &&
         (hmp_node_signals(node) == 0 || s->children[LEARNER].started == 0)) {
    for (int i = 0; i < s->wanted; i++)
      if ((i != REPLAY || s->launch->record.own_replay) &&
          !hmp_child_revive(&s->children[i], node, s->achieved, error))
        return &s->children[i];
    follow_stats(s);
    hmp_node_wait(node, POLL_PERIOD / 2);
  }
  return NULL;
}

// Only the learner has anything to save. A second signal, or a frozen learner, cuts that short.
static void end_all(supervisor *s, bool pause) {
  hmp_node *node = s->launch->node;
  hmp_child *learner = &s->children[LEARNER];
  const double deadline = hmp_now() + GRACE;
  const double impatience = hmp_now() + 1;  // `timeout` and others signal twice at once
  bool asked = false;
  for (int signals = 0; learner->running; hmp_node_wait(node, POLL_PERIOD / 4)) {
    follow_stats(s);
    if (hmp_now() < impatience) signals = hmp_node_signals(node);
    // Until it has answered, the learner may not be catching signals yet.
    if (!asked && s->answered > learner->started) {
      hmp_child_signal(learner, pause ? SIGTERM : SIGINT);
      hmp_child_signal(learner, SIGCONT);
      asked = true;
    }
    if (hmp_now() > deadline || hmp_node_signals(node) > signals)
      hmp_child_signal(learner, SIGKILL);
  }
  hmp_children_end(s->children, MOST_CHILDREN, node);
}

static int supervise(supervisor *s, hmp_error *error) {
  const hmp_launch *launch = s->launch;
  if (*launch->record.listen.text && launch->record.own_replay && !find_replay_port(s, error))
    return HMP_EXIT_BAD_INPUT;
  describe_children(s);
  s->stats = hmp_node_connect(launch->node, &s->learner, NULL, error);
  if (!s->stats) return HMP_EXIT_FAILED;
  const hmp_child *failed = watch(s, error);
  const int failure =
      failed && failed->status == HMP_EXIT_BAD_INPUT ? HMP_EXIT_BAD_INPUT : HMP_EXIT_FAILED;
  const bool preempted = hmp_launch_is_preempted(launch);
  end_all(s, failed || preempted);
  hmp_progress_end(&s->progress);
  if (failed) return failure;
  const hmp_child *learner = &s->children[LEARNER];
  if (has_ended(learner)) return HMP_EXIT_DONE;
  if (learner->status == HMP_EXIT_PAUSED) return preempted ? HMP_EXIT_PAUSED : HMP_EXIT_DONE;
  hmp_child_explain(learner, error);
  return HMP_EXIT_FAILED;
}

int hmp_supervise(const hmp_launch *launch, hmp_error *error) {
  supervisor *s = HMP_NEW(supervisor, 1);
  s->launch = launch;
  s->wanted = FIRST_ACTOR + hmp_config_actors(launch->config);
  s->progress = hmp_progress_start(launch->config);
  const int status = supervise(s, error);
  free(s);
  return status;
}
