#include <stdlib.h>

#include "actor/render/film.h"
#include "common/run_folder.h"
#include "deploy/commands/commands.h"

int hmp_command_render(int argc, char **argv) {
  hmp_film film = {};
  const char *seconds = "10";
  const char *other = NULL;
  struct {
    const char *flag, *text;
    int64_t value;
    double low, high;
  } numbers[] = {{"width", NULL, 640, 160, 3840},
                 {"height", NULL, 480, 120, 2160},
                 {"fps", NULL, 25, 1, 100},
                 {"seed", NULL, 0, 0, 9e15}};
  const hmp_syntax syntax = {
      "RUN|POLICY -o FILE",
      "Films a greedy episode, with no display. A strip shows which component acts at each moment.",
      1, 1,
      .flags = {HMP_OUTPUT_FLAG("FILE.mp4 or FILE.gif", film.path),
                {"seconds", "S", "of the episode, at most (default: 10)", &seconds},
                {"width", "PIXELS", "(default: 640)", &numbers[0].text},
                {"height", "PIXELS", "(default: 480)", &numbers[1].text},
                {"fps", "N", "frames a second (default: 25)", &numbers[2].text},
                {"seed", "N", "seeds the starting state (default: 0)", &numbers[3].text},
                {"camera", "NAME", "one of the model's (default: one that follows the robot)",
                 &film.camera},
                {"task", "TASK", "another task with the same sizes", &other},
                HMP_PLUGIN_FLAG}};
  const char *named = hmp_parse_arguments(&syntax, argc, argv).words[0];
  hmp_error error;
  const int format = hmp_output_format(film.path, (const char *[]){"mp4", "gif", NULL}, &error);
  bool ok = format >= 0 && (hmp_parse_number(&film.seconds, seconds, 0.01, 3600, false, &error) ||
                            HMP_FAIL_IN(&error, "--seconds"));
  for (typeof(*numbers) *n = numbers; ok && n < numbers + HMP_LENGTH(numbers); n++)
    ok = hmp_flag_number(&n->value, n->flag, n->text, n->low, n->high, &error);
  // Only a run's settings know where its task file is.
  hmp_config config;
  hmp_config_init(&config);
  film.other_task = other != NULL;
  if (other) ok = ok && hmp_task_find(config.task, other, &error);
  if (other || hmp_config_load(&config, hmp_path_in(named, HMP_CONFIG_FILE).text, &(hmp_error){}))
    film.task = config.task;
  hmp_saved_policy saved;
  if (!ok || !hmp_saved_policy_read(&saved, named, &error))
    return hmp_exit_with(HMP_EXIT_BAD_INPUT, &error);
  // MP4 needs even sides.
  film.format = (hmp_video_format){(int)numbers[0].value & ~1, (int)numbers[1].value & ~1,
                                   (int)numbers[2].value, format == 1};
  film.seed = numbers[3].value;
  const hmp_film_outcome outcome = hmp_film_make(&film, &saved, &error);
  free(saved.file);
  return hmp_exit_with_output(outcome == HMP_FILMED         ? HMP_EXIT_DONE
                              : outcome == HMP_FILM_REFUSED ? HMP_EXIT_BAD_INPUT
                                                            : HMP_EXIT_FAILED,
                              film.path, &error);
}
