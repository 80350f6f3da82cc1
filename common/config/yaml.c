// Settings from YAML.
#include <stdlib.h>
#include <string.h>
#include <yaml.h>

#include "common/config/options.h"
#include "common/file.h"

enum { SIZE_LIMIT = 256 << 10, NESTING_LIMIT = 16 };

typedef struct {
  yaml_document_t document;
  size_t line;  // of what is being read, counted from 0
  hmp_error *error;
} reader;

static const yaml_node_t *visit(reader *r, int index) {
  const yaml_node_t *node = yaml_document_get_node(&r->document, index);
  r->line = node->start_mark.line;
  return node;
}

// NULL if the node is not one plain value.
static const char *text_of(const yaml_node_t *node) {
  if (node->type != YAML_SCALAR_NODE) return NULL;
  const char *text = (const char *)node->data.scalar.value;
  return strlen(text) == node->data.scalar.length ? text : NULL;
}

static bool read_widths(reader *r, const hmp_option *option, void *base, const yaml_node_t *list) {
  char joined[HMP_MAX_DEPTH * 80] = "[";
  for (const int *item = list->data.sequence.items.start; item < list->data.sequence.items.top;
       item++) {
    const char *text = text_of(visit(r, *item));
    if (!text) return HMP_FAIL(r->error, "%s: expected a list of widths", option->name);
    const size_t used = strlen(joined);
    snprintf(joined + used, sizeof joined - used, "%.64s,", text);
  }
  return hmp_option_parse(option, base, joined, r->error);
}

static bool read_value(reader *r, const hmp_option *option, void *base, const yaml_node_t *node) {
  if (text_of(node)) return hmp_option_parse(option, base, text_of(node), r->error);
  if (node->type == YAML_SEQUENCE_NODE && option->type == HMP_OPTION_WIDTHS)
    return read_widths(r, option, base, node);
  return HMP_FAIL(
      r->error, "%s: expected %s", option->name,
      option->type == HMP_OPTION_MIXTURE ? "a name, or a list of components" : "a single value");
}

// The option that a key names. `given` has a bit for each option seen in this mapping.
static const hmp_option *read_key(reader *r, const hmp_option *table, int node, uint64_t given[2]) {
  const char *key = text_of(visit(r, node));
  const hmp_option *option = hmp_option_find(table, key ? key : "", r->error);
  if (!option) return NULL;
  const ptrdiff_t index = option - table;
  if (given[index / 64] >> index % 64 & 1) {
    hmp_error_set(r->error, "%s is set twice", option->name);
    return NULL;
  }
  given[index / 64] |= 1ULL << index % 64;
  return option;
}

// A mapping of its fields, or only its distribution's name.
static bool read_component(reader *r, hmp_component_config *component, const yaml_node_t *node) {
  *component = (hmp_component_config){.given = 1};
  if (node->type != YAML_MAPPING_NODE) return read_value(r, hmp_component_options, component, node);
  uint64_t given[2] = {};
  for (const yaml_node_pair_t *pair = node->data.mapping.pairs.start;
       pair < node->data.mapping.pairs.top; pair++) {
    const hmp_option *option = read_key(r, hmp_component_options, pair->key, given);
    if (!option || !read_value(r, option, component, visit(r, pair->value))) return false;
  }
  component->given = (uint32_t)given[0];
  return (component->given & 1) || HMP_FAIL(r->error, "a component needs a distribution");
}

static bool read_components(reader *r, hmp_mixture_config *mixture, const yaml_node_t *list) {
  const int *items = list->data.sequence.items.start;
  const ptrdiff_t count = list->data.sequence.items.top - items;
  if (count < 1 || count > HMP_MAX_COMPONENTS)
    return HMP_FAIL(r->error, "policy: needs from 1 to %d components", HMP_MAX_COMPONENTS);
  *mixture = (hmp_mixture_config){.count = (int)count};
  for (int m = 0; m < count; m++)
    if (!read_component(r, &mixture->components[m], visit(r, items[m]))) return false;
  return true;
}

