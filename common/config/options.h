// The tables of options, and their values as text.
#pragma once

#include "common/config/config.h"
#include "common/config/document.h"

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

enum { HMP_MOST_OPTIONS = 128 };

// Both end with an entry that has no name. The first is for hmp_config, the second for
// hmp_component_config.
extern const hmp_option hmp_options[], hmp_component_options[];

const char *hmp_option_name(const void *table, int index);
// The setting that "KEY=VALUE" is for, or NULL.
const hmp_option *hmp_option_assigned(const char *assignment, hmp_error *error);

// `base` is the struct that the option's table describes.
bool hmp_option_parse(const hmp_option *option, void *base, const char *text, hmp_error *error);
void hmp_option_print(const hmp_option *option, const void *base, FILE *out);

// A setting's value as text; release with free().
char *hmp_option_text(const hmp_option *option, const hmp_config *config);

// Applies a mapping of settings, or the value of one, from within a larger document.
bool hmp_config_read(hmp_config *config, hmp_yaml *yaml, int node);
bool hmp_config_read_setting(hmp_config *config, hmp_yaml *yaml, const hmp_option *option,
                             int node);

bool hmp_mixture_by_name(hmp_mixture_config *mixture, const char *name, hmp_error *error);
