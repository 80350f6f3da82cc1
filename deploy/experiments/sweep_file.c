// From a sweep's YAML to its cells.
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "actor/tasks/task.h"
#include "common/config/options.h"
#include "deploy/experiments/presets.h"
#include "deploy/experiments/sweep.h"
#include "deploy/local/preflight.h"

enum {
  MOST_CELLS = 10000,
  MOST_AXES = 16,
  MOST_NAMED = 256,
  MOST_SEEDS = 1000,
  LONGEST_NAME = 100
};

#define SWEEP_KEYS(X) \
  X(tasks) X(seeds) X(preset) X(settings) X(variants) X(grid) X(evaluations) X(episodes) X(sizes)
#define TASK_KEYS(X) X(task) X(seeds) X(settings)

typedef struct {
  hmp_sweep *sweep;
  const char *path, *size;
  hmp_yaml *y;
  int preset, settings[2], seeds;  // nodes
  int named_count, axis_count, combinations;
  const yaml_node_pair_t *named, *axes;
} reader;

static bool read_name(hmp_yaml *y, int node, const char **name) {
  *name = hmp_yaml_text(y, node);
  return (*name && **name && strlen(*name) <= LONGEST_NAME) ||
         HMP_FAIL(y->error, "expected a name of up to %d bytes", LONGEST_NAME);
}

// The sweep itself gives these two.
static bool check_own_keys(hmp_yaml *y, const hmp_config *config) {
  return (!*config->task && config->seed == -1) ||
         HMP_FAIL(y->error, "a sweep has `tasks` and `seeds`, and its settings no task or seed");
}

static bool read_settings(hmp_config *config, hmp_yaml *y, int node) {
  return hmp_config_read(config, y, node) && check_own_keys(y, config);
}

// Applies a variant, which is a named one at a point of the grid, and writes its name.
static bool apply_variant(const reader *r, hmp_config *config, int variant, FILE *name) {
  hmp_yaml *y = r->y;
  const char *before = "";
  if (r->named_count > 0) {
    const yaml_node_pair_t pair = r->named[variant / r->combinations];
    const char *own = NULL;
    if (!read_name(y, pair.key, &own) || !read_settings(config, y, pair.value)) return false;
    fputs(own, name);
    before = ", ";
  }
  for (int axis = 0, span = r->combinations; axis < r->axis_count; axis++, before = ", ") {
    const int key = hmp_name_find(hmp_yaml_text(y, r->axes[axis].key), "key", hmp_option_name,
                                  hmp_options, y->error);
    const int *values = NULL;
    const int count = hmp_yaml_items(y, &r->axes[axis].value, &values);
    span /= count;
    const int at = variant / span % count;
    if (key < 0 || !hmp_config_read_setting(config, y, &hmp_options[key], values[at]) ||
        !check_own_keys(y, config))
      return false;
    char *text = hmp_option_text(&hmp_options[key], config);
    if (strchr(text, '\n'))
      fprintf(name, "%s%s #%d", before, hmp_options[key].name, at + 1);
    else
      fprintf(name, "%s%s=%s", before, hmp_options[key].name, text);
    free(text);
  }
  if (!*before) fputs("default", name);
  return true;
}

static bool begin(const reader *r, hmp_config *config, const Hmp__TaskBundle *task) {
  const char *preset = "fast";
  if ((r->preset && !read_name(r->y, r->preset, &preset)) ||
      !hmp_preset_begin(config, preset, task, r->y->error))
    return false;
  // A run to a core is what fills a machine best, and such a run can be repeated.
  config->deterministic = true;
  config->threads = 1;
  config->seed = -1;
  return read_settings(config, r->y, r->settings[0]) && read_settings(config, r->y, r->settings[1]);
}

