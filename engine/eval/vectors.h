// The vector instruction sets for which the evaluator's loops are built. All give the same bits.
#pragma once

enum lw_vectors {
    LW_VECTORS_PLAIN, // whatever the compiler may assume
#ifdef __x86_64__
    LW_VECTORS_AVX2,
    LW_VECTORS_AVX512,
#endif
    LW_VECTORS_COUNT
};

// LW_DEFINE_VERSIONS calls DEFINE(attributes, name, ...) for each set, and LW_VERSIONS lists them.
#ifdef __x86_64__

#define LW_DEFINE_VERSIONS(DEFINE, name, ...)                                            \
    DEFINE(, name##_plain, __VA_ARGS__)                                                  \
    DEFINE(__attribute__((target("avx2"))), name##_avx2, __VA_ARGS__)                    \
    DEFINE(__attribute__((target("avx512f,avx512bw,avx512dq,avx512vl"))), name##_avx512, \
           __VA_ARGS__)
#define LW_VERSIONS(name)                        \
    {                                            \
        name##_plain, name##_avx2, name##_avx512 \
    }

// The widest set that this processor has; it has those before it too.
static inline enum lw_vectors lw_vectors_widest(void)
{
    if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512vl"))
        return LW_VECTORS_AVX512;
    return __builtin_cpu_supports("avx2") ? LW_VECTORS_AVX2 : LW_VECTORS_PLAIN;
}

#else

#define LW_DEFINE_VERSIONS(DEFINE, name, ...) DEFINE(, name##_plain, __VA_ARGS__)
#define LW_VERSIONS(name) \
    {                     \
        name##_plain      \
    }

static inline enum lw_vectors lw_vectors_widest(void)
{
    return LW_VECTORS_PLAIN;
}

#endif
