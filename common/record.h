// The one layout of a transition, in an actor's message, in the replay and in the learner's
// samples.
//
// A record is a state and the squashed transition that leaves it, as floats:
//   observation[S], action[D], reward, discount, log b(action | observation)
// The next state is the next record of the run. A run's last record holds only an observation.
#pragma once

#include "common/base.h"

typedef struct {
  int observations;  // S
  int actions;       // D
} hmp_sizes;

// What follows the action.
enum { HMP_REWARD, HMP_DISCOUNT, HMP_LOG_BEHAVIOUR, HMP_OUTCOME_SIZE };

static inline int hmp_record_outcome(hmp_sizes sizes) {
  return sizes.observations + sizes.actions;
}

static inline int hmp_record_size(hmp_sizes sizes) {
  return hmp_record_outcome(sizes) + HMP_OUTCOME_SIZE;
}

typedef struct Hmp__Sequences Hmp__Sequences;

// The number of transitions in `sequences`; -1 if a run is empty or longer than `longest`, the
// lengths disagree with the records, or a value is not finite.
int64_t hmp_sequences_check(const Hmp__Sequences *sequences, hmp_sizes sizes, uint32_t longest);
