#include "common/policy/mixture.h"

#include "tests/test.h"

enum { MOST_ROWS = 128, COUNT = 6 };

typedef struct {
  hmp_mixture mixture;
  hmp_row parameters[MOST_ROWS];
  hmp_row actions[COUNT * 6];
  hmp_row scratch[COUNT * 13];
  hmp_random random;
} fixture;

// The same random state in every lane. `kind` is one distribution, or -1 for all four.
static void set_up(fixture *f, int kind, int dimensions, int seed) {
  *f = (fixture){
      .mixture = {.count = kind < 0 ? 4 : 1, .dimensions = dimensions, .uniform_share = 0.1F},
      .random = {seed}};
  for (int m = 0; m < f->mixture.count; m++)
    f->mixture.components[m] =
        (hmp_component){hmp_distributions[kind < 0 ? m : kind], .init = 0.7F, .bins = 5,
                        .tolerance = 0.1F, .normalize_bins = true};
  hmp_mixture_lay_out(&f->mixture);
  hmp_row outputs[MOST_ROWS];
  for (int row = 0; row < f->mixture.rows; row++) {
    const float value = (float)hmp_random_normal(&f->random);
    HMP_EACH_LANE (i) outputs[row][i] = value;
  }
  hmp_mixture_link(&f->mixture, f->parameters, outputs);
}

static void draw(fixture *f) {
  hmp_mixture_sample(&f->mixture, f->actions, f->scratch, f->parameters, COUNT, &f->random);
}

// A bin's mass is drawn at its grid point, so each bin lies within one cell.
enum { CELLS = 23, POINTS = 4000 };
static const double REACH = 8.2;

static int cell_of(double action) {
  return (int)fmin(fmax(0, (action + 1.15) / 0.1), CELLS - 1);
}

static void integrate_density(const fixture *f, double *masses, double *entropy) {
  const double width = 0.05 / POINTS * HMP_LANES;
  for (int step = 0; step < (int)(2 * REACH / width); step++) {
    hmp_row action;
    hmp_row log_density;
    HMP_EACH_LANE (i) action[i] = (float)(-REACH + width * (step + (i + 0.5) / HMP_LANES));
    hmp_mixture_log_density(&f->mixture, log_density, f->parameters, &action);
    for (int i = 0; i < HMP_LANES; i++) {
      const double mass = exp((double)log_density[i]) * width / HMP_LANES;
      masses[cell_of(action[i])] += mass;
      *entropy -= mass * log_density[i];
    }
  }
}

// Kumaraswamy's edge densities hold their tail over an interval of 0.002, of which the half next to
// the bound is left to the grids.
static double unclaimed_by_kumaraswamy(const fixture *f, float side) {
  hmp_row action;
  hmp_row log_density;
  for (int m = 0; m < f->mixture.count; m++) {
    const hmp_component *c = &f->mixture.components[m];
    if (c->distribution != &hmp_kumaraswamy) continue;
    HMP_EACH_LANE (i) action[i] = side * 0.998F;
    c->distribution->log_density(&log_density, c, hmp_parameters_of(c, f->parameters), &action, 1);
    return 0.00098 * exp((double)log_density[0] + f->parameters[m][0]);
  }
  return 0;
}

TEST_EACH(each_of_the_samples_follows_the_density, 5 * 3) {
  enum { DRAWS = 6000 };
  fixture f;
  set_up(&f, test_case % 5 - 1, 1, test_case);
  double masses[CELLS] = {};
  integrate_density(&f, masses, &(double){});
  masses[cell_of(-1)] += unclaimed_by_kumaraswamy(&f, -1);
  masses[cell_of(1)] += unclaimed_by_kumaraswamy(&f, 1);
  double shares[COUNT][CELLS] = {};
  for (int i = 0; i < DRAWS; i++) {
    draw(&f);
    for (int n = 0; n < COUNT; n++)
      for (int lane = 0; lane < HMP_LANES; lane++)
        shares[n][cell_of(f.actions[n][lane])] += 1.0 / (DRAWS * HMP_LANES);
  }
  for (int n = 0; n < COUNT; n++)
    for (int cell = 0; cell < CELLS; cell++)
      assert_near(shares[n][cell], masses[cell],
                  5 * sqrt(masses[cell] / (DRAWS * HMP_LANES)) + 3e-4);
}

