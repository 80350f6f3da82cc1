// Rewards, metrics and conditions: a signal, less its target, and then shaped or compared.
#include <ctype.h>

#include "actor/tasks/file/signals.h"
#include "actor/tasks/shaping.h"

enum { VALUE, NORM, SQUARE, INSIDE, GAUSSIAN, LINEAR };
static const char *const SHAPES[] = {"value",    "norm",   "square", "inside",
                                     "gaussian", "linear", NULL};
static const double LARGEST = 1e9;

// A number or a command for each of the signal's values, or one for them all.
static bool read_target(hmp_term *t, hmp_yaml *y, int node, const hmp_rules *rules) {
  const int *items = NULL;
  const int count = hmp_yaml_items(y, &node, &items);
  if (count > 1 && count != t->signal.size)
    return HMP_FAIL(y->error, "the target has %d values, and the signal %d", count, t->signal.size);
  for (int i = 0; i < t->signal.size; i++) {
    const int item = count ? items[i % count] : 0;
    const char *text = hmp_yaml_text(y, item);
    hmp_parts command = {1, {-1}};
    if (!(text && isalpha((unsigned char)*text)
              ? hmp_parts_read(&command, y, item, "command", hmp_command_name, rules)
              : hmp_yaml_number(y, item, &t->target[i], -LARGEST, LARGEST)))
      return false;
    t->target_commands[i] = (signed char)command.ids[0];
  }
  return true;
}

static void deviations(const hmp_term *t, const hmp_environment *env, double *values) {
  const hmp_episode *episode = env->state;
  hmp_signal_values(&t->signal, env, values);
  for (int i = 0; i < t->signal.size; i++)
    values[i] -=
        t->target_commands[i] < 0 ? t->target[i] : episode->commands[t->target_commands[i]];
}

bool hmp_term_read(hmp_term *t, hmp_yaml *y, int node, const hmp_environment *env) {
  hmp_term_nodes n = {};
  if (!hmp_signal_read(&t->signal, &n, y, node, env)) return false;
  if (n.below || n.above)
    return HMP_FAIL(y->error, "below and above are for conditions; use bounds");
  t->weight = 1;
  t->shape = n.margin ? GAUSSIAN : n.bounds ? INSIDE : VALUE;
  if (!read_target(t, y, n.target, env->fixtures) ||
      !hmp_yaml_range(y, n.bounds, t->bounds, -INFINITY, INFINITY) ||
      !hmp_yaml_number(y, n.margin, &t->margin, 1e-9, LARGEST) ||
      !hmp_yaml_number(y, n.weight, &t->weight, -LARGEST, LARGEST) ||
      !hmp_yaml_choice(y, n.shape, &t->shape, "shape", SHAPES))
    return false;
  if ((t->shape >= GAUSSIAN) != (n.margin != 0))
    return HMP_FAIL(y->error, "the shape %s %s margin", SHAPES[t->shape],
                    n.margin ? "takes no" : "needs a");
  return t->shape != VALUE || !(n.target || n.bounds) ||
         HMP_FAIL(y->error,
                  "say what a miss of the target is worth: give a margin, or the shape norm or "
                  "square");
}

double hmp_term_value(const hmp_term *t, const hmp_environment *env) {
  double values[HMP_MAX_PARTS];
  deviations(t, env, values);
  const double sum = mju_sum(values, t->signal.size);
  if (t->shape == VALUE || isnan(sum)) return t->weight * sum / t->signal.size;
  for (int i = 0; i < t->signal.size; i++)
    values[i] = hmp_excess(values[i], t->bounds[0], t->bounds[1]);
  const double miss = mju_norm(values, t->signal.size);
  switch (t->shape) {
    case NORM:
      return t->weight * miss;
    case SQUARE:
      return t->weight * miss * miss;
    case INSIDE:
      return t->weight * (miss == 0);
    case GAUSSIAN:
      return t->weight * hmp_gaussian_falloff(miss, t->margin);
    default:
      return t->weight * hmp_linear_falloff(miss, t->margin, 0);
  }
}

double hmp_term_highest(const hmp_term *t) {
  if (t->weight == 0) return 0;
  const double *limits = t->signal.kind->limits;
  if (t->shape != VALUE) return t->weight < 0 ? 0 : t->shape >= INSIDE ? t->weight : INFINITY;
  return limits[0] == limits[1] ? INFINITY : t->weight * limits[t->weight > 0];
}

bool hmp_condition_read(hmp_term *t, hmp_yaml *y, int node, const hmp_environment *env) {
  hmp_term_nodes n = {};
  if (!hmp_signal_read(&t->signal, &n, y, node, env)) return false;
  if (n.bounds || n.margin || n.weight || !(n.below || n.above))
    return HMP_FAIL(y->error,
                    "a condition has below, above or both, and no bounds, margin or weight");
  t->bounds[0] = -INFINITY;
  t->bounds[1] = INFINITY;
  return read_target(t, y, n.target, env->fixtures) &&
         hmp_yaml_choice(y, n.shape, &t->shape, "shape", SHAPES) &&
         (t->shape <= NORM || HMP_FAIL(y->error, "a condition's shape is value or norm")) &&
         hmp_yaml_number(y, n.below, &t->bounds[0], -LARGEST, LARGEST) &&
         hmp_yaml_number(y, n.above, &t->bounds[1], -LARGEST, LARGEST) &&
         (t->bounds[0] <= t->bounds[1] ||
          HMP_FAIL(y->error, "every value is below %g or above %g", t->bounds[0], t->bounds[1]));
}

double hmp_condition_share(const hmp_term *t, const hmp_environment *env) {
  double values[HMP_MAX_PARTS];
  deviations(t, env, values);
  if (t->shape == NORM)
    return !hmp_within(mju_norm(values, t->signal.size), t->bounds[0], t->bounds[1]);
  double outside = 0;
  for (int i = 0; i < t->signal.size; i++)
    outside += !hmp_within(values[i], t->bounds[0], t->bounds[1]);
  return outside / t->signal.size;
}
