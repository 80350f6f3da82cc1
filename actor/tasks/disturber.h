// What goes wrong between a robot and its controller. It knows nothing of the physics.
#pragma once

#include "common/archive.h"
#include "common/config/config.h"
#include "common/record.h"

typedef struct hmp_disturber hmp_disturber;

// Release with free().
hmp_disturber *hmp_disturber_new(const hmp_disturbances *settings, hmp_sizes sizes);
void hmp_disturber_archive(hmp_disturber *disturber, hmp_archive *archive);

// Starts an episode from its true first observation.
void hmp_disturber_reset(hmp_disturber *disturber, const float *observation, hmp_random random);

// For a step: the action that arrives when this one is sent, and for how many of the task's own
// steps it then holds.
const float *hmp_disturber_send(hmp_disturber *disturber, const float *action, int *repeats);
// Takes the true observation after that step.
void hmp_disturber_sense(hmp_disturber *disturber, const float *observation);

// What the controller sees now.
const float *hmp_disturber_reading(const hmp_disturber *disturber);
