// The graph as one C99 function, a loop for each node. Arrays are on the stack.
#include <stdlib.h>
#include <string.h>

#include "common/policy/export/export.h"

// In terms of the elements a and b.
static const char *const EXPRESSIONS[] = {
    [HMP_OP_RELU] = "a > 0 ? a : 0",
    [HMP_OP_LEAKY_RELU] = ("a > 0 ? a : " HMP_TEXT(HMP_LEAK) " * a"),
    [HMP_OP_ELU] = "a > 0 ? a : expm1f(a)",
    [HMP_OP_TANH] = "tanhf(a)",
    [HMP_OP_SOFTPLUS] = "(a > 0 ? a : 0) + log1pf(expf(-fabsf(a)))",
    [HMP_OP_EXP] = "expf(a)",
    [HMP_OP_LOG] = "logf(a)",
    [HMP_OP_CEIL] = "ceilf(a)",
    [HMP_OP_ADD] = "a + b",
    [HMP_OP_MULTIPLY] = "a * b",
    [HMP_OP_DIVIDE] = "a / b",
    [HMP_OP_MIN] = "a < b ? a : b",
    [HMP_OP_MAX] = "a > b ? a : b",
};

// Each @ stands for the export's name.
static void write_named(const hmp_export *e, const char *text, FILE *out) {
  for (; *text; text++) *text == '@' ? fputs(e->name, out) : fputc(*text, out);
}

// Names come from the model, and must not end the comment or splice its lines.
static void write_comment_text(const json_t *object, const char *key, FILE *out) {
  for (const char *c = json_string_value(json_object_get(object, key)); *c; c++)
    fputc(*c < ' ' || *c > '~' || strchr("*\\?", *c) ? '_' : *c, out);
}

static double number_at(const json_t *object, const char *key) {
  return json_number_value(json_object_get(object, key));
}

static void write_interface(const hmp_export *e, FILE *out) {
  size_t i = 0;
  const json_t *item = NULL;
  fputs("/* A policy for ", out);
  write_comment_text(e->interface, "task", out);
  write_named(e,
              ", exported by hmp. It is C99, needs only libm, and never allocates.\n *\n"
              " *   int @(const float *observation, float *action);\n *\n"
              " * writes the greedy action, in the actuators' own units, and returns the component "
              "that chose it.\n",
              out);
  fprintf(out, " * A control step takes %g s. Hold each action for %g of them.\n *\n",
          number_at(e->interface, "control_period_s"), number_at(e->interface, "hold_steps"));
  json_array_foreach (json_object_get(e->interface, "observation"), i, item) {
    fprintf(out, " * observation[%g..%g]: ", number_at(item, "start"),
            number_at(item, "start") + number_at(item, "size") - 1);
    write_comment_text(item, "name", out);
    fputc('\n', out);
  }
  json_array_foreach (json_object_get(e->interface, "action"), i, item) {
    fprintf(out, " * action[%zu]: from %g to %g, ", i, number_at(item, "low"),
            number_at(item, "high"));
    write_comment_text(item, "name", out);
    fputc('\n', out);
  }
  json_array_foreach (json_object_get(e->interface, "components"), i, item)
    fprintf(out, " * component %zu: %s\n", i, json_string_value(item));
  fputs(
      " *\n * To check it against hmp's own actions: cc -std=c99 -DHMP_SELF_TEST FILE.c -lm && "
      "./a.out\n"
      " */\n#include <math.h>\n\n",
      out);
  fprintf(out,
          "const int %s_observation_size = %d;\nconst int %s_action_size = %d;\n"
          "const int %s_hold_steps = %g;\nconst double %s_control_period = %.15g;\n\n",
          e->name, e->sizes.observations, e->name, e->sizes.actions, e->name,
          number_at(e->interface, "hold_steps"), e->name,
          number_at(e->interface, "control_period_s"));
}

static void write_floats(const float *values, int count, FILE *out) {
  fprintf(out, "[%d] = {", count);
  for (int i = 0; i < count; i++)
    fprintf(out, "%s%.8ef,", count > 6 && i % 6 == 0 ? "\n  " : "", values[i]);
  fputs("};\n", out);
}

