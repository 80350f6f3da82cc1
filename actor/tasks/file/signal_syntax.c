// A signal as users write it: {KIND: NAMES, OPTION: VALUE...}, or only KIND for all that there is.
#include <ctype.h>
#include <string.h>

#include "actor/tasks/file/signals.h"

enum { AXES, RELATIVE_TO, PERIOD, PHASES, TERM_KEYS, OPTION_COUNT = TERM_KEYS + 7, MOST_KEYS = 64 };
static const char *const OPTIONS[OPTION_COUNT] = {"axes",   "relative_to", "period", "phases",
                                                  "target", "bounds",      "margin", "shape",
                                                  "weight", "below",       "above"};

static const char *kind_name(const void *, int index) {
  const hmp_signal_kind *kind = hmp_signal_kind_at(index);
  return kind ? kind->name : NULL;
}

static const char *key_name(const void *, int index) {
  return index < OPTION_COUNT ? OPTIONS[index] : kind_name(NULL, index - OPTION_COUNT);
}

static const char *action_name(const void *context, int index) {
  const hmp_environment *env = context;
  return index < env->action_size ? hmp_environment_action_name(env, index) : NULL;
}

static const char *plugin_signal_name(const void *context, int index) {
  const hmp_plugin_table *plugin = context;
  return plugin && plugin->signals ? plugin->signals[index].name : NULL;
}

// Where a robot is in the world is seldom meant, so a free joint counts only if it stands alone.
static void leave_out_free_joints(hmp_parts *joints, const mjModel *model) {
  int kept = 0;
  for (int i = 0; i < joints->count; i++)
    if (model->jnt_type[joints->ids[i]] != mjJNT_FREE) joints->ids[kept++] = joints->ids[i];
  if (kept > 0) joints->count = kept;
}

static bool read_plugin_signals(hmp_parts *parts, hmp_yaml *y, int node,
                                const hmp_plugin_table *plugin) {
  if (!hmp_parts_read(parts, y, node, "plugin's signal", plugin_signal_name, plugin)) return false;
  for (int i = 0; i < parts->count; i++) {
    const hmp_plugin_signal *theirs = &plugin->signals[parts->ids[i]];
    if (theirs->size < 1 || theirs->size > HMP_MAX_OBSERVATION || !theirs->read)
      return HMP_FAIL(y->error, "the plugin's '%s' needs a function, and a size from 1 to %d",
                      theirs->name, HMP_MAX_OBSERVATION);
  }
  return true;
}

static bool read_subject(hmp_signal *s, hmp_yaml *y, int node, const hmp_environment *env) {
  const mjModel *m = env->model;
  const hmp_rules *rules = env->fixtures;
  hmp_parts *parts = &s->parts;
  switch (s->kind->subject) {
    case HMP_OF_JOINTS:
      if (!hmp_objects_read(parts, y, node, (hmp_objects){m, .type = mjOBJ_JOINT})) return false;
      leave_out_free_joints(parts, m);
      return true;
    case HMP_OF_SENSORS:
      return hmp_objects_read(parts, y, node, (hmp_objects){m, .type = mjOBJ_SENSOR});
    case HMP_OF_FRAMES:
    case HMP_OF_PAIR:
      return hmp_objects_read(parts, y, node, (hmp_objects){m, mjOBJ_BODY, mjOBJ_SITE}) &&
             (s->kind->subject != HMP_OF_PAIR || parts->count == 2 ||
              HMP_FAIL(y->error, "%s needs two bodies or sites", s->kind->name));
    case HMP_OF_SOLIDS:
      return hmp_objects_read(parts, y, node, (hmp_objects){m, mjOBJ_BODY, mjOBJ_GEOM});
    case HMP_OF_ACTIONS:
      return hmp_parts_read(parts, y, node, "action", action_name, env);
    case HMP_OF_COMMANDS:
      return hmp_parts_read(parts, y, node, "command", hmp_command_name, rules);
    case HMP_OF_PLUGIN:
      return read_plugin_signals(parts, y, node, rules->plugin);
    default:
      parts->count = 1;
      return (node || HMP_FAIL(y->error, "%s needs a number", s->kind->name)) &&
             hmp_yaml_number(y, node, &s->number, 1e-6, 1e6);
  }
}

