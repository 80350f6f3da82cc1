// What it takes to define a Meta-World task. All share the arm, its actions and the layout of the
// observation, so a task is a table of where things go, a placement and a reward.
#pragma once

#include "actor/tasks/metaworld/metaworld.h"
#include "actor/tasks/metaworld/vec.h"

enum {
  MW_FULL_REWARD = 10,
  MW_MAX_PARTS = 5,
  MW_ARM_JOINTS = 9,  // the joints of what is on the table come next, in all models but coffee's
};

// An observation is this frame, the one before it, and the goal.
typedef struct {
  vec hand;
  double opening;  // of the gripper, from 0 to 1
  vec object;
  double orientation[4];
  vec other;  // a second object, or zeros
  double other_orientation[4];
} mw_frame;

// An environment's `state`: all that a reward depends on.
typedef struct {
  // Read from the physics.
  mw_frame now, before;
  vec tcp;  // the tool centre point, between the fingertips
  vec left_pad, right_pad;
  vec parts[MW_MAX_PARTS];  // where the task's `parts` are
  double joint;             // the position of the task's `joint`
  double grip;              // the last action's, from -1 (open) to 1 (close)

  // Set by the reset. Rewards mostly measure progress against these.
  vec goal, object_start, hand_start, tcp_start;
  vec anchor;   // another starting point, in tasks that need one
  double span;  // a starting distance, likewise

  bool succeeded;
} mw_scene;

typedef struct {
  double reward;
  bool succeeded;
} mw_outcome;

// A reset draws one or two points, and everything is placed relative to them.
typedef enum { MW_FIRST, MW_SECOND } mw_point;

typedef struct {
  mw_point from;
  vec offset;
} mw_spot;

typedef struct {
  vec low, high;
} mw_box;

typedef struct {
  mjtObj type;
  const char *name;
} mw_part;

typedef struct {
  mw_part position;
  vec offset;
  // mjOBJ_BODY gives MuJoCo's quaternion, w first. mjOBJ_XBODY, geoms and sites give the one that
  // SciPy finds from the matrix, w last. Without a name it is zeros.
  mw_part orientation;
} mw_object;

typedef struct {
  // Where the hand starts. Upstream holds some of these in single precision, hence the 0.6F.
  vec hand;
  const vec *lowest;  // of the hand's target, if not the usual corner

  mw_box first, second;    // that the points are drawn from
  double apart;            // the least level distance between the points
  const vec *fixed_point;  // replaces the second point, if set
  mw_spot goal;
  const char *marker;  // a site that shows the goal; may be NULL
  vec marker_offset;
  const char *fixture;  // a body that is bolted down at `fixture_at`; may be NULL
  mw_spot fixture_at;
  // Whether the arm or a loose object can hit the fixture while the hand moves to its start.
  bool fixture_in_the_way;

  mw_object object, other;
  double crank;  // if set, the object is observed this far out from its position, turned by `joint`
  mw_part parts[MW_MAX_PARTS];
  const char *joint;
  const char *held_geom;  // if set, a success counts only while both pads press on it

  // Ends the reset, once the hand is at its start. `object_start` is the first point until then.
  void (*place)(hmp_environment *, mw_scene *);  // may be NULL
  mw_outcome (*evaluate)(mw_scene *);
} mw_task;

// The environment's `fixtures`. The id of a part that the task does not name is -1.
typedef struct {
  int positions[2], orientations[2], parts[MW_MAX_PARTS];
  int marker, fixture, joint, held_geom;
  bool has_settled;
  double settled[];  // the physics state, one step before the hand reaches its start
} mw_fixtures;

bool hmp_mw_open(hmp_environment *env, hmp_error *error);
void hmp_mw_observe(const hmp_environment *env, hmp_observation *out);
double hmp_mw_reward(const hmp_environment *env);
bool hmp_mw_succeeded(const hmp_environment *env);

// Reads the scene from the positions that MuJoCo last worked out.
void hmp_mw_sense(const hmp_environment *env);

// Sets the pose that the weld pulls the hand to, and the fingers' motors.
void hmp_mw_command(hmp_environment *env, vec target, double grip);

void hmp_mw_reset(hmp_environment *env);
void hmp_mw_reset_at(hmp_environment *env, const vec drawn[2]);

// For placements. Each of these three brings the scene up to date.
void hmp_mw_update(hmp_environment *env);
void hmp_mw_put_object(hmp_environment *env, vec at);
void hmp_mw_put_joint(hmp_environment *env, double position);

// Runs `count` physics steps. The scene is then that of the last step's beginning.
void hmp_mw_wait(hmp_environment *env, int count);

// Placements of a loose object: at the first point, or there at the height where it came to rest.
void hmp_mw_place_as_drawn(hmp_environment *env, mw_scene *s);
void hmp_mw_place_resting(hmp_environment *env, mw_scene *s);

// The arm's named parts. All but the hand are pairs, left first.
enum { MW_HAND, MW_CLAWS, MW_TIPS = 3, MW_PADS = 5, MW_PAD_GEOMS = 7 };

#define MW_TASK(name, file, task) \
  {"metaworld/" name, .model = "sawyer_xyz/" file, .details = &(task)}

// A family of tasks is a domain. Families differ only in their tasks.
// clang-format off
#define MW_FAMILY(...) {                                                                    \
  .suite = &hmp_metaworld, .sizes = {39, 4}, .substeps = 5, .state_size = sizeof(mw_scene), \
  .named = {[MW_HAND] = {mjOBJ_BODY, "hand"},                                               \
            [MW_CLAWS] = {mjOBJ_BODY, "leftclaw"}, {mjOBJ_BODY, "rightclaw"},               \
            [MW_TIPS] = {mjOBJ_SITE, "leftEndEffector"}, {mjOBJ_SITE, "rightEndEffector"},  \
            [MW_PADS] = {mjOBJ_BODY, "leftpad"}, {mjOBJ_BODY, "rightpad"},                  \
            [MW_PAD_GEOMS] = {mjOBJ_GEOM, "leftpad_geom"}, {mjOBJ_GEOM, "rightpad_geom"}},  \
  .open = hmp_mw_open, .reset = hmp_mw_reset, .observe = hmp_mw_observe,                    \
  .reward = hmp_mw_reward, .succeeded = hmp_mw_succeeded,                                   \
  .tasks = (const hmp_task[]){__VA_ARGS__, {}}}
// clang-format on

extern const hmp_domain hmp_mw_buttons, hmp_mw_coffee, hmp_mw_doors, hmp_mw_handles, hmp_mw_fitting,
    hmp_mw_picking, hmp_mw_plates, hmp_mw_pushing, hmp_mw_reaching, hmp_mw_sliding, hmp_mw_tools,
    hmp_mw_turning;

// The `lowest` of tasks in which the hand may be pressed well below the table top.
static const vec MW_BELOW_TABLE = {-0.5, 0.4, -0.15};
