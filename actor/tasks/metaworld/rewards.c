#include "actor/tasks/metaworld/rewards.h"

// Whether both pads are from `how.radius` to `farthest` away from the object. The margins follow
// the pads even when `sided`, because upstream's "initial" pad positions are live views.
static double pads_around(const mw_scene *s, vec object, vec start, mw_grasp how, double farthest) {
  const double pads[] = {s->left_pad.y, s->right_pad.y};
  const double gaps[] = {pads[0] - object.y, object.y - pads[1]};
  double each[2];
  for (int i = 0; i < 2; i++) {
    const double margin = fabs(fabs(pads[i] - (how.sided ? object.y : start.y)) - how.pad_reach);
    each[i] = long_tail(how.sided ? gaps[i] : fabs(gaps[i]), how.radius, farthest, margin);
  }
  return both(each[0], each[1]);
}

static double caging(const mw_scene *s, vec object, vec start, mw_grasp how) {
  const vec xz = {1, 0, 1};
  return both(pads_around(s, object, start, how, how.pad_reach),
              approach(weighted_distance(s->tcp, object, xz),
                       weighted_distance(s->tcp_start, start, xz), how.xz_reach));
}

double hmp_mw_grasp_at(const mw_scene *s, vec object, vec start, mw_grasp how) {
  const double caged = caging(s, object, start, how);
  const double squeeze = fmin(fmax(s->grip, 0) / (how.effort > 0 ? how.effort : 1), 1);
  const double gripped = caged > 0.97 ? both(caged, squeeze) : 0;
  if (how.sparse) return gripped;
  if (how.reach > 0)
    return (gripped +
            approach(distance(s->tcp, object), distance(s->tcp_start, start), how.reach)) /
           2;
  return (gripped + caged) / 2;
}

double hmp_mw_enclosing(const mw_scene *s, double radius, double slack, double xz_reach) {
  const mw_grasp how = {radius, 0.05, xz_reach, .sided = true};
  const double caged = caging(s, s->now.object, s->object_start, how);
  const double touching = pads_around(s, s->now.object, s->object_start, how, radius + slack);
  return (caged + (caged > 0.95 ? touching : 0)) / 2;
}

double hmp_mw_grasp_handle(const mw_scene *s, double length, double reach) {
  vec handle = s->now.object;
  if (fabs(handle.x - s->now.hand.x) < length / 2) handle.x = s->now.hand.x;
  return hmp_mw_grasp_at(s, handle, s->object_start, (mw_grasp){0.015, 0.02, 0.01, .reach = reach});
}

double hmp_mw_alignment(const mw_scene *s, const double ideal[4], double limit) {
  double error[4];
  mju_sub(error, s->now.orientation, ideal, 4);
  return hmp_linear_falloff(mju_norm(error, 4), limit, 0);
}
