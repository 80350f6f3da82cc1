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

// Transitions in an actor's message: few, so that fresh weights act soon, yet enough to dwarf a
// message's cost.
enum { HMP_MESSAGE_TRANSITIONS = 64 };

// Far beyond any task's values, and small enough that the learner can square them.
#define HMP_LARGEST_VALUE 1e15F

// The most bytes that so many transitions take in a message, even if each is a run of its own.
static inline size_t hmp_message_bytes(hmp_sizes sizes, size_t transitions) {
  return transitions * (2 * sizeof(float) * hmp_record_size(sizes) + 16) + 1024;
}

typedef struct Hmp__Sequences Hmp__Sequences;

// The number of transitions in `sequences`; -1 if a run is empty or longer than `longest`, the
// lengths disagree with the records, a value is not finite or beyond HMP_LARGEST_VALUE, or a
// discount is not from 0 to 1.
int64_t hmp_sequences_check(const Hmp__Sequences *sequences, hmp_sizes sizes, uint32_t longest);
