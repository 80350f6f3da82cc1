// Named mixtures, and what a component takes from the run's settings.
#include <string.h>

#include "common/config/options.h"

#define NKCD "[gaussian, kumaraswamy, categorical, discrete_gaussian]"
#define NINE(adversary) "[gaussian, &a " adversary ", *a, *a, *a, *a, *a, *a, *a, *a]"
#define ADVERSARY(frozen) \
  "{distribution: gaussian, init: 1e-3, entropy_loss: unlimited, frozen: " frozen "}"

static const struct {
  const char *name, *components;
  hmp_method method;
} MIXTURES[] = {
    {"nkcd", .components = NKCD},
    {"gaussian", .components = "[gaussian]"},
    {"kumaraswamy", .components = "[kumaraswamy]"},
    {"categorical", .components = "[categorical]"},
    {"discrete_gaussian", .components = "[discrete_gaussian]"},
    {"rhpo", .components = "[gaussian, gaussian, gaussian, gaussian]"},
    {"narrow_bang_bang",
     .components = "[{distribution: gaussian, init: 0.3}, {distribution: categorical, bins: 2}]"},
    {"random", .components = NKCD},  // until hmp_config_draw_mixture
    {"state_free", NKCD, HMP_STATE_FREE},
    {"adversarial", .components = NINE(ADVERSARY("second"))},
    {"adversarial_fixed", .components = NINE(ADVERSARY("both"))},
    {"ddpg", "[{distribution: gaussian, init: 0.3, frozen: second}]", HMP_DDPG},
    {},
};

static const char *mixture_name(const void *, int index) {
  return MIXTURES[index].name;
}

static void set_components(hmp_mixture_config *mixture, const char *list) {
  hmp_config config;
  char yaml[1024];
  snprintf(yaml, sizeof yaml, "policy: %s", list);
  hmp_config_parse(&config, yaml, strlen(yaml), NULL, &(hmp_error){});
  *mixture = config.policy;
}

bool hmp_mixture_by_name(hmp_mixture_config *mixture, const char *name, hmp_error *error) {
  const int index = hmp_name_find(name, "policy", mixture_name, NULL, error);
  if (index < 0) return false;
  set_components(mixture, MIXTURES[index].components);
  mixture->name = MIXTURES[index].name;
  mixture->method = MIXTURES[index].method;
  return true;
}

#define PICK(random, ...) \
  ((const char *[]){      \
      __VA_ARGS__})[hmp_random_below(random, HMP_LENGTH(((const char *[]){__VA_ARGS__})))]

// From the values that the paper sweeps.
void hmp_config_draw_mixture(hmp_config *config) {
  if (!config->policy.name || strcmp(config->policy.name, "random") != 0) return;
  hmp_random random = hmp_random_stream(config->seed, HMP_STREAM_NETWORKS, 1);
  char list[768] = "[";
  for (int m = 0; m < config->policy.count; m++) {
    const char *drawn[4];
    drawn[0] = hmp_distribution_names[hmp_random_below(&random, HMP_DISCRETE_GAUSSIAN + 1)];
    drawn[1] = PICK(&random, "0.3", "1", "3");
    drawn[2] = PICK(&random, "[20]", "[200]", "[200, 200]");
    drawn[3] = PICK(&random, "elu", "leaky_relu", "tanh");
    snprintf(list + strlen(list), sizeof list - strlen(list),
             "{distribution: %s, init: %s, layers: %s, activation: %s}%c", drawn[0], drawn[1],
             drawn[2], drawn[3], m + 1 < config->policy.count ? ',' : ']');
  }
  set_components(&config->policy, list);
}

static hmp_component_config inherited(const hmp_config *c, const hmp_head *written) {
  const hmp_distribution_kind kind = written->distribution;
  const int bins = written->bins ? written->bins : c->bins;
  const hmp_component_config by_kind[] = {
      [HMP_GAUSSIAN] = {.kl_bounds = {c->kl_mean, c->kl_std}, .entropy_loss = c->entropy_loss},
      [HMP_KUMARASWAMY] = {.kl_bounds = {c->kl_kumaraswamy, c->kl_kumaraswamy},
                           .entropy_loss = c->kumaraswamy_entropy_loss,
                           .entropy_bonus = c->entropy_bonus},
      [HMP_CATEGORICAL] = {.kl_bounds = {c->kl_categorical}, .entropy_bonus = c->entropy_bonus},
      [HMP_DISCRETE_GAUSSIAN] = {.kl_bounds = {c->kl_discrete_mean, c->kl_discrete_std}},
  };
  hmp_component_config component = by_kind[kind];
  component.head = (hmp_head){.distribution = kind,
                              .init = kind == HMP_KUMARASWAMY ? c->init_kumaraswamy : c->init_std,
                              .bins = c->bins,
                              .tolerance = c->tolerance,
                              .layers = c->head,
                              .activation = c->activation};
  component.learning_rate = c->learning_rate;
  if (hmp_distributions[kind]->bin_logits)
    component.entropy_loss = c->discrete_entropy_loss * log(bins);
  return component;
}

hmp_component_config hmp_config_component(const hmp_config *config, int m) {
  const hmp_component_config *written = &config->policy.components[m];
  hmp_component_config component = inherited(config, &written->head);
  for (int i = 0; hmp_component_options[i].name; i++) {
    const hmp_option *option = &hmp_component_options[i];
    const size_t size = option->type == HMP_OPTION_REAL     ? sizeof(double)
                        : option->type == HMP_OPTION_WIDTHS ? sizeof(hmp_widths)
                                                            : sizeof(int);
    if (written->given >> i & 1)
      memcpy((char *)&component + option->offset, (const char *)written + option->offset, size);
  }
  return component;
}

hmp_architecture hmp_config_architecture(const hmp_config *config) {
  hmp_architecture architecture = {
      .torso = config->torso,
      .selector = config->policy.method == HMP_STATE_FREE ? (hmp_widths){} : config->selector,
      .activation = config->activation,
      .layer_norm = config->policy_layer_norm,
      .uniform_share = config->uniform_share,
      .normalize_bins = config->normalize_bins,
      .hold_action = config->hold_action,
      .head_count = config->policy.count};
  for (int m = 0; m < config->policy.count; m++)
    architecture.heads[m] = hmp_config_component(config, m).head;
  return architecture;
}
