#include "actor/evaluator.h"

#include <stdlib.h>

#include "actor/episodes.h"

enum { GOAL_EPISODES = 5, MOST_GOAL_EPISODES = 40 };
static const double TRY_SHARE = 0.1;  // of the actors' steps
// A policy that reaches the goal should stay within this share of it on fresh episodes.
static const double GOAL_MARGIN = 0.1;

struct hmp_evaluator {
  hmp_episodes *episodes;
  double goal;
  int64_t every, step_limit;
  int episode_count;
  int64_t next_regular, next_try;  // in the actors' steps
  
  Hmp__Evaluation report;
};

hmp_evaluator *hmp_evaluator_new(const hmp_config *config, const Hmp__TaskBundle *task,
                                 hmp_error *error) {
  const hmp_architecture architecture = hmp_config_architecture(config);
  hmp_episodes *episodes = hmp_episodes_new(
      &architecture, task, hmp_random_stream(config->seed, HMP_STREAM_EVALUATOR, 0), error);
  if (!episodes) return NULL;
  hmp_evaluator *e = HMP_NEW(hmp_evaluator, 1);
  *e = (hmp_evaluator){.episodes = episodes,
                       .goal = config->stop_at_return,
                       .every = config->eval_every, .step_limit = config->steps,
                       .episode_count = config->eval_episodes,
                       .next_regular = config->eval_every,
                       .next_try = isfinite(config->stop_at_return) ? 0 : HMP_UNLIMITED};
  return e;
}

void hmp_evaluator_free(hmp_evaluator *e) {
  if (!e) return;
  hmp_episodes_free(e->episodes);
  free(e);
}

// Extends `score` until it is clear whether the goal is reached. Returns that scatter need more
// episodes, or one of the many evaluations of a run would pass by luck.
static bool confirm_goal(hmp_evaluator *e, hmp_score *score) {
  const double margin = GOAL_MARGIN * fabs(e->goal);
  for (int count = GOAL_EPISODES - score->episodes;; count = GOAL_EPISODES) {
    if (count > 0 && !hmp_episodes_play(e->episodes, score, count, e->goal)) return false;
    const double mean = hmp_score_mean(score);
    if (mean < e->goal) return false;
    const double uncertainty = 3 * hmp_score_std(score) / sqrt(score->episodes);
    if (mean - uncertainty >= e->goal - margin || score->episodes >= MOST_GOAL_EPISODES) return true;
  }
}

static bool try_goal(hmp_evaluator *e, hmp_score *score, int64_t env_steps) {
  hmp_score attempt = {};
  const bool reached = hmp_episodes_play(e->episodes, &attempt, 1, e->goal) &&
                       attempt.sum >= e->goal && confirm_goal(e, score);
  e->next_try = env_steps + (int64_t)((double)(attempt.steps + score->steps / 4) / TRY_SHARE);
  return reached;
}

const Hmp__Evaluation *hmp_evaluator_consider(hmp_evaluator *e, const Hmp__Weights *weights,
                                              bool last) {
  const int64_t env_steps = (int64_t)weights->env_steps;
  if (!last && env_steps >= e->step_limit) return NULL;  // the last weights are about to come
 const bool regular = last || env_steps >= e->next_regular;
  if (!regular && env_steps < e->next_try) return NULL;
  hmp_error error;
  if (!hmp_episodes_load(e->episodes, weights, &error)) {
    hmp_log("not evaluated: %s", error.text);
    return NULL;
  }
  hmp_score score = {};
  bool reached = false;
  if (regular) {
    e->next_regular = (env_steps / e->every + 1) * e->every;
    hmp_episodes_play(e->episodes, &score, e->episode_count, -INFINITY);
    reached = hmp_score_mean(&score) >= e->goal && confirm_goal(e, &score);
  } else {
    reached = try_goal(e, &score, env_steps);
    if (!reached) return NULL;
  }
  hmp__evaluation__init(&e->report);
  e->report.weights = (Hmp__Weights *)weights;
  e->report.episodes = score.episodes;
  e->report.return_mean = hmp_score_mean(&score);
  e->report.return_std = hmp_score_std(&score);
  e->report.reached_goal = reached;
  e->report.last = last;
  return &e->report;
}
