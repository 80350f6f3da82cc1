#include "learner/retrace.h"

#include "common/nn/vector_math.h"

void hmp_retrace(float *targets, const hmp_retrace_step *steps, int length, float decay) {
  float correction = 0;
  for (int t = length - 1; t >= 0; t--) {
    targets[t] = steps[t].reward + steps[t].discount * (steps[t].next_value + correction);
    correction = decay * hmp_exp(hmp_min(steps[t].log_ratio, 0)) * (targets[t] - steps[t].q_taken);
  }
}