// The variant's settings come last, so that it is the same on every task.
static bool configure(const reader *r, hmp_config *config, int task_settings, int variant) {
  char *name = NULL;
  FILE *out = open_memstream(&name, &(size_t){});
  bool ok = read_settings(config, r->y, task_settings) && apply_variant(r, config, variant, out);
  fclose(out);
  json_t *variants = r->sweep->variants;
  if (ok && (size_t)variant == json_array_size(variants))
    json_array_append_new(
        variants, json_pack("{ss sb}", "name", name, "single",
                            config->policy.count == 1 && config->policy.method != HMP_DDPG));
  free(name);
  return ok;
}

static void add_cell(hmp_sweep *sweep, hmp_config config, const Hmp__TaskBundle *task,
                     uint64_t task_hash, int variant) {
  hmp_preset_finish(&config);
  sweep->cells = hmp_grow(sweep->cells, sweep->cell_count, sizeof *sweep->cells);
  hmp_cell *cell = &sweep->cells[sweep->cell_count++];
  *cell = (hmp_cell){(int)json_array_size(sweep->tasks) - 1, variant, config.seed,
                     .settings = hmp_config_to_yaml(&config)};
  *config.task = '\0';  // the sweep may move
  char *placeless = hmp_config_to_yaml(&config);
  snprintf(cell->folder, sizeof cell->folder, "%.40s-%ld-%012lx", task->name, config.seed,
           XXH3_64bits_withSeed(placeless, strlen(placeless), task_hash) >> 16);
  free(placeless);
  for (char *c = cell->folder; *c; c++)
    if (!isalnum((unsigned char)*c) && (*c != '-' || c == cell->folder)) *c = '_';
}

// A number of seeds from 0 on, or a list of them.
static int read_seeds(hmp_yaml *y, int node, double seeds[MOST_SEEDS]) {
  const bool listed = hmp_yaml_type(y, node) == YAML_SEQUENCE_NODE;
  const int *items = NULL;
  double count = listed ? hmp_yaml_items(y, &node, &items) : 3;
  if (!listed && !hmp_yaml_whole(y, node, &count, 1, MOST_SEEDS)) return -1;
  bool ok = (count >= 1 && count <= MOST_SEEDS) ||
            HMP_FAIL(y->error, "expected from 1 to %d seeds", MOST_SEEDS);
  for (int i = 0; ok && i < count; i++) {
    seeds[i] = i;
    ok = !listed || hmp_yaml_whole(y, items[i], &seeds[i], 0, 9e15);
    for (int before = 0; ok && before < i; before++)
      ok =
          seeds[before] != seeds[i] || HMP_FAIL(y->error, "the seed %.0f is there twice", seeds[i]);
  }
  return ok ? (int)count : -1;
}

static bool add_cells(const reader *r, const char *name, const Hmp__TaskBundle *task,
                      int seeds_node, int settings) {
  double seeds[MOST_SEEDS] = {};
  const int seed_count = read_seeds(r->y, seeds_node, seeds);
  const int variants = HMP_MAX(r->named_count, 1) * r->combinations;
  if (seed_count < 0) return false;
  if (r->sweep->cell_count + (int64_t)variants * seed_count > MOST_CELLS)
    return HMP_FAIL(r->y->error, "a sweep may have %d runs", MOST_CELLS);
  // A built-in task's compiled model need not be the same to the bit on another CPU.
  const char *text = task->definition ? task->definition : task->name;
  const uint64_t hash = XXH3_64bits_withSeed(
      text, strlen(text),
      hmp_is_task_file(name) ? XXH3_64bits(task->model.data, task->model.len) ^ task->plugin_hash
                             : 0);
  for (int variant = 0; variant < variants; variant++) {
    hmp_config config;
    if (!begin(r, &config, task) || !configure(r, &config, settings, variant)) return false;
    snprintf(config.task, sizeof config.task, "%s", name);
    const bool ends = config.steps != HMP_UNLIMITED || isfinite(config.max_seconds) ||
                      isfinite(config.stop_at_return) || isfinite(config.stop_at_success);
    if (!hmp_config_check(&config, r->y->error) ||
        !hmp_preflight_settings(&config, task, true, r->y->error) ||
        !(ends || HMP_FAIL(r->y->error, "it has no limit and no goal")) ||
        !(config.actors != 0 || HMP_FAIL(r->y->error, "it has no actors")))
      return HMP_FAIL_IN(
          r->y->error, "'%s' on %s",
          json_string_value(json_object_get(json_array_get(r->sweep->variants, variant), "name")),
          task->name);
    for (int i = 0; i < seed_count; i++) {
      config.seed = (int64_t)seeds[i];
      add_cell(r->sweep, config, task, hash, variant);
    }
  }
  return true;
}

