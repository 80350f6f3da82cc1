// Random bumps on a coarse grid, interpolated by a cubic spline, scale the height of a round ridge.
#include "actor/tasks/dmc/terrain.h"

#include <math.h>
#include <stdlib.h>

// Along a side, with one every two metres.
static int bump_count(const mjModel *model) {
  return (int)model->hfield_size[0];
}

static double cubic_b_spline(double x) {
  return (pow(fmax(0, 2 - fabs(x)), 3) - 4 * pow(fmax(0, 1 - fabs(x)), 3)) / 6;
}

// The cubic spline that is 1 at 0 and 0 at every other integer.
static double cardinal_spline(double x) {
  const int nearest_below = (int)floor(x);
  double sum = 0;
  for (int knot = nearest_below - 1; knot <= nearest_below + 2; knot++)
    sum += pow(sqrt(3) - 2, abs(knot)) * cubic_b_spline(x - knot);
  return sqrt(3) * sum;
}

// Interpolation is linear in the bumps, so their weights along a side, [points][bumps], are worked
// out once. The bumps are mirrored at both ends.
bool hmp_terrain_open(hmp_environment *env, hmp_error *) {
  enum { REACH = 14 };  // beyond it, a bump's weight is below a float's precision
  const int points = env->model->hfield_nrow[0];
  const int last = bump_count(env->model) - 1;
  double *weights = env->fixtures = HMP_NEW(double, (size_t)points *(last + 1));
  for (int point = 0; point < points; point++, weights += last + 1) {
    const double x = (double)point * last / (points - 1);
    for (int bump = (int)x - REACH; bump <= (int)x + REACH; bump++)
      weights[last - abs(last - abs(bump))] += cardinal_spline(x - bump);
  }
  return true;
}

// From -1 to 1 across the field. It is level around the start, and 0 at the edge.
static double ridge(double x, double y) {
  return (1 - cos(2 * M_PI * mju_clip(sqrt(x * x + y * y), 0.04, 1))) / 2;
}

void hmp_terrain_randomize(hmp_environment *env) {
  const int points = env->model->hfield_nrow[0];
  const int count = bump_count(env->model);
  const double *weights = env->fixtures;
  double bumps[count * count];
  for (int i = 0; i < count * count; i++) bumps[i] = hmp_uniform(env, 0.15, 1);

  const double spacing = 2.0 / (points - 1);
  float *height = env->model->hfield_data;
  for (int row = 0; row < points; row++) {
    double coarse[count];
    double fine[points];
    mju_mulMatTVec(coarse, bumps, weights + (ptrdiff_t)row * count, count, count);
    mju_mulMatVec(fine, weights, coarse, points, count);
    for (int column = 0; column < points; column++)
      *height++ = (float)(fine[column] * ridge(column * spacing - 1, row * spacing - 1));
  }
}
