#include "common/config/document.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "common/config/config.h"

enum { NESTING_LIMIT = 16, MOST_FIELDS = 256 };

static const yaml_node_t *visit(hmp_yaml *y, int index) {
  static const yaml_node_t ABSENT = {};
  if (!index) return &ABSENT;
  const yaml_node_t *node = yaml_document_get_node(&y->document, index);
  y->line = node->start_mark.line;
  return node;
}

yaml_node_type_t hmp_yaml_type(hmp_yaml *y, int node) {
  return visit(y, node)->type;
}

const char *hmp_yaml_text(hmp_yaml *y, int index) {
  const yaml_node_t *node = visit(y, index);
  if (node->type != YAML_SCALAR_NODE) return NULL;
  const char *text = (const char *)node->data.scalar.value;
  return strlen(text) == node->data.scalar.length ? text : NULL;
}

bool hmp_yaml_is_blank(hmp_yaml *y, int node) {
  const char *text = hmp_yaml_text(y, node);
  return !node || (text && (!*text || !strcmp(text, "~") || !strcasecmp(text, "null")));
}

int hmp_yaml_items(hmp_yaml *y, const int *index, const int **items) {
  const yaml_node_t *node = visit(y, *index);
  const bool listed = node->type == YAML_SEQUENCE_NODE;
  *items = listed ? node->data.sequence.items.start : index;
  return listed ? (int)(node->data.sequence.items.top - *items) : !hmp_yaml_is_blank(y, *index);
}

static bool check_keys(hmp_yaml *y, const yaml_node_pair_t *pairs, int count) {
  for (int i = 0; i < count; i++) {
    const char *key = hmp_yaml_text(y, pairs[i].key);
    if (!key) return HMP_FAIL(y->error, "a key has to be a plain word");
    for (int before = 0; before < i; before++)
      if (!strcmp(
              key,
              (char *)yaml_document_get_node(&y->document, pairs[before].key)->data.scalar.value))
        return HMP_FAIL(y->error, "%.80s is set twice", key);
  }
  return true;
}

int hmp_yaml_pairs(hmp_yaml *y, int index, const yaml_node_pair_t **pairs, int most) {
  if (hmp_yaml_is_blank(y, index)) return 0;
  const yaml_node_t *node = visit(y, index);
  if (node->type != YAML_MAPPING_NODE) {
    hmp_error_set(y->error, "expected lines like 'key: value'");
    return -1;
  }
  *pairs = node->data.mapping.pairs.start;
  const int count = (int)(node->data.mapping.pairs.top - *pairs);
  if (count > most) hmp_error_set(y->error, "there may be %d entries here, not %d", most, count);
  return count <= most && check_keys(y, *pairs, count) ? count : -1;
}

bool hmp_yaml_fields(hmp_yaml *y, int node, hmp_name_at *key_at, const void *keys, int *values) {
  for (int k = 0; key_at(keys, k); k++) values[k] = 0;
  const yaml_node_pair_t *pairs = NULL;
  const int count = hmp_yaml_pairs(y, node, &pairs, MOST_FIELDS);
  for (int i = 0; i < count; i++) {
    const int k = hmp_name_find(hmp_yaml_text(y, pairs[i].key), "key", key_at, keys, y->error);
    if (k < 0) return false;
    if (values[k]) return HMP_FAIL(y->error, "%s is set twice", key_at(keys, k));
    values[k] = pairs[i].value;
  }
  visit(y, node);
  return count >= 0;
}

bool hmp_yaml_number(hmp_yaml *y, int node, double *value, double low, double high) {
  if (!node) return true;
  const char *text = hmp_yaml_text(y, node);
  if (!text) return HMP_FAIL(y->error, "expected one number");
  const double limit = *text == '-' ? low : high;
  if (isinf(limit) && !strcasecmp(text + strspn(text, "+-."), "inf")) {
    *value = limit;
    return true;
  }
  return hmp_parse_number(value, text, low, high, false, y->error);
}

bool hmp_yaml_whole(hmp_yaml *y, int node, double *value, double low, double high) {
  return hmp_yaml_number(y, node, value, low, high) &&
         (*value == floor(*value) || HMP_FAIL(y->error, "%g is not a whole number", *value));
}

