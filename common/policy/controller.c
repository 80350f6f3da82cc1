#include "common/policy/controller.h"

#include <stdlib.h>
#include <string.h>

#include "common/nn/vector.h"

struct hmp_controller {
  hmp_policy policy;
  float *weights;
  hmp_workspace *work;
  hmp_row *observations, *outputs, *parameters, *action, *scratch;
  hmp_row log_density;
  hmp_row kept;  // 0 for none, -1 for one that is still to be drawn, else 1 + the component
  bool keeps;
  hmp_row noise_memory;  // the chance that a dimension keeps its noise, which starts the scratch
};

hmp_controller *hmp_controller_new(const hmp_architecture *architecture, hmp_sizes sizes) {
  hmp_controller *c = HMP_NEW(hmp_controller, 1);
  hmp_policy_init(&c->policy, architecture, sizes);
  c->weights = HMP_NEW(float, c->policy.weight_count);
  c->work = hmp_workspace_new(&c->policy.network, HMP_LANES);
  c->observations = HMP_NEW(hmp_row, sizes.observations);
  c->outputs = HMP_NEW(hmp_row, c->policy.mixture.rows);
  c->parameters = HMP_NEW(hmp_row, c->policy.mixture.rows);
  c->action = HMP_NEW(hmp_row, sizes.actions);
  c->scratch = HMP_NEW(hmp_row, hmp_mixture_scratch_rows(&c->policy.mixture, 1));
  return c;
}

void hmp_controller_free(hmp_controller *c) {
  free(c->weights);
  hmp_workspace_free(c->work);
  free(c->observations);
  free(c->outputs);
  free(c->parameters);
  free(c->action);
  free(c->scratch);
  free(c);
}

bool hmp_controller_load(hmp_controller *c, const Hmp__Weights *weights, hmp_error *error) {
  if (weights->n_values != (size_t)c->policy.weight_count)
    return HMP_FAIL(error, "got %zu weights for a policy of %d", weights->n_values,
                    c->policy.weight_count);
  if (!hmp_all_finite(weights->values, weights->n_values))
    return HMP_FAIL(error, "the weights are not all finite");
  memcpy(c->weights, weights->values, weights->n_values * sizeof(float));
  return true;
}

void hmp_controller_observe(hmp_controller *c, int lane, const float *observation) {
  for (int s = 0; s < c->policy.sizes.observations; s++) c->observations[s][lane] = observation[s];
}

void hmp_controller_steady_noise(hmp_controller *c, int lane, double decisions) {
  c->noise_memory[lane] = (float)(1 - 1 / decisions);
}

void hmp_controller_keep_component(hmp_controller *c, int lane) {
  c->keeps = true;
  c->kept[lane] = -1;
}

// Makes the selector certain of them.
static void impose_kept_components(hmp_controller *c, hmp_random *random) {
  const int count = c->policy.mixture.count;
  for (int lane = 0; lane < HMP_LANES; lane++) {
    if (c->kept[lane] < 0) {
      double rest = hmp_random_uniform(random, 0, 1);
      int m = 0;
      while (m < count - 1 && (rest -= exp((double)c->parameters[m][lane])) > 0) m++;
      c->kept[lane] = (float)(1 + m);
    }
    for (int m = 0; m < count && c->kept[lane] > 0; m++)
      c->parameters[m][lane] = c->kept[lane] == (float)(1 + m) ? 0 : HMP_IMPOSSIBLE;
  }
}

void hmp_controller_archive(hmp_controller *c, hmp_archive *archive) {
  if (c->keeps) hmp_archive_floats(archive, "controller.kept", c->kept, HMP_LANES);
  hmp_archive_floats(archive, "controller.noise", (float *)c->scratch,
                     (size_t)c->policy.sizes.actions * HMP_LANES);
}

// Noise of 0 was never drawn.
HMP_KERNEL static void renew_noise(hmp_controller *c, hmp_random *random) {
  for (int d = 0; d < c->policy.sizes.actions; d++) {
    hmp_row drawn[2];
    hmp_random_fill(random, (float *)drawn, 2 * HMP_LANES);
    float *noise = c->scratch[d];
    HMP_EACH_LANE (i)
      noise[i] = drawn[0][i] < c->noise_memory[i] && noise[i] > 0 ? noise[i] : drawn[1][i];
  }
}

void hmp_controller_decide(hmp_controller *c, hmp_random *random) {
  const hmp_policy *policy = &c->policy;
  float *input = hmp_workspace_values(c->work, 0);
  hmp_block_to_tile(input, c->observations, policy->sizes.observations, HMP_LANES);
  hmp_policy_normalize(policy, input, c->weights, HMP_LANES);
  hmp_network_forward(c->work, c->weights, false);
  hmp_policy_read_outputs(policy, c->outputs, c->work, 0);
  hmp_mixture_link(&policy->mixture, c->parameters, c->outputs);
  if (random) {
    if (c->keeps) impose_kept_components(c, random);
    renew_noise(c, random);
    hmp_mixture_sample_from(&policy->mixture, c->action, c->scratch, c->parameters, 1, random);
    hmp_mixture_log_density(&policy->mixture, c->log_density, c->parameters, c->action);
  } else {
    hmp_mixture_greedy(&policy->mixture, c->action, c->scratch, c->parameters);
  }
}

float hmp_controller_action(const hmp_controller *c, int lane, float *action) {
  for (int d = 0; d < c->policy.sizes.actions; d++) action[d] = c->action[d][lane];
  return c->log_density[lane];
}

int hmp_controller_likeliest(const hmp_controller *c, int lane) {
  hmp_row chosen;
  hmp_mixture_likeliest(&c->policy.mixture, chosen, c->parameters);
  return (int)chosen[lane];
}
