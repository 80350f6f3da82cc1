// The benchmarks of `hmp bench`. Each runs the code that training runs for about `seconds`, and
// returns its figures or NULL.
#pragma once

#include <jansson.h>

#include "common/config/config.h"
#include "proto/policy.pb-c.h"

// The settings and sizes of a named shape.
bool hmp_bench_shape(hmp_config *config, hmp_sizes *sizes, const char *name, hmp_error *error);

json_t *hmp_bench_learner(const hmp_config *config, hmp_sizes sizes, double seconds,
                          hmp_error *error);
json_t *hmp_bench_actor(const Hmp__TaskBundle *task, double seconds, hmp_error *error);

typedef struct {
  double seconds;
  int64_t transitions;  // that the replay holds
  bool tcp;             // with CURVE, on loopback
} hmp_replay_trial;

json_t *hmp_bench_replay(const Hmp__TaskBundle *task, const hmp_replay_trial *trial,
                         hmp_error *error);

// An actor of the default preset with untrained weights. Every one takes the same steps.
typedef struct hmp_actor hmp_actor;
hmp_actor *hmp_bench_make_actor(const Hmp__TaskBundle *task, hmp_error *error);
