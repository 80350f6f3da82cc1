#include "actor/episodes.h"

#include <stdlib.h>

#include "common/machine.h"
#include "common/parallel.h"
#include "common/policy/controller.h"
#include "common/policy/policy_file.h"

enum { AT_ONCE = HMP_LANES, MOST_PLAYERS = 4 };
enum { STRETCH = 50 };  // steps between looks at whether playing on is worth it

typedef struct {
  hmp_environment *environment;
  double measures[HMP_MEASURE_COUNT];
  int steps;
  bool over;
} episode;

// One thread's share of the episodes, decided together.
typedef struct {
  hmp_controller *controller;
  float *observation, *action;
} player;

struct hmp_episodes {
  hmp_limits limits;
  int hold;  // steps for each decision
  hmp_threads *threads;
  int player_count;
  player players[MOST_PLAYERS];
  episode episodes[AT_ONCE];
  int running, stretch;  // how many episodes are being played, and how far a job takes them
};

hmp_episodes *hmp_episodes_new(const hmp_architecture *architecture, const Hmp__TaskBundle *task,
                               hmp_random random, hmp_error *error) {
  hmp_episodes *e = HMP_NEW(hmp_episodes, 1);
  e->hold = architecture->hold_action ? 2 : 1;
  for (int i = 0; i < AT_ONCE; i++) {
    e->episodes[i].environment =
        hmp_environment_beside(e->episodes->environment, task, hmp_random_split(&random), error);
    if (e->episodes[i].environment) continue;
    hmp_episodes_free(e);
    return NULL;
  }
  e->limits = hmp_environment_limits(e->episodes[0].environment);
  e->player_count = HMP_MIN(hmp_machine_cores(), MOST_PLAYERS);
  e->threads = hmp_threads_new(e->player_count);
  for (int i = 0; i < e->player_count; i++)
    e->players[i] =
        (player){hmp_controller_new(architecture, hmp_bundle_sizes(task)),
                 HMP_NEW(float, task->observation_size), HMP_NEW(float, task->action_size)};
  return e;
}

void hmp_episodes_free(hmp_episodes *e) {
  if (!e) return;
  for (int i = 0; i < AT_ONCE; i++) hmp_environment_free(e->episodes[i].environment);
  for (int i = 0; i < e->player_count; i++) {
    hmp_controller_free(e->players[i].controller);
    free(e->players[i].observation);
    free(e->players[i].action);
  }
  if (e->threads) hmp_threads_free(e->threads);
  free(e);
}

void hmp_episodes_archive(hmp_episodes *e, hmp_archive *archive) {
  for (int i = 0; i < AT_ONCE; i++) hmp_environment_archive(e->episodes[i].environment, archive);
}

bool hmp_episodes_load(hmp_episodes *e, const Hmp__Weights *weights, hmp_error *error) {
  for (int i = 0; i < e->player_count; i++)
    if (!hmp_controller_load(e->players[i].controller, weights, error)) return false;
  return true;
}

static void hold_action(episode *played, const float *action, int steps) {
  for (; steps > 0 && !played->over; steps--) {
    const hmp_step step = hmp_environment_step(played->environment, action);
    played->measures[HMP_RETURN] += step.reward;
    if (step.succeeded) played->measures[HMP_SUCCESS] = 1;
    played->steps++;
    played->over = hmp_step_ends_episode(step);
  }
}

static void play_stretch(void *context, int index, int) {
  hmp_episodes *e = context;
  const player *p = &e->players[index];
  const int begin = hmp_divide_up(index * e->running, e->player_count);
  const int end = hmp_divide_up((index + 1) * e->running, e->player_count);
  for (int steps = 0, live = end - begin; live > 0 && steps < e->stretch; steps += e->hold) {
    for (int i = begin; i < end; i++) {
      hmp_environment_observe(e->episodes[i].environment, p->observation);
      hmp_controller_observe(p->controller, i, p->observation);
    }
    hmp_controller_decide(p->controller, NULL);
    live = 0;
    for (int i = begin; i < end; i++) {
      hmp_controller_action(p->controller, i, p->action);
      hold_action(&e->episodes[i], p->action, e->hold);
      live += !e->episodes[i].over;
    }
  }
}

static double at_best(const hmp_episodes *e, const episode *played, hmp_measure measure) {
  if (played->over) return played->measures[measure];
  if (measure == HMP_SUCCESS) return 1;
  return played->measures[measure] +
         e->limits.max_reward * (e->limits.episode_steps - played->steps);
}

static void add_to_score(hmp_score *score, const episode *played) {
  score->episodes++;
  score->steps += played->steps;
  for (int i = 0; i < HMP_MEASURE_COUNT; i++) {
    score->sums[i] += played->measures[i];
    score->sums_of_squares[i] += played->measures[i] * played->measures[i];
  }
  hmp_environment_add_terms(played->environment, score->terms);
}

// Plays up to AT_ONCE episodes side by side, while a measure of theirs can still add up to
// `needed`.
static bool play_together(hmp_episodes *e, hmp_score *score, int count, hmp_measure measure,
                          double needed) {
  const episode *end = e->episodes + count;
  e->running = count;
  e->stretch = isfinite(needed) ? STRETCH : e->limits.episode_steps;
  for (episode *each = e->episodes; each < end; each++) {
    *each = (episode){.environment = each->environment};
    hmp_environment_reset(each->environment);
  }
  bool hopeless = false;
  for (int live = count; live > 0 && !hopeless;) {
    hmp_parallel_for(e->threads, count == 1 ? 1 : e->player_count, play_stretch, e);
    double most = 0;
    live = 0;
    for (const episode *each = e->episodes; each < end; each++) {
      live += !each->over;
      most += at_best(e, each, measure);
    }
    hopeless = live > 0 && most < needed;
  }
  for (const episode *each = e->episodes; each < end; each++) add_to_score(score, each);
  return !hopeless;
}

bool hmp_episodes_play(hmp_episodes *e, hmp_score *score, int count, hmp_goal goal) {
  const double needed_sum = goal.mean * (score->episodes + count);
  hmp_score extended = *score;
  bool finished = true;
  while (count > 0 && finished) {
    const int together = HMP_MIN(count, AT_ONCE);
    count -= together;
    const double later = count ? count * at_best(e, &(episode){}, goal.measure) : 0;
    finished = play_together(e, &extended, together, goal.measure,
                             needed_sum - extended.sums[goal.measure] - later);
  }
  if (finished) *score = extended;
  score->steps = extended.steps;
  return finished;
}

double hmp_score_mean(const hmp_score *score, hmp_measure measure) {
  return score->sums[measure] / score->episodes;
}

double hmp_score_std(const hmp_score *score, hmp_measure measure) {
  const double mean = hmp_score_mean(score, measure);
  return sqrt(fmax(0, score->sums_of_squares[measure] / score->episodes - mean * mean));
}
