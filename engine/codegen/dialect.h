// All that differs between kernel languages. The rest of the generator writes plain C in terms of
// what the prelude defines, so one text compiles as CUDA and as OpenCL.
//
// SHARED declares an array, in the outermost block of a kernel, and LOCAL marks a pointer into one.
// An array's length is a literal or an enumerator. The arguments of min, max and fma have one type.
//
// For a device without f64 and c128, device/opencl/doubles.cl goes first and makes them of
// integers. So whatever computes with them is written both ways, as DOUBLES(hardware, software).
#pragma once

#include "codegen/source.h"

void lw_source_add_prelude(struct lw_buffer *source);
