#include "actor/actor.h"

#include <stdlib.h>
#include <string.h>

#include "actor/tasks/environment.h"
#include "common/nn/vector.h"
#include "common/policy/controller.h"
#include "common/policy/policy_file.h"

// One environment's part of the message being built.
typedef struct {
  hmp_environment *environment;
  float *records;  // its closed runs, then the open one
  float *current;  // the open run's last record, whose observation is the current state
  int open_length;
  bool continues;  // the open run extends one in the previous message
  int run_count;
  uint32_t lengths[HMP_MESSAGE_TRANSITIONS];
  bool run_continues[HMP_MESSAGE_TRANSITIONS];
  hmp_step step;  // the latest
} stream;

struct hmp_actor {
  hmp_sizes sizes;
  int record_size;
  int stream_count, rounds;
  float discount;
  double restart_chance;  // after each transition; like a time limit, it still bootstraps
  bool hold_action, state_free;
  hmp_controller *controller;
  hmp_random random;
  float *scratch;  // a record for the second step of a transition
  stream streams[HMP_LANES];

  Hmp__Transitions message;
  Hmp__Sequences runs;
  uint32_t lengths[HMP_MESSAGE_TRANSITIONS], environments[HMP_MESSAGE_TRANSITIONS];
  protobuf_c_boolean continues[HMP_MESSAGE_TRANSITIONS];
};

static void start_episode(hmp_actor *actor, stream *s) {
  if (actor->state_free)
    hmp_controller_keep_component(actor->controller, (int)(s - actor->streams));
  hmp_environment_reset(s->environment);
  hmp_environment_observe(s->environment, s->current);
  s->continues = false;
}

hmp_actor *hmp_actor_new(const hmp_config *config, const Hmp__TaskBundle *task, uint64_t index,
                         hmp_error *error) {
  const hmp_architecture architecture = hmp_config_architecture(config);
  hmp_actor *actor = HMP_NEW(hmp_actor, 1);
  actor->sizes = hmp_bundle_sizes(task);
  actor->record_size = hmp_record_size(actor->sizes);
  actor->stream_count = config->environments;
  actor->rounds = HMP_MESSAGE_TRANSITIONS / config->environments;
  actor->discount = (float)config->discount;
  actor->restart_chance = 2 / config->restart_after;
  actor->hold_action = config->hold_action;
  actor->state_free = config->policy.method == HMP_STATE_FREE;
  actor->controller = hmp_controller_new(&architecture, actor->sizes);
  for (int i = 0; i < (int)(config->steady_share * config->environments); i++)
    hmp_controller_steady_noise(actor->controller, i, config->steady_noise);
  actor->random = hmp_random_stream(config->seed, HMP_STREAM_ACTOR, index);
  actor->scratch = HMP_NEW(float, actor->record_size);

  // At worst every transition ends an episode, and so takes two records.
  const size_t stream_floats = (2L * actor->rounds + 1) * actor->record_size;
  hmp__sequences__init(&actor->runs);
  actor->runs.lengths = actor->lengths;
  actor->runs.records = HMP_NEW(float, stream_floats * actor->stream_count);
  hmp__transitions__init(&actor->message);
  actor->message.actor = index;
  actor->message.runs = &actor->runs;
  actor->message.environments = actor->environments;
  actor->message.continues = actor->continues;

  for (stream *s = actor->streams; s < actor->streams + actor->stream_count; s++) {
    s->current = s->records = HMP_NEW(float, stream_floats);
    s->environment = hmp_environment_beside(actor->streams->environment, task,
                                            hmp_random_split(&actor->random), error);
    if (!s->environment) {
      hmp_actor_free(actor);
      return NULL;
    }
    start_episode(actor, s);
  }
  return actor;
}

void hmp_actor_free(hmp_actor *actor) {
  if (!actor) return;
  for (int i = 0; i < actor->stream_count; i++) {
    hmp_environment_free(actor->streams[i].environment);
    free(actor->streams[i].records);
  }
  hmp_controller_free(actor->controller);
  free(actor->runs.records);
  free(actor->scratch);
  free(actor);
}

hmp_environment *hmp_actor_environment(hmp_actor *actor, int index) {
  return actor->streams[index].environment;
}

void hmp_actor_archive(hmp_actor *actor, hmp_archive *archive) {
  HMP_ARCHIVE(archive, "actor.random", actor->random.state);
  hmp_controller_archive(actor->controller, archive);
  HMP_ARCHIVE(archive, "actor.sequence", actor->message.sequence);
  for (stream *s = actor->streams; s < actor->streams + actor->stream_count; s++) {
    hmp_environment_archive(s->environment, archive);
    hmp_archive_floats(archive, "actor.observation", s->current, actor->sizes.observations);
    s->continues = hmp_archive_count(archive, "actor.continues", s->continues, 1);
  }
}

