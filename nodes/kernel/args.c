#include "nodes/kernel/kernel.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "formula/promotion.h"

#define FIELD(dtype, name) \
    [dtype] = {.key = (name), .kind = LW_PARAM_TEXT, .help = "A value of this type."}

const struct lw_param lw_kernel_arg_fields[LW_DTYPE_COUNT + 1] = {
    FIELD(LW_I8, "i8"),     FIELD(LW_U8, "u8"),   FIELD(LW_I16, "i16"), FIELD(LW_U16, "u16"),
    FIELD(LW_I32, "i32"),   FIELD(LW_U32, "u32"), FIELD(LW_I64, "i64"), FIELD(LW_U64, "u64"),
    FIELD(LW_F32, "f32"),   FIELD(LW_F64, "f64"), FIELD(LW_C64, "c64"), FIELD(LW_C128, "c128"),
    FIELD(LW_BOOL, "bool"),
};

static uint64_t highest(enum lw_dtype dtype)
{
    return UINT64_MAX >> (64 - 8 * lw_dtype_size(dtype) + (lw_dtype_kind(dtype) == LW_SIGNED));
}

static int64_t lowest(enum lw_dtype dtype)
{
    return lw_dtype_kind(dtype) == LW_SIGNED ? -(int64_t)highest(dtype) - 1 : 0;
}

// A scalar is exact only up to 63 bits, so the upper half of u64 is read again.
static bool parse_integer(const char *text, enum lw_dtype dtype, uint64_t *bits)
{
    struct lw_scalar scalar;
    int64_t integer = 0;
    if (!lw_parse_scalar(text, &scalar) || (!scalar.is_integer && scalar.real <= -0x1p63))
        return false;
    if (lw_scalar_whole(scalar, &integer)) {
        *bits = (uint64_t)integer;
        return lw_dtype_holds(dtype, integer);
    }
    char *end = NULL;
    errno = 0;
    *bits = strtoull(text, &end, 0);
    return !*end && !errno && *bits <= highest(dtype);
}

static bool store_integer(const char *text, struct lw_kernel_arg *arg)
{
    uint64_t bits = 0;
    if (!parse_integer(text, arg->dtype, &bits))
        return false;
    _Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
                   "a narrow integer is the first bytes");
    memcpy(arg->bytes, &bits, sizeof bits);
    return true;
}

static bool store_floating(const char *text, struct lw_kernel_arg *arg)
{
    struct lw_number number;
    if (!lw_parse_complex(text, &number) ||
        (lw_dtype_kind(arg->dtype) == LW_REAL && number.imag != 0))
        return false;
    const double wide[] = {number.real, number.imag};
    if (lw_dtype_real(arg->dtype) == LW_F64) {
        memcpy(arg->bytes, wide, sizeof wide);
        return true;
    }
    const float narrow[] = {(float)wide[0], (float)wide[1]};
    memcpy(arg->bytes, narrow, sizeof narrow);
    return !isinf(narrow[0]) == !isinf(wide[0]) && !isinf(narrow[1]) == !isinf(wide[1]);
}

static bool store(const char *text, struct lw_kernel_arg *arg)
{
    if (lw_dtype_is_floating(arg->dtype))
        return store_floating(text, arg);
    if (arg->dtype != LW_BOOL)
        return store_integer(text, arg);
    bool truth = false;
    bool parsed = lw_parse_truth(text, &truth);
    arg->bytes[0] = truth;
    return parsed;
}

static const char *what_fits(struct lw_arena *arena, enum lw_dtype dtype)
{
    if (dtype == LW_BOOL)
        return "true or false";
    if (lw_dtype_is_floating(dtype))
        return lw_dtype_kind(dtype) == LW_REAL ? "a real number in its range"
                                               : "a number in its range, such as 1+2j";
    return lw_arena_format(arena, "a whole number from %" PRId64 " to %" PRIu64, lowest(dtype),
                           highest(dtype));
}

static bool read_arg(struct lw_infer *infer, const struct lw_records *records, size_t index,
                     struct lw_kernel_arg *arg)
{
    if (__builtin_popcount(records->given[index]) != 1) {
        lw_infer_error(infer, "args", "arg %zu must have one type and its value", index + 1);
        lw_diagnose_fix(infer->diagnostics, "give each a map of its own: [{i32: 3}, {f32: 0.5}]");
        return false;
    }
    const struct lw_text *value = (const struct lw_text *)records->items + index;
    arg->dtype = (enum lw_dtype)__builtin_ctz(records->given[index]);
    if (store(value->text, arg))
        return true;
    lw_infer_error(infer, "args", "arg %zu is of type %s, and must be %s, not '%.40s'", index + 1,
                   lw_dtype_name(arg->dtype), what_fits(infer->arena, arg->dtype), value->text);
    return false;
}

bool lw_kernel_read_args(struct lw_infer *infer, const struct lw_records *records,
                         struct lw_user_kernel *kernel)
{
    if (records->count > LW_MAX_KERNEL_ARGS) {
        lw_infer_error(infer, "args", "it has %zu args, but the most is %d", records->count,
                       LW_MAX_KERNEL_ARGS);
        lw_diagnose_fix(infer->diagnostics, "pass the numbers as an input, from a Constant");
        return false;
    }
    struct lw_kernel_arg *args = LW_NEW_ARRAY(infer->arena, struct lw_kernel_arg, records->count);
    kernel->args = args;
    kernel->arg_count = records->count;
    bool sound = true;
    for (size_t i = 0; i < records->count; i++)
        sound &= read_arg(infer, records, i, &args[i]);
    return sound;
}
