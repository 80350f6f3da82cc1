// Points and displacements by value, so that rewards read as formulas.
#pragma once

#include <math.h>

typedef struct {
  double x, y, z;
} vec;

static inline vec vec_load(const double *from) {
  return (vec){from[0], from[1], from[2]};
}

static inline void vec_store(double *into, vec v) {
  into[0] = v.x;
  into[1] = v.y;
  into[2] = v.z;
}

static inline vec plus(vec a, vec b) {
  return (vec){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline vec at_height(vec v, double z) {
  return (vec){v.x, v.y, z};
}

static inline vec clamped(vec v, vec low, vec high) {
  return (vec){fmin(fmax(v.x, low.x), high.x), fmin(fmax(v.y, low.y), high.y),
               fmin(fmax(v.z, low.z), high.z)};
}

static inline double weighted_distance(vec a, vec b, vec weights) {
  const vec d = {(a.x - b.x) * weights.x, (a.y - b.y) * weights.y, (a.z - b.z) * weights.z};
  return sqrt(d.x * d.x + d.y * d.y + d.z * d.z);
}

static inline double distance(vec a, vec b) {
  return weighted_distance(a, b, (vec){1, 1, 1});
}

static inline double level_distance(vec a, vec b) {
  return weighted_distance(a, b, (vec){1, 1, 0});
}
