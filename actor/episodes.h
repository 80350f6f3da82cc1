// Plays greedy episodes, holding actions as training did. The results do not depend on the cores.
#pragma once

#include "actor/tasks/environment.h"
#include "common/policy/policy.h"

typedef struct hmp_episodes hmp_episodes;

typedef struct {
  int episodes;
  double sum, sum_of_squares;  // of the returns
  int64_t steps;
} hmp_score;

hmp_episodes *hmp_episodes_new(const hmp_architecture *architecture, const Hmp__TaskBundle *task,
                               hmp_random random, hmp_error *error);
void hmp_episodes_free(hmp_episodes *episodes);

void hmp_episodes_archive(hmp_episodes *episodes, hmp_archive *archive);

bool hmp_episodes_load(hmp_episodes *episodes, const Hmp__Weights *weights, hmp_error *error);

// Adds `count` fresh episodes to `score`. Gives up, with only the steps added, once the score's
// mean can no longer reach `needed`; -INFINITY plays to the end.
bool hmp_episodes_play(hmp_episodes *episodes, hmp_score *score, int count, double needed);

double hmp_score_mean(const hmp_score *score);
double hmp_score_std(const hmp_score *score);
