// The graph as an ONNX model, in which every value has a leading batch dimension.
#include <stdlib.h>
#include <string.h>

#include "common/policy/export/export.h"
#include "proto/onnx.pb-c.h"

enum { IR_VERSION = 8, OPSET = 17 };
enum { FLOAT = 1, INT64 = 7, BOOL = 9 };  // of elements
enum { REAL_ATTRIBUTE = 1, WHOLE_ATTRIBUTE };
enum { MOST_FOR_A_NODE = 3 };  // ONNX nodes or initializers that one of ours becomes

static const char *const OP_TYPES[] = {[HMP_OP_RELU] = "Relu",
                                       [HMP_OP_LEAKY_RELU] = "LeakyRelu",
                                       [HMP_OP_ELU] = "Elu",
                                       [HMP_OP_TANH] = "Tanh",
                                       [HMP_OP_SOFTPLUS] = "Softplus",
                                       [HMP_OP_EXP] = "Exp",
                                       [HMP_OP_LOG] = "Log",
                                       [HMP_OP_CEIL] = "Ceil",
                                       [HMP_OP_ADD] = "Add",
                                       [HMP_OP_MULTIPLY] = "Mul",
                                       [HMP_OP_DIVIDE] = "Div",
                                       [HMP_OP_MIN] = "Min",
                                       [HMP_OP_MAX] = "Max",
                                       [HMP_OP_PRODUCT] = "MatMul",
                                       [HMP_OP_LAYER_NORM] = "LayerNormalization",
                                       [HMP_OP_ARGMAX] = "ArgMax",
                                       [HMP_OP_CHOOSE] = "Where"};

typedef struct {
  const hmp_graph *source;
  Hmp__Onnx__Graph graph;
  void **owned;  // freed together at the end
  size_t owned_count;
} builder;

static void *own(builder *b, void *memory) {
  b->owned = (void **)hmp_grow((void *)b->owned, b->owned_count, sizeof *b->owned);
  return b->owned[b->owned_count++] = memory;
}

static void *copy(builder *b, const void *data, size_t size) {
  return memcpy(own(b, hmp_allocate(1, size)), data, size);
}

