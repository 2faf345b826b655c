#include "codegen/dialect.h"

static const char cuda[] =
    "#define KERNEL(threads) extern \"C\" __global__ void __launch_bounds__(threads)\n"
    "#define FUNCTION static __device__ __forceinline__\n"
    "#define GLOBAL\n"
    "#define SHARED __shared__\n"
    "#define RESTRICT __restrict__\n"
    "#define GROUP ((index_t)blockIdx.x)\n"
    "#define THREAD threadIdx.x\n"
    "#define BARRIER() __syncthreads()\n"
    "#define c64_of make_float2\n"
    "#define c128_of make_double2\n"
    "#define f32_bits __float_as_uint\n"
    "#define f32_from_bits __uint_as_float\n"
    "#define f64_bits __double_as_longlong\n"
    "#define f64_from_bits __longlong_as_double\n"
    "typedef long long i64;\n"
    "typedef unsigned long long u64;\n";

static const char common[] =
    "typedef signed char i8;\n"
    "typedef unsigned char u8;\n"
    "typedef short i16;\n"
    "typedef unsigned short u16;\n"
    "typedef int i32;\n"
    "typedef unsigned u32;\n"
    "typedef float f32;\n"
    "typedef double f64;\n"
    "typedef float2 c64;\n"
    "typedef double2 c128;\n"
    "FUNCTION u16 swap_u16(u16 x) { return x << 8 | x >> 8; }\n"
    "FUNCTION u32 swap_u32(u32 x) { return (u32)swap_u16(x) << 16 | swap_u16(x >> 16); }\n"
    "FUNCTION u64 swap_u64(u64 x) { return (u64)swap_u32(x) << 32 | swap_u32(x >> 32); }\n"
    "#define swap_i16 swap_u16\n"
    "#define swap_i32 swap_u32\n"
    "#define swap_i64 swap_u64\n"
    "#define swap_f32(x) f32_from_bits(swap_u32(f32_bits(x)))\n"
    "#define swap_f64(x) f64_from_bits(swap_u64(f64_bits(x)))\n";

void lw_source_add_prelude(struct lw_source_text *source)
{
    lw_source_add(source, "%s%s", cuda, common);
}
