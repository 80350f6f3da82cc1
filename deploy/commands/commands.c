#include "deploy/commands/commands.h"

#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "actor/tasks/file/plugin.h"
#include "common/file.h"

enum { FIRST_KEY = 256 };  // above every letter, for flags with no short form

typedef struct {
  const hmp_syntax *syntax;
  hmp_words words;
} parsing;

static int key_of(const hmp_syntax *syntax, int flag) {
  return strcmp(syntax->flags[flag].name, "output") == 0 ? 'o' : FIRST_KEY + flag;
}

// NOLINTNEXTLINE(readability-non-const-parameter): argp fixes the signature.
static error_t take_argument(int key, char *value, struct argp_state *state) {
  parsing *p = state->input;
  for (int i = 0; key == 'o'; i++)
    if (key_of(p->syntax, i) == 'o') key = FIRST_KEY + i;
  if (key == ARGP_KEY_ARGS) {
    p->words = (hmp_words){state->argc - state->next, state->argv + state->next};
  } else if (key == ARGP_KEY_END) {
    if (p->words.count < p->syntax->least_words) argp_error(state, "expected %s", p->syntax->usage);
    if (p->words.count > p->syntax->most_words)
      argp_error(state, "unexpected argument '%s'", p->words.words[p->syntax->most_words]);
  } else if (key == 'h') {
    argp_state_help(state, stdout, ARGP_HELP_STD_HELP);
  } else if (key >= FIRST_KEY && key < FIRST_KEY + HMP_LENGTH(p->syntax->flags)) {
    const hmp_flag *flag = &p->syntax->flags[key - FIRST_KEY];
    if (flag->value)
      *flag->value = value ? value : "";
    else
      hmp_plugin_allow(value);
  } else {
    return ARGP_ERR_UNKNOWN;
  }
  return 0;
}

hmp_words hmp_parse_arguments(const hmp_syntax *syntax, int argc, char **argv) {
  struct argp_option options[HMP_LENGTH(syntax->flags) + 2] = {
      {.key = 'h', .flags = OPTION_HIDDEN}};
  for (int i = 0; i < HMP_LENGTH(syntax->flags) && syntax->flags[i].name; i++) {
    const hmp_flag *flag = &syntax->flags[i];
    options[i + 1] = (struct argp_option){flag->name, key_of(syntax, i), flag->value_name,
                                          flag->help ? 0 : OPTION_HIDDEN, .doc = flag->help};
  }
  const struct argp parser = {options, take_argument, syntax->usage, .doc = syntax->help};
  parsing p = {.syntax = syntax};
  argp_parse(&parser, argc, argv, 0, NULL, &p);
  return p.words;
}

bool hmp_flag_number(int64_t *number, const char *flag, const char *text, double low, double high,
                     hmp_error *error) {
  double value = 0;
  if (!text) return true;
  if (!hmp_parse_number(&value, text, low, high, true, error))
    return HMP_FAIL_IN(error, "--%s", flag);
  *number = (int64_t)value;
  return true;
}

Hmp__TaskBundle *hmp_task_named_by_user(const char *typed, int *status, hmp_error *error) {
  char name[HMP_NAME_SIZE];
  if (!hmp_task_find(name, typed, error)) return NULL;
  Hmp__TaskBundle *task = hmp_task_compile_for(HMP_TASK_TRUSTED, name, error);
  if (!task && !hmp_is_task_file(name)) *status = HMP_EXIT_FAILED;
  return task;
}

// It may have died already.
bool hmp_die_with(const char *launcher, int signal, hmp_error *error) {
  int64_t parent = 0;
  if (!launcher) return true;
  if (!hmp_flag_number(&parent, "launcher", launcher, 1, INT32_MAX, error)) return false;
  prctl(PR_SET_NAME, "hmp");
  prctl(PR_SET_PDEATHSIG, signal);
  return getppid() == parent || HMP_FAIL(error, "the launcher is gone");
}

int hmp_exit_with(int status, const hmp_error *error) {
  fprintf(stderr, "hmp: %s\n", error->text);
  return status;
}

int hmp_output_format(const char *path, const char *const *extensions, hmp_error *error) {
  int format = 0;
  while (extensions[format] && !(path && hmp_has_extension(path, extensions[format]))) format++;
  char *copy = hmp_format("%s", path ? path : "");
  const bool ok = (extensions[format] ||
                   HMP_FAIL(error, "-o needs a file that ends in .%s%s%s", extensions[0],
                            extensions[1] ? " or ." : "", extensions[1] ? extensions[1] : "")) &&
                  (!hmp_is_folder(copy) || HMP_FAIL(error, "%s: is a folder, not a file", copy)) &&
                  (access(dirname(copy), W_OK) == 0 ||
                   HMP_FAIL(error, "cannot write %s: %s", path ? path : "", strerror(errno)));
  free(copy);
  return ok ? format : -1;
}

int hmp_exit_with_output(int status, const char *path, const hmp_error *error) {
  if (status != HMP_EXIT_DONE) return hmp_exit_with(status, error);
  puts(path);
  return status;
}

static void print_scalar(const json_t *value) {
  if (json_is_string(value))
    printf(" %s", json_string_value(value));
  else if (json_is_number(value))
    printf(" %.*g", json_is_integer(value) || json_number_value(value) >= 1e4 ? 15 : 4,
           json_number_value(value) >= 1e4 ? round(json_number_value(value))
                                           : json_number_value(value));
  else
    printf(" -");
}

// A list of numbers takes one line, and a list of objects a line for each.
static void print_entry(const char *key, const json_t *value) {
  printf("%-23s", key);
  if (!json_is_array(value)) print_scalar(value);
  for (size_t i = 0; i < json_array_size(value); i++) {
    json_t *item = json_array_get(value, i);
    if (!json_is_object(item)) print_scalar(item);
    if (json_is_object(item) && i > 0) printf("\n%-23s", "");
    for (void *field = json_object_iter(item); field; field = json_object_iter_next(item, field))
      print_scalar(json_object_iter_value(field));
  }
  putchar('\n');
}

void hmp_print_result(json_t *result, bool as_json) {
  if (as_json) {
    char *text = hmp_json_text(result);
    fputs(text, stdout);
    free(text);
  } else {
    for (void *entry = json_object_iter(result); entry;
         entry = json_object_iter_next(result, entry))
      print_entry(json_object_iter_key(entry), json_object_iter_value(entry));
  }
  json_decref(result);
}
