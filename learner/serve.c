#include "learner/serve.h"

#include "common/net/member.h"
#include "common/policy/policy_file.h"
#include "learner/requests.h"
#include "learner/roster.h"

enum { MESSAGES_AT_ONCE = 256 };
// All in seconds.
static const double LONGEST_WAIT = 0.05;  // so that the clock is kept
static const double LONGEST_HOLD = 3;     // so that a slow or frozen evaluator stops nothing
static const double LONGEST_FAREWELL = 3;

typedef struct {
  hmp_node *node;
  hmp_socket *socket;
  hmp_run *run;
  hmp_roster roster;
  hmp_requests requests;
  int requested;  // samples that have not been taken yet
  bool rebased;   // whether this connection's replay knows where the learner stands
  uint64_t lease;
  double held_until;
} server;

size_t hmp_learner_message_limit(const hmp_config *config, hmp_sizes sizes) {
  const hmp_architecture architecture = hmp_config_architecture(config);
  hmp_policy policy;
  hmp_policy_init(&policy, &architecture, sizes);
  return hmp_message_bytes(sizes, hmp_config_pool_size(config)) +
         sizeof(float) * policy.weight_count + sizeof(hmp_error);
}

static json_t *stats_of(void *context) {
  const server *s = context;
  return hmp_run_stats(s->run, hmp_roster_describe(&s->roster), hmp_roster_waiting_for(&s->roster));
}

static void note_links(server *s) {
  const hmp_link_counts counts = hmp_socket_counts(s->socket);
  hmp_run_note(s->run, HMP_METRIC_actors, s->roster.counts[HMP_ROLE_ACTOR]);
  hmp_run_note(s->run, HMP_METRIC_refused_messages, (double)counts.refused_messages);
  hmp_run_note(s->run, HMP_METRIC_refused_connections, (double)counts.refused_connections);
  hmp_run_note(s->run, HMP_METRIC_closed_connections, (double)counts.closed_connections);
}

// Without requests, samples stop, and then the limiter stops the actors.
static void request_samples(server *s) {
  const hmp_roster_entry *replay = hmp_roster_replay(&s->roster);
  if (!replay || hmp_run_phase(s->run) != HMP_TRAINING || hmp_now() < s->held_until) return;
  for (; s->requested < HMP_SAMPLES_AHEAD; s->requested++, s->rebased = true) {
    Hmp__SampleRequest request = HMP__SAMPLE_REQUEST__INIT;
    request.has_sampled = request.has_env_steps = request.has_lease = !s->rebased;
    request.lease = s->lease;
    request.sampled = hmp_run_replay_status(s->run)->sampled;
    request.env_steps = hmp_run_replay_status(s->run)->env_steps;
    if (hmp_send(s->socket, &replay->peer,
                 HMP_ENVELOPE(SAMPLE_REQUEST, sample_request, &request)) != HMP_SENT)
      return;
  }
}

static void take_hello(server *s, const hmp_sender *from, const Hmp__Hello *hello) {
  const hmp_roster_entry *newcomer = hmp_roster_greet(&s->roster, from, hello);
  if (newcomer && hello->restarted) hmp_run_count_restart(s->run);
  if (!newcomer || newcomer->role != HMP_ROLE_REPLAY) return;
  s->requested = 0;
  s->rebased = false;
  s->lease = s->roster.welcome.index + 1;
}

// Returns why it is refused, or NULL.
static const char *take_work(server *s, hmp_roster_entry *member, const Hmp__Envelope *message) {
  const Hmp__Samples *samples = HMP_BODY(SAMPLES, samples, message);
  const Hmp__Evaluation *evaluation = HMP_BODY(EVALUATION, evaluation, message);
  if (samples && member->role == HMP_ROLE_REPLAY) {
    if (samples->lease != s->lease) return NULL;
    s->requested -= samples->sequences && s->requested > 0;
    if (!hmp_run_take_samples(s->run, samples->status, samples->sequences))
      return "its sample is malformed";
  } else if (evaluation && member->role == HMP_ROLE_EVALUATOR) {
    // Weights from before a restart would put eval.csv out of order.
    if (evaluation->epoch == hmp_run_launch(s->run)->epoch &&
        !hmp_run_take_evaluation(s->run, evaluation))
      return "its evaluation is malformed";
  } else if (HMP_BODY(HOLD, hold, message) && member->role == HMP_ROLE_EVALUATOR) {
    s->held_until = message->hold->holding ? hmp_now() + LONGEST_HOLD : 0;
  } else {
    return "its sender's role has no such message";
  }
  member->heard = hmp_now();
  return NULL;
}

static void take_message(server *s, const hmp_sender *from, const Hmp__Envelope *message) {
  hmp_roster_entry *member = NULL;
  const char *refusal = NULL;
  if (message->body_case == HMP__ENVELOPE__BODY_TEXT)
    hmp_requests_answer(&s->requests, from, message->text);
  else if (HMP_BODY(HELLO, hello, message))
    take_hello(s, from, message->hello);
  else if ((member = hmp_roster_find(&s->roster, &from->peer)))
    refusal = take_work(s, member, message);
  else if (from->rights < HMP_OWNER)  // an owner's was meant for the learner before this one
    refusal = "its sender has not joined";
  if (refusal) hmp_refuse(s->socket, refusal);
}

// Up to the next pool. ZeroMQ takes its peers in turn, so each is heard between two pools.
static void take_messages(server *s) {
  hmp_sender from;
  const Hmp__Envelope *message = NULL;
  for (int i = 0; i < MESSAGES_AT_ONCE && (message = hmp_receive(s->socket, &from)); i++) {
    take_message(s, &from, message);
    if (HMP_BODY(SAMPLES, samples, message) && message->samples->sequences) return;
  }
}

// Members on other machines have nobody else to tell them, so it stays until they have answered.
static void dismiss_members(server *s) {
  const double deadline = hmp_now() + LONGEST_FAREWELL;
  while (hmp_roster_dismiss(&s->roster) && hmp_now() < deadline) {
    hmp_node_wait(s->node, LONGEST_WAIT);
    take_messages(s);
  }
}

hmp_learner_outcome hmp_learner_serve(hmp_node *node, hmp_socket *socket, hmp_run *run,
                                      const hmp_run_setup *setup, hmp_error *error) {
  server s = {.node = node,
              .socket = socket,
              .run = run,
              .requests = {socket, run, stats_of, &s, .scalable = true}};
  hmp_roster_init(&s.roster, socket, run, setup->config, setup->task);
  hmp_learner_outcome outcome = HMP_LEARNER_ENDED;
  while (hmp_run_phase(run) != HMP_ENDED) {
    request_samples(&s);
    hmp_roster_attend(&s.roster);
    hmp_node_wait(node, LONGEST_WAIT);
    take_messages(&s);
    note_links(&s);
    hmp_run_tick(run);
    if (hmp_node_signals(node) == 0 || hmp_run_phase(run) == HMP_ENDED) continue;
    hmp_run_stop(run, "interrupted");
    if (hmp_node_last_signal(node) != SIGINT) outcome = HMP_LEARNER_PAUSED;
  }
  if (!hmp_run_finish(run, error)) outcome = HMP_LEARNER_FAILED;
  if (outcome == HMP_LEARNER_ENDED) dismiss_members(&s);
  hmp_requests_free(&s.requests);
  hmp_roster_free(&s.roster);
  return outcome;
}
