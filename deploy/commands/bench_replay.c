// The real replay process, with this one as its learner and its actors.
#include <stdlib.h>
#include <unistd.h>

#include "actor/actor.h"
#include "common/policy/policy_file.h"
#include "common/run_folder.h"
#include "deploy/commands/bench.h"
#include "deploy/local/child.h"

enum { ACTORS = 8, PATIENCE_SECONDS = 120, SURPLUS_MESSAGES = 64 };

typedef struct {
  char *folder;
  hmp_node *node;
  hmp_key key;
  hmp_address learner_address, replay_address;
  hmp_socket *learner, *actors;
  hmp_child replay;
  hmp_peer replay_peer;
  Hmp__Welcome welcome;
  hmp_error *error;
} rig;

// The next message of this kind. Any other on either socket is dropped.
static const Hmp__Envelope *await(rig *r, Hmp__Envelope__BodyCase kind) {
  hmp_sender from;
  for (const double start = hmp_now(); r->replay.running && hmp_now() - start < PATIENCE_SECONDS;) {
    const Hmp__Envelope *message = hmp_receive(r->actors, NULL);
    if (!message && (message = hmp_receive(r->learner, &from))) r->replay_peer = from.peer;
    if (message && message->body_case == kind) return message;
    if (!message) hmp_node_wait(r->node, 1);
  }
  hmp_error_set(r->error, "the replay does not answer");
  if (!r->replay.running) hmp_child_explain(&r->replay, r->error);
  return NULL;
}

static void request_sample(rig *r) {
  hmp_send(
      r->learner, &r->replay_peer,
      HMP_ENVELOPE(SAMPLE_REQUEST, sample_request, &(Hmp__SampleRequest)HMP__SAMPLE_REQUEST__INIT));
}

// Until it has loaded its log and answers.
static bool start_replay(rig *r) {
  if (!hmp_child_start(&r->replay, r->node, 0, r->error)) return false;
  for (const Hmp__Envelope *hello = NULL;
       !hello || hello->hello->pid != (uint32_t)r->replay.process.pid;)
    if (!(hello = await(r, HMP__ENVELOPE__BODY_HELLO))) return false;
  hmp_send(r->learner, &r->replay_peer, HMP_ENVELOPE(WELCOME, welcome, &r->welcome));
  request_sample(r);
  return await(r, HMP__ENVELOPE__BODY_SAMPLES);
}

static int64_t count_transitions(const Hmp__Sequences *sequences) {
  int64_t count = 0;
  for (size_t i = 0; i < sequences->n_lengths; i++) count += sequences->lengths[i];
  return count;
}

// Sends one real message over and over, as several actors that each wait for their credit.
static bool insert(rig *r, Hmp__Transitions message, int64_t first, int64_t end) {
  for (int64_t sent = first, credited = first; credited < end; credited++) {
    for (; sent < end && sent < credited + ACTORS; sent++) {
      message.actor = sent % ACTORS;
      message.acknowledged = sent / ACTORS;
      message.sequence = message.acknowledged + 1;
      hmp_send(r->actors, NULL, HMP_ENVELOPE(TRANSITIONS, transitions, &message));
    }
    if (!await(r, HMP__ENVELOPE__BODY_CREDIT)) return false;
  }
  return true;
}

// Returns transitions a second, or 0.
static double sample(rig *r, double seconds) {
  const double start = hmp_now();
  int64_t sampled = 0;
  for (int ahead = 0; hmp_now() - start < seconds;) {
    for (; ahead < 2; ahead++) request_sample(r);
    const Hmp__Envelope *answer = await(r, HMP__ENVELOPE__BODY_SAMPLES);
    if (!answer) return 0;
    if (!answer->samples->sequences) continue;
    sampled += count_transitions(answer->samples->sequences);
    ahead--;
  }
  return (double)sampled / (hmp_now() - start);
}

static double peak_bytes(const hmp_child *child) {
  char path[32];
  snprintf(path, sizeof path, "/proc/%d/status", child->process.pid);
  hmp_bytes status;
  hmp_file_read(&status, path, 1 << 16, &(hmp_error){});
  const char *line = status.data ? strstr((char *)status.data, "VmHWM:") : NULL;
  const double bytes = line ? 1024 * strtod(line + strlen("VmHWM:"), NULL) : 0;
  free(status.data);
  return bytes;
}

