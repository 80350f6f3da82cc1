// The update's mathematics, against vectors computed in double precision.
#include <stdlib.h>
#include <string.h>

#include "common/names.h"
#include "learner/e_step.h"
#include "learner/m_step.h"
#include "learner/retrace.h"
#include "tests/verify/verify.h"

static const tolerance FLOAT32 = {5e-4, 5e-5};
static const tolerance OF_KLS = {5e-4, 1e-7};

enum { MOST_NUMBERS = 1 << 20 };
static double numbers[MOST_NUMBERS];

static bool verify_retrace(const json_t *reference, hmp_error *error) {
  static const char *const inputs[] = {"rewards", "discounts", "q_taken", "next_values",
                                       "log_ratios"};
  const size_t rows = json_array_size(lookup(reference, "lengths"));
  const size_t steps = json_array_size(json_array_get(lookup(reference, "rewards"), 0));
  const size_t size = rows * steps;
  if (size == 0 || 7 * size > MOST_NUMBERS) return HMP_FAIL(error, "has an unusable size");
  for (int i = 0; i < HMP_LENGTH(inputs); i++)
    if (!flatten(numbers + i * size, size, lookup(reference, inputs[i]), inputs[i], error))
      return false;
  double *targets = numbers + 5 * size;
  hmp_retrace_step *sequence = HMP_NEW(hmp_retrace_step, steps);
  float *computed = HMP_NEW(float, steps);
  for (size_t row = 0; row < rows; row++) {
    const double listed = json_number_value(json_array_get(lookup(reference, "lengths"), row));
    const int length = (int)fmin(listed, (double)steps);
    for (size_t t = 0; t < steps; t++) {
      const double *at = numbers + row * steps + t;
      sequence[t] = (hmp_retrace_step){(float)at[0], (float)at[size], (float)at[2 * size],
                                       (float)at[3 * size], (float)at[4 * size]};
    }
    hmp_retrace(computed, sequence, length, (float)number_at(reference, "trace_decay"));
    for (int t = 0; t < (int)steps; t++) targets[row * steps + t] = t < length ? computed[t] : 0;
  }
  free(sequence);
  free(computed);
  return expect("targets", targets, size, lookup(reference, "expected.targets"), FLOAT32, error);
}

// Rows for each block of states, as the learner's pool has them.
typedef struct {
  hmp_row *data;
  int rows;
} field;

enum {
  TARGET,
  ONLINE,
  GRADIENT,
  ACTIONS,
  DENSITIES,
  LOG_PI,
  Q,
  WEIGHTS,
  MASK,
  SCRATCH,
  FIELD_COUNT
};

typedef struct {
  const json_t *reference;
  hmp_mixture mixture;
  int states, samples, blocks;
  field fields[FIELD_COUNT];
  hmp_error *error;
} problem;

static hmp_row *rows_of(const problem *p, int which, int block) {
  return p->fields[which].data + (size_t)block * p->fields[which].rows;
}

// Reads values[states][count] into rows from `first` on. Empty lanes repeat the first state.
static bool load(const problem *p, int which, int first, int count, const json_t *values) {
  if (!flatten(numbers, (size_t)p->states * count, values, "an input", p->error)) return false;
  for (int slot = 0; slot < p->blocks * HMP_LANES; slot++)
    for (int row = 0; row < count; row++)
      rows_of(p, which, slot / HMP_LANES)[first + row][slot % HMP_LANES] =
          (float)numbers[(slot < p->states ? slot : 0) * count + row];
  return true;
}

static bool compare(const problem *p, const char *name, int which, int first, int count,
                    const json_t *expected) {
  for (int state = 0; state < p->states; state++)
    for (int row = 0; row < count; row++)
      numbers[state * count + row] =
          rows_of(p, which, state / HMP_LANES)[first + row][state % HMP_LANES];
  return expect(name, numbers, (size_t)p->states * count, expected, FLOAT32, p->error);
}

static const json_t *parameter_of(const json_t *policy, int m, int which) {
  return json_array_get(lookup(policy, which ? "second" : "first"), m);
}

static bool load_policy(const problem *p, int which_field, const json_t *policy) {
  const int components = p->mixture.count;
  if (!load(p, which_field, 0, components, lookup(policy, "selector"))) return false;
  for (int block = 0; block < p->blocks; block++) {
    hmp_row *logits = rows_of(p, which_field, block);
    hmp_row probabilities[HMP_MAX_COMPONENTS];
    hmp_row log_total;
    hmp_softmax(probabilities, log_total, logits, components);
    for (int m = 0; m < components; m++)
      HMP_EACH_LANE (i) logits[m][i] -= log_total[i];
  }
  for (int m = 0; m < components; m++) {
    const hmp_component *c = &p->mixture.components[m];
    for (int which = 0, row = c->row; which < 2; row += c->rows[which++])
      if (!load(p, which_field, row, c->rows[which], parameter_of(policy, m, which))) return false;
  }
  return true;
}

static bool read_shape(problem *p) {
  const json_t *components = lookup(p->reference, "components");
  const json_t *actions = lookup(p->reference, "actions");
  p->states = (int)json_array_size(actions);
  p->samples = (int)json_array_size(json_array_get(actions, 0));
  p->blocks = hmp_divide_up(p->states, HMP_LANES);
  p->mixture.dimensions = (int)json_array_size(json_array_get(json_array_get(actions, 0), 0));
  p->mixture.count = (int)json_array_size(components);
  if (p->mixture.count < 1 || p->mixture.count > HMP_MAX_COMPONENTS || p->mixture.dimensions < 1 ||
      (double)p->states * HMP_MAX(p->samples, HMP_MAX_BINS) * p->mixture.dimensions > MOST_NUMBERS)
    return HMP_FAIL(p->error, "has an unusable size");
  for (int m = 0; m < p->mixture.count; m++) {
    const json_t *component = json_array_get(components, m);
    const char *name = json_string_value(lookup(component, "kind"));
    const int kind = hmp_name_find(name ? name : "", "distribution", hmp_name_in_array,
                                   hmp_distribution_names, p->error);
    if (kind < 0) return false;
    p->mixture.components[m] =
        (hmp_component){.distribution = hmp_distributions[kind],
                        .bins = (int)fmin(number_at(component, "bins"), HMP_MAX_BINS),
                        .tolerance = (float)number_at(component, "tolerance"),
                        .normalize_bins = json_is_true(lookup(component, "normalized"))};
  }
  hmp_mixture_lay_out(&p->mixture);
  return true;
}

