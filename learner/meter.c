#include "learner/meter.h"

static const double WINDOW = 1;  // seconds

static hmp_counters count(double time, const hmp_learner *learner,
                          const Hmp__ReplayStatus *replay) {
  const double *values = hmp_learner_metrics(learner)->values;
  return (hmp_counters){.time = time,
                        .env_steps = (double)replay->env_steps,
                        .updates = values[HMP_METRIC_updates],
                        .flops = hmp_learner_flops(learner),
                        .reward = replay->reward_sum,
                        .learner_seconds = values[HMP_METRIC_label_s] + values[HMP_METRIC_fit_s],
                        .replay_seconds = replay->busy_seconds};
}

hmp_meter hmp_meter_start(double seconds, const hmp_learner *learner,
                          const Hmp__ReplayStatus *replay) {
  const hmp_counters counters = count(seconds, learner, replay);
  return (hmp_meter){hmp_now() - seconds, seconds + 1, counters, counters, counters};
}

double hmp_meter_seconds(const hmp_meter *meter) {
  return hmp_now() - meter->start;
}

bool hmp_meter_tick(hmp_meter *meter, const hmp_learner *learner, const Hmp__ReplayStatus *replay) {
  const double now = hmp_meter_seconds(meter);
  meter->latest = count(now, learner, replay);
  if (now - meter->recent.time >= WINDOW) {
    meter->earlier = meter->recent;
    meter->recent = meter->latest;
  }
  if (now < meter->next_row) return false;
  meter->next_row = now + fmin(fmax(1, now / 1000), 30);
  return true;
}

void hmp_meter_fill(const hmp_meter *meter, hmp_metrics *metrics, const Hmp__ReplayStatus *replay,
                    uint64_t weights_version) {
  const hmp_counters *from = &meter->earlier;
  const hmp_counters *to = &meter->latest;
  const double seconds = fmax(to->time - from->time, 1e-3);
  double *values = metrics->values;
  values[HMP_METRIC_wall_s] = hmp_meter_seconds(meter);
  values[HMP_METRIC_env_steps] = (double)replay->env_steps;
  values[HMP_METRIC_env_steps_per_s] = (to->env_steps - from->env_steps) / seconds;
  values[HMP_METRIC_updates_per_s] = (to->updates - from->updates) / seconds;
  values[HMP_METRIC_gflops] = 1e-9 * (to->flops - from->flops) / seconds;
  values[HMP_METRIC_learner_busy] = (to->learner_seconds - from->learner_seconds) / seconds;
  values[HMP_METRIC_replay_busy] = fmax(0, to->replay_seconds - from->replay_seconds) / seconds;
  values[HMP_METRIC_actor_reward] = (to->reward - from->reward) / (to->env_steps - from->env_steps);
  values[HMP_METRIC_replay_size] = (double)replay->size;
  values[HMP_METRIC_samples_per_insert] = (double)replay->sampled / (double)replay->inserted;
  values[HMP_METRIC_dropped_transitions] = (double)replay->dropped;
  values[HMP_METRIC_refused_messages] = (double)replay->refused_messages;
  values[HMP_METRIC_refused_connections] = (double)replay->refused_connections;
  values[HMP_METRIC_closed_connections] = (double)replay->closed_connections;
  values[HMP_METRIC_policy_lag] = fmax(0, (double)weights_version - (double)replay->policy_version);
}

// A learner that rarely waits sets the pace. If it does wait, that is for whoever feeds it.
const char *hmp_bottleneck(const hmp_metrics *metrics) {
  if (metrics->values[HMP_METRIC_learner_busy] > 0.8) return "learner";
  return metrics->values[HMP_METRIC_replay_busy] > 0.8 ? "replay" : "actor";
}
