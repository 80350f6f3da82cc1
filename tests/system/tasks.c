// Task files, plugins and fetched models, through the commands.
#include <unistd.h>

#include "actor/tasks/models.h"
#include "tests/system/process.h"

#define BUILD_PLUGIN                                                           \
  "cp -r \"$CHECKOUT/docs/examples/plugin\" task && "                          \
  "\"$CHECKOUT/.deps/build/bin/x86_64-conda-linux-gnu-gcc\" -shared -fPIC -I " \
  "\"$CHECKOUT/build/include\" "                                               \
  "task/chase.c -o task/chase.so"

static void assert_refused(const char *command, const char *cause) {
  const outcome *result = run(command);
  assert_status(result, 2);
  assert_contains(result->err, cause);
}

TEST(a_bare_urdf_becomes_a_policy_that_outlives_its_files) {
  output_of(
      "mkdir 'a: #b' && cp \"$CHECKOUT/docs/examples/pup.urdf\" 'a: #b' && hmp init 'a: "
      "#b/pup.urdf' && "
      "cp pup.yaml first.yaml");
  assert_refused("hmp init 'a: #b/pup.urdf'", "pup.yaml exists");
  const json_t *survey = json_of("hmp check pup.yaml --steps 500 --json");
  ck_assert(json_array_size(json_object_get(survey, "action")) == 8 &&
            number_of(survey, "diverged") == 0);
  output_of(
      "hmp train pup.yaml steps=3000 deterministic=true eval_episodes=1 --out run && "
      "hmp train --config run/config.yaml --out again && cmp run/policy.hmp again/policy.hmp && "
      "rm -r pup.yaml 'a: #b' && hmp resume run steps=40000 && hmp export run -o pup.c");
  const json_t *score = json_of("hmp eval run --episodes 2 --json");
  ck_assert_double_gt(number_of(score, "mean_speed"), 0.3);
  double sum = 0;
  const char *key = NULL;
  const json_t *value = NULL;
  json_object_foreach ((json_t *)score, key, value)
    if (strstr(key, "reward_") == key) sum += json_number_value(value);
  assert_near(sum, number_of(score, "return_mean"), 1e-3);
  output_of(
      "head -1 run/eval.csv | grep -q ,reward_speed, && head -1 run/metrics.csv | grep -q "
      ",mean_speed && "
      "hmp stats run --json | grep -q reward_effort && " CSV_FILES_ARE_IN_ORDER);
}

TEST(a_starting_file_suits_planar_and_fixed_robots_too) {
  assert_contains(output_of("hmp init dmc:cheetah.xml && hmp check cheetah.yaml --steps 200"),
                  "mean_speed");
  assert_contains(output_of("hmp init gym:reacher.xml && hmp check reacher.yaml --steps 200"),
                  "mean_distance");
  assert_refused("hmp train \"$CHECKOUT/docs/examples/pup.urdf\"", "`hmp init` writes a task file");
}

TEST(a_model_that_diverges_is_refused_with_advice) {
  output_of(
      "echo \"<mujoco><worldbody><body><joint name='whip' stiffness='1e6'/><geom "
      "size='0.01'/></body>"
      "</worldbody><actuator><motor joint='whip' ctrlrange='-1 1'/></actuator></mujoco>\" >m.xml; "
      "hmp init m.xml");
  assert_refused("hmp check m.yaml", "at the joint 'whip'. Try a shorter");
  assert_refused("hmp train m.yaml --out run", "the physics diverged");
  ck_assert_int_ne(access("run", F_OK), 0);
}

TEST(check_names_a_term_that_never_varies) {
  assert_contains(output_of("echo '{model: \"dmc:cartpole.xml\", observations: joint_position, "
                            "rewards: {tall: {height: cart}}}' >t.yaml;"
                            "hmp check t.yaml --steps 100"),
                  "warning: reward_tall never varied");
}

TEST(the_example_plugin_learns_and_never_loads_unasked) {
  output_of(BUILD_PLUGIN " && hmp train task/chase.yaml steps=60000 --out run");
  ck_assert_double_lt(
      number_of(json_of("hmp eval run --plugin task/chase.so --json"), "mean_distance"), 0.06);
  static const char *const unasked[] = {"hmp eval run", "hmp export run -o p.c",
                                        "hmp resume run steps=1e5", "hmp render run -o f.gif",
                                        "hmp train --config run/config.yaml"};
  for (int i = 0; i < HMP_LENGTH(unasked); i++) assert_refused(unasked[i], "--plugin FILE");
  assert_refused("cp task/chase.so other.so; echo >>other.so; hmp eval run --plugin other.so",
                 "is not the plugin");
  assert_refused(
      "sed -i 's/= HMP_PLUGIN_VERSION/= 99/' task/chase.c; "
      "\"$CHECKOUT/.deps/build/bin/x86_64-conda-linux-gnu-gcc\" "
      "-shared -fPIC -I \"$CHECKOUT/build/include\" task/chase.c -o task/chase.so; hmp check "
      "task/chase.yaml",
      "a plugin of version 99");
}

