// The axes along which one weight matrix's gradients vary: the eigenvectors of the running means of
// G G' and G' G. Adam scales each coordinate on its own, which works best along these axes
// (Vyas et al., "SOAP: Improving and Stabilizing Shampoo using Adam", 2024).
#pragma once

#include "common/archive.h"

typedef struct hmp_basis hmp_basis;

// Starts as the identity. A very long side stays so, as turning it would cost more than it gains.
hmp_basis *hmp_basis_new(int rows, int columns);
void hmp_basis_free(hmp_basis *basis);

void hmp_basis_archive(hmp_basis *basis, hmp_archive *archive);

// Adds a gradient[rows][columns] to the running means.
void hmp_basis_observe(hmp_basis *basis, const float *gradient);

// Moves the axes towards the eigenvectors, by one step of orthogonal iteration.
void hmp_basis_refine(hmp_basis *basis);

// Both in place on a matrix[rows][columns].
void hmp_basis_enter(hmp_basis *basis, float *matrix);
void hmp_basis_leave(hmp_basis *basis, float *matrix);
