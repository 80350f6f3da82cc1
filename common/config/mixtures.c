// Named mixtures, and what a component takes from the run's settings.
#include <string.h>

#include "common/config/options.h"
#include "common/names.h"

typedef struct {
  const char *name;
  int count;
  hmp_distribution_kind kinds[4];
} named_mixture;

static const named_mixture MIXTURES[] = {
    {"nkcd", 4, {HMP_GAUSSIAN, HMP_KUMARASWAMY, HMP_CATEGORICAL, HMP_DISCRETE_GAUSSIAN}},
    {"gaussian", 1, {HMP_GAUSSIAN}},
    {"kumaraswamy", 1, {HMP_KUMARASWAMY}},
    {"categorical", 1, {HMP_CATEGORICAL}},
    {"discrete_gaussian", 1, {HMP_DISCRETE_GAUSSIAN}},
    {"rhpo", 4, {HMP_GAUSSIAN, HMP_GAUSSIAN, HMP_GAUSSIAN, HMP_GAUSSIAN}},
    {},
};

static const char *mixture_name(const void *, int index) {
  return MIXTURES[index].name;
}

bool hmp_mixture_by_name(hmp_mixture_config *mixture, const char *name, hmp_error *error) {
  const int index = hmp_name_find(name, "policy", mixture_name, NULL, error);
  if (index < 0) return false;
  const named_mixture *named = &MIXTURES[index];
  *mixture = (hmp_mixture_config){.name = named->name, .count = named->count};
  for (int m = 0; m < named->count; m++)
    mixture->components[m] =
        (hmp_component_config){.head.distribution = named->kinds[m], .given = 1};
  return true;
}

static hmp_component_config inherited(const hmp_config *c, const hmp_head *written) {
  const hmp_distribution_kind kind = written->distribution;
  const int bins = written->bins ? written->bins : c->bins;
  const hmp_component_config by_kind[] = {
      [HMP_GAUSSIAN] = {.kl_bounds = {c->kl_mean, c->kl_std}},
      [HMP_KUMARASWAMY] = {.kl_bounds = {c->kl_kumaraswamy, c->kl_kumaraswamy},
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
  component.entropy_loss =
      hmp_distributions[kind]->bin_logits ? c->discrete_entropy_loss * log(bins) : c->entropy_loss;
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
  hmp_architecture architecture = {.torso = config->torso,
                                   .selector = config->selector,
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