static bool load_inputs(problem *p) {
  const int parameters = p->mixture.rows;
  const int densities = p->mixture.count * p->samples;
  const int rows[FIELD_COUNT] = {
      parameters, parameters, parameters, p->samples * p->mixture.dimensions,
      densities,  p->samples, p->samples, p->samples,
      1,          densities};
  for (int i = 0; i < FIELD_COUNT; i++)
    p->fields[i] = (field){HMP_NEW(hmp_row, (size_t)rows[i] * p->blocks), rows[i]};
  for (int state = 0; state < p->states; state++)
    rows_of(p, MASK, state / HMP_LANES)[0][state % HMP_LANES] = 1;
  return load_policy(p, TARGET, lookup(p->reference, "target")) &&
         load_policy(p, ONLINE, lookup(p->reference, "online")) &&
         load(p, ACTIONS, 0, rows[ACTIONS], lookup(p->reference, "actions")) &&
         load(p, Q, 0, p->samples, lookup(p->reference, "q"));
}

static bool verify_densities(const problem *p) {
  for (int block = 0; block < p->blocks; block++) {
    const hmp_row *target = rows_of(p, TARGET, block);
    const hmp_row *actions = rows_of(p, ACTIONS, block);
    hmp_component_log_densities(&p->mixture, rows_of(p, DENSITIES, block), target, actions,
                                p->samples);
    for (int n = 0; n < p->samples; n++, actions += p->mixture.dimensions)
      hmp_mixture_log_density(&p->mixture, rows_of(p, LOG_PI, block)[n], target, actions);
  }
  for (int m = 0; m < p->mixture.count; m++)
    if (!compare(p, "component_log_density", DENSITIES, m * p->samples, p->samples,
                 json_array_get(lookup(p->reference, "expected.component_log_density"), m)))
      return false;
  return compare(p, "mixture_log_density", LOG_PI, 0, p->samples,
                 lookup(p->reference, "expected.mixture_log_density"));
}

static bool verify_e_step(const problem *p) {
  const hmp_e_step_data data = {p->blocks, p->samples, rows_of(p, Q, 0), rows_of(p, WEIGHTS, 0),
                                rows_of(p, MASK, 0)};
  const double temperature = hmp_e_step(data, (float)number_at(p->reference, "epsilon"), 1);
  return expect("temperature", &temperature, 1, lookup(p->reference, "expected.temperature"),
                FLOAT32, p->error) &&
         compare(p, "weights", WEIGHTS, 0, p->samples, lookup(p->reference, "expected.weights"));
}

static bool verify_gradient(const problem *p) {
  const json_t *expected = lookup(p->reference, "expected.gradient");
  for (int m = 0; m < p->mixture.count; m++) {
    const hmp_component *c = &p->mixture.components[m];
    for (int which = 0, row = c->row; which < 2; row += c->rows[which++])
      if (!compare(p, which ? "gradient.second" : "gradient.first", GRADIENT, row, c->rows[which],
                   parameter_of(expected, m, which)))
        return HMP_FAIL_IN(p->error, "component %d", m);
  }
  return compare(p, "gradient.selector", GRADIENT, 0, p->mixture.count,
                 lookup(expected, "selector"));
}

static bool verify_m_step(const problem *p) {
  const int kl_count = hmp_kl_count(&p->mixture);
  hmp_m_step step = {
      .mixture = &p->mixture, .samples = p->samples, .state_share = 1 / (float)p->states};
  if (!flatten(numbers, kl_count, lookup(p->reference, "multipliers"), "multipliers", p->error))
    return false;
  for (int k = 0; k < kl_count; k++) step.multipliers[k] = (float)numbers[k];
  hmp_m_step_totals totals = {};
  for (int block = 0; block < p->blocks; block++) {
    const hmp_labels labels = {rows_of(p, TARGET, block), rows_of(p, ACTIONS, block),
                               rows_of(p, DENSITIES, block), rows_of(p, WEIGHTS, block),
                               rows_of(p, MASK, block)[0]};

    hmp_m_step_block(&step, rows_of(p, GRADIENT, block), &totals, rows_of(p, SCRATCH, block),
                     rows_of(p, ONLINE, block), labels);
  }
  for (int k = 0; k < kl_count; k++) numbers[k] = totals.kls[k];
  return expect("kls", numbers, kl_count, lookup(p->reference, "expected.kls"), OF_KLS, p->error) &&
         expect("loss", &(double){totals.loss}, 1, lookup(p->reference, "expected.loss"), FLOAT32,
                p->error) &&
         verify_gradient(p);
}

bool verify_update(const json_t *reference, hmp_error *error) {
  if (lookup(reference, "rewards")) return verify_retrace(reference, error);
  problem p = {.reference = reference, .error = error};
  const bool ok = read_shape(&p) && load_inputs(&p) && verify_densities(&p) && verify_e_step(&p) &&
                  verify_m_step(&p);
  for (int i = 0; i < FIELD_COUNT; i++) free(p.fields[i].data);
  return ok;
}
