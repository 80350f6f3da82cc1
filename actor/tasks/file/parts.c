// Names in a task file, looked up in its model.
#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

#include "actor/tasks/file/rules.h"

typedef struct {
  hmp_yaml *yaml;
  const char *noun;
  hmp_name_at *name_at;
  const void *names;
  int first_kind;  // how many of the names a pattern tries before it tries the rest
} catalogue;

static bool add(hmp_parts *parts, const catalogue *c, int id) {
  for (int i = 0; i < parts->count; i++)
    if (parts->ids[i] == id) return true;
  if (parts->count == HMP_MAX_PARTS)
    return HMP_FAIL(c->yaml->error, "more than %d names in one place", HMP_MAX_PARTS);
  parts->ids[parts->count++] = id;
  return true;
}

static bool add_pattern(hmp_parts *parts, const catalogue *c, const char *pattern) {
  int found = 0;
  for (int id = 0; c->name_at(c->names, id) && !(found && id == c->first_kind); id++) {
    if (fnmatch(pattern, c->name_at(c->names, id), FNM_CASEFOLD) != 0) continue;
    if (!add(parts, c, id)) return false;
    found++;
  }
  if (found) return true;
  hmp_name_find(pattern, c->noun, c->name_at, c->names, c->yaml->error);
  return HMP_FAIL_IN(c->yaml->error, "nothing matches");
}

// Letter case counts only where the model has names that differ in nothing else.
static bool add_name(hmp_parts *parts, const catalogue *c, const char *typed) {
  if (!c->name_at(c->names, 0)) return HMP_FAIL(c->yaml->error, "there is no %s at all", c->noun);
  const char *similar = NULL;
  const char *rival = NULL;
  for (int id = 0; c->name_at(c->names, id); id++) {
    const char *name = c->name_at(c->names, id);
    if (!strcmp(typed, name)) return add(parts, c, id);
    if (hmp_names_are_alike(typed, name) && !(similar && !strcmp(similar, name)))
      *(similar ? &rival : &similar) = name;
  }
  if (rival)
    return HMP_FAIL(c->yaml->error, "'%.80s' could be the %s '%.80s' or '%.80s'", typed, c->noun,
                    similar, rival);
  if (!strcasecmp(typed, "all")) return add_pattern(parts, c, "*");
  if (strpbrk(typed, "*?[")) return add_pattern(parts, c, typed);
  const int id = hmp_name_find(typed, c->noun, c->name_at, c->names, c->yaml->error);
  return id >= 0 && add(parts, c, id);
}

static bool read_parts(hmp_parts *parts, const catalogue *c, int node) {
  parts->count = 0;
  const int *items = NULL;
  const int count = hmp_yaml_items(c->yaml, &node, &items);
  if (count == 0) return add_name(parts, c, "all");
  for (int i = 0; i < count; i++) {
    const char *typed = hmp_yaml_text(c->yaml, items[i]);
    if (!typed || !*typed || strlen(typed) > HMP_MAX_PARTS || count > HMP_MAX_PARTS)
      return HMP_FAIL(c->yaml->error, "expected the name of a %s, or a list of up to %d", c->noun,
                      HMP_MAX_PARTS);
    if (!add_name(parts, c, typed)) return false;
  }
  return true;
}

bool hmp_parts_read(hmp_parts *parts, hmp_yaml *yaml, int node, const char *noun,
                    hmp_name_at *name_at, const void *names) {
  return read_parts(parts, &(catalogue){yaml, noun, name_at, names, -1}, node);
}

static int count_of(const mjModel *m, mjtObj type) {
  const mjtSize counts[mjNOBJECT] = {
      [mjOBJ_BODY] = m->nbody, [mjOBJ_JOINT] = m->njnt,         [mjOBJ_GEOM] = m->ngeom,
      [mjOBJ_SITE] = m->nsite, [mjOBJ_ACTUATOR] = m->nactuator, [mjOBJ_SENSOR] = m->nsensor,
      [mjOBJ_KEY] = m->nkey};
  return (int)counts[type];
}

static const char *object_name(const void *context, int id) {
  const hmp_objects *o = context;
  const int first = count_of(o->model, o->type);
  if (id >= first + count_of(o->model, o->second)) return NULL;
  const char *name = id < first ? mj_id2name(o->model, (int)o->type, id)
                                : mj_id2name(o->model, (int)o->second, id - first);
  return name ? name : "";
}

bool hmp_objects_read(hmp_parts *parts, hmp_yaml *yaml, int node, hmp_objects objects) {
  char noun[32];
  snprintf(noun, sizeof noun, "%s%s%s", mju_type2Str((int)objects.type),
           objects.second ? " or " : "", objects.second ? mju_type2Str((int)objects.second) : "");
  return read_parts(
      parts, &(catalogue){yaml, noun, object_name, &objects, count_of(objects.model, objects.type)},
      node);
}

bool hmp_read_label(char label[HMP_TERM_NAME_SIZE], hmp_yaml *yaml, int node) {
  enum { LONGEST = 32 };
  const char *text = hmp_yaml_text(yaml, node);
  bool ok = text && isalpha((unsigned char)*text) && strlen(text) <= LONGEST;
  for (int i = 0; ok && (i == 0 || text[i - 1]); i++) {
    label[i] = (char)(text[i] == '-' ? '_' : tolower((unsigned char)text[i]));
    ok = !label[i] || label[i] == '_' || isalnum((unsigned char)label[i]);
  }
  return ok || HMP_FAIL(yaml->error,
                        "'%.80s' cannot be a name: that is a letter, then letters, digits or _, up "
                        "to %d in all",
                        text ? text : "", LONGEST);
}

const char *hmp_command_name(const void *context, int index) {
  const hmp_rules *rules = context;
  return index < rules->command_count ? rules->command_names[index] : NULL;
}