TEST_EACH(entropies_agree_with_their_integrals, 4) {
  fixture f;
  set_up(&f, test_case, 1, 1);
  // Kumaraswamy's closed form knows nothing of the clipped edges, so keep its mass away from them.
  if (test_case == HMP_KUMARASWAMY)
    HMP_EACH_LANE (i) f.parameters[1][i] = 2.5F, f.parameters[2][i] = 1.7F;
  const hmp_component *c = &f.mixture.components[0];
  double integral = 0;
  integrate_density(&f, (double[CELLS]){}, &integral);
  if (c->distribution->bin_logits) integral -= log(0.1);  // a bin's width
  hmp_row entropy = {};
  c->distribution->entropy(entropy, f.scratch, c, hmp_parameters_of(c, f.parameters), (hmp_row){});
  assert_near(entropy[0], integral, 2e-3);
}

// Under a constant Q every sample has the same weight, and the selector must feel no pull.
TEST_EACH(mean_responsibility_equals_the_selector, 6) {
  enum { DRAWS = 3000 };
  fixture f;
  set_up(&f, -1, (int[]){1, 2, 6}[test_case % 3], test_case);
  double responsibilities[4] = {};
  for (int i = 0; i < DRAWS; i++) {
    hmp_row log_densities[4 * COUNT];
    hmp_row spread[HMP_LENGTH(f.actions)];
    draw(&f);
    hmp_mixture_spread(&f.mixture, spread, f.scratch, f.actions, COUNT, &f.random);
    hmp_component_log_densities(&f.mixture, log_densities, f.parameters, spread, COUNT);
    for (int at = 0; at < COUNT * HMP_LANES; at++) {
      double joint[4];
      for (int m = 0; m < 4; m++)
        joint[m] = exp((double)f.parameters[m][0] +
                       log_densities[m * COUNT + at / HMP_LANES][at % HMP_LANES]);
      for (int m = 0; m < 4; m++)
        responsibilities[m] += joint[m] / (joint[0] + joint[1] + joint[2] + joint[3]);
    }
  }
  for (int m = 0; m < 4; m++)
    assert_near(responsibilities[m] / (DRAWS * COUNT * HMP_LANES), exp((double)f.parameters[m][0]),
                4e-3);
}

TEST(the_greedy_action_is_that_of_the_likeliest_component) {
  fixture f;
  set_up(&f, -1, 1, 1);
  // log H; mean, std; a, b; five logits; mean, std.
  const float values[] = {-2, -2, -2, -2, 0.3F, 1, 2, 3, 0, 1, 0, 2, 1, -0.6F, 0.4F};
  for (int row = 0; row < HMP_LENGTH(values); row++)
    HMP_EACH_LANE (i) f.parameters[row][i] = values[row];
  for (int m = 0; m < 4; m++) f.parameters[m][m] = -1;
  hmp_mixture_greedy(&f.mixture, f.actions, f.scratch, f.parameters);
  const double expected[] = {0.3, 2 * sqrt(1 - cbrt(0.5)) - 1, 0.5, -0.5};
  for (int m = 0; m < 4; m++) assert_near(f.actions[0][m], expected[m], 1e-6);
}

TEST(links_start_at_init_and_keep_the_uniform_share) {
  fixture f;
  set_up(&f, -1, 1, 1);
  hmp_row outputs[MOST_ROWS] = {{50}};
  hmp_mixture_link(&f.mixture, f.parameters, outputs);
  assert_near(exp((double)f.parameters[0][0]), 0.925, 1e-6);
  assert_near(exp((double)f.parameters[1][0]), 0.025, 1e-6);
  assert_near(f.parameters[5][0], 0.7 * 1.001, 1e-6);
  assert_near(f.parameters[6][0], 0.7 * (0.2 + 0.8 * 1.001), 1e-6);
}
