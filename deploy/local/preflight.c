#include "deploy/local/preflight.h"

#include "actor/tasks/survey.h"
#include "common/machine.h"
#include "learner/learner.h"
#include "replay/replay.h"

bool hmp_preflight_task(const Hmp__TaskBundle *task, bool try_physics, hmp_error *error) {
  enum { TRIAL_STEPS = 1000, TRIAL_SECONDS = 1 };
  json_t *survey = hmp_task_survey(task, try_physics ? TRIAL_STEPS : 0, TRIAL_SECONDS, 0, error);
  const bool ok =
      survey && (hmp_survey_is_stable(survey, error) || HMP_FAIL_IN(error, "%s", task->name));
  json_decref(survey);
  return ok;
}

bool hmp_preflight_settings(const hmp_config *config, const Hmp__TaskBundle *task, bool own_replay,
                            hmp_error *error) {
  if (isfinite(config->stop_at_success) && !task->defines_success)
    return HMP_FAIL(error, "stop_at_success: %s does not define success", task->name);
  const hmp_sizes sizes = hmp_bundle_sizes(task);
  const hmp_architecture architecture = hmp_config_architecture(config);
  if (!hmp_policy_check(&architecture, sizes, error)) return false;
  const double available = (double)hmp_machine_memory();
  const double learner = hmp_learner_bytes(config, sizes);
  if (learner > available)
    return HMP_FAIL(error,
                    "the learner needs %.1f GB of memory, and there is %.1f GB; lower batch_size, "
                    "action_samples or the layers' widths",
                    learner / 1e9, available / 1e9);
  return hmp_replay_fits(config, sizes, own_replay ? available - learner : INFINITY, error);
}
