// A run's settings. options.c declares each once, with its default, range and help; YAML files,
// KEY=VALUE overrides, --help, the saved config.yaml and the manual's table all derive from it.
#pragma once

#include <jansson.h>
#include <stdio.h>

#include "common/policy/policy.h"

enum { HMP_AUTO = -1, HMP_NAME_SIZE = 1024, HMP_MAX_ACTORS = 1024, HMP_MAX_SEQUENCE = 10 };
enum { HMP_MAX_CRITICS = 2 };
#define HMP_UNLIMITED INT64_MAX

typedef struct {
  hmp_head head;
  double learning_rate;
  double kl_bounds[2];  // on its first and second parameter
  double entropy_loss, entropy_bonus;
  enum { HMP_FREE, HMP_SECOND_FROZEN, HMP_BOTH_FROZEN } frozen;  // parameters
  uint32_t given;  // a bit for each field that was written; the others follow the run's settings
} hmp_component_config;

typedef enum {
  HMP_MIXTURE,
  HMP_STATE_FREE,  // the selector is a bias alone, and actors keep a component for an episode
  HMP_DDPG,
} hmp_method;

typedef struct {
  const char *name;  // of a named mixture, or NULL
  hmp_method method;
  int count;
  hmp_component_config components[HMP_MAX_COMPONENTS];
} hmp_mixture_config;

typedef struct {
  double control_frequency;
  int action_delay, observation_delay;
  double observation_noise;
  double stuck_probability, drop_probability;
  int stuck_steps, drop_steps;
} hmp_disturbances;

typedef struct {
  char task[HMP_NAME_SIZE];
  hmp_disturbances disturbances;
  int64_t seed, steps;
  double max_seconds, stop_at_return, stop_at_success;  // infinite when not set
  int actors, threads, environments;
  double steady_share, steady_noise;
  double restart_after, checkpoint_seconds;
  bool deterministic;
  int64_t eval_every;
  int eval_episodes;

  hmp_mixture_config policy;
  hmp_widths torso, selector, head;
  hmp_activation activation;
  bool policy_layer_norm;
  double init_std, init_kumaraswamy;
  int bins;
  double tolerance;
  bool normalize_bins;
  double uniform_share;
  bool hold_action;

  int64_t replay_size, replay_window, replay_start;
  double replay_growth, samples_per_insert;
  int actor_lead;
  int sequence_length;

  hmp_widths critic;
  int critics;
  double action_gain, critic_target_rate;
  enum { HMP_NORM_FIRST, HMP_NORM_ALL } critic_layer_norm;
  bool normalize_observations, normalize_returns;
  double observation_kurtosis, compress_returns;
  double discount, horizon_warmup, trace_decay, trace_exponent;
  int batch_size, action_samples, target_period, reuse, policy_period;
  double learning_rate, critic_learning_rate, learning_rate_decay;
  double adam_beta1, adam_beta2, max_gradient_norm;
  bool precondition;
  double epsilon;
  double kl_selector, kl_mean, kl_std, kl_kumaraswamy, kl_categorical, kl_discrete_mean,
      kl_discrete_std;
  double entropy_loss, kumaraswamy_entropy_loss, discrete_entropy_loss, entropy_decay,
      entropy_bonus;
  double saturation_penalty, std_penalty, selector_penalty;
  double multiplier_rate;
} hmp_config;

// The defaults, which are the `fast` preset.
void hmp_config_init(hmp_config *config);

// Applies "KEY=VALUE".
bool hmp_config_assign(hmp_config *config, const char *assignment, hmp_error *error);

// Applies a YAML mapping of settings. `source` names it in errors.
bool hmp_config_parse(hmp_config *config, const char *text, size_t size, const char *source,
                      hmp_error *error);
bool hmp_config_load(hmp_config *config, const char *path, hmp_error *error);

// Only those that differ from none at all; release with free().
char *hmp_disturbances_to_yaml(const hmp_disturbances *disturbances);
// NULL is none at all.
bool hmp_disturbances_parse(hmp_disturbances *disturbances, const char *yaml, hmp_error *error);
// Applies "KEY=VALUE", and refuses any other setting.
bool hmp_disturbances_assign(hmp_disturbances *disturbances, const char *assignment,
                             hmp_error *error);

// Refuses settings that are each in range but do not work together.
bool hmp_config_check(const hmp_config *config, hmp_error *error);

// How long a setting has to stay as it is.
typedef enum {
  HMP_CHANGEABLE,
  HMP_FIXED_IF_DETERMINISTIC,  // a deterministic run saves the actors that it shapes
  HMP_FIXED_FOR_RUN,
  HMP_SHAPES_NETWORKS,  // so it also has to match for a run that starts from these networks
} hmp_permanence;

// Fails, naming the first, if settings of at least this permanence differ from those before.
bool hmp_config_match(const hmp_config *config, const hmp_config *before, hmp_permanence least,
                      hmp_error *error);
// Whether a run with the settings `before` can be resumed with these.
bool hmp_config_may_follow(const hmp_config *config, const hmp_config *before, hmp_error *error);

// Every setting, as YAML that parses back to the same; release with free().
char *hmp_config_to_yaml(const hmp_config *config);

// The same as an object of texts.
json_t *hmp_config_to_json(const hmp_config *config);

// The table of options, as plain text or as Markdown.
void hmp_config_describe(FILE *out, bool markdown);

// Replaces the mixture named `random` by components drawn from the seed.
void hmp_config_draw_mixture(hmp_config *config);

// Component m with every field filled in.
hmp_component_config hmp_config_component(const hmp_config *config, int m);
hmp_architecture hmp_config_architecture(const hmp_config *config);

// With `auto` resolved for this machine.
int hmp_config_actors(const hmp_config *config);
int hmp_config_threads(const hmp_config *config);

// Transitions that the learner asks the replay for, and labels, at a time.
int hmp_config_pool_size(const hmp_config *config);

// A number as people type it, such as 500000, 5e5 or 500_000.
bool hmp_parse_number(double *value, const char *text, double low, double high, bool whole,
                      hmp_error *error);
bool hmp_parse_bool(bool *value, const char *text, hmp_error *error);
