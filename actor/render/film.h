// A video of a policy's episode, over a strip that shows which component acts at each moment.
#pragma once

#include "actor/render/encoder.h"
#include "common/policy/policy_file.h"

typedef struct {
  const char *path;
  hmp_video_format format;
  double seconds;      // at most
  const char *camera;  // NULL picks one that follows the robot
  int64_t seed;
  const char *task;  // as hmp_task_find gives it; NULL is the one that the policy names
  bool other_task;   // it need not be the one that the policy was trained on
} hmp_film;

typedef enum { HMP_FILMED, HMP_FILM_REFUSED, HMP_FILM_FAILED } hmp_film_outcome;

hmp_film_outcome hmp_film_make(const hmp_film *film, const hmp_saved_policy *policy,
                               hmp_error *error);
