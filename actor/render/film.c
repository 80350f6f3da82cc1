#include "actor/render/film.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "actor/render/canvas.h"
#include "actor/rollout.h"
#include "actor/tasks/definition.h"
#include "actor/tasks/task.h"
#include "common/file.h"
#include "common/names.h"

enum { MOST_GEOMS = 10000, SHADOW_PIXELS = 2048, LEGEND_HEIGHT = 24, TIMELINE_HEIGHT = 12 };

typedef struct {
  const hmp_film *film;
  const hmp_architecture *architecture;
  hmp_rollout rollout;
  uint8_t *components;  // of each step
  int steps;
  bool bare;  // the model has only what collides
  mjvCamera camera;
  mjvScene scene;
  mjrContext context;
} studio;

static const char *camera_name(const void *model, int index) {
  if (index >= ((const mjModel *)model)->ncam) return NULL;
  const char *name = mj_id2name(model, mjOBJ_CAMERA, index);
  return name ? name : "";
}

// The model's first camera that follows the robot. A model with none has a robot that stays put.
static bool choose_camera(studio *s, const mjModel *model, hmp_error *error) {
  mjv_defaultFreeCamera(model, &s->camera);
  int chosen = model->ncam > 0 ? 0 : -1;
  for (int i = (int)model->ncam - 1; i >= 0; i--)
    if (model->cam_mode[i] == mjCAMLIGHT_TRACKCOM && model->cam_bodyid[i] > 0) chosen = i;
  if (s->film->camera) chosen = hmp_name_find(s->film->camera, "camera", camera_name, model, error);
  s->camera.type = chosen >= 0 ? mjCAMERA_FIXED : mjCAMERA_TRACKING;
  s->camera.fixedcamid = chosen;
  s->camera.trackbodyid = model->nbody > 1;
  return chosen >= 0 || !s->film->camera;
}

static void paint(mjrRect area, uint32_t rgb) {
  mjr_rectangle(area, (float)(rgb >> 16) / 255, (float)(rgb >> 8 & 255) / 255,
                (float)(rgb & 255) / 255, 1);
}

static void draw_strip(const studio *s, int step) {
  const int width = s->film->format.width;
  paint((mjrRect){0, 0, width, LEGEND_HEIGHT + TIMELINE_HEIGHT}, 0x14171c);
  for (int x = 0, start = 0; x < width; x++) {
    const int component = s->components[(int64_t)x * s->steps / width];
    if (x + 1 < width && s->components[(x + 1L) * s->steps / width] == component) continue;
    paint((mjrRect){start, 0, x + 1 - start, TIMELINE_HEIGHT}, hmp_component_colour(component));
    start = x + 1;
  }
  paint((mjrRect){(int)((width - 3L) * step / s->steps), 0, 3, TIMELINE_HEIGHT + 3}, 0xffffff);

  const int active = s->components[step];
  paint((mjrRect){8, TIMELINE_HEIGHT + 6, 12, 12}, hmp_component_colour(active));
  char text[64];
  snprintf(text, sizeof text, "%s",
           hmp_distribution_names[s->architecture->heads[active].distribution]);
  const mjrRect legend = {22, TIMELINE_HEIGHT - 3, width - 22, LEGEND_HEIGHT + 6};
  mjr_overlay(mjFONT_NORMAL, mjGRID_TOPLEFT, legend, text, NULL, &s->context);
  snprintf(text, sizeof text, "return %.0f", s->rollout.total);
  mjr_overlay(mjFONT_NORMAL, mjGRID_TOPRIGHT, legend, text, NULL, &s->context);
}

static void shoot(studio *s, FILE *frames) {
  const hmp_video_format format = s->film->format;
  const hmp_environment *env = s->rollout.environment;
  const mjrRect whole = {0, 0, format.width, format.height};
  const int strip = LEGEND_HEIGHT + TIMELINE_HEIGHT;
  const size_t bytes = 3L * format.width * format.height;
  uint8_t *pixels = HMP_NEW(uint8_t, bytes);
  mjvOption option;
  mjv_defaultOption(&option);
  if (s->bare) memset(option.geomgroup, 1, sizeof option.geomgroup);
  const double steps_for_a_frame = 1 / (hmp_environment_period(env) * format.frames_per_second);
  for (int frame = 0, step = 0; step < s->steps && !ferror(frames);
       step = (int)lround(++frame * steps_for_a_frame)) {
    while (s->rollout.steps < step) hmp_rollout_step(&s->rollout);
    mjv_updateScene(env->model, env->data, &option, NULL, &s->camera, mjCAT_ALL, &s->scene);
    mjr_render((mjrRect){0, strip, format.width, format.height - strip}, &s->scene, &s->context);
    draw_strip(s, step);
    mjr_readPixels(pixels, NULL, whole, &s->context);
    fwrite(pixels, 1, bytes, frames);
    if (isatty(STDERR_FILENO)) fprintf(stderr, "\rRendering: %d%%\033[K", 100 * step / s->steps);
  }
  if (isatty(STDERR_FILENO)) fputs("\r\033[K", stderr);
  free(pixels);
}

