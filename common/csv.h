// Cells of CSV files that people open in spreadsheets. Each function writes `before` first.
#pragma once

#include <stdio.h>

// Quoted where need be. Text that a spreadsheet would take for a formula gets an apostrophe first.
void hmp_csv_text(FILE *out, const char *before, const char *text);

// Empty if it is not finite.
void hmp_csv_number(FILE *out, const char *before, double value);
