#include "learner/duals.h"

static const float KL_RANGE[2] = {0.01F, 1e5F};
static const float ENTROPY_RANGE[2] = {0.003F, 3};
static const float FIRST_ENTROPY_MULTIPLIER = 0.05F;
// Entropy answers to its multiplier more slowly than a KL does, so that moves more slowly too.
static const float ENTROPY_PACE = 0.4F;
static const float ENTROPY_BAND = 0.2F;  // nats from the bound at which it moves at full pace

// The violation also acts on the bonus at once, or entropy and multiplier would swing about each
// other.
static const float ENTROPY_DAMPING = 1;

void hmp_duals_init(hmp_duals *duals, hmp_m_step *step, const hmp_config *config) {
  *duals = (hmp_duals){.rate = (float)config->multiplier_rate,
                       .entropy_decay = (float)config->entropy_decay,
                       .kl_bounds = {(float)config->kl_selector}};
  for (int k = 0; k < HMP_MAX_KLS; k++) step->multipliers[k] = 1;
  for (int m = 0, k = 1; m < step->mixture->count; m++) {
    const hmp_component_config component = hmp_config_component(config, m);
    for (int which = 0; which < hmp_parameter_count(&step->mixture->components[m]); which++)
      duals->kl_bounds[k++] = (float)component.kl_bounds[which];
    duals->entropies[m].allowed_loss = (float)component.entropy_loss;
    duals->entropies[m].multiplier =
        isfinite(component.entropy_loss) ? FIRST_ENTROPY_MULTIPLIER : 0;
    duals->entropies[m].fixed_bonus = (float)component.entropy_bonus;
    step->entropy_bonuses[m] = duals->entropies[m].fixed_bonus + duals->entropies[m].multiplier;
  }
}

static float follow(float multiplier, float rate, float violation, const float range[2]) {
  return hmp_clip(multiplier * expf(rate * hmp_clip(violation, -1, 1)), range[0], range[1]);
}

// `noise` is a factor on a continuous component's width, or on a discrete one's entropy.
static float least_entropy(const hmp_component *component, float at_first, float noise) {
  return component->distribution->bin_logits ? at_first * noise : at_first + logf(noise);
}

void hmp_duals_update(hmp_duals *duals, hmp_m_step *step, const hmp_m_step_totals *totals,
                      int64_t updates) {
  const float noise = 1 / sqrtf(1 + (float)updates / duals->entropy_decay);
  for (int k = 0; k < hmp_kl_count(step->mixture); k++)
    step->multipliers[k] = follow(step->multipliers[k], duals->rate,
                                  totals->kls[k] / duals->kl_bounds[k] - 1, KL_RANGE);
  for (int m = 0; m < step->mixture->count; m++) {
    typeof(*duals->entropies) *bound = &duals->entropies[m];
    if (!isfinite(bound->allowed_loss)) continue;
    const float entropy = hmp_component_entropy(totals, m);
    if (!duals->started) bound->initial = entropy;
    const float least =
        least_entropy(&step->mixture->components[m], bound->initial - bound->allowed_loss, noise);
    const float violation = (least - entropy) / ENTROPY_BAND;
    bound->multiplier =
        follow(bound->multiplier, ENTROPY_PACE * duals->rate, violation, ENTROPY_RANGE);
    step->entropy_bonuses[m] =
        bound->fixed_bonus + follow(bound->multiplier, ENTROPY_DAMPING, violation, ENTROPY_RANGE);
  }
  duals->started = true;
}
