#include <stdlib.h>
#include <unistd.h>

#include "actor/actor.h"
#include "actor/evaluator.h"
#include "common/file.h"
#include "common/policy/policy_file.h"
#include "deploy/local/launch.h"
#include "deploy/monitor/progress.h"
#include "learner/requests.h"
#include "replay/log.h"

static const double SERVICE_PERIOD = 0.05;  // seconds between looks at signals, stats and progress
enum { REQUESTS_AT_ONCE = 16, LONGEST_REQUEST = 1024 };

typedef struct {
  hmp_run *run;
  hmp_replay *replay;
  hmp_replay_log *log;
  hmp_evaluator *evaluator;
  hmp_actor **actors;
  int actor_count, turn;
  double acting_seconds;
  uint64_t messages, volume;  // the replay's, at the last checkpoint
} roles;

static void archive_roles(void *context, hmp_archive *archive) {
  roles *r = context;
  if (!archive->loading) {
    hmp_replay_log_prune(r->log, r->volume);  // that checkpoint is on disk by now
    r->messages = hmp_replay_state(r->replay).messages;
    r->volume = hmp_replay_state(r->replay).volume;
  }
  HMP_ARCHIVE(archive, "replay.messages", r->messages);
  r->turn = (int)hmp_archive_count(archive, "turn", r->turn, r->actor_count - 1);
  hmp_replay_archive(r->replay, archive);
  hmp_evaluator_archive(r->evaluator, archive);
  for (int i = 0; i < r->actor_count; i++) hmp_actor_archive(r->actors[i], archive);
}

static bool make_roles(roles *r, const hmp_launch *launch, hmp_error *error) {
  r->actor_count = hmp_config_actors(launch->config);
  r->actors = HMP_NEW(hmp_actor *, r->actor_count);
  for (int i = 0; i < r->actor_count; i++) {
    r->actors[i] = hmp_actor_new(launch->config, launch->task, i, error);
    if (!r->actors[i]) return false;
  }
  r->replay = hmp_replay_new(launch->config, hmp_bundle_sizes(launch->task), error);
  r->evaluator =
      r->replay ? hmp_evaluator_new(launch->config, launch->task, 0, NULL, NULL, error) : NULL;
  const hmp_run_setup setup = {launch->config, launch->task, launch->folder, archive_roles, r};
  r->run = r->evaluator ? hmp_run_load(&setup, error) : NULL;
  if (!r->run) return false;
  // What the log holds beyond the checkpoint is about to be made again, to the bit.
  r->log = hmp_replay_log_open(hmp_path_in(launch->folder, HMP_REPLAY_FOLDER).text, r->replay,
                               launch->record.run, launch->config->replay_size, r->messages, error);
  if (!r->log) return false;
  const Hmp__ReplayStatus *before = hmp_run_replay_status(r->run);
  hmp_replay_rebase(r->replay, before->sampled, before->env_steps);
  return true;
}

static void free_roles(roles *r) {
  for (int i = 0; i < r->actor_count; i++) hmp_actor_free(r->actors[i]);
  free((void *)r->actors);
  hmp_replay_log_close(r->log);
  hmp_replay_free(r->replay);
  hmp_evaluator_free(r->evaluator);
  hmp_run_free(r->run);
}

static bool act(roles *r, hmp_error *error) {
  hmp_actor *actor = r->actors[r->turn];
  r->turn = (r->turn + 1) % r->actor_count;
  return hmp_actor_load(actor, hmp_run_weights(r->run), error) &&
         hmp_replay_log_insert(r->log, hmp_actor_collect(actor), &(hmp_receipt){}, error);
}

static void report_replay(roles *r, const Hmp__Sequences *sample, bool may_end) {
  Hmp__ReplayStatus status = hmp_replay_status(r->replay);
  status.starved_seconds = r->acting_seconds;
  status.exhausted &= may_end;
  hmp_run_take_samples(r->run, &status, sample);
}

