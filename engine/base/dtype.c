#include "base/dtype.h"

#include "os/libc.h"

static const struct {
    const char *name, *alias;
    size_t size;
    enum lw_dtype_kind kind;
    enum lw_dtype real;
} dtypes[LW_DTYPE_COUNT] = {
    [LW_I8] = {"i8", NULL, 1, LW_SIGNED, LW_F32},
    [LW_U8] = {"u8", NULL, 1, LW_UNSIGNED, LW_F32},
    [LW_I16] = {"i16", NULL, 2, LW_SIGNED, LW_F32},
    [LW_U16] = {"u16", NULL, 2, LW_UNSIGNED, LW_F32},
    [LW_I32] = {"i32", NULL, 4, LW_SIGNED, LW_F64},
    [LW_U32] = {"u32", NULL, 4, LW_UNSIGNED, LW_F64},
    [LW_I64] = {"i64", NULL, 8, LW_SIGNED, LW_F64},
    [LW_U64] = {"u64", NULL, 8, LW_UNSIGNED, LW_F64},
    [LW_F32] = {"f32", "SGL", 4, LW_REAL, LW_F32},
    [LW_F64] = {"f64", "DBL", 8, LW_REAL, LW_F64},
    [LW_C64] = {"c64", "CSG", 8, LW_COMPLEX, LW_F32},
    [LW_C128] = {"c128", "CDB", 16, LW_COMPLEX, LW_F64},
    [LW_BOOL] = {"bool", NULL, 1, LW_BOOLEAN, LW_F32},
};

const char *lw_dtype_name(enum lw_dtype dtype)
{
    return dtypes[dtype].name;
}

size_t lw_dtype_size(enum lw_dtype dtype)
{
    return dtypes[dtype].size;
}

enum lw_dtype_kind lw_dtype_kind(enum lw_dtype dtype)
{
    return dtypes[dtype].kind;
}

bool lw_dtype_parse(const char *name, enum lw_dtype *dtype)
{
    for (int i = 0; i < LW_DTYPE_COUNT; i++) {
        if (strcasecmp(name, dtypes[i].name) == 0 ||
            (dtypes[i].alias && strcasecmp(name, dtypes[i].alias) == 0)) {
            *dtype = (enum lw_dtype)i;
            return true;
        }
    }
    return false;
}

bool lw_dtype_is_floating(enum lw_dtype dtype)
{
    return dtypes[dtype].kind == LW_REAL || dtypes[dtype].kind == LW_COMPLEX;
}

bool lw_dtype_is_double(enum lw_dtype dtype)
{
    return dtype == LW_F64 || dtype == LW_C128;
}

enum lw_dtype lw_dtype_floating(enum lw_dtype dtype)
{
    return lw_dtype_is_floating(dtype) ? dtype : dtypes[dtype].real;
}

enum lw_dtype lw_dtype_real(enum lw_dtype dtype)
{
    return dtypes[dtype].real;
}

enum lw_dtype lw_dtype_complex(enum lw_dtype dtype)
{
    return dtypes[dtype].real == LW_F32 ? LW_C64 : LW_C128;
}

enum lw_dtype lw_dtype_of_total(enum lw_dtype dtype, bool is_mean)
{
    if (lw_dtype_is_floating(dtype))
        return dtype;
    if (is_mean)
        return LW_F64;
    return lw_dtype_kind(dtype) == LW_UNSIGNED ? LW_U64 : LW_I64;
}
