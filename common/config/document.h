// Reading a YAML document that a user wrote, with errors that name its line.
//
// A node is an index. 0 is one that was not written: reading it succeeds and changes nothing.
#pragma once

#include <yaml.h>

#include "common/file.h"
#include "common/names.h"

enum { HMP_YAML_ROOT = 1, HMP_YAML_SIZE_LIMIT = 256 << 10 };

typedef struct {
  yaml_document_t document;
  size_t line;  // of what was last looked at, counted from 0
  hmp_error *error;
} hmp_yaml;

typedef bool hmp_yaml_reader(hmp_yaml *yaml, void *context);

// Calls `read` on the text's one document, unless it is empty. An error then starts with `source`
// and the line, if there is a source.
bool hmp_yaml_read(const char *text, size_t size, const char *source, hmp_yaml_reader *read,
                   void *context, hmp_error *error);

// Each of the rest also makes its node the one that errors point at.
yaml_node_type_t hmp_yaml_type(hmp_yaml *yaml, int node);

// NULL if the node is not one plain value.
const char *hmp_yaml_text(hmp_yaml *yaml, int index);
// Whether it is absent, or a key's value that was left blank.
bool hmp_yaml_is_blank(hmp_yaml *yaml, int node);

// A list's nodes. Anything else counts as a list of one, for which `index` must stay in place.
int hmp_yaml_items(hmp_yaml *yaml, const int *index, const int **items);
// A mapping's pairs, or -1. No key may come twice, and there may be `most`.
int hmp_yaml_pairs(hmp_yaml *yaml, int index, const yaml_node_pair_t **pairs, int most);
// Sets values[k] to the node of a mapping's k-th possible key, or to 0. It refuses other keys.
bool hmp_yaml_fields(hmp_yaml *yaml, int node, hmp_name_at *key_at, const void *keys, int *values);

#define HMP_KEY_FIELD(name) int name;
#define HMP_KEY_NAME(name) #name,

// Declares `variable`, a struct with a node for each of the KEYS, and fills it from a mapping.
// NOLINTBEGIN(bugprone-macro-parentheses): it declares a name.
#define HMP_READ_FIELDS(KEYS, variable, yaml, node)                                       \
  union {                                                                                 \
    struct {                                                                              \
      KEYS(HMP_KEY_FIELD)                                                                 \
    };                                                                                    \
    int nodes[sizeof(struct {KEYS(HMP_KEY_FIELD)}) / sizeof(int)];                        \
  } variable;                                                                             \
  if (!hmp_yaml_fields(yaml, node, hmp_name_in_array,                                     \
                       (const char *const[]){KEYS(HMP_KEY_NAME) NULL}, (variable).nodes)) \
  return false
// NOLINTEND(bugprone-macro-parentheses)

// It may be `inf` or `-inf` where the limit is.
bool hmp_yaml_number(hmp_yaml *yaml, int node, double *value, double low, double high);
bool hmp_yaml_whole(hmp_yaml *yaml, int node, double *value, double low, double high);
// [low, high], each within the limits.
bool hmp_yaml_range(hmp_yaml *yaml, int node, double range[2], double low, double high);
bool hmp_yaml_bool(hmp_yaml *yaml, int node, bool *value);
// One of `words`, which end with NULL.
bool hmp_yaml_choice(hmp_yaml *yaml, int node, int *index, const char *noun,
                     const char *const *words);

// Writes text as a scalar that reads back the same.
void hmp_yaml_print(const char *text, FILE *out);
