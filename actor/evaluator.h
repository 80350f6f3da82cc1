// Decides which weights to score while training goes on, and scores them. It does no I/O.
//
// It evaluates every `eval_every` steps. With a goal to stop at, it also tries a single episode in
// between, as often as a small share of the actors' steps pays for, and drops it once it cannot
// reach the goal. Fresh episodes then have to confirm a try that did.
#pragma once

#include "common/archive.h"
#include "common/config/config.h"
#include "proto/wire.pb-c.h"

typedef struct hmp_evaluator hmp_evaluator;

// Told when a confirmation starts, and when it has failed. Training can wait meanwhile and leave
// its cores to the evaluator, since the run is probably over.
typedef void hmp_hold(void *context, bool holding);

// `index` sets its episodes apart from those of the evaluators before it. `hold` may be NULL.
hmp_evaluator *hmp_evaluator_new(const hmp_config *config, const Hmp__TaskBundle *task,
                                 uint64_t index, hmp_hold *hold, void *context, hmp_error *error);
void hmp_evaluator_free(hmp_evaluator *evaluator);

void hmp_evaluator_archive(hmp_evaluator *evaluator, hmp_archive *archive);

// Returns an evaluation that refers to `weights` and lasts until the next call, or NULL if there is
// nothing to report. The `last` weights of a run are always evaluated.
const Hmp__Evaluation *hmp_evaluator_consider(hmp_evaluator *evaluator, const Hmp__Weights *weights,
                                              bool last);
