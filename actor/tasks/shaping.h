// Reward shaping that tasks share. Each is 1 inside the bounds and falls off outside them.
#pragma once

#include <math.h>

// How far x lies outside [low, high].
static inline double hmp_excess(double x, double low, double high) {
  return x < low ? low - x : x > high ? x - high : 0;
}

static inline double hmp_within(double x, double low, double high) {
  return x >= low && x <= high;
}

// A bell curve that is 0.1 at `margin`.
static inline double hmp_gaussian_falloff(double excess, double margin) {
  return exp(-M_LN10 * (excess / margin) * (excess / margin));
}

// A line that is `at_margin` at `margin`, and stops at 0.
static inline double hmp_linear_falloff(double excess, double margin, double at_margin) {
  return fmax(0, 1 - (1 - at_margin) * excess / margin);
}

// A parabola that reaches 0 at `margin`.
static inline double hmp_quadratic_falloff(double excess, double margin) {
  return fmax(0, 1 - (excess / margin) * (excess / margin));
}

// Two curves that are 0.1 at `margin` and still slope far beyond it.
static inline double hmp_long_tail_falloff(double excess, double margin) {
  return 1 / (1 + 9 * (excess / margin) * (excess / margin));
}

static inline double hmp_reciprocal_falloff(double excess, double margin) {
  return 1 / (1 + 9 * excess / margin);
}

// A line from 0 at `low` to 1 at `high`, and level beyond them.
static inline double hmp_ramp(double x, double low, double high) {
  return hmp_linear_falloff(hmp_excess(x, high, INFINITY), high - low, 0);
}
