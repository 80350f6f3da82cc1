// A compiled task as every role sees it, and the file that holds it in a run's folder.
#pragma once

#include "common/record.h"
#include "proto/policy.pb-c.h"

// A term is a number that a task reports for each episode. Its name starts with one of these.
#define HMP_SUMMED_TERM "reward_"
#define HMP_AVERAGED_TERM "mean_"
enum { HMP_MAX_TERMS = 32, HMP_TERM_NAME_SIZE = 40 };

// Such a name is safe as it is in a CSV header and in Prometheus.
bool hmp_is_term_name(const char *name);

bool hmp_bundle_check(const Hmp__TaskBundle *task, hmp_error *error);

// Whether a policy that was trained on one task can act in another.
bool hmp_bundle_fits(const Hmp__TaskBundle *task, const Hmp__TaskBundle *trained_on,
                     hmp_error *error);

bool hmp_bundle_write(const Hmp__TaskBundle *task, const char *path, hmp_error *error);
// Release the results of these two with hmp__task_bundle__free_unpacked().
Hmp__TaskBundle *hmp_bundle_read(const char *path, hmp_error *error);
Hmp__TaskBundle *hmp_bundle_copy(const Hmp__TaskBundle *task);

static inline hmp_sizes hmp_bundle_sizes(const Hmp__TaskBundle *task) {
  return (hmp_sizes){(int)task->observation_size, (int)task->action_size};
}
