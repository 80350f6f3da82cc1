// The critic, Q(s, a), on a tile of states. The state's part is computed once for all its actions.
#pragma once

#include "common/config/config.h"

typedef struct {
  hmp_network network;
  hmp_sizes sizes;
  float action_gain;
  float offset, scale;  // Q = offset + scale * the network's output
  float linear_range;   // Q is a return up to about this, then like its root; 0 is no limit
} hmp_critic;

// Between returns and Q.
float hmp_critic_compress(const hmp_critic *critic, float value);
float hmp_critic_expand(const hmp_critic *critic, float q);

void hmp_critic_init(hmp_critic *critic, const hmp_config *config, hmp_sizes sizes);

// Changes the output layer so that Q will be as it is now, once the critic has this offset and
// scale.
void hmp_critic_rescale(const hmp_critic *critic, float *parameters, float offset, float scale);

// Sets the actions[D] of the block at `lane`, clipped as the task clips them.
void hmp_critic_set_actions(const hmp_critic *critic, hmp_workspace *work, const hmp_row *actions,
                            int lane);

// After a forward pass: Q of the block at `lane`.
void hmp_critic_read(const hmp_critic *critic, hmp_row q, const hmp_workspace *work, int lane);

// Starts the backward pass of `share` times the squared error, in units of the scale, of the block
// at `lane`. Returns that loss.
float hmp_critic_loss(const hmp_critic *critic, hmp_workspace *work, const hmp_row targets,
                      const hmp_row mask, float share, int lane);
