// The learner: MPO with a Retrace critic, one pool of sequences at a time. It does no I/O,
// allocates nothing once made, and computes the same bits on any number of threads.
#pragma once

#include "common/archive.h"
#include "common/config/config.h"
#include "common/metrics/metrics.h"
#include "proto/wire.pb-c.h"

typedef struct hmp_learner hmp_learner;

// Roughly the memory that a learner takes.
double hmp_learner_bytes(const hmp_config *config, hmp_sizes sizes);

hmp_learner *hmp_learner_new(const hmp_config *config, hmp_sizes sizes);
void hmp_learner_free(hmp_learner *learner);

// What another run can start from, and then the rest: the optimisers, counters and random state.
void hmp_learner_archive_networks(hmp_learner *learner, hmp_archive *archive);
void hmp_learner_archive_progress(hmp_learner *learner, hmp_archive *archive);

// Whether this is a well-formed pool of hmp_config_pool_size() transitions.
bool hmp_learner_accepts(const hmp_learner *learner, const Hmp__Sequences *sequences);

// Labels a pool that it accepts, and fits on it. Fails if the networks have diverged; the weights
// then stay the last sound ones.
bool hmp_learner_learn(hmp_learner *learner, const Hmp__Sequences *sequences, hmp_error *error);

// The target policy, which is what actors run. Its `env_steps` is left for the caller.
Hmp__Weights hmp_learner_weights(const hmp_learner *learner);

// The learner's share of the metrics.
const hmp_metrics *hmp_learner_metrics(const hmp_learner *learner);

// Floating-point operations in matrix products so far, without those spent on padding.
double hmp_learner_flops(const hmp_learner *learner);