bool hmp_actor_load(hmp_actor *actor, const Hmp__Weights *weights, hmp_error *error) {
  if (!hmp_controller_load(actor->controller, weights, error)) return false;
  actor->message.policy_version = weights->version;
  return true;
}

// Keeps the open run, if it has a transition, and opens an empty one after it.
static void close_run(const hmp_actor *actor, stream *s) {
  if (s->open_length == 0) return;
  const int observations = actor->sizes.observations;
  memset(s->current + observations, 0, sizeof(float) * (actor->record_size - observations));
  s->run_continues[s->run_count] = s->continues;
  s->lengths[s->run_count++] = s->open_length;
  s->current += actor->record_size;
  s->open_length = 0;
}

// Takes a control step and folds it into the current record's reward and discount.
static void take_step(hmp_actor *actor, stream *s, const float *action) {
  float *outcome = s->current + hmp_record_outcome(actor->sizes);
  s->step = hmp_environment_step(s->environment, action);
  outcome[HMP_REWARD] += outcome[HMP_DISCOUNT] * (float)s->step.reward;
  outcome[HMP_DISCOUNT] *= s->step.terminated ? 0 : actor->discount;
  actor->message.env_steps++;
  if (fabs(s->step.reward) <= HMP_LARGEST_VALUE) actor->message.reward_sum += s->step.reward;
}

static void begin_transition(hmp_actor *actor, int index) {
  stream *s = &actor->streams[index];
  float *action = s->current + actor->sizes.observations;
  float *outcome = s->current + hmp_record_outcome(actor->sizes);
  outcome[HMP_LOG_BEHAVIOUR] = hmp_controller_action(actor->controller, index, action);
  outcome[HMP_REWARD] = 0;
  outcome[HMP_DISCOUNT] = 1;
  take_step(actor, s, action);
  if (!actor->hold_action) {
    hmp_environment_observe(s->environment, actor->scratch);
    hmp_controller_observe(actor->controller, index, actor->scratch);
  } else if (!hmp_step_ends_episode(s->step)) {
    take_step(actor, s, action);
  }
}

static void take_second_steps(hmp_actor *actor) {
  hmp_controller_decide(actor->controller, &actor->random);
  for (int i = 0; i < actor->stream_count; i++) {
    if (hmp_step_ends_episode(actor->streams[i].step)) continue;
    hmp_controller_action(actor->controller, i, actor->scratch);
    take_step(actor, &actor->streams[i], actor->scratch);
  }
}

static void end_transition(hmp_actor *actor, stream *s) {
  float *next = s->current + actor->record_size;
  hmp_environment_observe(s->environment, next);
  const bool sound =
      !s->step.diverged &&
      hmp_all_within(s->current, actor->record_size + actor->sizes.observations, HMP_LARGEST_VALUE);
  if (sound) {
    s->current = next;
    s->open_length++;
  } else {
    actor->message.dropped++;
  }
  const bool restart = hmp_random_uniform(&actor->random, 0, 1) < actor->restart_chance;
  if (sound && !hmp_step_ends_episode(s->step) && !restart) return;
  close_run(actor, s);
  start_episode(actor, s);
}

// Moves a stream's runs into the message, and carries its current state over to the next one.
static void flush_stream(hmp_actor *actor, int index) {
  stream *s = &actor->streams[index];
  const float *state = s->current;
  const bool continues = s->open_length > 0;
  close_run(actor, s);
  for (int run = 0; run < s->run_count; run++) {
    actor->environments[actor->runs.n_lengths] = index;
    actor->continues[actor->runs.n_lengths] = s->run_continues[run];
    actor->lengths[actor->runs.n_lengths++] = s->lengths[run];
  }
  const size_t floats = s->current - s->records;
  memcpy(actor->runs.records + actor->runs.n_records, s->records, sizeof(float) * floats);
  actor->runs.n_records += floats;

  memmove(s->records, state, sizeof(float) * actor->sizes.observations);
  s->current = s->records;
  s->continues = continues;
  s->run_count = 0;
}

const Hmp__Transitions *hmp_actor_collect(hmp_actor *actor) {
  Hmp__Transitions *message = &actor->message;
  message->acknowledged = message->sequence++;
  message->env_steps = message->dropped = 0;
  message->reward_sum = 0;
  for (int round = 0; round < actor->rounds; round++) {
    for (int i = 0; i < actor->stream_count; i++)
      hmp_controller_observe(actor->controller, i, actor->streams[i].current);
    hmp_controller_decide(actor->controller, &actor->random);
    for (int i = 0; i < actor->stream_count; i++) begin_transition(actor, i);
    if (!actor->hold_action) take_second_steps(actor);
    for (int i = 0; i < actor->stream_count; i++) end_transition(actor, &actor->streams[i]);
  }
  actor->runs.n_lengths = actor->runs.n_records = 0;
  for (int i = 0; i < actor->stream_count; i++) flush_stream(actor, i);
  message->n_environments = message->n_continues = actor->runs.n_lengths;
  return message;
}