// A name, a task file beside the sweep's, or a mapping with seeds and settings of its own.
static bool read_task(const reader *r, int node) {
  hmp_yaml *y = r->y;
  const bool mapped = hmp_yaml_type(y, node) == YAML_MAPPING_NODE;
  HMP_READ_FIELDS(TASK_KEYS, keys, y, mapped ? node : 0);
  const char *typed = hmp_yaml_text(y, mapped ? keys.task : node);
  if (!typed) return HMP_FAIL(y->error, "expected a task");
  const hmp_path beside = hmp_path_beside(r->path, typed);
  char name[HMP_NAME_SIZE];
  const bool is_file = hmp_has_extension(typed, "yaml") || hmp_has_extension(typed, "yml");
  if (!hmp_task_find(name, is_file ? beside.text : typed, y->error)) return false;
  const char *shown = hmp_is_task_file(name) ? typed : name;
  size_t i = 0;
  const json_t *other = NULL;
  json_array_foreach (r->sweep->tasks, i, other)
    if (!strcmp(json_string_value(other), shown))
      return HMP_FAIL(y->error, "%s is there twice", shown);
  json_array_append_new(r->sweep->tasks, json_string(shown));
  Hmp__TaskBundle *task = hmp_task_compile(name, y->error);
  const bool ok = task && hmp_preflight_task(task, hmp_is_task_file(name), y->error) &&
                  add_cells(r, name, task, keys.seeds ? keys.seeds : r->seeds, keys.settings);
  hmp_task_free(task);
  return ok;
}

static bool read_grid(reader *r, int node) {
  r->axis_count = hmp_yaml_pairs(r->y, node, &r->axes, MOST_AXES);
  r->combinations = 1;
  for (int axis = 0; axis < r->axis_count; axis++) {
    const int count = hmp_yaml_items(r->y, &r->axes[axis].value, &(const int *){});
    if (count == 0) return HMP_FAIL(r->y->error, "expected a list of values");
    if ((int64_t)count * r->combinations > MOST_CELLS)
      return HMP_FAIL(r->y->error, "a sweep may have %d runs", MOST_CELLS);
    r->combinations *= count;
  }
  int unused[HMP_MOST_OPTIONS];
  return r->axis_count >= 0 && hmp_yaml_fields(r->y, node, hmp_option_name, hmp_options, unused);
}

static bool read_disturbances(hmp_yaml *y, int node, json_t *assignments) {
  const yaml_node_pair_t *pairs = NULL;
  const int count = hmp_yaml_pairs(y, node, &pairs, MOST_AXES);
  bool ok = count >= 0;
  for (int i = 0; ok && i < count; i++) {
    const char *key = hmp_yaml_text(y, pairs[i].key);
    const char *value = hmp_yaml_text(y, pairs[i].value);
    json_t *assignment = json_sprintf("%s=%s", key, value ? value : "");
    json_array_append_new(assignments, assignment);
    ok = hmp_disturbances_assign(&(hmp_disturbances){}, json_string_value(assignment), y->error);
  }
  return ok;
}

static bool read_evaluations(const reader *r, int node, int episodes_node) {
  double episodes = 10;
  if (!hmp_yaml_whole(r->y, episodes_node, &episodes, 1, 10000)) return false;
  const yaml_node_pair_t *pairs = NULL;
  const int count = hmp_yaml_pairs(r->y, node, &pairs, MOST_NAMED);
  for (int i = 0; count >= 0 && i < HMP_MAX(count, 1); i++) {
    const char *name = "plain";
    if (count && !read_name(r->y, pairs[i].key, &name)) return false;
    json_t *assignments = json_array();
    json_array_append_new(r->sweep->evaluations,
                          json_pack("{ss so si}", "name", name, "disturbances", assignments,
                                    "episodes", (int)episodes));
    if (count && !read_disturbances(r->y, pairs[i].value, assignments)) return false;
  }
  return count >= 0;
}

