#include "replay/serve.h"

#include <stdlib.h>

#include "common/policy/policy_file.h"
#include "replay/replay.h"

static const double STATUS_PERIOD = 0.1;  // seconds

// An actor whose message is stored, and whose credit for the next one is not yet due.
typedef struct {
  hmp_peer peer;
  uint64_t sequence;
} creditor;

typedef struct {
  hmp_replay *replay;
  hmp_socket *socket;
  creditor creditors[HMP_CREDIT_WINDOW * HMP_MAX_ACTORS];
  int creditor_count;
  hmp_peer learner;
  int requests;  // samples that the learner awaits
  double next_status, busy_seconds;
  bool told_exhausted, ended;
} server;

static void tell_learner(server *s, const Hmp__Sequences *sequences) {
  Hmp__ReplayStatus status = hmp_replay_status(s->replay);
  status.busy_seconds = s->busy_seconds;
  Hmp__Samples samples = HMP__SAMPLES__INIT;
  samples.status = &status;
  samples.sequences = (Hmp__Sequences *)sequences;
  hmp_send(s->socket, &s->learner, HMP_ENVELOPE(SAMPLES, samples, &samples));
  s->next_status = hmp_now() + STATUS_PERIOD;
  s->told_exhausted = status.exhausted;
}

static void take_transitions(server *s, const hmp_peer *from, const Hmp__Transitions *transitions) {
  if (!hmp_replay_insert(s->replay, transitions))
    hmp_log("dropped a malformed message from actor %u", transitions->actor);
  if (s->creditor_count < HMP_LENGTH(s->creditors))
    s->creditors[s->creditor_count++] = (creditor){*from, transitions->sequence};
}

static void take_message(server *s, const hmp_peer *from, const Hmp__Envelope *message) {
  if (HMP_BODY(TRANSITIONS, transitions, message)) take_transitions(s, from, message->transitions);
  if (HMP_BODY(SAMPLE_REQUEST, sample_request, message)) {
    s->learner = *from;
    s->requests++;
  }
  if (HMP_BODY(BROADCAST, broadcast, message))
    s->ended = message->broadcast->phase == HMP__BROADCAST__PHASE__ENDED;
}

// Sends whatever the limiter now allows.
static void settle(server *s) {
  for (const Hmp__Sequences *sample; s->requests > 0 && (sample = hmp_replay_sample(s->replay));
       s->requests--)
    tell_learner(s, sample);
  if (hmp_replay_wants_transitions(s->replay)) {
    for (int i = 0; i < s->creditor_count; i++) {
      Hmp__Credit credit = HMP__CREDIT__INIT;
      credit.limit = s->creditors[i].sequence + HMP_CREDIT_WINDOW;
      hmp_send(s->socket, &s->creditors[i].peer, HMP_ENVELOPE(CREDIT, credit, &credit));
    }
    s->creditor_count = 0;
  }
  // Only a learner that waits is told, so a busy one finds no backlog of reports.
  const bool news = hmp_replay_status(s->replay).exhausted && !s->told_exhausted;
  if (s->requests > 0 && (news || hmp_now() >= s->next_status)) tell_learner(s, NULL);
}

bool hmp_replay_serve(hmp_node *node, const hmp_membership *run, hmp_error *error) {
  server *s = HMP_NEW(server, 1);
  s->socket = hmp_node_serve(node, HMP_CHANNEL_REPLAY, error);
  s->replay = s->socket ? hmp_replay_new(&run->config, hmp_bundle_sizes(run->task), error) : NULL;
  const bool ok = s->replay != NULL;
  while (ok && !s->ended) {
    hmp_node_wait(node, STATUS_PERIOD);
    const double start = hmp_now();
    hmp_peer from;
    for (const Hmp__Envelope *message; (message = hmp_receive(s->socket, &from)); settle(s))
      take_message(s, &from, message);
    settle(s);
    s->busy_seconds += hmp_now() - start;
  }
  hmp_replay_free(s->replay);
  free(s);
  return ok;
}