static void write_node(const hmp_graph *g, int index, FILE *out) {
  const hmp_graph_node n = g->nodes[index];
  const int inputs = g->nodes[n.a].size;
  fprintf(out, "  float v%d[%d] = {0};\n", index, n.size);
  if (n.op == HMP_OP_LAYER_NORM)
    fprintf(out,
            "  float mean%1$d = 0, variance%1$d = 0;\n"
            "  for (int i = 0; i < %2$d; i++) mean%1$d += v%3$d[i] / %2$d;\n"
            "  for (int i = 0; i < %2$d; i++) v%1$d[i] = v%3$d[i] - mean%1$d;\n"
            "  for (int i = 0; i < %2$d; i++) variance%1$d += v%1$d[i] * v%1$d[i] / %2$d;\n",
            index, n.size, n.a);
  if (n.op == HMP_OP_PRODUCT) fprintf(out, "  for (int k = 0; k < %d; k++)\n  ", inputs);
  fprintf(out, "  for (int i = 0; i < %d; i++) ", n.size);
  if (n.op == HMP_OP_PRODUCT) {
    fprintf(out, "v%d[i] += v%d[k] * v%d[k * %d + i];\n", index, n.a, n.b, n.size);
  } else if (n.op == HMP_OP_LAYER_NORM) {
    fprintf(out, "v%1$d[i] /= sqrtf(variance%1$d + " HMP_TEXT(HMP_VARIANCE_FLOOR) ");\n", index);
  } else if (n.op == HMP_OP_ARGMAX) {
    fprintf(out,
            "{\n    const float *group = v%2$d + i * %3$d;\n    int best = 0;\n"
            "    for (int k = 1; k < %3$d; k++) best = group[k] > group[best] ? k : best;\n"
            "    v%1$d[i] = (float)best;\n  }\n",
            index, n.a, inputs / n.size);
  } else if (n.op == HMP_OP_CHOOSE) {
    fprintf(out, "v%d[i] = fabsf(v%d[0]) > 0 ? v%d[i] : v%d[i];\n", index, n.c, n.a, n.b);
  } else {
    fprintf(out, "{ const float a = v%d[i]", n.a);
    if (n.op >= HMP_OP_ADD) fprintf(out, ", b = v%d[%s]", n.b, g->nodes[n.b].size > 1 ? "i" : "0");
    fprintf(out, "; v%d[i] = %s; }\n", index, EXPRESSIONS[n.op]);
  }
}

static void write_self_test(const hmp_export *e, FILE *out) {
  fputs("\n#ifdef HMP_SELF_TEST\n#include <stdio.h>\n\nstatic const float test_observations", out);
  write_floats(e->observations, e->vector_count * e->sizes.observations, out);
  fputs("static const float test_actions", out);
  write_floats(e->actions, e->vector_count * e->sizes.actions, out);
  fprintf(
      out,
      "\nint main(void) {\n  float action[%3$d], worst = 0;\n  for (int t = 0; t < %1$d; t++) {\n"
      "    %4$s(test_observations + t * %2$d, action);\n    for (int d = 0; d < %3$d; d++) {\n"
      "      const float error = fabsf(action[d] - test_actions[t * %3$d + d]);\n"
      "      if (error > worst || isnan(error)) worst = error;\n    }\n  }\n"
      "  printf(\"largest error over %1$d test vectors: %%g\\n\", (double)worst);\n"
      "  return !(worst <= 1e-5f);\n}\n#endif\n",
      e->vector_count, e->sizes.observations, e->sizes.actions, e->name);
}

void hmp_export_c(const hmp_export *e, FILE *out) {
  const hmp_graph *g = e->graph;
  bool *used = HMP_NEW(bool, g->count);
  hmp_graph_mark_used(g, used);
  write_interface(e, out);
  write_named(
      e,
      "int @(const float *observation, float *action);\n\n"
      "int @(const float *observation, float *action) {\n  const float *v0 = observation;\n",
      out);
  for (int i = 1; i < g->count; i++) {
    if (!used[i] || g->nodes[i].op != HMP_OP_CONSTANT) continue;
    fprintf(out, "  static const float v%d", i);
    write_floats(g->nodes[i].constant, g->nodes[i].size, out);
  }
  for (int i = 1; i < g->count; i++)
    if (used[i] && g->nodes[i].op != HMP_OP_CONSTANT) write_node(g, i, out);
  fprintf(out, "  for (int i = 0; i < %d; i++) action[i] = v%d[i];\n  return (int)v%d[0];\n}\n",
          e->sizes.actions, g->action, g->component);
  write_self_test(e, out);
  free(used);
}
