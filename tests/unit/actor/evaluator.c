#include "actor/evaluator.h"

#include "actor/episodes.h"
#include "common/policy/policy_file.h"
#include "tests/test.h"

// The stored policy scores between 800 and 900 on cartpole-swingup.
typedef struct {
  Hmp__PolicyFile *file;
  hmp_architecture architecture;
  hmp_evaluator *evaluator;
} fixture;

static fixture set_up(const char *settings) {
  fixture f = {};
  f.file = hmp_policy_file_read(test_source_path("tests/data/policy-format-1.hmp"), &f.architecture,
                                &test_error);
  assert_ok(f.file);
  hmp_config config = test_config(settings);
  assert_ok(
      hmp_config_load(&config, test_source_path("tests/data/policy-format-1.yaml"), &test_error));
  f.evaluator = hmp_evaluator_new(&config, f.file->task, 0, NULL, NULL, &test_error);
  assert_ok(f.evaluator);
  return f;
}

static void tear_down(fixture *f) {
  hmp_evaluator_free(f->evaluator);
  free(f->file);
}

static const Hmp__Evaluation *consider(fixture *f, uint64_t env_steps, bool last) {
  f->file->weights->env_steps = env_steps;
  return hmp_evaluator_consider(f->evaluator, f->file->weights, last);
}

TEST(evaluations_keep_their_schedule_and_score_the_last_weights) {
  fixture f = set_up("{eval_every: 1000, eval_episodes: 2}");
  ck_assert(!consider(&f, 999, false));
  const Hmp__Evaluation *evaluation = consider(&f, 2500, false);
  ck_assert(evaluation && evaluation->episodes == 2 && evaluation->return_mean > 800);
  ck_assert(!evaluation->reached_goal && !evaluation->last);
  ck_assert(!consider(&f, 2999, false) && consider(&f, 3000, false));
  ck_assert(consider(&f, 3001, true)->last);
  tear_down(&f);
}

TEST_EACH(a_goal_needs_many_episodes_whether_tried_or_scheduled, 2) {
  fixture f = set_up("{stop_at_return: 700, eval_every: 10000, eval_episodes: 1}");
  const Hmp__Evaluation *evaluation = consider(&f, test_case ? 10000 : 5000, false);
  ck_assert(evaluation && evaluation->reached_goal && evaluation->episodes >= 12);
  tear_down(&f);
}

TEST(a_goal_out_of_reach_is_never_reported) {
  fixture f = set_up("{stop_at_return: 950, eval_every: 100000}");
  for (uint64_t env_steps = 0; env_steps < 100000; env_steps += 5000)
    ck_assert(!consider(&f, env_steps, false));
  ck_assert(!consider(&f, 100000, false)->reached_goal);
  tear_down(&f);
}

TEST(hopeless_episodes_are_given_up_and_not_scored) {
  fixture f = set_up("");
  hmp_episodes *episodes =
      hmp_episodes_new(&f.architecture, f.file->task, (hmp_random){1}, &test_error);
  assert_ok(episodes && hmp_episodes_load(episodes, f.file->weights, &test_error));
  hmp_score score = {};
  ck_assert(!hmp_episodes_play(episodes, &score, 1, (hmp_goal){HMP_RETURN, 990}));
  ck_assert(score.episodes == 0 && score.sums[HMP_RETURN] == 0 && score.steps > 0 &&
            score.steps <= 50);
  ck_assert(hmp_episodes_play(episodes, &score, 7, (hmp_goal){HMP_RETURN, 700}) &&
            score.episodes == 7);
  hmp_episodes_free(episodes);
  tear_down(&f);
}