static json_t *measure(rig *r, const Hmp__Transitions *message, int64_t transitions,
                       double seconds) {
  const int64_t each = count_transitions(message->runs);
  const int64_t messages = transitions / HMP_MAX(each, 1) + 1;
  // The first message also waits for the connection.
  if (!start_replay(r) || !insert(r, *message, 0, 1)) return NULL;
  double start = hmp_now();
  if (!insert(r, *message, 1, messages + SURPLUS_MESSAGES)) return NULL;
  const double inserts = (double)((messages + SURPLUS_MESSAGES - 1) * each) / (hmp_now() - start);
  const double samples = sample(r, seconds / 2);
  const double peak = peak_bytes(&r->replay);
  hmp_children_end(&r->replay, 1, r->node);
  start = hmp_now();
  if (samples == 0 || !start_replay(r)) return NULL;
  const double payload =
      (double)transitions * sizeof(float) * hmp_record_size(hmp_bundle_sizes(r->welcome.task));
  return json_pack("{sf sf sf sf}", "inserts_per_s", inserts, "samples_per_s", samples,
                   "reloads_per_s", (double)transitions / (hmp_now() - start),
                   "memory_over_payload", peak / payload);
}

static bool open_sockets(rig *r, bool tcp) {
  hmp_service service = {.key = &r->key, .message_limit = HMP_MESSAGE_LIMIT};
  r->key = hmp_key_new();
  r->learner_address = tcp ? hmp_address_of("127.0.0.1", 0) : hmp_socket_in(r->folder, "learner");
  r->replay_address = tcp ? r->learner_address : hmp_socket_in(r->folder, "replay");
  if (tcp && !hmp_address_probe(&r->learner_address, r->error)) return false;
  *(tcp ? &service.listen : &service.path) = r->learner_address;
  r->learner = hmp_node_serve(r->node, &service, r->error);
  return r->learner && (!tcp || hmp_address_probe(&r->replay_address, r->error)) &&
         (r->actors = hmp_node_connect(r->node, &r->replay_address, &r->key, r->error)) &&
         hmp_keys_write(&r->key, r->folder, r->error) &&
         hmp_make_folder(hmp_path_in(r->folder, HMP_LOGS_FOLDER).text, r->error);
}

// The limiter lets `transitions` in before the first sample, and then all but never holds back.
static json_t *run(rig *r, const Hmp__Transitions *message, const hmp_replay_trial *trial) {
  if (!open_sockets(r, trial->tcp)) return NULL;
  const hmp_path key = hmp_key_path(r->folder, HMP_OWNER);
  const char *const arguments[] = {"replay",
                                   "--join",
                                   r->learner_address.text,
                                   "--out",
                                   r->folder,
                                   trial->tcp ? "--listen" : NULL,
                                   r->replay_address.text,
                                   "--key",
                                   key.text,
                                   NULL};
  r->replay = (hmp_child){"replay", arguments, .folder = r->folder};
  r->welcome.config = hmp_format(
      "{task: %s, steps: unlimited, replay_size: %ld, replay_start: %ld, samples_per_insert: 1e5, "
      "actor_lead: 1e5}",
      r->welcome.task->name, trial->transitions, trial->transitions);
  json_t *result = measure(r, message, trial->transitions, trial->seconds);
  hmp_children_end(&r->replay, 1, r->node);
  free(r->welcome.config);
  return result;
}

json_t *hmp_bench_replay(const Hmp__TaskBundle *task, const hmp_replay_trial *trial,
                         hmp_error *error) {
  hmp_actor *actor = hmp_bench_make_actor(task, error);
  rig r = {.folder = actor ? hmp_sockets_make(error) : NULL,
           .welcome = HMP__WELCOME__INIT,
           .error = error};
  json_t *result = NULL;
  if (r.folder) {
    r.node = hmp_node_new();
    r.welcome.task = (Hmp__TaskBundle *)task;
    hmp_actor_collect(actor);
    result = run(&r, hmp_actor_collect(actor), trial);  // continues its runs, as most do
    hmp_node_free(r.node);
    hmp_remove_tree(r.folder);
  }
  free(r.folder);
  hmp_actor_free(actor);
  return result;
}
