#include "actor/episodes.h"

#include <stdlib.h>

#include "common/policy/controller.h"
#include "common/policy/policy_file.h"

enum { AT_ONCE = 5 };

struct hmp_episodes {
  hmp_controller *controller;
  hmp_environment *environments[AT_ONCE];
  int hold;  // steps for each decision
  float *observation, *action;
};

hmp_episodes *hmp_episodes_new(const hmp_architecture *architecture, const Hmp__TaskBundle *task,
                               hmp_random random, hmp_error *error) {
  hmp_episodes *e = HMP_NEW(hmp_episodes, 1);
  e->controller = hmp_controller_new(architecture, hmp_bundle_sizes(task));
  e->hold = architecture->hold_action ? 2 : 1;
  e->observation = HMP_NEW(float, task->observation_size);
  e->action = HMP_NEW(float, task->action_size);
  for (int i = 0; i < AT_ONCE; i++) {
    e->environments[i] = hmp_environment_new(task, hmp_random_split(&random), error);
    if (e->environments[i]) continue;
    hmp_episodes_free(e);
    return NULL;
  }
  return e;
}

void hmp_episodes_free(hmp_episodes *e) {
  if (!e) return;
  for (int i = 0; i < AT_ONCE; i++) hmp_environment_free(e->environments[i]);
  hmp_controller_free(e->controller);
  free(e->observation);
  free(e->action);
  free(e);
}

bool hmp_episodes_load(hmp_episodes *e, const Hmp__Weights *weights, hmp_error *error) {
  return hmp_controller_load(e->controller, weights, error);
}

hmp_limits hmp_episodes_limits(const hmp_episodes *e) {
  return hmp_environment_limits(e->environments[0]);
}

typedef struct {
  double total;
  int steps;
  bool over;
} episode;

static void play_one_decision(hmp_episodes *e, episode *running, int count) {
  for (int i = 0; i < count; i++) {
    hmp_environment_observe(e->environments[i], e->observation);
    hmp_controller_observe(e->controller, i, e->observation);
  }
  hmp_controller_decide(e->controller, NULL);
  for (int i = 0; i < count; i++) {
    hmp_controller_action(e->controller, i, e->action);
    for (int held = 0; held < e->hold && !running[i].over; held++) {
      const hmp_step step = hmp_environment_step(e->environments[i], e->action);
      running[i].total += step.reward;
      running[i].steps++;
      running[i].over = hmp_step_ends_episode(step);
    }
  }
}

// Plays up to AT_ONCE episodes side by side, while their returns can still add up to `needed`.
static bool play_together(hmp_episodes *e, hmp_score *score, int count, double needed) {
  const hmp_limits limits = hmp_episodes_limits(e);
  episode running[AT_ONCE] = {};
  for (int i = 0; i < count; i++) hmp_environment_reset(e->environments[i]);
  bool hopeless = false;
  for (int live = count; live > 0 && !hopeless;) {
    play_one_decision(e, running, count);
    double at_best = 0;
    live = 0;
    for (int i = 0; i < count; i++) {
      live += !running[i].over;
      at_best += running[i].total;
      if (!running[i].over) at_best += limits.max_reward * (limits.episode_steps - running[i].steps);
    }
    hopeless = live > 0 && at_best < needed;
  }
  for (int i = 0; i < count; i++) {
    score->steps += running[i].steps;
    score->sum += running[i].total;
    score->sum_of_squares += running[i].total * running[i].total;
  }
  score->episodes += count;
  return !hopeless;
}

bool hmp_episodes_play(hmp_episodes *e, hmp_score *score, int count, double needed) {
  const hmp_limits limits = hmp_episodes_limits(e);
  const double needed_sum = needed * (score->episodes + count);
  hmp_score extended = *score;
  bool finished = true;
  while (count > 0 && finished) {
    const int together = HMP_MIN(count, AT_ONCE);
    count -= together;
    const double later_at_best = count ? count * limits.max_reward * limits.episode_steps : 0;
    finished = play_together(e, &extended, together, needed_sum - extended.sum - later_at_best);
  }
  if (finished) *score = extended;
  score->steps = extended.steps;
  return finished;
}

double hmp_score_mean(const hmp_score *score) {
  return score->sum / score->episodes;
}

double hmp_score_std(const hmp_score *score) {
  const double mean = hmp_score_mean(score);
  return sqrt(fmax(0, score->sum_of_squares / score->episodes - mean * mean));
}
