#include "replay/serve.h"

#include <stdlib.h>

#include "common/machine.h"
#include "common/policy/policy_file.h"
#include "replay/log.h"

static const double STATUS_PERIOD = 0.1;  // seconds

// While transitions are wanted, each arrival frees two actors to send more, and so does each tick.
// The number on their way thus grows to what the learner takes and no further, however many actors
// wait, and an actor that stalls with credit holds nobody up.
enum { CREDITS_AT_ONCE = 2 };
static const double CREDIT_TICK = 0.002;

// Waits are short, so that one that lasts longer shows that this process was kept from running.
static const double LONGEST_WAIT = 0.01;
static const double USUAL_DELAY = 0.003;

enum { MESSAGES_AT_ONCE = 32, MOST_REQUESTS = 8 };

typedef struct {
  hmp_member *member;
  hmp_replay *replay;
  hmp_replay_log *log;
  hmp_socket *actors;
  uint64_t creditors[HMP_MOST_SOURCES];  // a queue of actors
  int first_creditor, creditor_count;
  int requests;  // samples that the learner awaits
  uint64_t lease;
  double next_status, busy_seconds, starved_seconds;
  bool told_exhausted;
} server;

static void tell_learner(server *s, const Hmp__Sequences *sequences) {
  Hmp__ReplayStatus status = hmp_replay_status(s->replay);
  const hmp_link_counts counts = hmp_socket_counts(s->actors);
  status.busy_seconds = s->busy_seconds;
  status.starved_seconds = s->starved_seconds;
  status.refused_messages = counts.refused_messages;
  status.refused_connections = counts.refused_connections;
  status.closed_connections = counts.closed_connections;
  Hmp__Samples samples = HMP__SAMPLES__INIT;
  samples.status = &status;
  samples.has_lease = true;
  samples.lease = s->lease;
  samples.sequences = (Hmp__Sequences *)sequences;
  hmp_send(s->member->learner, NULL, HMP_ENVELOPE(SAMPLES, samples, &samples));
  s->next_status = hmp_now() + STATUS_PERIOD;
  s->told_exhausted = status.exhausted;
}

static void owe_credit(server *s, hmp_source *source, const hmp_peer *peer) {
  source->peer = *peer;
  if (source->queued || s->creditor_count == HMP_MOST_SOURCES) return;
  source->queued = true;
  s->creditors[(s->first_creditor + s->creditor_count++) % HMP_MOST_SOURCES] = source->actor;
}

static void give_credit(server *s) {
  for (int given = 0; given < CREDITS_AT_ONCE && s->creditor_count > 0; s->creditor_count--) {
    hmp_source *source =
        hmp_sources_find(hmp_replay_sources(s->replay), s->creditors[s->first_creditor]);
    s->first_creditor = (s->first_creditor + 1) % HMP_MOST_SOURCES;
    if (!source) continue;
    source->queued = false;
    Hmp__Credit credit = HMP__CREDIT__INIT;
    credit.stored = source->sequence;
    given += hmp_send(s->actors, &source->peer, HMP_ENVELOPE(CREDIT, credit, &credit)) == HMP_SENT;
  }
}

// Sends whatever the limiter now allows.
static void settle(server *s) {
  for (const Hmp__Sequences *sample; s->requests > 0 && (sample = hmp_replay_sample(s->replay));
       s->requests--)
    tell_learner(s, sample);
  if (hmp_replay_wants_transitions(s->replay)) give_credit(s);
  // Only a learner that waits is told, so a busy one finds no backlog of reports.
  const bool news = hmp_replay_status(s->replay).exhausted && !s->told_exhausted;
  if (s->requests > 0 && (news || hmp_now() >= s->next_status)) tell_learner(s, NULL);
}

static bool take_transitions(server *s, const hmp_peer *from, const Hmp__Transitions *message) {
  hmp_sources *sources = hmp_replay_sources(s->replay);
  if (message->sequence > message->acknowledged + HMP_CREDIT_WINDOW) {
    hmp_refuse(s->actors, "its transitions had no credit");
    return true;
  }
  if (hmp_replay_at_step_limit(s->replay)) return true;
  hmp_receipt receipt = HMP_SKIPPED;
  if (!hmp_replay_log_insert(s->log, message, &receipt, &s->member->error)) return false;
  hmp_replay_log_prune(s->log, hmp_replay_state(s->replay).volume);
  if (receipt == HMP_MALFORMED)
    hmp_refuse(s->actors, "its transitions are malformed, or not finite");
  else
    owe_credit(s, hmp_sources_find(sources, message->actor), from);
  return true;
}

