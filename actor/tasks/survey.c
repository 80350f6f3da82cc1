#include "actor/tasks/survey.h"

#include <stdlib.h>
#include <string.h>

#include "actor/tasks/file/task_file.h"
#include "common/file.h"
#include "common/metrics/metrics.h"
#include "common/nn/vector.h"

enum { FEWEST_EPISODES = 4 };

typedef struct {
  double min, max, sum;
} extent;

typedef struct {
  hmp_environment *env;
  int64_t steps, episodes, diverged;
  extent reward, terms[HMP_MAX_TERMS], observations[HMP_MAX_OBSERVATION];
  json_t *endings;
  char culprit[160];  // of the last divergence
} survey;

static void include(extent *e, double value, bool first) {
  *e = (extent){first ? value : fmin(e->min, value), first ? value : fmax(e->max, value),
                e->sum + value};
}

static void blame(survey *s) {
  const mjModel *m = s->env->model;
  const mjWarningStat *warnings = s->env->data->warning;
  const mjWarningStat *bad =
      &warnings[warnings[mjWARN_BADQACC].number ? mjWARN_BADQACC : mjWARN_BADQVEL];
  const char *joint = bad->number ? mj_id2name(m, mjOBJ_JOINT, m->dof_jntid[bad->lastinfo]) : NULL;
  snprintf(s->culprit, sizeof s->culprit, "after %d steps%s%.80s%s", s->env->elapsed,
           joint ? ", at the joint '" : "", joint ? joint : "", joint ? "'" : "");
  s->diverged++;
}

static const char *take_step(survey *s, const float *action) {
  hmp_environment *env = s->env;
  float observation[HMP_MAX_OBSERVATION];
  const hmp_step step = hmp_environment_step(env, action);
  hmp_environment_observe(env, observation);
  if (step.diverged || !hmp_all_within(observation, env->observation_size, HMP_LARGEST_VALUE)) {
    blame(s);
    return "divergence";
  }
  const bool first = s->steps++ == 0;
  include(&s->reward, step.reward, first);
  for (int i = 0; i < env->term_count; i++) include(&s->terms[i], env->terms[i], first);
  for (int i = 0; i < env->observation_size; i++)
    include(&s->observations[i], observation[i], first);
  const char *named = hmp_task_file_ending(env);
  return named ? named : step.terminated ? "termination" : step.timed_out ? "time limit" : NULL;
}

// Each action is held for a random while, as exploring does.
static void play_episode(survey *s, hmp_random *random, int64_t most_steps, double deadline) {
  float action[HMP_MAX_ACTIONS];
  const char *ending = NULL;
  hmp_environment_reset(s->env);
  for (int64_t step = 0; !ending && step < most_steps && hmp_now() < deadline; step++) {
    if (step == 0 || hmp_random_below(random, 3) == 0)
      for (int i = 0; i < s->env->action_size; i++)
        action[i] = (float)hmp_random_uniform(random, -1, 1);
    ending = take_step(s, action);
  }
  s->episodes++;
  if (ending)
    json_object_set_new(s->endings, ending,
                        json_integer(json_integer_value(json_object_get(s->endings, ending)) + 1));
}

static json_t *describe_extent(const survey *s, const char *name, extent e, json_t *warnings) {
  if (e.min == e.max && s->steps > 1)
    json_array_append_new(warnings, json_sprintf("%s never varied: it was always %g", name, e.min));
  return json_pack("{ss so so so}", "name", name, "min", hmp_json_number(e.min), "mean",
                   hmp_json_number(e.sum / (double)s->steps), "max", hmp_json_number(e.max));
}

static void describe_group(const survey *s, json_t *group, json_t *warnings) {
  const extent *first = s->observations + json_integer_value(json_object_get(group, "start"));
  const int size = (int)json_integer_value(json_object_get(group, "size"));
  extent whole = *first;
  int constant = 0;
  for (const extent *e = first; e < first + size; e++) {
    whole = (extent){fmin(whole.min, e->min), .max = fmax(whole.max, e->max)};
    constant += e->min == e->max;
  }
  json_object_set_new(group, "min", hmp_json_number(whole.min));
  json_object_set_new(group, "max", hmp_json_number(whole.max));
  if (constant && s->steps > 1)
    json_array_append_new(
        warnings, json_sprintf("the observation %s never varied in %d of its %d values",
                               json_string_value(json_object_get(group, "name")), constant, size));
}

static json_t *describe(const survey *s, double seconds) {
  json_t *result = hmp_environment_describe(s->env);
  json_t *warnings = json_array();
  json_t *terms = json_array();
  for (size_t i = 0; i < json_array_size(json_object_get(result, "observation")); i++)
    describe_group(s, json_array_get(json_object_get(result, "observation"), i), warnings);
  for (int i = 0; i < s->env->term_count; i++)
    json_array_append_new(terms, describe_extent(s, s->env->term_names[i], s->terms[i], warnings));
  json_t *reward = describe_extent(s, "reward", s->reward, warnings);
  const bool falls =
      json_object_size(s->endings) > (json_object_get(s->endings, "time limit") != NULL);
  if (falls && s->reward.sum < 0 && !s->diverged)
    json_array_append_new(warnings, json_string("the mean reward is negative, so it pays to end an "
                                                "episode early; add a constant"));
  if (s->steps < 3 * s->episodes && !s->diverged)
    json_array_append_new(warnings, json_string("episodes end as soon as they start"));
  if (s->diverged)
    json_array_append_new(
        warnings, json_sprintf("the physics diverged in %ld of %ld episodes, last %s", s->diverged,
                               s->episodes, s->culprit));
  json_object_update_new(
      result, json_pack("{si sI sI sf so so sO sI so}", "episode_steps",
                        hmp_environment_limits(s->env).episode_steps, "steps", (json_int_t)s->steps,
                        "episodes", (json_int_t)s->episodes, "steps_per_s",
                        (double)s->steps / seconds, "reward", reward, "terms", terms, "endings",
                        s->endings, "diverged", (json_int_t)s->diverged, "warnings", warnings));
  return result;
}

json_t *hmp_task_survey(const Hmp__TaskBundle *task, int64_t steps, double seconds, int64_t seed,
                        hmp_error *error) {
  hmp_random random = hmp_random_stream(seed, HMP_STREAM_TEST_EPISODES, 2);
  hmp_environment *env = hmp_environment_new(task, hmp_random_split(&random), error);
  if (!env) return NULL;
  survey *s = HMP_NEW(survey, 1);
  s->env = env;
  s->endings = json_object();
  const double start = hmp_now();
  while (s->steps + s->diverged < steps && hmp_now() < start + seconds)
    play_episode(s, &random, HMP_MIN(steps / FEWEST_EPISODES + 1, steps - s->steps),
                 start + seconds);
  json_t *result = describe(s, hmp_now() - start);
  json_decref(s->endings);
  hmp_environment_free(env);
  free(s);
  return result;
}

bool hmp_survey_is_stable(const json_t *result, hmp_error *error) {
  const json_int_t diverged = json_integer_value(json_object_get(result, "diverged"));
  const json_t *warnings = json_object_get(result, "warnings");
  return diverged == 0 || 4 * diverged < json_integer_value(json_object_get(result, "episodes")) ||
         HMP_FAIL(error,
                  "under random actions %s. Try a shorter `physics: {timestep: ...}`, `integrator: "
                  "implicitfast`, weaker actions, or damping and armature on light joints",
                  json_string_value(json_array_get(warnings, json_array_size(warnings) - 1)));
}
