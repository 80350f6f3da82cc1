#include "actor/tasks/definition.h"
#include "actor/tasks/task.h"
#include "tests/test.h"

// A cart on a rail, with an arm that carries a tip. It hangs 1 m up, and nothing pulls it down.
static const char MODEL[] =
    "<mujoco><compiler angle='radian'/><option gravity='0 0 0' timestep='0.003'/><worldbody>"
    "<geom name='ground' type='plane' size='5 5 1'/>"
    "<body name='cart' pos='0 0 1'><joint name='rail' type='slide' axis='1 0 0' range='-2 2'/>"
    "<geom size='0.1' mass='2'/><body name='arm'><joint name='hinge' axis='0 1 0'/>"
    "<geom size='0.05' pos='0 0 0.5' mass='1'/><site name='tip' pos='0 0 0.5'/></body></body>"
    "<body name='ball' pos='3 0 0.099'><freejoint/><geom size='0.1'/></body></worldbody>"
    "<actuator><motor name='push' joint='rail' ctrlrange='-4 4'/>"
    "<position name='turn' joint='hinge' kp='10' forcerange='-8 8'/></actuator>"
    "<sensor><jointvel name='spin' joint='hinge'/></sensor></mujoco>";

#define ACTIONS "actions: [{actuators: push}, {actuators: turn, offset: 0.5}]\n"
#define LEAST ACTIONS "observations: [joint_position]\nrewards: {alive: {constant: 1}}\n"

static hmp_environment *load(const char *text) {
  test_write("model.xml", MODEL, strlen(MODEL));
  test_write("task.yaml", text, strlen(text));
  char path[HMP_NAME_SIZE];
  assert_ok(hmp_task_find(path, "task.yaml", &test_error));
  Hmp__TaskBundle *task = hmp_task_compile(path, &test_error);
  hmp_environment *env = task ? hmp_environment_new(task, (hmp_random){1}, &test_error) : NULL;
  hmp_task_free(task);
  if (env) hmp_environment_reset(env);
  return env;
}

static hmp_environment *load_with(const char *format, const char *part) {
  char text[2048] = "model: model.xml\n";
  snprintf(text + strlen(text), sizeof text - strlen(text), format, part);
  return load(text);
}

// The cart at 1 and moving at 2, with the arm level, along +x, and turning downwards at 3.
static hmp_environment *posed(const char *format, const char *part) {
  hmp_environment *env = load_with(format, part);
  assert_ok(env);
  mju_copy(env->data->qpos, (double[]){1, M_PI_2}, 2);
  mju_copy(env->data->qvel, (double[]){2, 3, 0.7}, 3);
  mj_forward(env->model, env->data);
  return env;
}

static const struct {
  const char *signal;
  int size;
  double values[6];
} SIGNALS[] = {
    {"joint_position", 2, {1, M_PI_2}},
    {"{joint_offset: hinge}", 1, {M_PI_2 - 0.25}},
    {"{joint_angle: hinge}", 2, {0, 1}},
    {"{joint_velocity: [hinge, rail]}", 2, {3, 2}},
    {"{sensor: spin}", 1, {3}},
    {"{position: tip}", 3, {1.5, 0, 1}},
    {"{position: ball, relative_to: tip, axes: xz}", 2, {0.901, 1.5}},
    {"{height: [cart, ball]}", 2, {1, 0.099}},
    {"{orientation: arm}", 6, {0, 0, -1, 1, 0, 0}},
    {"{up: arm}", 3, {-1, 0, 0}},
    {"{upright: [cart, arm]}", 2, {1, 0}},
    {"{linear_velocity: tip}", 3, {1.5, 0, 2}},
    {"{linear_velocity: tip, relative_to: world}", 3, {2, 0, -1.5}},
    {"{angular_velocity: arm, axes: [y]}", 1, {3}},
    {"{distance: [cart, tip]}", 1, {0.5}},
    {"{contact: [ball, cart, ground]}", 3, {1, 0, 1}},
    {"{slip: [ball, cart]}", 2, {0.7, 0}},
    {"{gait: [ball, cart], period: 1, phases: [0.25, 0.25]}", 2, {1, -1}},
    {"{clock: 2}", 2, {1, 0}},
    {"{force: turn}", 1, {-8}},
    {"{effort: all}", 2, {0, 1}},
    {"command", 1, {0.75}},
};

TEST_EACH(a_signal_reads_what_the_manual_says, HMP_LENGTH(SIGNALS)) {
  hmp_environment *env = posed(ACTIONS
                               "pose: {hinge: 0.25}\ncommands: {speed: [0.75, 0.75]}\n"
                               "rewards: {alive: {constant: 1}}\nobservations: [%s]",
                               SIGNALS[test_case].signal);
  float seen[6];
  ck_assert_int_eq(env->observation_size, SIGNALS[test_case].size);
  hmp_environment_observe(env, seen);
  for (int i = 0; i < env->observation_size; i++)
    assert_near(seen[i], SIGNALS[test_case].values[i], 1e-6);
  hmp_environment_free(env);
}

