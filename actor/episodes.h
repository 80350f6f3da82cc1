// Plays greedy episodes, holding actions as training did. The results do not depend on the cores.
#pragma once

#include "actor/tasks/environment.h"
#include "common/policy/policy.h"

typedef struct hmp_episodes hmp_episodes;

// An episode succeeds if any of its steps does, which is Meta-World's protocol.
typedef enum { HMP_RETURN, HMP_SUCCESS, HMP_MEASURE_COUNT } hmp_measure;

typedef struct {
  int episodes;
  double sums[HMP_MEASURE_COUNT], sums_of_squares[HMP_MEASURE_COUNT];
  double terms[HMP_MAX_TERMS];  // sums too
  int64_t steps;
} hmp_score;

// A mean to reach.
typedef struct {
  hmp_measure measure;
  double mean;
} hmp_goal;
#define HMP_NO_GOAL ((hmp_goal){HMP_RETURN, -INFINITY})

hmp_episodes *hmp_episodes_new(const hmp_architecture *architecture, const Hmp__TaskBundle *task,
                               hmp_random random, hmp_error *error);
void hmp_episodes_free(hmp_episodes *episodes);

void hmp_episodes_archive(hmp_episodes *episodes, hmp_archive *archive);

bool hmp_episodes_load(hmp_episodes *episodes, const Hmp__Weights *weights, hmp_error *error);

// Adds `count` fresh episodes to `score`. Gives up, with only the steps added, once the score can
// no longer reach the goal.
bool hmp_episodes_play(hmp_episodes *episodes, hmp_score *score, int count, hmp_goal goal);

double hmp_score_mean(const hmp_score *score, hmp_measure measure);
double hmp_score_std(const hmp_score *score, hmp_measure measure);
