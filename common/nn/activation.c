#include "common/nn/activation.h"

#include <stddef.h>

#include "common/nn/vector_math.h"

const char *const hmp_activation_names[] = {"elu", "relu", "leaky_relu", "tanh", NULL};

HMP_INLINE float activate(float x, hmp_activation activation) {
  switch (activation) {
    case HMP_ELU:
      return x > 0 ? x : hmp_expm1(x);
    case HMP_RELU:
      return hmp_max(x, 0);
    case HMP_LEAKY_RELU:
      return hmp_max(x, HMP_LEAK * x);
    case HMP_TANH:
      return hmp_tanh(x);
    default:
      return x;
  }
}

// The derivative, from the activation's output.
HMP_INLINE float slope(float y, hmp_activation activation) {
  switch (activation) {
    case HMP_ELU:
      return hmp_min(y + 1, 1);
    case HMP_RELU:
      return y > 0 ? 1 : 0;
    case HMP_LEAKY_RELU:
      return y > 0 ? 1 : HMP_LEAK;
    case HMP_TANH:
      return 1 - y * y;
    default:
      return 1;
  }
}

// The mean and 1 / std over the rows of one block of states, which are `lanes` apart.
HMP_INLINE void measure_block(hmp_row mean, hmp_row scale, const float *values, const float *bias,
                              int width, ptrdiff_t lanes) {
  hmp_row sum = {};
  hmp_row squares = {};
  int row = 0;
  // Four rows at a time, or each would wait for the sums of the one before.
  for (; row + 4 <= width; row += 4) {
    const float *at = values + row * lanes;
    const float offsets[4] = {bias[row], bias[row + 1], bias[row + 2], bias[row + 3]};
    HMP_EACH_LANE (i) {
      const float a = at[i] + offsets[0];
      const float b = at[lanes + i] + offsets[1];
      const float c = at[2 * lanes + i] + offsets[2];
      const float d = at[3 * lanes + i] + offsets[3];
      sum[i] += (a + b) + (c + d);
      squares[i] += (a * a + b * b) + (c * c + d * d);
    }
  }
  for (; row < width; row++) {
    HMP_EACH_LANE (i) {
      const float x = values[row * lanes + i] + bias[row];
      sum[i] += x;
      squares[i] += x * x;
    }
  }
  HMP_EACH_LANE (i) {
    mean[i] = sum[i] / (float)width;
    scale[i] =
        1 / sqrtf(hmp_max(squares[i] / (float)width - mean[i] * mean[i], 0) + HMP_VARIANCE_FLOOR);
  }
}

HMP_INLINE void normalize_block(float *values, float *saved, const float *bias, int width,
                                ptrdiff_t lanes, hmp_activation activation) {
  hmp_row mean;
  hmp_row scale;
  measure_block(mean, scale, values, bias, width, lanes);
  if (saved)
    HMP_EACH_LANE (i) saved[width * lanes + i] = scale[i];

  for (int row = 0; row < width; row++) {
    const float offset = bias[row];
    HMP_EACH_LANE (i) {
      const float x = (values[row * lanes + i] + offset - mean[i]) * scale[i];
      if (saved) saved[row * lanes + i] = x;
      values[row * lanes + i] = activate(x, activation);
    }
  }
}

HMP_INLINE void forward(hmp_activation activation, float *values, float *saved, const float *bias,
                        hmp_layer_shape shape, int lanes) {
  if (shape.layer_norm) {
    for (int lane = 0; lane < lanes; lane += HMP_LANES)
      normalize_block(values + lane, saved ? saved + lane : NULL, bias, shape.width, lanes,
                      activation);
    return;
  }
  for (int row = 0; row < shape.width; row++, values += lanes) {
    const float offset = bias[row];
    HMP_EACH_OF (i, lanes) values[i] = activate(values[i] + offset, activation);
  }
}

HMP_INLINE void normalize_block_backward(float *gradient, const float *values, const float *saved,
                                         int width, ptrdiff_t lanes, hmp_activation activation) {
  hmp_row mean = {};
  hmp_row along = {};  // the gradient's projection on the normalised output
  for (ptrdiff_t at = 0; at < width * lanes; at += lanes) {
    HMP_EACH_LANE (i) {
      gradient[at + i] *= slope(values[at + i], activation);
      mean[i] += gradient[at + i];
      along[i] += gradient[at + i] * saved[at + i];
    }
  }
  const float *scale = saved + width * lanes;
  const float share = 1 / (float)width;
  for (ptrdiff_t at = 0; at < width * lanes; at += lanes)
    HMP_EACH_LANE (i)
      gradient[at + i] =
          scale[i] * (gradient[at + i] - share * (mean[i] + along[i] * saved[at + i]));
}

HMP_INLINE void scale_and_sum(float *gradient, float *sums, const float *values, int width,
                              int lanes, hmp_activation activation) {
  for (int row = 0; row < width; row++) {
    hmp_row sum = {};
    for (int lane = 0; lane < lanes;
         lane += HMP_LANES, gradient += HMP_LANES, values += HMP_LANES) {
      HMP_EACH_LANE (i) {
        gradient[i] *= slope(values[i], activation);
        sum[i] += gradient[i];
      }
    }
    sums[row] = hmp_row_sum(sum);
  }
}

HMP_INLINE void backward(hmp_activation activation, float *gradient, float *bias_gradient,
                         const float *values, const float *saved, hmp_layer_shape shape,
                         int lanes) {
  if (!shape.layer_norm) {
    scale_and_sum(gradient, bias_gradient, values, shape.width, lanes, activation);
    return;
  }
  for (int lane = 0; lane < lanes; lane += HMP_LANES)
    normalize_block_backward(gradient + lane, values + lane, saved + lane, shape.width, lanes,
                             activation);
  scale_and_sum(gradient, bias_gradient, values, shape.width, lanes, HMP_LINEAR);
}

// Calls `pass` with the activation as a constant, so that each gets loops of its own.
#define SPECIALIZE(activation, pass, ...)                               \
  ((activation) == HMP_ELU          ? pass(HMP_ELU, __VA_ARGS__)        \
   : (activation) == HMP_RELU       ? pass(HMP_RELU, __VA_ARGS__)       \
   : (activation) == HMP_LEAKY_RELU ? pass(HMP_LEAKY_RELU, __VA_ARGS__) \
   : (activation) == HMP_TANH       ? pass(HMP_TANH, __VA_ARGS__)       \
                                    : pass(HMP_LINEAR, __VA_ARGS__))

HMP_KERNEL void hmp_activate(float *values, float *saved, const float *bias, hmp_layer_shape shape,
                             int lanes) {
  SPECIALIZE(shape.activation, forward, values, saved, bias, shape, lanes);
}

HMP_KERNEL void hmp_activate_backward(float *gradient, float *bias_gradient, const float *values,
                                      const float *saved, hmp_layer_shape shape, int lanes) {
  SPECIALIZE(shape.activation, backward, gradient, bias_gradient, values, saved, shape, lanes);
}
