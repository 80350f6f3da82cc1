#include "common/nn/adam.h"

#include "tests/test.h"

enum { SIDE = 8, SIZE = SIDE * SIDE + SIDE };
static const hmp_adam_settings PLAIN = {0.01F, 0.9F, 0.999F, .max_norm = 1e9F,
                                        .decay_steps = INFINITY};

typedef struct {
  hmp_adam *adam;
  hmp_threads *threads;
  float parameters[SIZE];
} fixture;

static fixture set_up(hmp_adam_settings settings) {
  hmp_network network;
  hmp_network_init(&network, SIDE);
  hmp_network_add(&network, 0, (hmp_layer_shape){.width = SIDE, .activation = HMP_LINEAR});
  return (fixture){.adam = hmp_adam_new(&network, 2, settings), .threads = hmp_threads_new(1)};
}

static void tear_down(fixture *f) {
  hmp_adam_free(f->adam);
  hmp_threads_free(f->threads);
}

TEST(steps_follow_the_textbook_with_clipping_and_decay) {
  hmp_adam_settings settings = PLAIN;
  settings.max_norm = 10;
  settings.decay_steps = 5;
  fixture f = set_up(settings);
  f.adam->rates[0] = 0.03F;
  hmp_random random = {1};
  double mean = 0;
  double square = 0;
  double expected = 0;
  for (int step = 1; step <= 20; step++) {
    double norm = 0;
    for (int part = 0; part < 2; part++)
      test_fill_normal(f.adam->parts[part], SIZE, step % 2 ? 0.1 : 5, &random);
    for (int i = 0; i < SIZE; i++) norm = hypot(norm, f.adam->parts[0][i] + f.adam->parts[1][i]);
    const double gradient = (f.adam->parts[0][0] + f.adam->parts[1][0]) * fmin(1, 10 / norm);
    mean = 0.9 * mean + 0.1 * gradient;
    square = 0.999 * square + 0.001 * gradient * gradient;
    expected -= 0.03 / sqrt(1 + step / 5.0) * mean / (1 - pow(0.9, step)) /
                sqrt(square / (1 - pow(0.999, step)));
    assert_near(hmp_adam_step(f.adam, f.parameters, f.threads), norm, 1e-4);
    assert_near(f.parameters[0], expected, 1e-5);
  }
  tear_down(&f);
}

TEST(a_gradient_that_is_not_finite_changes_nothing) {
  fixture f = set_up(PLAIN);
  f.adam->parts[0][0] = 1;
  f.adam->parts[1][5] = NAN;
  ck_assert(isnan(hmp_adam_step(f.adam, f.parameters, f.threads)));
  for (int i = 0; i < SIZE; i++) ck_assert(f.parameters[i] == 0 && f.adam->mean[i] == 0);
  tear_down(&f);
}

// Least squares whose inputs share one large direction, towards weights of alternating sign.
static double error_after_training(bool precondition) {
  fixture f = set_up((hmp_adam_settings){0.02F, 0.75F, 0.99F, 1e9F, 50, precondition});
  hmp_random random = {2};
  for (int i = 0; i < SIZE; i++) f.parameters[i] = 0.5F;  // right along the shared direction
  for (int step = 0; step < 400; step++) {
    memset(f.adam->parts[0], 0, sizeof(float) * SIZE);
    for (int sample = 0; sample < 16; sample++) {
      float x[SIDE];
      test_fill_normal(x, SIDE, 0.01, &random);
      const float shared = (float)hmp_random_normal(&random);
      for (int row = 0; row < SIDE; row++) {
        float miss = 0;
        for (int i = 0; i < SIDE; i++)
          miss += (f.parameters[row * SIDE + i] - (float)(i % 2)) * (x[i] + shared);
        for (int i = 0; i < SIDE; i++) f.adam->parts[0][row * SIDE + i] += miss * (x[i] + shared);
      }
    }
    hmp_adam_step(f.adam, f.parameters, f.threads);
  }
  double error = 0;
  for (int i = 0; i < SIDE * SIDE; i++) error = hypot(error, f.parameters[i] - (float)(i % 2));
  tear_down(&f);
  return error;
}

TEST(preconditioning_learns_what_correlated_inputs_hide) {
  ck_assert_double_lt(error_after_training(true), 0.2 * error_after_training(false));
}