// A lasting message of this kind, with these fields.
#define MESSAGE(b, Type, type, ...)                                                   \
  ((Hmp__Onnx__##Type *)copy(                                                         \
      b,                                                                              \
      &(Hmp__Onnx__##Type){PROTOBUF_C_MESSAGE_INIT(&hmp__onnx__##type##__descriptor), \
                           __VA_ARGS__},                                              \
      sizeof(Hmp__Onnx__##Type)))

static char *name_of(builder *b, hmp_value value, const char *suffix) {
  if (value == 0) return "observation";
  return value == b->source->action ? "action" : own(b, hmp_format("v%d%s", value, suffix));
}

// `inputs` ends with NULL.
static Hmp__Onnx__Node *add_node(builder *b, const char *op_type, char *output, char **inputs) {
  size_t count = 0;
  while (inputs[count]) count++;
  return b->graph.nodes[b->graph.n_nodes++] =
             MESSAGE(b, Node, node, count, (char **)copy(b, (void *)inputs, sizeof *inputs * count),
                     output, (char *)op_type, .attributes = own(b, (void *)HMP_NEW(void *, 2)));
}

static void set(builder *b, Hmp__Onnx__Node *node, const char *name, int type, double value) {
  node->attributes[node->n_attributes++] =
      MESSAGE(b, Attribute, attribute, (char *)name, type == REAL_ATTRIBUTE, (float)value,
              type == WHOLE_ATTRIBUTE, (int64_t)value, type);
}

// A vector if `rows` is 0.
static char *add_tensor(builder *b, char *name, int type, const void *data, int rows, int columns) {
  const size_t bytes = (size_t)HMP_MAX(rows, 1) * columns * (type == FLOAT ? 4 : 8);
  int64_t *dims = copy(b, (int64_t[]){rows, columns}, sizeof(int64_t[2]));
  b->graph.initializers[b->graph.n_initializers++] = MESSAGE(
      b, Tensor, tensor, rows ? 2 : 1, dims + !rows, type, name, {bytes, copy(b, data, bytes)});
  return name;
}

static char *operand(builder *b, hmp_value value, int rows) {
  const hmp_graph_node *node = &b->source->nodes[value];
  char *name = name_of(b, value, "");
  if (node->op != HMP_OP_CONSTANT) return name;
  return add_tensor(b, name, FLOAT, node->constant, rows, node->size / HMP_MAX(rows, 1));
}

static void cast(builder *b, char *output, char *input, int type) {
  set(b, add_node(b, "Cast", output, (char *[]){input, NULL}), "to", WHOLE_ATTRIBUTE, type);
}

static void add_argmax(builder *b, hmp_value value, hmp_graph_node n) {
  const int64_t shape[] = {-1, n.size, b->source->nodes[n.a].size / n.size};
  char *groups = name_of(b, value, "_groups");
  char *index = name_of(b, value, "_index");
  add_node(b, "Reshape", groups,
           (char *[]){operand(b, n.a, 0),
                      add_tensor(b, name_of(b, value, "_shape"), INT64, shape, 0, 3), NULL});
  Hmp__Onnx__Node *argmax = add_node(b, OP_TYPES[n.op], index, (char *[]){groups, NULL});
  set(b, argmax, "axis", WHOLE_ATTRIBUTE, 2);
  set(b, argmax, "keepdims", WHOLE_ATTRIBUTE, 0);
  cast(b, name_of(b, value, ""), index, FLOAT);
}

static void add_operation(builder *b, hmp_value value, hmp_graph_node n) {
  char *inputs[4] = {operand(b, n.a, 0)};
  if (n.op == HMP_OP_CHOOSE) {
    inputs[1] = inputs[0];
    inputs[2] = operand(b, n.b, 0);
    cast(b, inputs[0] = name_of(b, value, "_condition"), operand(b, n.c, 0), BOOL);
  } else if (n.op == HMP_OP_LAYER_NORM) {
    float *ones = own(b, HMP_NEW(float, n.size));
    for (int i = 0; i < n.size; i++) ones[i] = 1;
    inputs[1] = add_tensor(b, name_of(b, value, "_gain"), FLOAT, ones, 0, n.size);
  } else if (n.op >= HMP_OP_ADD) {
    inputs[1] = operand(b, n.b, n.op == HMP_OP_PRODUCT ? b->source->nodes[n.a].size : 0);
  }
  Hmp__Onnx__Node *node = add_node(b, OP_TYPES[n.op], name_of(b, value, ""), inputs);
  if (n.op == HMP_OP_LAYER_NORM) set(b, node, "epsilon", REAL_ATTRIBUTE, HMP_VARIANCE_FLOOR);
  if (n.op == HMP_OP_LEAKY_RELU) set(b, node, "alpha", REAL_ATTRIBUTE, HMP_LEAK);
}

static Hmp__Onnx__Port *port(builder *b, char *name, int type, int size) {
  Hmp__Onnx__Dimension *dimensions[] = {MESSAGE(b, Dimension, dimension, .symbol = "batch"),
                                        MESSAGE(b, Dimension, dimension, true, .size = size)};
  Hmp__Onnx__Shape *shape =
      MESSAGE(b, Shape, shape, 2, copy(b, (void *)dimensions, sizeof dimensions));
  Hmp__Onnx__TensorType *tensor = MESSAGE(b, TensorType, tensor_type, type, shape);
  return MESSAGE(b, Port, port, name, MESSAGE(b, Type, type, tensor));
}

static json_t *json_rows(const float *values, int rows, int columns) {
  json_t *list = json_array();
  for (int row = 0; row < rows; row++) {
    json_array_append_new(list, json_array());
    for (int i = 0; i < columns; i++)
      json_array_append_new(json_array_get(list, row), json_real(*values++));
  }
  return list;
}

static Hmp__Onnx__Property *property(builder *b, char *key, const json_t *value) {
  return MESSAGE(b, Property, property, key, own(b, json_dumps(value, JSON_REAL_PRECISION(9))));
}

void hmp_export_onnx(const hmp_export *e, FILE *out) {
  const hmp_graph *g = e->graph;
  builder whole = {g, .graph = HMP__ONNX__GRAPH__INIT};
  builder *b = &whole;
  b->graph.name = (char *)e->name;
  b->graph.nodes = own(b, (void *)HMP_NEW(void *, (size_t)MOST_FOR_A_NODE * g->count));
  b->graph.initializers = own(b, (void *)HMP_NEW(void *, (size_t)MOST_FOR_A_NODE * g->count));
  bool *used = own(b, HMP_NEW(bool, g->count));
  hmp_graph_mark_used(g, used);
  for (int i = 1; i < g->count; i++)
    if (used[i] && g->nodes[i].op != HMP_OP_CONSTANT)
      (g->nodes[i].op == HMP_OP_ARGMAX ? add_argmax : add_operation)(b, i, g->nodes[i]);
  cast(b, "component", name_of(b, g->component, ""), INT64);

  Hmp__Onnx__Port *ports[] = {port(b, "observation", FLOAT, e->sizes.observations),
                              port(b, "action", FLOAT, e->sizes.actions),
                              port(b, "component", INT64, 1)};
  b->graph.n_inputs = 1;
  b->graph.inputs = ports;
  b->graph.n_outputs = 2;
  b->graph.outputs = ports + 1;
  json_t *vectors = json_pack("{so so}", "observation",
                              json_rows(e->observations, e->vector_count, e->sizes.observations),
                              "action", json_rows(e->actions, e->vector_count, e->sizes.actions));
  Hmp__Onnx__Property *metadata[] = {property(b, "interface", e->interface),
                                     property(b, "test_vectors", vectors)};
  json_decref(vectors);
  const Hmp__Onnx__Model *model =
      MESSAGE(b, Model, model, IR_VERSION, "hmp", &b->graph,
              MESSAGE(b, OperatorSet, operator_set, "", OPSET), HMP_LENGTH(metadata), metadata);
  uint8_t *bytes = own(b, HMP_NEW(uint8_t, hmp__onnx__model__get_packed_size(model)));
  fwrite(bytes, 1, hmp__onnx__model__pack(model, bytes), out);
  for (size_t i = 0; i < b->owned_count; i++) free(b->owned[i]);
  free((void *)b->owned);
}
