// Upstream's reset moves the hand to its start and then places things, twice over with the same
// points. Only its edits of the model survive the first pass, so here those come first: the fixture
// is bolted down, the hand settles once, and the task places the rest.
#include "actor/tasks/metaworld/sawyer.h"

enum { SETTLING_STEPS = 250 };

static vec locate(const mw_task *task, mw_spot spot, const vec drawn[2]) {
  const bool fixed = spot.from == MW_SECOND && task->fixed_point;
  return plus(fixed ? *task->fixed_point : drawn[spot.from], spot.offset);
}

static void bolt_fixture(hmp_environment *env, const vec drawn[2]) {
  const mw_task *task = env->task->details;
  const mw_fixtures *ids = env->fixtures;
  if (task->fixture)
    vec_store(env->model->body_pos + 3L * ids->fixture, locate(task, task->fixture_at, drawn));
}

void hmp_mw_wait(hmp_environment *env, int count) {
  for (int i = 0; i < count; i++) mj_step(env->model, env->data);
  hmp_mw_sense(env);
}

// Settling costs as much as 50 actions. Unless the fixture is in the way, it ends alike wherever
// that stands, so it is run once, with points that do not depend on any episode.
static void recall_settling(hmp_environment *env) {
  const mw_task *task = env->task->details;
  mw_fixtures *memory = env->fixtures;
  if (!memory->has_settled) {
    bolt_fixture(env, (vec[]){task->first.high, task->second.high});
    hmp_mw_wait(env, SETTLING_STEPS - 1);
    mj_getState(env->model, env->data, memory->settled, mjSTATE_INTEGRATION);
    memory->has_settled = true;
  }
  mj_setState(env->model, env->data, memory->settled, mjSTATE_INTEGRATION);
}

void hmp_mw_reset_at(hmp_environment *env, const vec drawn[2]) {
  const mw_task *task = env->task->details;
  const mw_fixtures *ids = env->fixtures;
  mw_scene *s = env->state;
  hmp_mw_command(env, task->hand, -1);
  if (!task->fixture_in_the_way) recall_settling(env);
  bolt_fixture(env, drawn);
  hmp_mw_wait(env, task->fixture_in_the_way ? SETTLING_STEPS : 1);

  s->hand_start = task->hand;
  s->tcp_start = s->tcp;
  s->object_start = drawn[MW_FIRST];
  s->goal = locate(task, task->goal, drawn);
  if (task->place) task->place(env, s);
  if (task->marker)
    vec_store(env->model->site_pos + 3L * ids->marker, plus(s->goal, task->marker_offset));
  s->before = s->now;
}

static vec draw(hmp_environment *env, mw_box box) {
  const double x = hmp_uniform(env, box.low.x, box.high.x);
  const double y = hmp_uniform(env, box.low.y, box.high.y);
  return (vec){x, y, hmp_uniform(env, box.low.z, box.high.z)};
}

void hmp_mw_reset(hmp_environment *env) {
  const mw_task *task = env->task->details;
  vec drawn[2];
  do {
    drawn[MW_FIRST] = draw(env, task->first);
    drawn[MW_SECOND] = draw(env, task->second);
  } while (level_distance(drawn[MW_FIRST], locate(task, (mw_spot){.from = MW_SECOND}, drawn)) <
           task->apart);
  hmp_mw_reset_at(env, drawn);
}

void hmp_mw_update(hmp_environment *env) {
  mj_kinematics(env->model, env->data);
  hmp_mw_sense(env);
}

// The coffee mug comes before the arm, so there upstream's fixed indices stop the wrist instead.
void hmp_mw_put_object(hmp_environment *env, vec at) {
  const bool comes_first = env->model->jnt_type[0] == mjJNT_FREE;
  vec_store(env->data->qpos + (comes_first ? 0 : MW_ARM_JOINTS), at);
  mju_zero(env->data->qvel + MW_ARM_JOINTS, 6);
  hmp_mw_update(env);
}

void hmp_mw_put_joint(hmp_environment *env, double position) {
  env->data->qpos[MW_ARM_JOINTS] = position;
  env->data->qvel[MW_ARM_JOINTS] = 0;
  hmp_mw_update(env);
}

void hmp_mw_place_as_drawn(hmp_environment *env, mw_scene *s) {
  hmp_mw_put_object(env, s->object_start);
}

void hmp_mw_place_resting(hmp_environment *env, mw_scene *s) {
  s->object_start.z = s->now.object.z;
  hmp_mw_put_object(env, s->object_start);
}