// The joints' velocities are 2 and 3.
static const struct {
  const char *term;
  double value, highest;
} TERMS[] = {
    {"weight: 2", 5, INFINITY},
    {"target: [-1, 7], shape: norm, weight: -1", -5, 0},
    {"target: speed, shape: square, weight: -2", -10, 0},
    {"bounds: [2, inf]", 1, 1},
    {"bounds: [-inf, 2.5], weight: 3", 0, 3},
    {"bounds: [0, 2], margin: 1", 0.1, 1},
    {"target: [2, speed], margin: 8, shape: linear", 0.75, 1},
};

TEST_EACH(a_term_shapes_its_signal, HMP_LENGTH(TERMS)) {
  hmp_environment *env = posed(ACTIONS
                               "commands: {speed: [1, 1]}\nobservations: command\n"
                               "rewards: {it: {joint_velocity: all, %s}}",
                               TERMS[test_case].term);
  env->domain->after_step(env);
  assert_near(env->domain->reward(env), TERMS[test_case].value, 1e-9);
  ck_assert(hmp_environment_limits(env).max_reward == TERMS[test_case].highest);
  hmp_environment_free(env);
}

TEST(actions_periods_terms_and_endings_follow_the_file) {
  hmp_environment *env =
      load_with("%s",
                "control_period: 0.01\nepisode_seconds: 0.05\npose: {hinge: 1}\n"
                "actions: [{actuators: turn, offset: 0.5}, {actuators: push, range: [0, 9]}]\n"
                "observations: [last_action, action_change]\n"
                "rewards: {alive: {constant: 2}}\nmetrics: {turning: {last_action: turn}}\n"
                "success: {last_action: all, above: 0.7}\nterminations: {lazy: {last_action: all, "
                "below: -0.9}}");
  assert_ok(env);
  ck_assert(env->substeps == 4 && env->model->opt.timestep == 0.0025);
  const float actions[][2] = {{0.5F, 1}, {1, 1}, {0, 0}, {0, 0}, {-0.5F, 0}};
  for (int t = 0; t < 5; t++) {
    const hmp_step step = hmp_environment_step(env, actions[t]);
    ck_assert(step.succeeded == (t == 1) && step.timed_out == (t == 4) && !step.terminated);
  }
  ck_assert(env->data->ctrl[0] == 2 && env->data->ctrl[1] == 0.75);  // the model's range ends at 4
  float seen[4];
  hmp_environment_observe(env, seen);
  ck_assert_mem_eq(seen, ((float[]){-0.5F, 0, 0.25F, 0}), sizeof seen);
  double terms[2] = {};
  hmp_environment_add_terms(env, terms);
  ck_assert(terms[0] == 10 && terms[1] == 0.2);
  hmp_environment_reset(env);
  ck_assert(hmp_environment_step(env, (float[]){0, -1}).terminated);
  hmp_environment_free(env);
}

TEST(resets_stay_within_their_ranges_and_fill_them) {
  hmp_environment *env =
      load_with(LEAST "%s",
                "height: 0\nreset: {joint_position: {rail: 0.5}, joint_velocity: 0.25}\n"
                "randomize: {mass: [0.5, 2], friction: [2, 3], gains: [0.1, 0.2]}");
  assert_ok(env);
  const mjModel *m = env->model;
  const double *values[] = {env->data->qpos, env->data->qvel + 1, m->body_mass + 1,
                            m->geom_friction, m->actuator_gainprm + mjNGAIN};
  const double ranges[][2] = {{-0.5, 0.5}, {-0.25, 0.25}, {1, 4}, {2, 3}, {1, 2}};
  for (int i = 0; i < HMP_LENGTH(values); i++) {
    double seen[2] = {INFINITY, -INFINITY};
    for (int resets = 0; resets < 300; resets++) {
      hmp_environment_reset(env);
      seen[0] = fmin(seen[0], *values[i]);
      seen[1] = fmax(seen[1], *values[i]);
    }
    ck_assert(seen[0] >= ranges[i][0] && seen[1] <= ranges[i][1]);
    assert_near(seen[1] - seen[0], ranges[i][1] - ranges[i][0],
                0.05 * (ranges[i][1] - ranges[i][0]));
  }
  ck_assert(m->actuator_biasprm[mjNBIAS + 1] == -m->actuator_gainprm[mjNGAIN]);
  assert_near(m->body_subtreemass[1], m->body_mass[1] + m->body_mass[2], 1e-12);
  assert_near(env->data->qpos[4], 0.1, 1e-9);  // the ball, raised out of the ground
  hmp_environment_free(env);
}

