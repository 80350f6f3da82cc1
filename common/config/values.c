// Options' values, to and from text as people type it.
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "common/config/options.h"
#include "common/names.h"

const char *hmp_option_name(const void *table, int index) {
  return ((const hmp_option *)table)[index].name;
}

const hmp_option *hmp_option_assigned(const char *assignment, hmp_error *error) {
  const char *equals = strchr(assignment, '=');
  if (!equals) {
    hmp_error_set(error, "expected KEY=VALUE, not '%.80s'", assignment);
    return NULL;
  }
  char *key = hmp_format("%.*s", (int)(equals - assignment), assignment);
  const int index = hmp_name_find(key, "key", hmp_option_name, hmp_options, error);
  free(key);
  return index < 0 ? NULL : &hmp_options[index];
}

bool hmp_parse_number(double *value, const char *text, double low, double high, bool whole,
                      hmp_error *error) {
  char digits[64] = "";
  size_t length = 0;
  for (const char *at = text; *at && length < sizeof digits - 1; at++)
    if (*at != '_' || at == text || !isdigit((unsigned char)at[-1])) digits[length++] = *at;
  char *end = NULL;
  *value = strtod(digits, &end);
  if (end == digits || end[strspn(end, " \t\r")] || length == sizeof digits - 1 ||
      !isfinite(*value))
    return HMP_FAIL(error, "'%.80s' is not a number%s", text,
                    strchr(text, ',') ? "; write it like 0.5 or 500_000, with no comma" : "");
  if (whole && *value != floor(*value)) return HMP_FAIL(error, "%s is not a whole number", text);
  if (*value < low || *value > high)
    return HMP_FAIL(error, "%s is out of range: it must be from %.10g to %.10g", text, low, high);
  return true;
}

static bool parse_numeric(const hmp_option *option, void *field, const char *text,
                          hmp_error *error) {
  const bool keyword = option->keyword && strcasecmp(text, option->keyword) == 0;
  double value = 0;
  if (!keyword && !hmp_parse_number(&value, text, option->low, option->high,
                                    option->type != HMP_OPTION_REAL, error))
    return false;
  if (option->type == HMP_OPTION_INT)
    *(int *)field = keyword ? HMP_AUTO : (int)value;
  else if (option->type == HMP_OPTION_INT64)
    *(int64_t *)field = !keyword                               ? (int64_t)value
                        : strcmp(option->keyword, "auto") == 0 ? HMP_AUTO
                                                               : HMP_UNLIMITED;
  else
    *(double *)field = keyword ? INFINITY : value;
  return true;
}

bool hmp_parse_bool(bool *value, const char *text, hmp_error *error) {
  static const char *const words[] = {"false", "true", "no", "yes", "off", "on", "0", "1", NULL};
  const int index = hmp_name_find(text, "word", hmp_name_in_array, words, error);
  if (index < 0) return HMP_FAIL(error, "'%.80s' is neither true nor false", text);
  *value = index % 2;
  return true;
}

// "[200, 200]", "200,200", "200" or "[]".
static bool parse_widths(const hmp_option *option, hmp_widths *field, const char *text,
                         hmp_error *error) {
  hmp_widths widths = {};
  char *copy = hmp_format("%s", text);
  char *rest = NULL;
  bool ok = true;
  for (const char *word = strtok_r(copy, "[], ", &rest); ok && word;
       word = strtok_r(NULL, "[], ", &rest)) {
    double width = 0;
    ok = (widths.count < HMP_MAX_DEPTH || HMP_FAIL(error, "more than %d layers", HMP_MAX_DEPTH)) &&
         hmp_parse_number(&width, word, 1, HMP_MAX_WIDTH, true, error);
    if (ok) widths.widths[widths.count++] = (int)width;
  }
  free(copy);
  if (!ok) return false;
  if (widths.count < option->low) return HMP_FAIL(error, "needs at least one layer");
  *field = widths;
  return true;
}

static bool parse_value(const hmp_option *option, void *field, const char *text, hmp_error *error) {
  if (!*text && option->type != HMP_OPTION_NAME) return HMP_FAIL(error, "has no value");
  switch (option->type) {
    case HMP_OPTION_BOOL:
      return hmp_parse_bool(field, text, error);
    case HMP_OPTION_CHOICE: {
      const int index =
          hmp_name_find(text, option->name, hmp_name_in_array, option->choices, error);
      if (index >= 0) *(int *)field = index;
      return index >= 0;
    }
    case HMP_OPTION_WIDTHS:
      return parse_widths(option, field, text, error);
    case HMP_OPTION_NAME:
      return snprintf(field, HMP_NAME_SIZE, "%s", text) < HMP_NAME_SIZE ||
             HMP_FAIL(error, "is longer than %d characters", HMP_NAME_SIZE - 1);
    case HMP_OPTION_MIXTURE:
      return hmp_mixture_by_name(field, text, error);
    default:
      return parse_numeric(option, field, text, error);
  }
}

bool hmp_option_parse(const hmp_option *option, void *base, const char *text, hmp_error *error) {
  return parse_value(option, (char *)base + option->offset, text, error) ||
         HMP_FAIL_IN(error, "%s", option->name);
}

// With 15 digits if they read back exactly, as typed numbers do.
static void print_real(double value, FILE *out) {
  char text[32];
  snprintf(text, sizeof text, "%.15g", value);
  fprintf(out, "%.*g", strtod(text, NULL) == value ? 15 : 17, value);
}

static void print_numeric(const hmp_option *option, const void *field, FILE *out) {
  const double value = option->type == HMP_OPTION_INT     ? *(const int *)field
                       : option->type == HMP_OPTION_INT64 ? (double)*(const int64_t *)field
                                                          : *(const double *)field;
  if (option->keyword && (value < option->low || value > option->high))
    fputs(option->keyword, out);
  else
    print_real(value, out);
}

static void print_widths(const hmp_widths *widths, FILE *out) {
  fputc('[', out);
  for (int i = 0; i < widths->count; i++) fprintf(out, "%s%d", i ? ", " : "", widths->widths[i]);
  fputc(']', out);
}

static void print_plain(const hmp_option *option, const void *base, FILE *out) {
  const void *field = (const char *)base + option->offset;
  switch (option->type) {
    case HMP_OPTION_BOOL:
      fputs(*(const bool *)field ? "true" : "false", out);
      break;
    case HMP_OPTION_CHOICE:
      fputs(option->choices[*(const int *)field], out);
      break;
    case HMP_OPTION_WIDTHS:
      print_widths(field, out);
      break;
    case HMP_OPTION_NAME:
      hmp_yaml_print(field, out);
      break;
    default:
      print_numeric(option, field, out);
  }
}

static void print_components(const hmp_mixture_config *mixture, FILE *out) {
  for (int m = 0; m < mixture->count; m++) {
    for (int i = 0; hmp_component_options[i].name; i++) {
      if (!(mixture->components[m].given >> i & 1)) continue;
      fprintf(out, "\n  %c %s: ", i ? ' ' : '-', hmp_component_options[i].name);
      print_plain(&hmp_component_options[i], &mixture->components[m], out);
    }
  }
}

void hmp_option_print(const hmp_option *option, const void *base, FILE *out) {
  const hmp_mixture_config *mixture = (const void *)((const char *)base + option->offset);
  if (option->type != HMP_OPTION_MIXTURE)
    print_plain(option, base, out);
  else if (mixture->name)
    fputs(mixture->name, out);
  else
    print_components(mixture, out);
}
