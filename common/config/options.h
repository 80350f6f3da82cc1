// The tables of options, and their values as text. Internal to common/config/.
#pragma once

#include "common/config/config.h"

typedef enum {
  HMP_OPTION_INT,
  HMP_OPTION_INT64,
  HMP_OPTION_REAL,
  HMP_OPTION_BOOL,
  HMP_OPTION_CHOICE,
  HMP_OPTION_WIDTHS,
  HMP_OPTION_NAME,
  HMP_OPTION_MIXTURE,
} hmp_option_type;

typedef struct {
  const char *name;
  size_t offset;
  hmp_option_type type;
  double low, high;
  const char *const *choices;
  const char *keyword;  // a word that a number may be instead: auto, unlimited or none
  const char *initial;
  const char *help;
  hmp_permanence permanence;
} hmp_option;

// Both end with an entry that has no name. The first is for hmp_config, the second for
// hmp_component_config.
extern const hmp_option hmp_options[], hmp_component_options[];

const hmp_option *hmp_option_find(const hmp_option *table, const char *name, hmp_error *error);

// `base` is the struct that the option's table describes.
bool hmp_option_parse(const hmp_option *option, void *base, const char *text, hmp_error *error);
void hmp_option_print(const hmp_option *option, const void *base, FILE *out);

bool hmp_mixture_by_name(hmp_mixture_config *mixture, const char *name, hmp_error *error);
