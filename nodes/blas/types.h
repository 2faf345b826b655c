#pragma once

#define LW_BLAS_TYPES(X) X(gemm)