bool hmp_yaml_range(hmp_yaml *y, int node, double range[2], double low, double high) {
  if (!node) return true;
  const int *items = NULL;
  if (hmp_yaml_items(y, &node, &items) != 2) return HMP_FAIL(y->error, "expected [low, high]");
  return hmp_yaml_number(y, items[0], &range[0], low, high) &&
         hmp_yaml_number(y, items[1], &range[1], low, high) &&
         (range[0] <= range[1] ||
          HMP_FAIL(y->error, "expected [low, high], but %g is above %g", range[0], range[1]));
}

bool hmp_yaml_bool(hmp_yaml *y, int node, bool *value) {
  const char *text = hmp_yaml_text(y, node);
  return !node || hmp_parse_bool(value, text ? text : "", y->error);
}

bool hmp_yaml_choice(hmp_yaml *y, int node, int *index, const char *noun,
                     const char *const *words) {
  if (!node) return true;
  const char *text = hmp_yaml_text(y, node);
  *index = hmp_name_find(text ? text : "", noun, hmp_name_in_array, words, y->error);
  return *index >= 0;
}

// A JSON string is also one of YAML.
void hmp_yaml_print(const char *text, FILE *out) {
  bool plain = *text != '-';
  for (const char *c = text; *c; c++) plain &= isalnum((unsigned char)*c) || strchr("_-./", *c);
  json_t *string = hmp_json_string(text);
  if (plain)
    fputs(text, out);
  else
    json_dumpf(string, out, JSON_ENCODE_ANY);
  json_decref(string);
}

static bool syntax_error(hmp_yaml *y, const yaml_parser_t *parser, const char *text) {
  y->line = parser->problem_mark.line;
  if (parser->error == YAML_READER_ERROR)  // which has an offset instead of a line
    for (size_t i = 0; i < parser->problem_offset; i++) y->line += text[i] == '\n';
  if (!parser->context) return HMP_FAIL(y->error, "broken YAML: %s", parser->problem);
  return HMP_FAIL(y->error, "broken YAML: %s %s that starts on line %zu", parser->problem,
                  parser->context, parser->context_mark.line + 1);
}

// libyaml takes quadratic time on deep nesting, so that is refused before a document is built.
static bool check_nesting(hmp_yaml *y, yaml_parser_t *parser, const char *text) {
  for (int depth = 0;;) {
    yaml_event_t event;
    if (!yaml_parser_parse(parser, &event)) return syntax_error(y, parser, text);
    const yaml_event_type_t type = event.type;
    const size_t line = event.start_mark.line;
    yaml_event_delete(&event);
    if (type == YAML_STREAM_END_EVENT) return true;
    depth += type == YAML_SEQUENCE_START_EVENT || type == YAML_MAPPING_START_EVENT;
    depth -= type == YAML_SEQUENCE_END_EVENT || type == YAML_MAPPING_END_EVENT;
    if (depth <= NESTING_LIMIT) continue;
    y->line = line;
    return HMP_FAIL(y->error, "nested more than %d deep", NESTING_LIMIT);
  }
}

static bool read_documents(hmp_yaml *y, yaml_parser_t *parser, const char *text,
                           hmp_yaml_reader *read, void *context) {
  for (int documents = 0;;) {
    if (!yaml_parser_load(parser, &y->document)) return syntax_error(y, parser, text);
    const bool last = !yaml_document_get_root_node(&y->document);
    const bool ok =
        last || hmp_yaml_is_blank(y, HMP_YAML_ROOT) ||
        (documents++ ? HMP_FAIL(y->error, "a second YAML document starts here") : read(y, context));
    yaml_document_delete(&y->document);
    if (!ok || last) return ok;
  }
}

bool hmp_yaml_read(const char *text, size_t size, const char *source, hmp_yaml_reader *read,
                   void *context, hmp_error *error) {
  if (size > HMP_YAML_SIZE_LIMIT) return HMP_FAIL(error, "the YAML is too long");
  hmp_yaml y = {.error = error};
  yaml_parser_t passes[2];
  for (int i = 0; i < 2; i++) {
    yaml_parser_initialize(&passes[i]);
    yaml_parser_set_input_string(&passes[i], (const unsigned char *)text, size);
  }
  const bool ok =
      check_nesting(&y, &passes[0], text) && read_documents(&y, &passes[1], text, read, context);
  for (int i = 0; i < 2; i++) yaml_parser_delete(&passes[i]);
  return ok || (source && HMP_FAIL_IN(error, "%s:%zu", source, y.line + 1));
}
