// The one table of metrics. The stats socket, metrics.csv and every view derive from it.
#pragma once

#include <jansson.h>
#include <stdio.h>

#include "common/policy/bundle.h"
#include "common/policy/mixture.h"

// clang-format off
#define HMP_METRICS(X) \
  X(env_steps, "control steps that the actors have taken") \
  X(updates, "updates of the critic") \
  X(wall_s, "seconds that the run has trained, over all its starts") \
  X(env_steps_per_s, "recent control steps a second") \
  X(updates_per_s, "recent updates a second") \
  X(return_mean, "the latest evaluation's mean return") \
  X(best_return, "the mean return of the saved policy") \
  X(success, "the share of the latest evaluation's episodes that succeeded") \
  X(best_success, "the same for the saved policy") \
  X(actor_reward, "the exploring actors' recent reward a step") \
  X(inserts_per_s, "recent transitions a second into the replay") \
  X(samples_per_s, "recent transitions a second out of it") \
  X(replay_size, "transitions in the replay") \
  X(samples_per_insert, "transitions sampled for each one inserted") \
  X(dropped_transitions, "transitions dropped as diverged, not finite or malformed") \
  X(actors, "actors that are connected") \
  X(epoch, "how often the learner has started") \
  X(restarts, "starts of the learner but its first, and roles that a launcher has started again") \
  X(refused_messages, "messages refused as too large, malformed or beyond their sender's rights") \
  X(refused_connections, "TCP connections whose handshake failed, as it does without a key") \
  X(closed_connections, "TCP connections that closed, or were cut for a message far over the limit") \
  X(policy_lag, "target copies between the learner's weights and the newest transitions'") \
  X(gflops, "recent GFLOP/s in the learner's matrix products") \
  X(learner_busy, "the recent share of time that the learner had a sample to work on") \
  X(replay_busy, "the recent share of time that the replay worked, or was kept from running") \
  X(actors_awaited, "the recent share of time that the learner had to wait for transitions") \
  X(label_ms, "recent milliseconds of labelling for each update") \
  X(fit_ms, "recent milliseconds of fitting for each update") \
  X(label_s, "seconds spent labelling") \
  X(fit_s, "seconds spent fitting") \
  X(checkpoint_s, "seconds that checkpoints have held the learner up") \
  X(critic_loss, "the critic's squared error, in units of the returns' scale") \
  X(policy_loss, "the M-step's loss") \
  X(skipped_critic_updates, "updates of the critic skipped for a gradient that was not finite") \
  X(skipped_policy_updates, "the same for the policy") \
  X(q_min, "the lowest Q of a batch") \
  X(q_mean, "the mean Q of a batch") \
  X(q_max, "the highest Q of a batch") \
  X(temperature, "the E-step's temperature") \
  X(kl_selector, "the selector's KL from its target") \
  X(kl_selector_bound, "its bound")

// These have a value for each component.
#define HMP_COMPONENT_METRICS(X) \
  X(component_usage, "the selector's mean probability") \
  X(component_entropy, "the entropy for each action dimension") \
  X(component_kl_first, "the KL of the mean, a or the logits") \
  X(component_kl_second, "the KL of the std or b") \
  X(component_kl_first_bound, "the bound on the first") \
  X(component_kl_second_bound, "the bound on the second")
// clang-format on

#define HMP_METRIC_ID(name, help) HMP_METRIC_##name,
enum { HMP_METRICS(HMP_METRIC_ID) HMP_METRIC_COUNT };
enum { HMP_COMPONENT_METRICS(HMP_METRIC_ID) HMP_COMPONENT_METRIC_COUNT };

// NaN stands for a value that is not known yet.
typedef struct {
  double values[HMP_METRIC_COUNT];
  double components[HMP_COMPONENT_METRIC_COUNT][HMP_MAX_COMPONENTS];
  int component_count;
  // The task's own, from the latest evaluation. The names belong to whoever set them.
  int term_count;
  const char *term_names[HMP_MAX_TERMS];
  double terms[HMP_MAX_TERMS];
} hmp_metrics;

// One value of the table.
typedef struct {
  const char *name, *help;
  int component;  // or -1
  double value;
} hmp_metric;

void hmp_metrics_each(const hmp_metrics *metrics,
                      void (*visit)(void *context, const hmp_metric *metric), void *context);

// Adds the task's terms, which are not known yet if `values` is NULL.
void hmp_metrics_add_terms(hmp_metrics *metrics, const Hmp__TaskBundle *task, const double *values);

// Its name in metrics.csv.
typedef struct {
  char text[48];
} hmp_column;
hmp_column hmp_metric_column(const hmp_metric *metric);

void hmp_metrics_write_header(const hmp_metrics *metrics, FILE *csv);
void hmp_metrics_write_row(const hmp_metrics *metrics, FILE *csv);

// An object with a key for each metric; unknown values are null.
json_t *hmp_metrics_to_json(const hmp_metrics *metrics);

hmp_metrics hmp_metrics_of_json(const json_t *object);
json_t *hmp_json_number(double value);

// An entry of the stats' `processes`.
json_t *hmp_describe_process(const char *role, const char *host, int64_t pid);

// The table, as Markdown.
void hmp_metrics_describe(FILE *out);