typedef struct {
  hmp_yaml *y;
  const yaml_node_pair_t *pairs;
  int count;
} size_list;

static const char *size_name(const void *context, int index) {
  const size_list *sizes = context;
  return index < sizes->count ? hmp_yaml_text(sizes->y, sizes->pairs[index].key) : NULL;
}

// The node of the chosen size, or 0 if there are none.
static bool choose_size(const reader *r, int node, int *chosen) {
  size_list sizes = {.y = r->y};
  sizes.count = hmp_yaml_pairs(r->y, node, &sizes.pairs, MOST_AXES);
  if (sizes.count <= 0)
    return sizes.count == 0 && (!r->size || HMP_FAIL(r->y->error, "it has no sizes"));
  const int index = r->size ? hmp_name_find(r->size, "size", size_name, &sizes, r->y->error) : 0;
  if (index < 0) return false;
  *chosen = sizes.pairs[index].value;
  char *end = strchr(r->sweep->name, '\0');
  if (index > 0)
    snprintf(end, sizeof r->sweep->name - (end - r->sweep->name), "-%s", size_name(&sizes, index));
  for (; (end = strchr(end, '/'));) *end = '_';
  return true;
}

static bool read_sweep(hmp_yaml *y, void *context) {
  reader *r = context;
  r->y = y;
  HMP_READ_FIELDS(SWEEP_KEYS, all, y, HMP_YAML_ROOT);
  int size = 0;
  if (!choose_size(r, all.sizes, &size)) return false;
  HMP_READ_FIELDS(SWEEP_KEYS, in, y, size);
  if (in.sizes) return HMP_FAIL(y->error, "a size has no sizes of its own");
  r->settings[0] = all.settings;
  r->settings[1] = in.settings;
  for (int k = 0; k < HMP_LENGTH(in.nodes); k++)
    in.nodes[k] = in.nodes[k] ? in.nodes[k] : all.nodes[k];

  r->preset = in.preset;
  r->seeds = in.seeds;
  if (!read_grid(r, in.grid) ||
      (r->named_count = hmp_yaml_pairs(y, in.variants, &r->named, MOST_NAMED)) < 0 ||
      !read_evaluations(r, in.evaluations, in.episodes))
    return false;
  const int *tasks = NULL;
  const int count = hmp_yaml_items(y, &in.tasks, &tasks);
  for (int i = 0; i < count; i++)
    if (!read_task(r, tasks[i])) return false;
  return true;
}

bool hmp_sweep_read(hmp_sweep *sweep, const char *path, const char *size, hmp_error *error) {
  *sweep =
      (hmp_sweep){.tasks = json_array(), .variants = json_array(), .evaluations = json_array()};
  const char *file = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
  const char *dot = strrchr(file, '.');
  snprintf(sweep->name, sizeof sweep->name, "%.*s",
           (int)HMP_MIN(dot > file ? dot - file : INT_MAX, 90), file);
  hmp_bytes text;
  if (!hmp_file_read(&text, path, HMP_YAML_SIZE_LIMIT, error)) return false;
  reader r = {sweep, path, .size = size};
  const bool ok = hmp_yaml_read((char *)text.data, text.size, path, read_sweep, &r, error);
  free(text.data);
  return ok && (sweep->cell_count > 0 || HMP_FAIL(error, "%s has no tasks", path));
}

void hmp_sweep_free(hmp_sweep *sweep) {
  for (int i = 0; i < sweep->cell_count; i++) free(sweep->cells[i].settings);
  free(sweep->cells);
  json_decref(sweep->tasks);
  json_decref(sweep->variants);
  json_decref(sweep->evaluations);
}
