// An exported cartpole-swingup policy in a control loop. A few lines of mechanics stand in for the
// robot: replace read_sensors and drive with its own.
//
//   hmp export RUN -o policy.c && cc -O2 control_loop.c policy.c -lm && ./a.out
#include <math.h>
#include <stdio.h>

extern const int hmp_policy_hold_steps;
extern const double hmp_policy_control_period;
int hmp_policy(const float *observation, float *action);

static struct {
  double x, angle, speed, spin;  // the angle is from upright
} robot = {.angle = 3.14};

// In the order that the top of policy.c lists.
static void read_sensors(float observation[5]) {
  observation[0] = (float)robot.x;
  observation[1] = (float)cos(robot.angle);
  observation[2] = (float)sin(robot.angle);
  observation[3] = (float)robot.speed;
  observation[4] = (float)robot.spin;
}

// A cart of 1 kg with a motor of 10 N, and a pole of 0.1 kg and 1 m.
static void drive(float control, double seconds) {
  const int substeps = 10;
  for (int i = 0; i < substeps; i++) {
    const double sine = sin(robot.angle);
    const double cosine = cos(robot.angle);
    const double push = (10 * control + 0.05 * robot.spin * robot.spin * sine) / 1.1;
    const double turn = (9.81 * sine - cosine * push) / (0.688 - 0.05 * cosine * cosine / 1.1);
    robot.speed += (push - 0.05 * turn * cosine / 1.1) * seconds / substeps;
    robot.spin += turn * seconds / substeps;
    robot.x += robot.speed * seconds / substeps;
    robot.angle += robot.spin * seconds / substeps;
  }
}

int main(void) {
  float observation[5];
  float action[1] = {0};
  for (int step = 0; step * hmp_policy_control_period < 10; step++) {
    if (step % hmp_policy_hold_steps == 0) {
      read_sensors(observation);
      hmp_policy(observation, action);
    }
    drive(action[0], hmp_policy_control_period);
  }
  const int upright = cos(robot.angle) > 0.95;
  printf("after 10 s the pole is %s, at x = %.2f m\n", upright ? "up" : "down", robot.x);
  return !upright;
}
