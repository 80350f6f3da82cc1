#include "common/nn/adam.h"

#include <stdlib.h>

#include "common/base.h"
#include "common/nn/vector_math.h"

enum { SLICE = 1 << 15 };  // parameters that are worth waking a thread for, and fit in its cache
// The axes drift slowly, so they are seldom refined, and from only some of the gradients.
enum { REFINE_PERIOD = 60, OBSERVE_PERIOD = 3 };
static const float EPSILON = 1e-8F;

typedef struct {
  hmp_adam *adam;
  float *parameters;
  float clip, rate_factor, square_correction;
} step;

static void cut_into_pieces(hmp_adam *adam, const hmp_network *network) {
  adam->pieces = HMP_NEW(hmp_adam_piece, network->layer_count + hmp_divide_up(adam->size, SLICE));
  int begin = 0;
  for (int i = 1; adam->settings.precondition && i < network->layer_count; i++) {
    const hmp_layer *layer = &network->layers[i];
    const int end = begin + layer->shape.width * layer->inputs;
    adam->pieces[adam->piece_count++] =
        (hmp_adam_piece){begin, end, .basis = hmp_basis_new(layer->shape.width, layer->inputs)};
    begin = end;
  }
  for (; begin < adam->size; begin += SLICE)
    adam->pieces[adam->piece_count++] =
        (hmp_adam_piece){begin, .end = HMP_MIN(begin + SLICE, adam->size)};
}

hmp_adam *hmp_adam_new(const hmp_network *network, int part_count, hmp_adam_settings settings) {
  const int size = hmp_network_size(network);
  hmp_adam *adam = HMP_NEW(hmp_adam, 1);
  *adam = (hmp_adam){.settings = settings,
                     .size = size,
                     .part_count = part_count,
                     .parts = HMP_NEW(float *, part_count),
                     .rates = HMP_NEW(float, size),
                     .mean = HMP_NEW(float, size),
                     .square = HMP_NEW(float, size)};
  for (int part = 0; part < part_count; part++) adam->parts[part] = HMP_NEW(float, size);
  for (int i = 0; i < size; i++) adam->rates[i] = settings.rate;
  cut_into_pieces(adam, network);
  return adam;
}

void hmp_adam_free(hmp_adam *adam) {
  for (int part = 0; part < adam->part_count; part++) free(adam->parts[part]);
  for (int i = 0; i < adam->piece_count; i++) hmp_basis_free(adam->pieces[i].basis);
  free((void *)adam->parts);
  free(adam->rates);
  free(adam->mean);
  free(adam->square);
  free(adam->pieces);
  free(adam);
}

void hmp_adam_archive(hmp_adam *adam, hmp_archive *archive) {
  adam->steps = hmp_archive_count(archive, "adam.steps", adam->steps, HMP_LARGEST_COUNT);
  hmp_archive_floats(archive, "adam.mean", adam->mean, adam->size);
  hmp_archive_floats(archive, "adam.square", adam->square, adam->size);
  for (int i = 0; i < adam->piece_count; i++)
    if (adam->pieces[i].basis) hmp_basis_archive(adam->pieces[i].basis, archive);
}

// Adds the parts into the first.
HMP_KERNEL static void sum_piece(void *context, int index, int) {
  const hmp_adam *adam = ((const step *)context)->adam;
  const hmp_adam_piece piece = adam->pieces[index];
  float *total = adam->parts[0];
  for (int other = 1; other < adam->part_count; other++) {
    const float *part = adam->parts[other];
#pragma omp simd
    for (int i = piece.begin; i < piece.end; i++) total[i] += part[i];
  }
  float squares = 0;
#pragma omp simd reduction(+ : squares)
  for (int i = piece.begin; i < piece.end; i++) squares += total[i] * total[i];
  adam->pieces[index].squares = squares;
}

// The first moment turns with the axes. The second stays, as each axis moves only a little.
static void follow_gradient(const hmp_adam *adam, hmp_adam_piece piece) {
  const int64_t steps = adam->steps;
  const bool early = steps < REFINE_PERIOD && (steps & (steps - 1)) == 0;
  if (early || steps % OBSERVE_PERIOD == 0)
    hmp_basis_observe(piece.basis, adam->parts[0] + piece.begin);
  if (!early && steps % REFINE_PERIOD != 0) return;
  hmp_basis_leave(piece.basis, adam->mean + piece.begin);
  hmp_basis_refine(piece.basis);
  hmp_basis_enter(piece.basis, adam->mean + piece.begin);
}

// Turns the gradient into Adam's direction, in place, and moves along it.
HMP_KERNEL static void step_piece(void *context, int index, int) {
  const step s = *(const step *)context;
  const hmp_adam adam = *s.adam;
  const hmp_adam_piece piece = adam.pieces[index];
  float *direction = adam.parts[0];
  if (piece.basis) {
    follow_gradient(s.adam, piece);
    hmp_basis_enter(piece.basis, direction + piece.begin);
  }
#pragma omp simd
  for (int i = piece.begin; i < piece.end; i++) {
    const float gradient = s.clip * direction[i];
    const float mean = gradient + adam.settings.beta1 * (adam.mean[i] - gradient);
    const float square =
        adam.square[i] + (1 - adam.settings.beta2) * (gradient * gradient - adam.square[i]);
    adam.mean[i] = mean;
    adam.square[i] = square;
    direction[i] = mean / (sqrtf(s.square_correction * square) + EPSILON);
  }
  if (piece.basis) hmp_basis_leave(piece.basis, direction + piece.begin);
#pragma omp simd
  for (int i = piece.begin; i < piece.end; i++)
    s.parameters[i] -= s.rate_factor * adam.rates[i] * direction[i];
}

static void for_each_piece(step *s, hmp_threads *threads, hmp_job *job) {
  if (s->adam->size > SLICE)
    hmp_parallel_for(threads, s->adam->piece_count, job, s);
  else
    for (int index = 0; index < s->adam->piece_count; index++) job(s, index, 0);
}

float hmp_adam_step(hmp_adam *adam, float *parameters, hmp_threads *threads) {
  step s = {.adam = adam};
  s.parameters = parameters;
  for_each_piece(&s, threads, sum_piece);
  float squares = 0;
  for (int index = 0; index < adam->piece_count; index++) squares += adam->pieces[index].squares;
  const float norm = sqrtf(squares);
  if (!isfinite(norm)) return norm;

  const hmp_adam_settings *settings = &adam->settings;
  const float steps = (float)++adam->steps;
  s.clip = norm > settings->max_norm ? settings->max_norm / norm : 1;
  s.rate_factor =
      1 / ((1 - powf(settings->beta1, steps)) * sqrtf(1 + steps / settings->decay_steps));
  s.square_correction = 1 / (1 - powf(settings->beta2, steps));
  for_each_piece(&s, threads, step_piece);
  return norm;
}
