// Retrace targets along one sequence.
#pragma once

typedef struct {
  float reward, discount;
  float q_taken;     // Q(s, a)
  float next_value;  // V(s')
  float log_ratio;   // log(pi(a|s) / b(a|s))
} hmp_retrace_step;

// G[t] = r + d (V(s') + c[t+1] (G[t+1] - Q[t+1])), with c = decay min(1, pi / b).
void hmp_retrace(float *targets, const hmp_retrace_step *steps, int length, float decay);
