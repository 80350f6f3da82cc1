// The vocabulary of vectorised loops, and elementary functions that inline into them.
//
// Arrays are feature-major: a row holds one feature of many states, a lane for each state. So every
// loop vectorises across states, whatever the sizes of the task and the networks.
//
// The functions are branch-free and accurate to a few units in the last place. A call into libmvec
// would spill every vector register and stop neighbouring steps from fusing.
#pragma once

#include <math.h>
#include <stdint.h>

// The states of a block. Every count of lanes is a multiple of this.
enum { HMP_LANES = 16 };
typedef float hmp_row[HMP_LANES];

// Compiles a function for AVX-512, AVX2 and the baseline; the loader picks one.
#if defined(__x86_64__) && !defined(__clang__) && !defined(HMP_KERNEL)
#define HMP_KERNEL __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#elif !defined(HMP_KERNEL)
#define HMP_KERNEL
#endif
#define HMP_INLINE static inline __attribute__((always_inline))

// The mask tells the compiler that there is no remainder to handle.
// NOLINTNEXTLINE(bugprone-macro-parentheses): `i` is declared here.
#define HMP_EACH_OF(i, lanes) _Pragma("omp simd") for (int i = 0; i < ((lanes) & -HMP_LANES); i++)
#define HMP_EACH_LANE(i) HMP_EACH_OF (i, HMP_LANES)

#define HMP_LN2 0.69314718F

typedef union {
  float value;
  uint32_t bits;
} hmp_float_bits;

HMP_INLINE float hmp_float_of(uint32_t bits) {
  return (hmp_float_bits){.bits = bits}.value;
}

HMP_INLINE uint32_t hmp_bits_of(float value) {
  return (hmp_float_bits){.value = value}.bits;
}

HMP_INLINE float hmp_max(float a, float b) {
  return a > b ? a : b;
}

HMP_INLINE float hmp_min(float a, float b) {
  return a < b ? a : b;
}

HMP_INLINE float hmp_clip(float x, float low, float high) {
  return hmp_min(high, hmp_max(low, x));
}

// exp(x) + offset for x <= 88, as 2^n (1 + expm1(r)) with |r| <= ln(2) / 2. Saturates at exp(-87).
HMP_INLINE float hmp_exp_plus(float x, float offset) {
  const float rounder = 0x1.8p23F + 127;  // adding it leaves n + 127 in the low bits
  x = hmp_max(-87, x);
  const float rounded = x * 1.44269504F + rounder;
  const float n = rounded - rounder;
  const float r = (x - n * 0.693359375F) + n * 2.12194440e-4F;
  const float series =
      0.5F + r * (0.16666577F + r * (0.04166655F + r * (0.00836317F + r * 0.00139262F)));
  const float power = hmp_float_of(hmp_bits_of(rounded) << 23);
  return (power + offset) + power * (r + r * r * series);
}

HMP_INLINE float hmp_exp(float x) {
  return hmp_exp_plus(x, -0.0F);  // adding -0 compiles to nothing
}

HMP_INLINE float hmp_expm1(float x) {
  return hmp_exp_plus(x, -1);
}

// For x >= 0, as n ln(2) + 2 atanh(s) with |s| < 0.172. Saturates at -88.
HMP_INLINE float hmp_log_of(float x) {
  const int32_t n = (int32_t)(hmp_bits_of(x) - 0x3f3504f3) >> 23;
  const float mantissa = hmp_float_of(hmp_bits_of(x) - ((uint32_t)n << 23));
  const float s = (mantissa - 1) / (mantissa + 1);
  const float s2 = s * s;
  return (float)n * HMP_LN2 + s * (2 + s2 * (0.66666776F + s2 * (0.39977574F + s2 * 0.29870937F)));
}

HMP_INLINE float hmp_log1p(float x) {
  const float sum = 1 + x;
  return hmp_log_of(sum) + (x - (sum - 1)) / hmp_max(sum, 1e-30F);
}

HMP_INLINE float hmp_tanh(float x) {
  const float decay = hmp_expm1(-2 * fabsf(x));
  return copysignf(decay / (decay + 2), x);
}

HMP_INLINE float hmp_softplus(float x) {
  return hmp_max(x, 0) + hmp_log1p(hmp_exp(-fabsf(x)));
}

HMP_INLINE float hmp_sigmoid(float x) {
  return 1 / (1 + hmp_exp(hmp_min(-x, 80)));
}

// The standard normal's quantile, for 1e-7 < u < 1 - 1e-7, by Giles's approximation of erfinv.
HMP_INLINE float hmp_normal_quantile(float u) {
  const float w = -hmp_log_of(4 * u * (1 - u));
  const float c = w - 2.5F;
  const float t = sqrtf(hmp_max(w, 5)) - 3;
  const float centre =
      1.50140941F +
      c * (0.246640727F +
           c * (-4.17768164e-3F +
                c * (-1.25372503e-3F +
                     c * (2.1858087e-4F + c * (-4.39150654e-6F +
                                               c * (-3.5233877e-6F +
                                                    c * (3.43273939e-7F + c * 2.81022636e-8F)))))));
  const float tail =
      2.83297682F +
      t * (1.00167406F + t * (9.43887047e-3F +
                              t * (-7.6224613e-3F +
                                   t * (5.73950773e-3F +
                                        t * (-3.67342844e-3F +
                                             t * (1.34934322e-3F +
                                                  t * (1.00950558e-4F + t * -2.00214257e-4F)))))));
  return 1.41421356F * (2 * u - 1) * (w < 5 ? centre : tail);
}

HMP_INLINE float hmp_row_sum(const hmp_row row) {
  float sum = 0;
#pragma omp simd reduction(+ : sum)
  for (int i = 0; i < HMP_LANES; i++) sum += row[i];
  return sum;
}

// Down `count` rows: probabilities = softmax(logits), and log_total = log sum exp(logits).
// `probabilities` may be `logits`.
HMP_INLINE void hmp_softmax(hmp_row *probabilities, hmp_row log_total, const hmp_row *logits,
                            int count) {
  hmp_row largest;
  hmp_row total = {};
  HMP_EACH_LANE (i) largest[i] = -INFINITY;
  for (int k = 0; k < count; k++)
    HMP_EACH_LANE (i) largest[i] = hmp_max(largest[i], logits[k][i]);
  for (int k = 0; k < count; k++) {
    HMP_EACH_LANE (i) {
      probabilities[k][i] = hmp_exp(logits[k][i] - largest[i]);
      total[i] += probabilities[k][i];
    }
  }
  HMP_EACH_LANE (i) {
    log_total[i] = largest[i] + hmp_log_of(total[i]);
    total[i] = 1 / total[i];
  }
  for (int k = 0; k < count; k++)
    HMP_EACH_LANE (i) probabilities[k][i] *= total[i];
}

// One outcome's term of KL(p || q), plus q - p. The additions cancel over all outcomes, and they
// make each term second order, so a KL of 1e-7 is not lost to rounding.
HMP_INLINE float hmp_kl_term(float p, float q, float log_q_over_p) {
  const float d = log_q_over_p;
  const float series = d * d * (0.5F + d * (1.0F / 6 + d * (1.0F / 24 + d * (1.0F / 120))));
  return fabsf(d) < 0.2F ? p * series : q - p - p * d;
}