TEST(a_joined_actor_needs_only_the_plugin) {
  output_of(BUILD_PLUGIN);
  const pid_t trainer =
      start("hmp train task/chase.yaml steps=60000 actors=0 --listen 127.0.0.1:0 --out run");
  await_text("waiting_for", "actor");
  output_of("cp task/chase.so copy.so; rm task/arm.xml task/chase.yaml");
  const outcome *refused = run("hmp actor --join $(cat run/address) --key run/keys/actor.key");
  ck_assert_int_ne(refused->status, 0);
  assert_contains(refused->err, "--plugin FILE");
  output_of(
      "hmp actor --join $(cat run/address) --key run/keys/actor.key --count 2 --plugin copy.so");
  const outcome *result = finish(trainer);
  assert_status(result, 0);
  ck_assert_double_lt(number_of(json_of("hmp eval run --plugin copy.so --json"), "mean_distance"),
                      0.06);
}

TEST(success_is_reported_and_can_end_a_run) {
  output_of("hmp init \"$CHECKOUT/docs/examples/plugin/arm.xml\"");
  assert_contains(output_of("hmp train arm.yaml stop_at_success=0.7 --out run"),
                  "ended by: stop_at_success");
  ck_assert_double_ge(number_of(json_of("hmp stats run --json"), "best_success"), 0.7);
  ck_assert_double_ge(number_of(json_of("hmp eval run --episodes 50 --json"), "success"), 0.5);
  assert_refused("hmp train cartpole-balance stop_at_success=0.5", "does not define success");
}

TEST(eval_takes_disturbances_and_other_tasks) {
  output_of("cp \"$CHECKOUT/tests/data/policy-format-1.hmp\" p.hmp");
  const double plain = number_of(json_of("hmp eval p.hmp --json"), "return_mean");
  ck_assert(number_of(json_of("hmp eval p.hmp action_delay=0 --json"), "return_mean") == plain);
  ck_assert_double_lt(
      number_of(json_of("hmp eval p.hmp observation_delay=50 --json"), "return_mean"), plain / 2);
  assert_contains(output_of("hmp eval p.hmp --task cartpole-swingup_sparse"),
                  "cartpole-swingup_sparse");
  assert_refused("hmp eval p.hmp --task cheetah-run", "has 17 observations and 6 actions, but");
  assert_refused("hmp eval p.hmp learning_rate=1", "not a disturbance");
  output_of("hmp train cartpole-balance steps=500 control_frequency=0.25 --out run");
  ck_assert(number_of(json_of("hmp eval run --json"), "episode_steps") == 250);
  ck_assert(number_of(json_of("hmp eval run control_frequency=1 --json"), "episode_steps") == 1000);
}

TEST(models_are_cloned_at_their_pinned_commit) {
  char *commit =
      hmp_format("%.40s", output_of("git init -q upstream && cd upstream && mkdir robot other && "
                                    "echo pinned | tee robot/m.xml other/x LICENSE >/dev/null && "
                                    "commit() { git add . && git -c user.name=a -c user.email=a@b "
                                    "-c commit.gpgsign=false commit -qm m; } && commit && "
                                    "git rev-parse HEAD && echo later >robot/m.xml && commit && "
                                    "git config uploadpack.allowFilter true"));
  char *url = hmp_format("file://%s/upstream", getcwd(NULL, 0));
  setenv("HMP_MODELS", "my models", true);
  assert_ok(freopen("log", "w", stderr));
  assert_fails(
      hmp_models_fetch(&(hmp_model_source){"zoo", "file:///nowhere", commit, "robot"}, &test_error),
      "so that my models/zoo/robot exists");
  assert_ok(hmp_models_fetch(&(hmp_model_source){"zoo", url, commit, "robot"}, &test_error));
  ck_assert_str_eq(output_of("cd 'my models'; find . -type f | sort; cat zoo/robot/m.xml"),
                   "./zoo/LICENSE\n./zoo/robot/m.xml\npinned\n");

  // With every protocol but files forbidden, git behaves as it does offline.
  const outcome *result = run("GIT_ALLOW_PROTOCOL=file hmp train metaworld/reach-v3");
  assert_status(result, 1);
  assert_contains(result->err, "my models/metaworld/metaworld/assets exists");
  assert_contains(output_of("mkdir -p 'my models/anymal_c/anybotics_anymal_c'; "
                            "GIT_ALLOW_PROTOCOL=file hmp fetch anymal-run walker-walk"),
                  "anymal_c");
}