// A nudge follows the messages that it counts, so those that have not come never will.
static void take_nudge(server *s, const hmp_peer *from, const Hmp__Nudge *nudge) {
  hmp_source *source =
      hmp_sources_meet(hmp_replay_sources(s->replay), nudge->actor, nudge->acknowledged);
  if (source->sequence >= nudge->sent) owe_credit(s, source, from);
  Hmp__Resend resend = HMP__RESEND__INIT;
  resend.stored = hmp_replay_at_step_limit(s->replay) ? nudge->sent : source->sequence;
  hmp_send(s->actors, from, HMP_ENVELOPE(RESEND, resend, &resend));
}

static bool hear_actors(server *s) {
  hmp_sender from;
  const Hmp__Envelope *message = NULL;
  for (int i = 0; i < MESSAGES_AT_ONCE && (message = hmp_receive(s->actors, &from)); i++) {
    if (HMP_BODY(NUDGE, nudge, message))
      take_nudge(s, &from.peer, message->nudge);
    else if (!HMP_BODY(TRANSITIONS, transitions, message))
      hmp_refuse(s->actors, "the replay takes only transitions");
    else if (!take_transitions(s, &from.peer, message->transitions))
      return false;
    settle(s);
  }
  return true;
}

static void hear_learner(server *s) {
  for (const Hmp__Envelope *message; (message = hmp_member_receive(s->member));) {
    const Hmp__SampleRequest *request = HMP_BODY(SAMPLE_REQUEST, sample_request, message);
    if (request && request->has_sampled) {
      if (hmp_replay_rebase(s->replay, request->sampled, request->env_steps))
        hmp_replay_log_cut(s->log);
      hmp_replay_reseed(s->replay, request->sampled);
      s->lease = request->lease;
      s->requests = 0;
      s->told_exhausted = false;
    }
    if (request && s->requests < MOST_REQUESTS) s->requests++;
  }
}

static void rest(server *s) {
  const bool owing = s->creditor_count > 0 && hmp_replay_wants_transitions(s->replay);
  const double longest = owing ? CREDIT_TICK : LONGEST_WAIT;
  const double start = hmp_now();
  hmp_member_wait(s->member, longest);
  const double waited = hmp_now() - start;
  const bool held_up = waited > longest + USUAL_DELAY;
  if (held_up) s->busy_seconds += waited;
  if (!held_up && s->requests >= HMP_SAMPLES_AHEAD) s->starved_seconds += waited;
}

static bool open_all(server *s, const hmp_replay_site *site) {
  hmp_member *m = s->member;
  const hmp_sizes sizes = hmp_bundle_sizes(m->task);
  if (!hmp_replay_fits(&m->config, sizes, (double)hmp_machine_memory(), &m->error)) return false;
  s->replay = hmp_replay_new(&m->config, sizes, &m->error);
  if (!s->replay) return false;
  s->log = hmp_replay_log_open(site->folder, s->replay, m->run, m->config.replay_size, UINT64_MAX,
                               &m->error);
  const hmp_service service = {site->path, site->listen, m->key, HMP_ACTOR,
                               hmp_message_bytes(sizes, HMP_MESSAGE_TRANSITIONS)};
  s->actors = s->log ? hmp_node_serve(m->node, &service, &m->error) : NULL;
  return s->actors != NULL;
}

bool hmp_replay_serve(hmp_member *member, void *site) {
  server *s = HMP_NEW(server, 1);
  s->member = member;
  bool ok = open_all(s, site);
  while (ok && member->state == HMP_MEMBER_WORKING) {
    const double start = hmp_now();
    hear_learner(s);
    settle(s);
    ok = hear_actors(s);
    s->busy_seconds += hmp_now() - start;
    rest(s);
  }
  hmp_socket_close(s->actors);
  hmp_replay_log_close(s->log);
  hmp_replay_free(s->replay);
  free(s);
  return ok;
}
