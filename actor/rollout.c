#include "actor/rollout.h"

#include <stdlib.h>

#include "common/policy/policy_file.h"

bool hmp_rollout_open(hmp_rollout *r, const Hmp__TaskBundle *task,
                      const hmp_architecture *architecture, const Hmp__Weights *weights,
                      int64_t seed, hmp_error *error) {
  *r = (hmp_rollout){
      hmp_environment_new(task, hmp_random_stream(seed, HMP_STREAM_TEST_EPISODES, 1), error),
      hmp_controller_new(architecture, hmp_bundle_sizes(task)), architecture->hold_action ? 2 : 1,
      .observation = HMP_NEW(float, task->observation_size),
      .action = HMP_NEW(float, task->action_size)};
  if (!r->environment || !hmp_controller_load(r->controller, weights, error)) return false;
  hmp_environment_reset(r->environment);
  return true;
}

void hmp_rollout_close(hmp_rollout *r) {
  hmp_environment_free(r->environment);
  if (r->controller) hmp_controller_free(r->controller);
  free(r->observation);
  free(r->action);
}

bool hmp_rollout_step(hmp_rollout *r) {
  const bool deciding = r->steps++ % r->hold == 0;
  if (deciding) {
    hmp_environment_observe(r->environment, r->observation);
    hmp_controller_observe(r->controller, 0, r->observation);
    hmp_controller_decide(r->controller, NULL);
    hmp_controller_action(r->controller, 0, r->action);
    r->component = hmp_controller_likeliest(r->controller, 0);
  }
  const hmp_step step = hmp_environment_step(r->environment, r->action);
  r->total += step.reward;
  r->over = hmp_step_ends_episode(step);
  return deciding;
}
