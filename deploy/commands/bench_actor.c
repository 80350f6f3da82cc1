// An actor against bare physics. A twin's environments take the very same steps, a message later.
#include <stdlib.h>

#include "actor/actor.h"
#include "actor/tasks/environment.h"
#include "common/policy/policy_file.h"
#include "deploy/commands/bench.h"

hmp_actor *hmp_bench_make_actor(const Hmp__TaskBundle *task, hmp_error *error) {
  hmp_config config;
  hmp_config_init(&config);
  const hmp_architecture architecture = hmp_config_architecture(&config);
  hmp_policy policy;
  hmp_policy_init(&policy, &architecture, hmp_bundle_sizes(task));
  Hmp__Weights weights = HMP__WEIGHTS__INIT;
  weights.n_values = policy.weight_count;
  weights.values = HMP_NEW(float, weights.n_values);
  hmp_policy_randomize(&policy, weights.values, &(hmp_random){1});
  hmp_actor *actor = hmp_actor_new(&config, task, 0, error);
  if (actor) hmp_actor_load(actor, &weights, error);
  free(weights.values);
  return actor;
}

// Returns the steps taken. The default preset holds each action for two.
static double repeat_physics(hmp_actor *twin, const Hmp__Transitions *message, hmp_sizes sizes) {
  const float *record = message->runs->records;
  double steps = 0;
  for (size_t run = 0; run < message->runs->n_lengths; run++, record += hmp_record_size(sizes)) {
    hmp_environment *environment = hmp_actor_environment(twin, (int)message->environments[run]);
    if (!message->continues[run] && message->sequence > 1) hmp_environment_reset(environment);
    for (uint32_t t = 0; t < message->runs->lengths[run]; t++, record += hmp_record_size(sizes)) {
      hmp_environment_advance(environment, record + sizes.observations);
      hmp_environment_advance(environment, record + sizes.observations);
      steps += 2;
    }
  }
  return steps;
}

static json_t *race(hmp_actor *actor, hmp_actor *twin, hmp_sizes sizes, double seconds) {
  uint8_t *encoded = HMP_NEW(uint8_t, 1 << 20);
  double steps = 0;
  double raw_steps = 0;
  double elapsed = 0;
  double raw_elapsed = 0;
  while (elapsed + raw_elapsed < seconds) {
    const double start = hmp_now();
    const Hmp__Transitions *message = hmp_actor_collect(actor);
    hmp__transitions__pack(message, encoded);
    const double middle = hmp_now();
    raw_steps += repeat_physics(twin, message, sizes);
    raw_elapsed += hmp_now() - middle;
    steps += message->env_steps;
    elapsed += middle - start;
  }
  free(encoded);
  return json_pack("{sf sf sf}", "steps_per_s", steps / elapsed, "raw_steps_per_s",
                   raw_steps / raw_elapsed, "share_of_raw",
                   steps / elapsed / (raw_steps / raw_elapsed));
}

json_t *hmp_bench_actor(const Hmp__TaskBundle *task, double seconds, hmp_error *error) {
  hmp_actor *actor = hmp_bench_make_actor(task, error);
  hmp_actor *twin = actor ? hmp_bench_make_actor(task, error) : NULL;
  json_t *result = twin ? race(actor, twin, hmp_bundle_sizes(task), seconds) : NULL;
  hmp_actor_free(twin);
  hmp_actor_free(actor);
  return result;
}
