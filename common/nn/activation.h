// What follows a layer's matrix product, fused: bias, layer norm (without gain or bias),
// activation.
#pragma once

typedef enum { HMP_ELU, HMP_RELU, HMP_LEAKY_RELU, HMP_TANH, HMP_LINEAR } hmp_activation;

#define HMP_LEAK 0.01F
#define HMP_VARIANCE_FLOOR 1e-5F  // of a layer norm

// The activations that users choose from, in the order above; NULL-terminated.
extern const char *const hmp_activation_names[];

typedef struct {
  int width;
  hmp_activation activation;
  bool layer_norm;
} hmp_layer_shape;

// In place on values[width][lanes]. For the backward pass, a layer norm leaves its output and then
// one row of 1 / std in `saved`, unless that is NULL.
void hmp_activate(float *values, float *saved, const float *bias, hmp_layer_shape shape, int lanes);

// Turns the gradient of the activated `values` into that of the product, in place.
void hmp_activate_backward(float *gradient, float *bias_gradient, const float *values,
                           const float *saved, hmp_layer_shape shape, int lanes);