TEST(a_servo_takes_over_a_motor_with_its_strength) {
  hmp_environment *env =
      load_with("%s",
                "servos: {joints: rail, kp: 100, kd: 3}\nactions: {actuators: push}\n"
                "observations: force\nrewards: {alive: {constant: 1}}");
  assert_ok(env);
  ck_assert(env->action_size == 1 && env->ranges[0][0] == -2 &&
            env->model->actuator_biasprm[2] == -3);
  hmp_environment_step(env, &(float){1});
  ck_assert_double_eq(env->data->actuator_force[0], 4);
  hmp_environment_free(env);
}

TEST(a_file_works_as_people_save_it) {
  hmp_environment *env = load(
      "\xEF\xBB\xBF---\r\nModel: model.xml  \r\nControl-Period: 1E-2\r\nFLOOR: "
      "No\r\nterminations:\r\n"
      "Actions: {Actuators: PUSH}\r\nObservations:\r\n- Joint_Position: HINGE\r\n- last_action:\r\n"
      "Rewards:\r\n  Stay-Up: {Upright: Arm, Bounds: [0, .Inf], Weight: 1e-3}\r\n");
  assert_ok(env);
  ck_assert(env->observation_size == 2 && !strcmp(env->term_names[0], "reward_stay_up"));
  ck_assert_double_eq(hmp_environment_step(env, &(float){0}).reward, 1e-3);
  hmp_environment_free(env);
}

// Each follows the model's line, and LEAST's three where it starts with a plus.
static const char *const MISTAKES[][2] = {
    {ACTIONS "observations:\n  - joint_position:\n    - rail\n    - hnge",
     "task.yaml:6: unknown joint 'hnge'; did you mean 'hinge'?"},
    {ACTIONS "observations: {a: {height: 'z*'}}", ":3: nothing matches: unknown body or site"},
    {ACTIONS "observations: [joint_velocty]", "did you mean 'joint_velocity'?"},
    {ACTIONS "observations: [{height: cart, axes: z}]", "height takes no axes"},
    {ACTIONS "observations: [{up: cart, axes: zx}]", "in that order"},
    {ACTIONS "observations: [{up: cart, height: cart}]", "one signal"},
    {ACTIONS "observations: [{plugin: wind}]", "no plugin's signal"},
    {ACTIONS "observations: [joint_position]", "needs rewards"},
    {"actions: {actuators: turn}", ":2: the actuator 'turn' has no range"},
    {"actions: {actuators: push, offset: 1}", "'push' is none"},
    {"actions: [{actuators: push}, {actuators: 'p*'}]", "'push' is an action twice"},
    {"+reward: {}", ":5: unknown key 'reward'; did you mean 'rewards'?"},
    {"+Rewards: {}", ":5: rewards is set twice"},
    {"+pose: {rail: 90}", "'rail' goes from -2 to 2"},
    {"+keyframe: home", "no key at all"},
    {"+control_period: 0,02", "no comma"},
    {"+metrics: {'=SUM(A1)': {height: cart}}", "cannot be a name"},
    {"+metrics: {a: {height: cart, target: 1}}", "give a margin"},
    {"+metrics: {a: {up: cart, target: [1, 2], margin: 1}}",
     "the target has 2 values, and the signal 3"},
    {"+metrics: {a: {height: cart, bounds: [2, 1]}}", "2 is above 1"},
    {"+terminations: {a: {height: cart}}", "below, above or both"},
    {"+servos: {joints: hnge, kp: 1}", ":5: unknown hinge or slide 'hnge'; did you mean 'hinge'?"},
    {"+free_base: true", "'cart' already has a joint"},
    {"+plugin: wind.so", "hmp runs none unasked"},
};

TEST_EACH(a_mistake_is_named_with_its_line, HMP_LENGTH(MISTAKES)) {
  const char *text = MISTAKES[test_case][0];
  assert_fails(*text == '+' ? load_with(LEAST "%s", text + 1) : load_with("%s", text),
               MISTAKES[test_case][1]);
}

TEST(a_model_that_cannot_load_is_named_with_the_cause) {
  assert_fails(load("# nothing\n"), "task.yaml is empty");
  assert_fails(load("model: gone.xml"), "gone.xml: No such file");
  static const char *const models[][2] = {
      {"<mujoco><worldbody></mujoco>", "XML"},
      {"<mujoco><asset><mesh file='hull.stl'/></asset><worldbody><geom type='mesh' "
       "mesh='hull'/></worldbody></mujoco>",
       "hull.stl"}};
  for (int i = 0; i < HMP_LENGTH(models); i++) {
    test_write("bad.xml", models[i][0], strlen(models[i][0]));
    assert_fails(load("\nmodel: bad.xml"), models[i][1]);
    assert_contains(test_error.text, "task.yaml:2: cannot load");
  }
}
