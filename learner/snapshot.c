// What a checkpoint holds of the learner. Whatever follows from the settings is left out, so that
// those can change when a run is resumed.
#include "learner/state.h"

static void archive_moments(hmp_moments *moments, hmp_archive *archive) {
  moments->batches =
      (int)hmp_archive_count(archive, "moments.batches", moments->batches, INT32_MAX);
  hmp_archive_doubles(archive, "moments.mean", moments->mean, moments->size);
  hmp_archive_doubles(archive, "moments.square", moments->square, moments->size);
  hmp_archive_doubles(archive, "moments.fourth", moments->fourth, moments->size);
}

static void archive_duals(hmp_learner *learner, hmp_archive *archive) {
  hmp_m_step *step = &learner->m_step;
  hmp_duals *duals = &learner->duals;
  hmp_archive_floats(archive, "temperature", &learner->temperature, 1);
  hmp_archive_floats(archive, "kl.multipliers", step->multipliers, hmp_kl_count(step->mixture));
  duals->started = hmp_archive_count(archive, "entropy.started", duals->started, 1);
  for (int m = 0; m < step->mixture->count; m++) {
    typeof(*duals->entropies) *bound = &duals->entropies[m];
    hmp_archive_floats(archive, "entropy.initial", &bound->initial, 1);
    hmp_archive_floats(archive, "entropy.multiplier", &bound->multiplier, 1);
    hmp_archive_floats(archive, "entropy.bonus", &step->entropy_bonuses[m], 1);
    if (!isfinite(bound->allowed_loss)) step->entropy_bonuses[m] = bound->fixed_bonus;
  }
}

void hmp_learner_archive_networks(hmp_learner *learner, hmp_archive *archive) {
  const size_t policy = learner->policy.weight_count;
  const size_t critic = hmp_network_size(&learner->critic.network);
  hmp_archive_floats(archive, "policy.online", learner->policy_fit.online, policy);
  hmp_archive_floats(archive, "policy.target", learner->policy_fit.target, policy);
  for (int i = 0; i < learner->config.critics; i++) {
    hmp_archive_floats(archive, "critic.online", learner->critic_fits[i].online, critic);
    hmp_archive_floats(archive, "critic.target", learner->critic_fits[i].target, critic);
  }
  hmp_archive_floats(archive, "critic.offset", &learner->critic.offset, 1);
  hmp_archive_floats(archive, "critic.scale", &learner->critic.scale, 1);
  hmp_archive_floats(archive, "critic.linear_range", &learner->critic.linear_range, 1);
  hmp_archive_floats(archive, "largest_reward", &learner->largest_reward, 1);
  archive_moments(&learner->observation_moments, archive);
  archive_moments(&learner->return_moments, archive);
  archive_duals(learner, archive);
}

void hmp_learner_archive_progress(hmp_learner *learner, hmp_archive *archive) {
  hmp_adam_archive(learner->policy_fit.adam, archive);
  for (int i = 0; i < learner->config.critics; i++)
    hmp_adam_archive(learner->critic_fits[i].adam, archive);
  HMP_ARCHIVE(archive, "learner.random", learner->random.state);
  learner->updates = hmp_archive_count(archive, "updates", learner->updates, HMP_LARGEST_COUNT);
  learner->version = hmp_archive_count(archive, "version", learner->version, HMP_LARGEST_COUNT);
  const int64_t since_copy = hmp_archive_count(archive, "updates_since_copy",
                                               learner->updates_since_copy, learner->updates);
  learner->updates_since_copy = (int)HMP_MIN(since_copy, learner->config.target_period - 1);

  double *metrics = learner->metrics.values;
  metrics[HMP_METRIC_updates] = (double)learner->updates;
  hmp_archive_doubles(archive, "label_s", &metrics[HMP_METRIC_label_s], 1);
  hmp_archive_doubles(archive, "fit_s", &metrics[HMP_METRIC_fit_s], 1);
  hmp_archive_doubles(archive, "skipped_critic", &metrics[HMP_METRIC_skipped_critic_updates], 1);
  hmp_archive_doubles(archive, "skipped_policy", &metrics[HMP_METRIC_skipped_policy_updates], 1);
}
