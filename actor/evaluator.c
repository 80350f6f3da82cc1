#include "actor/evaluator.h"

#include <stdlib.h>

#include "actor/episodes.h"

// Episodes that confirm a goal. An even number at a time keeps two cores busy.
enum { WAVE = 6, MOST_EPISODES = 240 };
// Shares of the actors' steps.
static const double TRY_SHARE = 0.08;
static const double CONFIRMATION_SHARE = 0.5;
static const double STANDARD_ERRORS = 2.5;
// A policy that reaches the goal should stay within this share of it on fresh episodes.
static const double GOAL_MARGIN = 0.1;

struct hmp_evaluator {
  hmp_episodes *episodes;
  hmp_goal goal;  // infinite if there is none
  int64_t every, step_limit;
  int episode_count, confirmations;
  int64_t next_regular, next_try;  // in the actors' steps

  hmp_hold *hold;
  void *context;
  Hmp__Evaluation report;
  double terms[HMP_MAX_TERMS];
  size_t term_count;
  bool has_success;
};

// Left to itself, it evaluates often while the return climbs fast, unless tries are watching
// already.
static void schedule_regular(hmp_evaluator *e, int64_t env_steps) {
  const double shortest = isfinite(e->goal.mean) ? 100e3 : 20e3;
  e->next_regular = e->every == HMP_AUTO
                        ? env_steps + (int64_t)fmin(fmax((double)env_steps / 2, shortest), 200e3)
                        : (env_steps / e->every + 1) * e->every;
}

hmp_evaluator *hmp_evaluator_new(const hmp_config *config, const Hmp__TaskBundle *task,
                                 uint64_t index, hmp_hold *hold, void *context, hmp_error *error) {
  const hmp_architecture architecture = hmp_config_architecture(config);
  hmp_episodes *episodes = hmp_episodes_new(
      &architecture, task, hmp_random_stream(config->seed, HMP_STREAM_EVALUATOR, index), error);
  if (!episodes) return NULL;
  hmp_evaluator *e = HMP_NEW(hmp_evaluator, 1);
  *e = (hmp_evaluator){.episodes = episodes,
                       .hold = hold,
                       .context = context,
                       .goal = isfinite(config->stop_at_success)
                                   ? (hmp_goal){HMP_SUCCESS, config->stop_at_success}
                                   : (hmp_goal){HMP_RETURN, config->stop_at_return},
                       .term_count = task->n_terms,
                       .has_success = task->defines_success,
                       .every = config->eval_every,
                       .step_limit = config->steps,
                       .episode_count = config->eval_episodes};
  schedule_regular(e, 0);
  return e;
}

void hmp_evaluator_free(hmp_evaluator *e) {
  if (!e) return;
  hmp_episodes_free(e->episodes);
  free(e);
}

void hmp_evaluator_archive(hmp_evaluator *e, hmp_archive *archive) {
  HMP_ARCHIVE(archive, "evaluator.next_regular", e->next_regular);
  HMP_ARCHIVE(archive, "evaluator.next_try", e->next_try);
  e->confirmations =
      (int)hmp_archive_count(archive, "evaluator.confirmations", e->confirmations, 1 << 30);
  hmp_episodes_archive(e->episodes, archive);
}

static bool meets_goal(const hmp_evaluator *e, const hmp_score *score) {
  return hmp_score_mean(score, e->goal.measure) >= e->goal.mean;
}

// A run is evaluated many times, so a few good episodes prove little: one in five may still fail.
// The standard error therefore counts one more episode, that returned nothing. And each further
// confirmation is another chance to pass by luck, so the bar rises as their number does.
static bool is_beyond_doubt(const hmp_evaluator *e, const hmp_score *score) {
  const double errors = sqrt(STANDARD_ERRORS * STANDARD_ERRORS + 2 * log(e->confirmations));
  const double mean = hmp_score_mean(score, e->goal.measure);
  const double error =
      sqrt(score->episodes * pow(hmp_score_std(score, e->goal.measure), 2) + mean * mean) /
      score->episodes;
  return score->episodes >= WAVE &&
         mean - errors * error >= e->goal.mean - GOAL_MARGIN * fabs(e->goal.mean);
}

// Extends `score` until it is clear whether the goal is reached.
static bool confirm_goal(hmp_evaluator *e, hmp_score *score) {
  if (e->hold) e->hold(e->context, true);
  e->confirmations++;
  bool reached = true;
  while (reached && (score->episodes == 0 || !is_beyond_doubt(e, score)))
    reached = score->episodes < MOST_EPISODES &&
              hmp_episodes_play(e->episodes, score, WAVE, e->goal) && meets_goal(e, score);
  if (e->hold && !reached) e->hold(e->context, false);
  return reached;
}

static bool try_goal(hmp_evaluator *e, hmp_score *score, int64_t env_steps) {
  hmp_score attempt = {};
  const bool reached = hmp_episodes_play(e->episodes, &attempt, 1, e->goal) &&
                       meets_goal(e, &attempt) && confirm_goal(e, score);
  e->next_try = env_steps + (int64_t)((double)attempt.steps / TRY_SHARE +
                                      (double)score->steps / CONFIRMATION_SHARE);
  return reached;
}

const Hmp__Evaluation *hmp_evaluator_consider(hmp_evaluator *e, const Hmp__Weights *weights,
                                              bool last) {
  const int64_t env_steps = (int64_t)weights->env_steps;
  if (!last && env_steps >= e->step_limit) return NULL;  // the last weights are about to come
  const bool regular = last || env_steps >= e->next_regular;
  if (!regular && (!isfinite(e->goal.mean) || env_steps < e->next_try)) return NULL;
  hmp_error error;
  if (!hmp_episodes_load(e->episodes, weights, &error)) {
    hmp_log("not evaluated: %s", error.text);
    return NULL;
  }
  hmp_score score = {};
  bool reached = false;
  if (regular) {
    schedule_regular(e, env_steps);
    hmp_episodes_play(e->episodes, &score, e->episode_count, HMP_NO_GOAL);
    reached = !last && meets_goal(e, &score) && confirm_goal(e, &score);
  } else {
    reached = try_goal(e, &score, env_steps);
    if (!reached) return NULL;
  }
  hmp__evaluation__init(&e->report);
  e->report.weights = (Hmp__Weights *)weights;
  e->report.episodes = score.episodes;
  e->report.return_mean = hmp_score_mean(&score, HMP_RETURN);
  e->report.return_std = hmp_score_std(&score, HMP_RETURN);
  e->report.has_success = e->has_success;
  e->report.success = hmp_score_mean(&score, HMP_SUCCESS);
  for (size_t i = 0; i < e->term_count; i++) e->terms[i] = score.terms[i] / score.episodes;
  e->report.terms = e->terms;
  e->report.n_terms = e->term_count;
  e->report.reached_goal = reached;
  e->report.last = last;
  return &e->report;
}
