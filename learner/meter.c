#include "learner/meter.h"

#include <string.h>

static const double WINDOW = 1;  // seconds

static hmp_counters count(double time, const hmp_learner *learner,
                          const Hmp__ReplayStatus *replay) {
  const double *values = hmp_learner_metrics(learner)->values;
  return (hmp_counters){.time = time,
                        .env_steps = (double)replay->env_steps,
                        .updates = values[HMP_METRIC_updates],
                        .flops = hmp_learner_flops(learner),
                        .reward = replay->reward_sum,
                        .inserted = (double)replay->inserted,
                        .sampled = (double)replay->sampled,
                        .label_seconds = values[HMP_METRIC_label_s],
                        .fit_seconds = values[HMP_METRIC_fit_s],
                        .starved_seconds = replay->starved_seconds,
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
  const double labelling = to->label_seconds - from->label_seconds;
  const double fitting = to->fit_seconds - from->fit_seconds;
  values[HMP_METRIC_learner_busy] = (labelling + fitting) / seconds;
  values[HMP_METRIC_label_ms] = 1000 * labelling / (to->updates - from->updates);
  values[HMP_METRIC_fit_ms] = 1000 * fitting / (to->updates - from->updates);
  values[HMP_METRIC_inserts_per_s] = fmax(0, to->inserted - from->inserted) / seconds;
  values[HMP_METRIC_samples_per_s] = fmax(0, to->sampled - from->sampled) / seconds;
  values[HMP_METRIC_actors_awaited] =
      fmax(0, to->starved_seconds - from->starved_seconds) / seconds;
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

// The learner sets the pace unless it loses much of its time to one of those that feed it. Time
// that neither accounts for is its own, as when it is short of a core.
hmp_bottleneck hmp_find_bottleneck(const hmp_metrics *metrics, const char *waiting_for) {
  static const hmp_bottleneck ABSENT[] = {
      {"actor", "no actor is working: start one, or see their logs"},
      {"replay", "the replay is absent or frozen: start it, or see its log"}};
  for (int i = 0; waiting_for && i < HMP_LENGTH(ABSENT); i++)
    if (!strcmp(waiting_for, ABSENT[i].role)) return ABSENT[i];
  const double replay = metrics->values[HMP_METRIC_replay_busy];
  const double actors = metrics->values[HMP_METRIC_actors_awaited];
  if (metrics->values[HMP_METRIC_learner_busy] > 0.8 || fmax(replay, actors) < 0.3)
    return (hmp_bottleneck){
        "learner", "learner-bound: more actors will not help; more cores for the learner will"};
  if (replay > actors)
    return (hmp_bottleneck){"replay",
                            "replay-bound: give the replay a core of its own, and a faster disk"};
  return (hmp_bottleneck){
      "actor", "actor-bound: add actors on free cores, or raise actor_lead if they are far"};
}
