// What random actions show of a task.
#pragma once

#include "actor/tasks/environment.h"

// hmp_environment_describe's keys, with each observation's `min` and `max`, and: steps, episodes,
// steps_per_s, episode_steps, reward and terms (name, min, mean and max of a step), endings (how
// many episodes each cause has ended), diverged and warnings. It takes at most `steps`, and stops
// sooner after `seconds`. NULL if the task cannot run at all.
json_t *hmp_task_survey(const Hmp__TaskBundle *task, int64_t steps, double seconds, int64_t seed,
                        hmp_error *error);

// Fails, with advice, if the physics diverged in a quarter of a survey's episodes or more.
bool hmp_survey_is_stable(const json_t *result, hmp_error *error);
