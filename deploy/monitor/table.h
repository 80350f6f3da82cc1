// Columns of a run's CSV file, thinned for a chart. The time that it takes is bounded, however long
// the run.
#pragma once

#include <jansson.h>

#include "common/base.h"

enum { HMP_TABLE_POINTS = 400 };

typedef struct {
  // Names, or their beginnings if they end in '_'. NULL ends them. The first is the x axis.
  const char *const *columns;
  size_t most_bytes;  // a larger file is only read in places
} hmp_table_request;

// An object with an array for each column, of the means of neighbouring rows and then the last row
// itself. `peak` gets the second column's highest value, or NaN. What is wrong with the file is
// appended to `problems`, and its sound rows still count.
json_t *hmp_table_read(const char *folder, const char *name, const hmp_table_request *request,
                       double *peak, json_t *problems);

// Appends a row, given as an object, and halves the table whenever it is full.
void hmp_table_append(json_t *table, const hmp_table_request *request, json_t *row);
