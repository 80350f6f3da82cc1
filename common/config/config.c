#include "common/config/config.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "common/config/options.h"
#include "common/file.h"
#include "common/machine.h"

enum { AUTO_THREADS = 8, MOST_AUTO_THREADS = 32, STATES_FOR_A_THREAD = 32 };
enum { AUTO_ACTORS = 4, DETERMINISTIC_ACTORS = 2, POOL_TRANSITIONS = 4096 };

void hmp_config_init(hmp_config *config) {
  *config = (hmp_config){};
  for (const hmp_option *option = hmp_options; option->name; option++) {
    [[maybe_unused]] const bool ok =
        hmp_option_parse(option, config, option->initial, &(hmp_error){});
    assert(ok);
  }
}

bool hmp_config_assign(hmp_config *config, const char *assignment, hmp_error *error) {
  const hmp_option *option = hmp_option_assigned(assignment, error);
  if (!option) return false;
  const char *equals = strchr(assignment, '=');
  if (option->type != HMP_OPTION_MIXTURE || equals[1] != '[')
    return hmp_option_parse(option, config, equals + 1, error);
  char *yaml = hmp_format("%s: %s", option->name, equals + 1);
  const bool ok = hmp_config_parse(config, yaml, strlen(yaml), NULL, error);
  free(yaml);
  return ok;
}

bool hmp_config_check(const hmp_config *config, hmp_error *error) {
  if (config->epsilon >= log(config->action_samples))
    return HMP_FAIL(error, "epsilon (%g) must be below log(action_samples), which is %.3g",
                    config->epsilon, log(config->action_samples));
  if (config->replay_start > config->replay_size)
    return HMP_FAIL(error, "replay_start (%ld) must not exceed replay_size (%ld)",
                    config->replay_start, config->replay_size);
  if (isfinite(config->stop_at_return) && isfinite(config->stop_at_success))
    return HMP_FAIL(error, "set stop_at_return or stop_at_success, not both");
  if (config->deterministic && config->actors == 0)
    return HMP_FAIL(error, "a deterministic run needs actors of its own");
  if (config->reuse > config->target_period)
    return HMP_FAIL(error, "reuse (%d) must not exceed target_period (%d)", config->reuse,
                    config->target_period);
  return true;
}

char *hmp_config_to_yaml(const hmp_config *config) {
  char *text = NULL;
  size_t size = 0;
  FILE *out = open_memstream(&text, &size);
  for (const hmp_option *option = hmp_options; option->name; option++) {
    fprintf(out, "%s: ", option->name);
    hmp_option_print(option, config, out);
    fputc('\n', out);
  }
  fclose(out);
  return text;
}

char *hmp_option_text(const hmp_option *option, const hmp_config *config) {
  char *text = NULL;
  FILE *out = open_memstream(&text, &(size_t){});
  hmp_option_print(option, config, out);
  fclose(out);
  return text;
}

json_t *hmp_config_to_json(const hmp_config *config) {
  json_t *object = json_object();
  for (const hmp_option *option = hmp_options; option->name; option++) {
    char *text = hmp_option_text(option, config);
    json_object_set_new(
        object, option->name,
        hmp_json_string(option->type == HMP_OPTION_NAME ? (const char *)config + option->offset
                                                        : text));
    free(text);
  }
  return object;
}

bool hmp_config_match(const hmp_config *config, const hmp_config *before, hmp_permanence least,
                      hmp_error *error) {
  bool same = true;
  for (const hmp_option *option = hmp_options; same && option->name; option++) {
    if (option->permanence < least) continue;
    char *now = hmp_option_text(option, config);
    char *earlier = hmp_option_text(option, before);
    same = !strcmp(now, earlier) || HMP_FAIL(error, "%s has to stay %.300s, and cannot be %.300s",
                                             option->name, earlier, now);
    free(now);
    free(earlier);
  }
  return same;
}

bool hmp_config_may_follow(const hmp_config *config, const hmp_config *before, hmp_error *error) {
  return hmp_config_match(config, before,
                          before->deterministic ? HMP_FIXED_IF_DETERMINISTIC : HMP_FIXED_FOR_RUN,
                          error);
}

static void describe_range(const hmp_option *option, FILE *out) {
  if (option->type <= HMP_OPTION_REAL) fprintf(out, "%g to %g", option->low, option->high);
  if (option->keyword) fprintf(out, ", or %s", option->keyword);
  if (option->type == HMP_OPTION_BOOL) fputs("true, false", out);
  if (option->type == HMP_OPTION_WIDTHS) fprintf(out, "%g to %g widths", option->low, option->high);
  for (int i = 0; option->choices && option->choices[i]; i++)
    fprintf(out, "%s%s", i ? ", " : "", option->choices[i]);
}

static void tabulate(const hmp_option *table, const char *heading, FILE *out) {
  fprintf(out, "| %s | values | meaning |\n| --- | --- | --- | --- |\n", heading);
  for (const hmp_option *option = table; option->name; option++) {
    fprintf(out, "| `%s` | %s | ", option->name, option->initial);
    describe_range(option, out);
    fprintf(out, " | %s%s |\n", option->help,
            option->permanence >= HMP_FIXED_FOR_RUN ? " *Fixed.*" : "");
  }
}

void hmp_config_describe(FILE *out, bool markdown) {
  if (markdown) {
    tabulate(hmp_options, "key | default", out);
    fputc('\n', out);
    tabulate(hmp_component_options, "component's key | follows", out);
    return;
  }
  for (const hmp_option *option = hmp_options; option->name; option++)
    if (*option->initial)
      fprintf(out, "  %s=%s\n      %s\n", option->name, option->initial, option->help);
}

int hmp_config_actors(const hmp_config *config) {
  if (config->actors != HMP_AUTO) return config->actors;
  // A deterministic run's bits must not depend on the cores that it happens to get.
  return config->deterministic ? DETERMINISTIC_ACTORS : HMP_MIN(hmp_machine_cores(), AUTO_ACTORS);
}

// More threads than a batch has work for only get in each other's way.
int hmp_config_threads(const hmp_config *config) {
  const int useful = HMP_MAX(AUTO_THREADS, config->batch_size / STATES_FOR_A_THREAD);
  return config->threads != HMP_AUTO
             ? config->threads
             : HMP_MIN(hmp_machine_cores(), HMP_MIN(useful, MOST_AUTO_THREADS));
}

// A pool never outlives a target copy, so a period is cut into equal pools of whole batches.
int hmp_config_pool_size(const hmp_config *config) {
  const int period_batches = hmp_divide_up(config->target_period, config->reuse);
  int batches = HMP_MAX(1, POOL_TRANSITIONS / config->batch_size);
  while (period_batches % batches) batches--;
  return batches * config->batch_size;
}
