#include <stdlib.h>

#include "actor/actor.h"
#include "actor/evaluator.h"
#include "common/net/join.h"
#include "common/policy/policy_file.h"
#include "common/run_folder.h"
#include "deploy/local/launch.h"
#include "deploy/monitor/progress.h"
#include "learner/serve.h"
#include "replay/replay.h"

static const double SERVICE_PERIOD = 0.05;  // seconds between looks at signals, stats and progress

typedef struct {
  hmp_run *run;
  hmp_replay *replay;
  hmp_evaluator *evaluator;
  hmp_actor **actors;
  int actor_count, turn;
} roles;

static bool make_roles(roles *r, const hmp_launch *launch, hmp_error *error) {
  r->actor_count = hmp_config_actors(launch->config);
  r->actors = HMP_NEW(hmp_actor *, r->actor_count);
  for (int i = 0; i < r->actor_count; i++) {
    r->actors[i] = hmp_actor_new(launch->config, launch->task, i, error);
    if (!r->actors[i]) return false;
  }
  r->replay = hmp_replay_new(launch->config, hmp_bundle_sizes(launch->task), error);
  r->evaluator =
      r->replay ? hmp_evaluator_new(launch->config, launch->task, NULL, NULL, error) : NULL;
  r->run = r->evaluator ? hmp_run_new(launch->config, launch->task, launch->folder, error) : NULL;
  return r->run != NULL;
}

static void free_roles(roles *r) {
  for (int i = 0; i < r->actor_count; i++) hmp_actor_free(r->actors[i]);
  free((void *)r->actors);
  hmp_replay_free(r->replay);
  hmp_evaluator_free(r->evaluator);
  hmp_run_free(r->run);
}

// The learner goes whenever the limiter lets it, and otherwise the actors take turns.
static void train_once(roles *r) {
  const Hmp__Sequences *sample = hmp_replay_sample(r->replay);
  if (!sample) {
    hmp_actor *actor = r->actors[r->turn];
    r->turn = (r->turn + 1) % r->actor_count;
    hmp_actor_load(actor, hmp_run_weights(r->run),
                   &(hmp_error){});  // the learner's are always sound
    hmp_replay_insert(r->replay, hmp_actor_collect(actor));
  }
  const Hmp__ReplayStatus status = hmp_replay_status(r->replay);
  hmp_run_take_samples(r->run, &status, sample);
}

static void step(roles *r) {
  if (hmp_run_phase(r->run) == HMP_TRAINING) train_once(r);
  const Hmp__Evaluation *evaluation = hmp_evaluator_consider(
      r->evaluator, hmp_run_weights(r->run), hmp_run_phase(r->run) == HMP_AWAITING_LAST_EVALUATION);
  if (evaluation) hmp_run_take_evaluation(r->run, evaluation);
  hmp_run_tick(r->run);
}

static void run_until_ended(roles *r, const hmp_launch *launch, hmp_socket *stats_socket) {
  hmp_progress progress = hmp_progress_start(launch->config);
  static const char *const names[] = {"learner", "replay", "evaluator", "actor"};
  for (int i = 0; i < HMP_LENGTH(names); i++) {
    const Hmp__Hello hello = hmp_hello(names[i]);
    hmp_run_add_process(r->run, &hello);
  }
  for (double next_service = 0; hmp_run_phase(r->run) != HMP_ENDED;) {
    step(r);
    if (hmp_now() < next_service) continue;
    next_service = hmp_now() + SERVICE_PERIOD;
    hmp_node_wait(launch->node, 0);
    if (hmp_node_signals(launch->node) > 0) hmp_run_interrupt(r->run);
    hmp_answer_stats(stats_socket, r->run);
    json_t *stats = hmp_run_stats(r->run);
    hmp_progress_show(&progress, stats);
    json_decref(stats);
  }
  hmp_progress_end(&progress);
}

bool hmp_train_in_one_process(const hmp_launch *launch, hmp_error *error) {
  char *log_path = hmp_format("%s/" HMP_LOGS_FOLDER "/learner.log", launch->folder);
  FILE *log = fopen(log_path, "ae");
  hmp_log_to(log);
  roles r = {};
  hmp_socket *stats = hmp_node_serve(launch->node, HMP_CHANNEL_STATS, error);
  bool ok = stats && make_roles(&r, launch, error);
  if (ok) {
    run_until_ended(&r, launch, stats);
    ok = hmp_run_finish(r.run, error);
  }
  free_roles(&r);
  hmp_log_to(NULL);
  if (log) fclose(log);
  free(log_path);
  return ok;
}
