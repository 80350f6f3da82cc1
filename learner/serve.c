#include "learner/serve.h"

#include <stdlib.h>
#include <string.h>

#include "common/net/join.h"

// One pool is on its way while the learner works on another.
enum { SAMPLES_AHEAD = 2, STATS_AT_ONCE = 4 };
static const double BROADCAST_BYTES_PER_SECOND = 20e6;  // to all listeners together
static const double LONGEST_WAIT = 0.05;                // seconds, so that the clock is kept

static const double LONGEST_HOLD = 3;  // seconds, so that a slow or frozen evaluator stops nothing

typedef struct {
  hmp_run *run;
  hmp_socket *control, *weights, *replay, *stats;
  Hmp__Welcome welcome;
  uint32_t actors;
  int requested;  // samples that have not been taken yet
  uint64_t published_version;
  hmp_phase published_phase;
  bool new_listener;
  double next_broadcast, held_until;
} server;

void hmp_answer_stats(hmp_socket *socket, const hmp_run *run) {
  for (int i = 0; i < STATS_AT_ONCE && hmp_receive_text(socket, &(size_t){}); i++) {
    json_t *stats = hmp_run_stats(run);
    char *text = hmp_json_text(stats);
    hmp_send_text(socket, text);
    free(text);
    json_decref(stats);
  }
}

static void take_control_messages(server *s) {
  hmp_peer from;
  for (const Hmp__Envelope *message; (message = hmp_receive(s->control, &from));) {
    if (HMP_BODY(EVALUATION, evaluation, message))
      hmp_run_take_evaluation(s->run, message->evaluation);
    if (HMP_BODY(HOLD, hold, message))
      s->held_until = message->hold->holding ? hmp_now() + LONGEST_HOLD : 0;
    const Hmp__Hello *hello = HMP_BODY(HELLO, hello, message);
    if (!hello) continue;
    hmp_log("%s joined from %s, pid %u", hello->role, hello->host, hello->pid);
    hmp_run_add_process(s->run, hello);
    s->welcome.index = strcmp(hello->role, "actor") == 0 ? s->actors++ : 0;
    hmp_send(s->control, &from, HMP_ENVELOPE(WELCOME, welcome, &s->welcome));
  }
}

// New weights go out as often as a fixed bandwidth allows, so their cost is bounded however many
// actors listen. A listener that joins late has missed them, and so gets them again.
static void broadcast(server *s) {
  static const Hmp__Broadcast__Phase PHASES[] = {
      [HMP_TRAINING] = HMP__BROADCAST__PHASE__TRAINING,
      [HMP_AWAITING_LAST_EVALUATION] = HMP__BROADCAST__PHASE__LAST_WEIGHTS,
      [HMP_ENDED] = HMP__BROADCAST__PHASE__ENDED};
  while (hmp_receive_text(s->weights, &(size_t){})) s->new_listener = true;
  const Hmp__Weights *weights = hmp_run_weights(s->run);
  const hmp_phase phase = hmp_run_phase(s->run);
  // The last weights are repeated, since a listener whose queue is full loses the newest message.
  const bool news =
      s->new_listener || weights->version != s->published_version || phase != HMP_TRAINING;
  if (phase == s->published_phase && (!news || hmp_now() < s->next_broadcast)) return;

  Hmp__Broadcast message = HMP__BROADCAST__INIT;
  message.phase = PHASES[phase];
  message.weights = phase == HMP_ENDED ? NULL : (Hmp__Weights *)weights;
  hmp_send(s->weights, NULL, HMP_ENVELOPE(BROADCAST, broadcast, &message));
  if (phase == HMP_ENDED) hmp_send(s->replay, NULL, HMP_ENVELOPE(BROADCAST, broadcast, &message));
  const double bytes = sizeof(float) * (double)weights->n_values * (s->actors + 1);
  s->next_broadcast = hmp_now() + bytes / BROADCAST_BYTES_PER_SECOND;
  s->published_version = weights->version;
  s->published_phase = phase;
  s->new_listener = false;
}

static void request_samples(server *s) {
  for (; s->requested < SAMPLES_AHEAD && hmp_run_phase(s->run) == HMP_TRAINING; s->requested++)
    hmp_send(s->replay, NULL,
             HMP_ENVELOPE(SAMPLE_REQUEST, sample_request,
                          &(Hmp__SampleRequest)HMP__SAMPLE_REQUEST__INIT));
}

// Takes one message at most, so that the other sockets are served between pools.
static void learn(server *s) {
  const Hmp__Envelope *message = hmp_receive(s->replay, NULL);
  const Hmp__Samples *samples = message ? HMP_BODY(SAMPLES, samples, message) : NULL;
  if (!samples) return;
  hmp_run_take_samples(s->run, samples->status, samples->sequences);
  s->requested -= samples->sequences != NULL;
}

static bool open_sockets(server *s, hmp_node *node, hmp_error *error) {
  s->control = hmp_node_serve(node, HMP_CHANNEL_CONTROL, error);
  s->weights = hmp_node_serve(node, HMP_CHANNEL_WEIGHTS, error);
  s->stats = hmp_node_serve(node, HMP_CHANNEL_STATS, error);
  s->replay = hmp_node_connect(node, HMP_CHANNEL_REPLAY, error);
  return s->control && s->weights && s->stats && s->replay;
}

bool hmp_learner_serve(hmp_node *node, const hmp_config *config, const Hmp__TaskBundle *task,
                       const char *folder, hmp_error *error) {
  server s = {.welcome = HMP__WELCOME__INIT};
  if (!open_sockets(&s, node, error)) return false;
  s.run = hmp_run_new(config, task, folder, error);
  if (!s.run) return false;
  s.welcome.config = hmp_config_to_yaml(config);
  s.welcome.task = (Hmp__TaskBundle *)task;
  const Hmp__Hello self = hmp_hello("learner");
  hmp_run_add_process(s.run, &self);

  while (hmp_run_phase(s.run) != HMP_ENDED) {
    // Without requests, samples stop, and then the limiter stops the actors.
    if (hmp_now() >= s.held_until) request_samples(&s);
    hmp_node_wait(node, LONGEST_WAIT);
    if (hmp_node_signals(node) > 0) hmp_run_interrupt(s.run);
    take_control_messages(&s);
    learn(&s);
    hmp_run_tick(s.run);
    broadcast(&s);
    hmp_answer_stats(s.stats, s.run);
  }
  const bool ok = hmp_run_finish(s.run, error);
  free(s.welcome.config);
  hmp_run_free(s.run);
  return ok;
}
