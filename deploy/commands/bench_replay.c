// The replay's server in a process of its own, with this one as its actors and then its learner.
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "actor/actor.h"
#include "deploy/commands/bench.h"
#include "replay/serve.h"

enum { ACTORS = 8, PATIENCE_SECONDS = 10 };

// The limiter lets `inserts` in before the first sample, and then all but never holds samples back.
[[noreturn]] static void run_server(const char *sockets, const Hmp__TaskBundle *task,
                                    int64_t inserts) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  hmp_membership run = {.task = task};
  hmp_config_init(&run.config);
  run.config.steps = HMP_UNLIMITED;
  run.config.replay_start = inserts;
  run.config.samples_per_insert = 1e12;
  hmp_error error;
  if (!hmp_replay_serve(hmp_node_new(sockets), &run, &error)) hmp_log("%s", error.text);
  _exit(1);
}

static const Hmp__Envelope *await(hmp_node *node, hmp_socket *replay, hmp_error *error) {
  for (const double start = hmp_now(); hmp_now() - start < PATIENCE_SECONDS;
       hmp_node_wait(node, 1)) {
    const Hmp__Envelope *message = hmp_receive(replay, NULL);
    if (message) return message;
  }
  hmp_error_set(error, "the replay does not answer");
  return NULL;
}

static int64_t count_transitions(const Hmp__Sequences *sequences) {
  int64_t count = 0;
  for (size_t i = 0; i < sequences->n_lengths; i++) count += sequences->lengths[i];
  return count;
}

// Sends one real message over and over, as several actors that each keep to their credit.
static bool insert(hmp_node *node, hmp_socket *replay, Hmp__Transitions message, int64_t messages,
                   hmp_error *error) {
  for (int64_t sent = 0, credited = 0; credited < messages; credited++) {
    for (; sent < messages && sent < credited + (int64_t)ACTORS * HMP_CREDIT_WINDOW; sent++) {
      message.actor = sent % ACTORS;
      message.sequence = sent / ACTORS + 1;
      hmp_send(replay, NULL, HMP_ENVELOPE(TRANSITIONS, transitions, &message));
    }
    if (!await(node, replay, error)) return false;
  }
  return true;
}

// Returns transitions a second, or 0.
static double sample(hmp_node *node, hmp_socket *replay, double seconds, hmp_error *error) {
  const Hmp__SampleRequest request = HMP__SAMPLE_REQUEST__INIT;
  const double start = hmp_now();
  int64_t sampled = 0;
  for (int ahead = 0; hmp_now() - start < seconds;) {
    for (; ahead < 2; ahead++)
      hmp_send(replay, NULL, HMP_ENVELOPE(SAMPLE_REQUEST, sample_request, &request));
    const Hmp__Envelope *answer = await(node, replay, error);
    if (!answer) return 0;
    if (!HMP_BODY(SAMPLES, samples, answer) || !answer->samples->sequences) continue;
    sampled += count_transitions(answer->samples->sequences);
    ahead--;
  }
  return (double)sampled / (hmp_now() - start);
}

static json_t *measure(const char *sockets, const Hmp__Transitions *message, int64_t messages,
                       double seconds, hmp_error *error) {
  hmp_node *node = hmp_node_new(sockets);
  hmp_socket *replay = hmp_node_connect(node, HMP_CHANNEL_REPLAY, error);
  const double start = hmp_now();
  const bool inserted = replay && insert(node, replay, *message, messages, error);
  const double inserts =
      (double)(messages * count_transitions(message->runs)) / (hmp_now() - start);
  // One more message takes the limiter past its start, and earns no credit.
  Hmp__Transitions last = *message;
  last.actor = ACTORS;
  if (inserted) hmp_send(replay, NULL, HMP_ENVELOPE(TRANSITIONS, transitions, &last));
  const double samples = inserted ? sample(node, replay, seconds / 2, error) : 0;
  hmp_node_free(node);
  return samples > 0 ? json_pack("{sf sf}", "inserts_per_s", inserts, "samples_per_s", samples)
                     : NULL;
}

json_t *hmp_bench_replay(const Hmp__TaskBundle *task, double seconds, hmp_error *error) {
  hmp_actor *actor = hmp_bench_make_actor(task, error);
  char *sockets = actor ? hmp_sockets_make(error) : NULL;
  json_t *result = NULL;
  if (sockets) {
    hmp_actor_collect(actor);
    const Hmp__Transitions *message = hmp_actor_collect(actor);  // continues its runs, as most do
    const int64_t messages = (int64_t)(seconds * 30000);
    const pid_t server = fork();  // before this process has any socket
    if (server == 0) run_server(sockets, task, messages * count_transitions(message->runs));
    if (server > 0) {
      result = measure(sockets, message, messages, seconds, error);
      kill(server, SIGKILL);
      waitpid(server, NULL, 0);
    } else {
      hmp_error_set(error, "cannot start the replay");
    }
    hmp_sockets_remove(sockets);
  }
  free(sockets);
  hmp_actor_free(actor);
  return result;
}