// The learner goes whenever the limiter lets it, and otherwise the actors take turns. Checkpoints
// fall between steps. From the step limit on, this run and a longer one would differ, so its last
// checkpoint is there.
static bool step(roles *r, hmp_error *error) {
  const Hmp__Evaluation *evaluation = hmp_evaluator_consider(
      r->evaluator, hmp_run_weights(r->run), hmp_run_phase(r->run) == HMP_AWAITING_LAST_EVALUATION);
  if (evaluation) hmp_run_take_evaluation(r->run, evaluation);
  if (hmp_run_phase(r->run) != HMP_TRAINING) return true;
  const Hmp__Sequences *sample = hmp_replay_sample(r->replay);
  if (!sample && !hmp_replay_at_step_limit(r->replay)) {
    const double start = hmp_now();
    if (!act(r, error)) return false;
    r->acting_seconds += hmp_now() - start;
    report_replay(r, NULL, false);
    if (hmp_replay_at_step_limit(r->replay)) hmp_run_save_for_good(r->run);
  } else {
    report_replay(r, sample, true);
  }
  hmp_run_tick(r->run);
  return true;
}

static json_t *stats_of(void *context) {
  static const char *const NAMES[] = {"learner", "replay", "evaluator", "actor"};
  json_t *processes = json_array();
  for (int i = 0; i < HMP_LENGTH(NAMES); i++)
    json_array_append_new(processes, hmp_describe_process(NAMES[i], hmp_host_name(), getpid()));
  return hmp_run_stats(((const roles *)context)->run, processes, NULL);
}

static void answer_requests(hmp_requests *requests) {
  hmp_sender from;
  const Hmp__Envelope *message = NULL;
  for (int i = 0; i < REQUESTS_AT_ONCE && (message = hmp_receive(requests->socket, &from)); i++)
    if (message->body_case == HMP__ENVELOPE__BODY_TEXT)
      hmp_requests_answer(requests, &from, message->text);
    else
      hmp_turn_away(requests->socket, &from.peer, "a deterministic run cannot be joined");
}

static bool run_until_ended(roles *r, const hmp_launch *launch, hmp_socket *socket,
                            hmp_error *error) {
  hmp_progress progress = hmp_progress_start(launch->config);
  hmp_requests requests = {socket, r->run, stats_of, .context = r};
  hmp_run_note(r->run, HMP_METRIC_actors, r->actor_count);
  bool ok = true;
  for (double next_service = 0; ok && hmp_run_phase(r->run) != HMP_ENDED;) {
    ok = step(r, error);
    if (!ok || hmp_now() < next_service) continue;
    next_service = hmp_now() + SERVICE_PERIOD;
    hmp_node_wait(launch->node, 0);
    if (hmp_node_signals(launch->node) > 0) hmp_run_stop(r->run, "interrupted");
    answer_requests(&requests);
    json_t *stats = stats_of(r);
    hmp_progress_show(&progress, stats);
    json_decref(stats);
  }
  hmp_progress_end(&progress);
  hmp_requests_free(&requests);
  return ok;
}

int hmp_train_in_one_process(const hmp_launch *launch, hmp_error *error) {
  const hmp_service service = {hmp_socket_in(launch->sockets, "learner"),
                               .message_limit = LONGEST_REQUEST};
  hmp_socket *socket = hmp_node_serve(launch->node, &service, error);
  if (!socket) return HMP_EXIT_FAILED;
  roles r = {};
  int status = make_roles(&r, launch, error) ? HMP_EXIT_FAILED : HMP_EXIT_BAD_INPUT;
  if (status == HMP_EXIT_FAILED && hmp_run_begin(r.run, error) &&
      run_until_ended(&r, launch, socket, error) && hmp_run_finish(r.run, error))
    status = hmp_launch_is_preempted(launch) ? HMP_EXIT_PAUSED : HMP_EXIT_DONE;
  free_roles(&r);
  return status;
}