static bool read_settings(reader *r, hmp_config *config) {
  const yaml_node_t *root = visit(r, 1);
  if (root->type != YAML_MAPPING_NODE)
    return HMP_FAIL(r->error, "expected lines like 'key: value'");
  uint64_t given[2] = {};
  for (const yaml_node_pair_t *pair = root->data.mapping.pairs.start;
       pair < root->data.mapping.pairs.top; pair++) {
    const hmp_option *option = read_key(r, hmp_options, pair->key, given);
    if (!option) return false;
    const yaml_node_t *value = visit(r, pair->value);
    const bool listed = option->type == HMP_OPTION_MIXTURE && value->type == YAML_SEQUENCE_NODE;
    if (!(listed ? read_components(r, &config->policy, value)
                 : read_value(r, option, config, value)))
      return false;
  }
  return true;
}

static bool syntax_error(reader *r, const yaml_parser_t *parser, const char *text) {
  r->line = parser->problem_mark.line;
  if (parser->error == YAML_READER_ERROR)  // which has an offset instead of a line
    for (size_t i = 0; i < parser->problem_offset; i++) r->line += text[i] == '\n';
  if (!parser->context) return HMP_FAIL(r->error, "broken YAML: %s", parser->problem);
  return HMP_FAIL(r->error, "broken YAML: %s %s that starts on line %zu", parser->problem,
                  parser->context, parser->context_mark.line + 1);
}

// libyaml takes quadratic time on deep nesting, so that is refused before a document is built.
static bool check_nesting(reader *r, yaml_parser_t *parser, const char *text) {
  for (int depth = 0;;) {
    yaml_event_t event;
    if (!yaml_parser_parse(parser, &event)) return syntax_error(r, parser, text);
    const yaml_event_type_t type = event.type;
    const size_t line = event.start_mark.line;
    yaml_event_delete(&event);
    if (type == YAML_STREAM_END_EVENT) return true;
    depth += type == YAML_SEQUENCE_START_EVENT || type == YAML_MAPPING_START_EVENT;
    depth -= type == YAML_SEQUENCE_END_EVENT || type == YAML_MAPPING_END_EVENT;
    if (depth <= NESTING_LIMIT) continue;
    r->line = line;
    return HMP_FAIL(r->error, "nested more than %d deep", NESTING_LIMIT);
  }
}

static bool read_documents(reader *r, yaml_parser_t *parser, const char *text, hmp_config *config) {
  for (int documents = 0;;) {
    if (!yaml_parser_load(parser, &r->document)) return syntax_error(r, parser, text);
    const yaml_node_t *root = yaml_document_get_root_node(&r->document);
    bool ok = true;
    if (root && !(text_of(root) && !*text_of(root))) {
      r->line = root->start_mark.line;
      ok = documents++ ? HMP_FAIL(r->error, "a second YAML document starts here")
                       : read_settings(r, config);
    }
    yaml_document_delete(&r->document);
    if (!ok || !root) return ok;
  }
}

bool hmp_config_parse(hmp_config *config, const char *text, size_t size, const char *source,
                      hmp_error *error) {
  reader r = {.error = error};
  yaml_parser_t passes[2];
  for (int i = 0; i < 2; i++) {
    yaml_parser_initialize(&passes[i]);
    yaml_parser_set_input_string(&passes[i], (const unsigned char *)text, size);
  }
  const bool ok =
      check_nesting(&r, &passes[0], text) && read_documents(&r, &passes[1], text, config);
  for (int i = 0; i < 2; i++) yaml_parser_delete(&passes[i]);
  return ok || (source && HMP_FAIL_IN(error, "%s:%zu", source, r.line + 1));
}

bool hmp_config_load(hmp_config *config, const char *path, hmp_error *error) {
  hmp_bytes text;
  if (!hmp_file_read(&text, path, SIZE_LIMIT, error)) return false;
  const bool ok = hmp_config_parse(config, (const char *)text.data, text.size, path, error);
  free(text.data);
  return ok;
}