static bool record(studio *s, hmp_error *error) {
  char *beside = hmp_path_beside_program("render");
  const char *tools = hmp_is_folder(beside) ? beside : NULL;
  hmp_encoder encoder;
  const bool equipped = hmp_canvas_open(tools, error) &&
                        hmp_encoder_open(&encoder, s->film->path, s->film->format, tools, error);
  free(beside);
  if (!equipped)
    return HMP_FAIL_IN(error,
                       "rendering needs EGL, Mesa and ffmpeg. In a checkout, run make; elsewhere, "
                       "install them (Debian and Ubuntu: apt install libegl1 libegl-mesa0 "
                       "libgl1-mesa-dri libgl1 ffmpeg). What is missing");
  mjModel *model = s->rollout.environment->model;
  model->vis.global.offwidth = s->film->format.width;
  model->vis.global.offheight = s->film->format.height;
  model->vis.quality.shadowsize = SHADOW_PIXELS;
  mjv_defaultScene(&s->scene);
  mjv_makeScene(model, &s->scene, MOST_GEOMS);
  mjr_defaultContext(&s->context);
  mjr_makeContext(model, &s->context, mjFONTSCALE_100);
  mjr_setBuffer(mjFB_OFFSCREEN, &s->context);
  shoot(s, encoder.frames);
  mjr_freeContext(&s->context);
  mjv_freeScene(&s->scene);
  return hmp_encoder_close(&encoder, error);
}

// The strip shows the whole film from its first frame, so the episode is played once beforehand.
static void rehearse(studio *s) {
  const hmp_environment *env = s->rollout.environment;
  const double most = ceil(s->film->seconds / hmp_environment_period(env));
  s->components = HMP_NEW(uint8_t, hmp_environment_limits(env).episode_steps + 1);
  while (!s->rollout.over && s->steps < most) {
    hmp_rollout_step(&s->rollout);
    s->components[s->steps++] = s->rollout.component;
  }
}

// A policy's own model lacks its looks, so the task is compiled anew. That takes a task file which
// is still as it was; else the policy's own model has to do.
static Hmp__TaskBundle *dress(const hmp_film *film, const Hmp__TaskBundle *own, bool *bare,
                              hmp_error *error) {
  const char *name = film->task ? film->task : own->name;
  Hmp__TaskBundle *task = hmp_task_compile_for(HMP_TASK_FOR_SHOW, name, error);
  const bool same = task && (!own->definition ||
                             (task->definition && !strcmp(task->definition, own->definition)));
  if (film->other_task ? task && hmp_bundle_fits(task, own, error) : same) {
    task->disturbances = own->disturbances ? hmp_format("%s", own->disturbances) : NULL;
    return task;
  }
  hmp_task_free(task);
  if (film->other_task) return NULL;
  *bare = true;
  fprintf(stderr,
          "Filming %s without textures: its files are not at hand, or have changed. --task names "
          "them.\n",
          own->name);
  return hmp_bundle_copy(own);
}

hmp_film_outcome hmp_film_make(const hmp_film *film, const hmp_saved_policy *policy,
                               hmp_error *error) {
  studio *s = HMP_NEW(studio, 1);
  Hmp__TaskBundle *task = dress(film, policy->file->task, &s->bare, error);
  s->film = film;
  s->architecture = &policy->architecture;
  bool ready = task != NULL;
  for (int take = 0; ready && take < 2; take++) {
    hmp_rollout_close(&s->rollout);
    ready = hmp_rollout_open(&s->rollout, task, s->architecture, policy->file->weights, film->seed,
                             error);
    if (ready && take == 0) rehearse(s);
  }
  ready = ready && choose_camera(s, s->rollout.environment->model, error);
  const hmp_film_outcome outcome = !ready             ? HMP_FILM_REFUSED
                                   : record(s, error) ? HMP_FILMED
                                                      : HMP_FILM_FAILED;
  hmp_rollout_close(&s->rollout);
  free(s->components);
  free(s);
  hmp_task_free(task);
  return outcome;
}