// "xy", or [x, y].
static bool read_axes(hmp_signal *s, hmp_yaml *y, int node) {
  const int *items = NULL;
  s->axes = node ? 0 : 7;
  bool ok = true;
  for (int i = 0, count = hmp_yaml_items(y, &node, &items); ok && i < count; i++) {
    const char *text = hmp_yaml_text(y, items[i]);
    for (ok = text; ok && *text; text++) {
      const unsigned axis = tolower((unsigned char)*text) - 'x';
      ok = axis < 3 && s->axes < 1U << axis;
      if (ok) s->axes |= 1U << axis;
    }
  }
  return (ok && s->axes) || HMP_FAIL(y->error, "axes are some of x, y and z, in that order");
}

static bool read_frame(hmp_signal *s, hmp_yaml *y, int node, const mjModel *model) {
  hmp_parts frames = {1, {-1}};
  if (node && !hmp_objects_read(&frames, y, node, (hmp_objects){model, mjOBJ_BODY, mjOBJ_SITE}))
    return false;
  s->relative_to = frames.ids[0];
  return frames.count == 1 || HMP_FAIL(y->error, "relative_to needs one body or site");
}

static bool read_phases(hmp_signal *s, hmp_yaml *y, const int *nodes) {
  const int *items = NULL;
  const int count = hmp_yaml_items(y, &nodes[PHASES], &items);
  if (!nodes[PERIOD] || count != s->parts.count || count > HMP_MAX_FEET)
    return HMP_FAIL(y->error, "%s needs a period, and phases for its %d feet, of at most %d",
                    s->kind->name, s->parts.count, HMP_MAX_FEET);
  for (int i = 0; i < count; i++)
    if (!hmp_yaml_number(y, items[i], &s->phases[i], 0, 1)) return false;
  return hmp_yaml_number(y, nodes[PERIOD], &s->number, 1e-6, 1e6);
}

// Returns the kind's index, or -1.
static int find_kind(hmp_yaml *y, int node, int nodes[MOST_KEYS]) {
  const char *word = hmp_yaml_text(y, node);
  if (word) return hmp_name_find(word, "signal", kind_name, NULL, y->error);
  if (!hmp_yaml_fields(y, node, key_name, NULL, nodes)) return -1;
  int kind = -1;
  int count = 0;
  for (int k = 0; hmp_signal_kind_at(k); k++)
    if (nodes[OPTION_COUNT + k] && count++ == 0) kind = k;
  if (count != 1)
    hmp_error_set(y->error, "expected one signal, as in {height: torso}, and found %d", count);
  return count == 1 ? kind : -1;
}

bool hmp_signal_read(hmp_signal *s, hmp_term_nodes *term, hmp_yaml *y, int node,
                     const hmp_environment *env) {
  int nodes[MOST_KEYS] = {};
  const int kind = find_kind(y, node, nodes);
  if (kind < 0) return false;
  s->kind = hmp_signal_kind_at(kind);
  const unsigned needs[] = {HMP_TAKES_AXES, HMP_TAKES_FRAME, HMP_TAKES_PHASES, HMP_TAKES_PHASES};
  for (int k = 0; k < OPTION_COUNT; k++)
    if (nodes[k] && !(k < TERM_KEYS ? (s->kind->takes & needs[k]) != 0 : term != NULL))
      return HMP_FAIL(y->error, "%s takes no %s", k < TERM_KEYS ? s->kind->name : "an observation",
                      OPTIONS[k]);
  if (term) memcpy(term, nodes + TERM_KEYS, sizeof *term);
  if (!read_subject(s, y, nodes[OPTION_COUNT + kind], env) || !read_axes(s, y, nodes[AXES]) ||
      !read_frame(s, y, nodes[RELATIVE_TO], env->model) ||
      (s->kind->takes & HMP_TAKES_PHASES && !read_phases(s, y, nodes)))
    return false;
  if (!*s->name) snprintf(s->name, sizeof s->name, "%s", s->kind->name);
  s->size = hmp_signal_values(s, env, (double[2 * HMP_MAX_OBSERVATION]){});
  const int most = term ? HMP_MAX_PARTS : HMP_MAX_OBSERVATION;
  return s->size <= most || HMP_FAIL(y->error, "this signal has more than %d values", most);
}
