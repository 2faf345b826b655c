// Double precision in integers, for a device that lacks it. It goes before a generated kernel.
//
// An f64 has IEEE 754's bits, so memory is as on any device. Arithmetic, roots and conversions
// round exactly as hardware does. The elementary functions are within a few units in the last
// place.
#define NO_DOUBLES
#define DOUBLES(hardware, software) software
#define f64_bits(x) (x)
#define f64_from_bits(bits) ((ulong)(bits))

typedef ulong f64;
typedef ulong2 c128;

#define F64_SIGN 0x8000000000000000UL
#define F64_INFINITY 0x7ff0000000000000UL
#define F64_NAN 0x7ff8000000000000UL
#define F64_HALF 0x3fe0000000000000UL
#define F64_ONE 0x3ff0000000000000UL
#define F64_TWO_TO_52 0x4330000000000000UL
#define F64_TWO_PI 0x401921fb54442d18UL
#define F64_ROOT_2 0x3ff6a09e667f3bcdUL
#define F64_LOG2_E 0x3ff71547652b82feUL
#define F64_LOG10_E 0x3fdbcb7b1526e50eUL
#define F64_LN_2_HEAD 0x3fe62e42fee00000UL // its first 32 bits, whose small multiples are exact
#define F64_LN_2_TAIL 0x3dea39ef35793c76UL
#define FIXED_ONE (1UL << 63) // series are summed with 63 bits after the point

// The number digits * 2^scale. The top bit of `digits` is set, unless it is 0.
typedef struct {
    ulong digits;
    int scale;
} unpacked_t;

// Of the bits of a finite number with no sign, whose fraction has this width.
static inline unpacked_t unpack_as(ulong bits, int width, int bias)
{
    const int field = (int)(bits >> width);
    const ulong digits = (bits & ((1UL << width) - 1)) | (ulong)(field > 0) << width;
    const int shift = (int)clz(digits | 1);
    const unpacked_t number = {digits << shift, max(field, 1) - bias - width - shift};
    return number;
}

// The lowest bit tells of all that were shifted out, so that a tie is told from a near one.
static inline ulong shift_sticky(ulong digits, int count)
{
    return count >= 64 ? digits != 0 : digits >> count | ((digits & ((1UL << count) - 1)) != 0);
}

// Rounds digits * 2^scale, half to even. A carry runs on into the exponent.
static inline ulong pack_as(ulong digits, int scale, int width, int bias)
{
    if (digits == 0)
        return 0;
    const int shift = (int)clz(digits), field = scale - shift + 63 + bias;
    if (field > 2 * bias)
        return (ulong)(2 * bias + 1) << width;
    const ulong quarters = shift_sticky(digits << shift, 61 - width + max(1 - field, 0));
    return ((ulong)max(field - 1, 0) << width) + ((quarters + 1 + (quarters >> 2 & 1)) >> 2);
}

static inline f64 f64_abs(f64 x)
{
    return x & ~F64_SIGN;
}
static inline f64 f64_negate(f64 x)
{
    return x ^ F64_SIGN;
}
static inline unpacked_t unpack(f64 x)
{
    return unpack_as(f64_abs(x), 52, 1023);
}
static inline f64 pack(ulong digits, int scale)
{
    return pack_as(digits, scale, 52, 1023);
}

static inline bool f64_is_zero(f64 x)
{
    return f64_abs(x) == 0;
}
static inline bool f64_is_finite(f64 x)
{
    return f64_abs(x) < F64_INFINITY;
}
static inline bool f64_is_nan(f64 x)
{
    return f64_abs(x) > F64_INFINITY;
}
static inline bool f64_are_ordered(f64 a, f64 b)
{
    return !f64_is_nan(a) && !f64_is_nan(b);
}
static inline long f64_rank(f64 x)
{
    return x & F64_SIGN ? -(long)f64_abs(x) : (long)x;
}
static inline bool f64_less(f64 a, f64 b)
{
    return f64_are_ordered(a, b) && f64_rank(a) < f64_rank(b);
}
static inline bool f64_equal(f64 a, f64 b)
{
    return !f64_is_nan(a) && f64_rank(a) == f64_rank(b);
}
static inline bool f64_at_most(f64 a, f64 b)
{
    return f64_less(a, b) || f64_equal(a, b);
}
static inline f64 f64_min(f64 a, f64 b)
{
    return f64_at_most(a, b) || f64_is_nan(a) ? a : b;
}
static inline f64 f64_max(f64 a, f64 b)
{
    return f64_at_most(b, a) || f64_is_nan(a) ? a : b;
}

static inline f64 f64_add(f64 x, f64 y)
{
    const f64 large = f64_abs(x) < f64_abs(y) ? y : x, small = x ^ y ^ large;
    if (!f64_is_finite(large))
        return small == f64_negate(large) ? F64_NAN : large;
    if (f64_is_zero(small))
        return f64_is_zero(large) ? x & y : large;
    const unpacked_t a = unpack(large), b = unpack(small);
    const ulong other = shift_sticky(b.digits, 1 + a.scale - b.scale);
    const ulong sum = (x ^ y) & F64_SIGN ? (a.digits >> 1) - other : (a.digits >> 1) + other;
    return sum == 0 ? 0 : (large & F64_SIGN) | pack(sum, a.scale + 1);
}

static inline f64 f64_subtract(f64 x, f64 y)
{
    return f64_add(x, f64_negate(y));
}

static inline f64 f64_multiply(f64 x, f64 y)
{
    const ulong sign = (x ^ y) & F64_SIGN;
    if (!f64_is_finite(x) || !f64_is_finite(y))
        return f64_are_ordered(x, y) && !f64_is_zero(x) && !f64_is_zero(y) ? sign | F64_INFINITY
                                                                           : F64_NAN;
    const unpacked_t a = unpack(x), b = unpack(y);
    return sign |
           pack(mul_hi(a.digits, b.digits) | (a.digits * b.digits != 0), a.scale + b.scale + 64);
}

static inline f64 f64_divide(f64 x, f64 y)
{
    const ulong sign = (x ^ y) & F64_SIGN;
    if (!f64_is_finite(x) || f64_is_zero(y))
        return f64_is_nan(x) || f64_is_zero(x) || !f64_is_finite(y) ? F64_NAN : sign | F64_INFINITY;
    if (!f64_is_finite(y))
        return f64_is_nan(y) ? y : sign;
    const unpacked_t a = unpack(x), b = unpack(y);
    ulong rest = a.digits >> 1, quotient = 0;
    for (int bit = 0; bit < 57; bit++) {
        const bool fits = rest >= b.digits >> 1;
        quotient = quotient << 1 | fits;
        rest = (fits ? rest - (b.digits >> 1) : rest) << 1;
    }
    return sign | pack(quotient | (rest != 0), a.scale - b.scale - 56);
}

// Each two bits of the number give one of the root.
static inline f64 f64_sqrt(f64 x)
{
    if (f64_is_zero(x) || x >= F64_INFINITY)
        return f64_is_zero(x) || x == F64_INFINITY ? x : F64_NAN;
    const unpacked_t a = unpack(x);
    const int odd = a.scale & 1;
    ulong unread = a.digits >> odd, rest = 0, root = 0;
    for (int bit = 0; bit < 56; bit++, unread <<= 2) {
        rest = rest << 2 | unread >> 62;
        const bool fits = rest > root << 2;
        rest -= fits ? root << 2 | 1 : 0;
        root = root << 1 | fits;
    }
    return pack(root | (rest != 0), (a.scale + odd) / 2 - 24);
}

static inline f64 f64_round(f64 x)
{
    if (f64_abs(x) >= F64_TWO_TO_52)
        return x;
    return (x & F64_SIGN) | f64_subtract(f64_add(f64_abs(x), F64_TWO_TO_52), F64_TWO_TO_52);
}

static inline f64 f64_floor(f64 x)
{
    const f64 nearest = f64_round(x);
    return f64_less(x, nearest) ? f64_subtract(nearest, F64_ONE) : nearest;
}

static inline f64 f64_ceil(f64 x)
{
    return f64_negate(f64_floor(f64_negate(x)));
}

static inline f64 f64_fmod(f64 x, f64 y)
{
    if (!f64_is_finite(x) || f64_is_nan(y) || f64_is_zero(y))
        return F64_NAN;
    if (f64_abs(x) < f64_abs(y))
        return x;
    const unpacked_t a = unpack(x), b = unpack(y);
    ulong rest = a.digits >> 2;
    for (int scale = a.scale; scale >= b.scale; scale--)
        rest = (rest >= b.digits >> 2 ? rest - (b.digits >> 2) : rest) << 1;
    return (x & F64_SIGN) | pack(rest, b.scale + 1);
}

static inline f64 f64_modulo(f64 x, f64 y)
{
    const f64 rest = f64_fmod(x, y);
    return f64_is_zero(rest) ? y & F64_SIGN : (rest ^ y) & F64_SIGN ? f64_add(rest, y) : rest;
}

static inline f64 f64_floor_divide(f64 x, f64 y)
{
    const f64 quotient = f64_divide(x, y), rest = f64_fmod(x, y);
    if (f64_is_zero(y))
        return quotient;
    const f64 excess = !f64_is_zero(rest) && (rest ^ y) & F64_SIGN ? F64_ONE : 0;
    const f64 near = f64_subtract(f64_divide(f64_subtract(x, rest), y), excess);
    const f64 below = f64_floor(near);
    if (f64_is_zero(near))
        return quotient & F64_SIGN;
    return f64_less(F64_HALF, f64_subtract(near, below)) ? f64_add(below, F64_ONE) : below;
}

static inline f64 f64_from_u64(ulong n)
{
    return pack(n, 0);
}
static inline f64 f64_from_i64(long n)
{
    return n < 0 ? F64_SIGN | pack(0 - (ulong)n, 0) : pack((ulong)n, 0);
}

static inline f64 f64_from_f32(float x)
{
    const ulong sign = (ulong)(as_uint(x) >> 31) << 63, bits = as_uint(x) & 0x7fffffff;
    if (bits >= 0x7f800000)
        return bits > 0x7f800000 ? F64_NAN : sign | F64_INFINITY;
    const unpacked_t a = unpack_as(bits, 23, 127);
    return sign | pack(a.digits, a.scale);
}

static inline float f64_to_f32(f64 x)
{
    const unpacked_t a = unpack(x);
    const uint bits = f64_is_nan(x) ? 0x7fc00000 : (uint)pack_as(a.digits, a.scale, 23, 127);
    return as_float((uint)(x >> 63) << 31 | bits);
}

// These two round and saturate, and NaN gives 0.
static inline ulong f64_to_u64(f64 x)
{
    const unpacked_t a = unpack(f64_round(x));
    if (x > F64_INFINITY || a.digits == 0)
        return 0;
    return a.scale > 0 ? ~0UL : a.digits >> -a.scale;
}

static inline long f64_to_i64(f64 x)
{
    const ulong size = f64_to_u64(f64_abs(x));
    return (long)(x & F64_SIGN ? 0 - min(size, F64_SIGN) : min(size, F64_SIGN - 1));
}

// Of a number below 1, with 64 bits after the point.
static inline ulong fixed_fraction(f64 x)
{
    const unpacked_t a = unpack(x);
    return shift_sticky(a.digits, -64 - a.scale);
}

// The binary digits of 1 / (2 pi), with the point after the first word.
constant ulong turns_in_a_radian[] = {
    0x0000000000000000, 0x28be60db9391054a, 0x7f09d5f47d4d3770, 0x36d8a5664f10e410,
    0x7f9458eaf7aef158, 0x6dc91b8e909374b8, 0x01924bba82746487, 0x3f877ac72c4a69cf,
    0xba208d7d4baed121, 0x3a671c09ad17df90, 0x4e64758e60d4ce7d, 0x272117e2ef7e4a0e,
    0xc7fe25fff7816603, 0xfbcbc462d6829b47, 0xdb4d9fb3c9f2c26d, 0xd3d18fd9a797fa8b,
    0x5d49eeb1faf97c5e, 0xcf41ce7de294a4ba, 0x9afed7ec47e35742, 0x1580cc11bf1edaea,
};

static inline ulong turn_digits_from(int bit)
{
    return turns_in_a_radian[bit / 64] << bit % 64 |
           turns_in_a_radian[bit / 64 + 1] >> 1 >> (63 - bit % 64);
}

// Takes the nearest number of quarter turns from an angle of at least 1/2, and adds that to
// `quarters`. Whole turns fall off the top of the product, so a late phase is as exact as an early
// one.
static inline f64 reduce_angle(f64 x, int *quarters)
{
    const unpacked_t a = unpack(x);
    const ulong middle = turn_digits_from(a.scale + 128);
    const ulong low = a.digits * middle + mul_hi(a.digits, turn_digits_from(a.scale + 192));
    const ulong high = a.digits * turn_digits_from(a.scale + 64) + mul_hi(a.digits, middle) +
                       (low < a.digits * middle);
    const ulong nearest = (high + (1UL << 61)) >> 62, rest = high - (nearest << 62);
    const ulong flip = rest & F64_SIGN ? ~0UL : 0;
    *quarters += (int)nearest;
    return (rest & F64_SIGN) |
           f64_multiply(f64_add(pack(rest ^ flip, -64), pack(low ^ flip, -128)), F64_TWO_PI);
}

// The sine of |x| plus so many quarter turns.
static inline f64 turned_sine(f64 x, int quarters)
{
    if (!f64_is_finite(x))
        return F64_NAN;
    const f64 angle = f64_abs(x) < F64_HALF ? f64_abs(x) : reduce_angle(x, &quarters);
    const ulong square = mul_hi(fixed_fraction(angle), fixed_fraction(angle));
    ulong sine = FIXED_ONE, cosine = FIXED_ONE;
    for (ulong n = 18; n > 0; n -= 2) {
        sine = FIXED_ONE - mul_hi(square, sine) / (n * (n + 1));
        cosine = FIXED_ONE - mul_hi(square, cosine) / (n * (n - 1));
    }
    const f64 value = quarters & 1 ? pack(cosine, -63) : f64_multiply(angle, pack(sine, -63));
    return quarters & 2 ? f64_negate(value) : value;
}

static inline f64 f64_sin(f64 x)
{
    return (x & F64_SIGN) ^ turned_sine(x, 0);
}
static inline f64 f64_cos(f64 x)
{
    return turned_sine(x, 1);
}
static inline f64 f64_tan(f64 x)
{
    return f64_divide(f64_sin(x), f64_cos(x));
}

// With x = n ln 2 + r, it is 2^n e^r.
static inline f64 f64_exp(f64 x)
{
    if (!f64_less(f64_abs(x), f64_from_u64(800)))
        return f64_is_nan(x) ? x : x & F64_SIGN ? 0 : F64_INFINITY;
    const f64 n = f64_round(f64_multiply(x, F64_LOG2_E));
    const f64 r = f64_subtract(f64_subtract(x, f64_multiply(n, F64_LN_2_HEAD)),
                               f64_multiply(n, F64_LN_2_TAIL));
    ulong sum = FIXED_ONE;
    for (ulong k = 15; k > 0; k--) {
        const ulong term = mul_hi(fixed_fraction(r), sum) / k;
        sum = r & F64_SIGN ? FIXED_ONE - term : FIXED_ONE + term;
    }
    return pack(sum, (int)f64_to_i64(n) - 63);
}

// With x = 2^n m and m near 1, it gives n, and ln m as 2 atanh((m - 1) / (m + 1)).
static inline f64 split_log(f64 x, f64 *n)
{
    *n = 0;
    if (f64_is_zero(x) || x >= F64_INFINITY)
        return f64_is_zero(x) ? F64_SIGN | F64_INFINITY : x == F64_INFINITY ? x : F64_NAN;
    const unpacked_t a = unpack(x);
    const int point = 63 + (pack(a.digits, -63) > F64_ROOT_2);
    const f64 m = pack(a.digits, -point),
              s = f64_divide(f64_subtract(m, F64_ONE), f64_add(m, F64_ONE));
    const ulong square = mul_hi(fixed_fraction(s), fixed_fraction(s));
    ulong sum = 0;
    for (ulong k = 12; k > 0; k--)
        sum = FIXED_ONE / (2 * k - 1) + mul_hi(square, sum);
    *n = f64_from_i64(a.scale + point);
    return f64_multiply(s, pack(sum, -62));
}

static inline f64 f64_log(f64 x)
{
    f64 n;
    const f64 rest = split_log(x, &n);
    return f64_add(f64_multiply(n, F64_LN_2_HEAD), f64_add(f64_multiply(n, F64_LN_2_TAIL), rest));
}

static inline f64 f64_log2(f64 x)
{
    f64 n;
    const f64 rest = split_log(x, &n);
    return f64_add(n, f64_multiply(rest, F64_LOG2_E));
}

// By squaring, which is exact where the result can be.
static inline f64 whole_power(f64 x, f64 n)
{
    f64 result = F64_ONE;
    for (ulong bits = f64_to_u64(f64_abs(n)); bits != 0; bits >>= 1, x = f64_multiply(x, x))
        result = bits & 1 ? f64_multiply(result, x) : result;
    return n & F64_SIGN ? f64_divide(F64_ONE, result) : result;
}

// Of a power of ten it is whole, so that its floor counts digits.
static inline f64 f64_log10(f64 x)
{
    const f64 result = f64_multiply(f64_log(x), F64_LOG10_E), n = f64_round(result);
    return whole_power(f64_from_u64(10), n) == x ? n : result;
}

static inline f64 f64_power(f64 x, f64 y)
{
    const bool is_whole = f64_equal(f64_round(y), y);
    if (is_whole && f64_abs(y) <= f64_from_u64(64))
        return whole_power(x, y);
    if (!is_whole && f64_is_finite(x) && f64_less(x, 0))
        return F64_NAN;
    const ulong sign = f64_fmod(f64_abs(y), f64_from_u64(2)) == F64_ONE ? x & F64_SIGN : 0;
    return sign | (f64_abs(x) == F64_ONE ? F64_ONE : f64_exp(f64_multiply(y, f64_log(f64_abs(x)))));
}

static inline c128 c128_of(f64 real, f64 imag)
{
    c128 z;
    z.x = real;
    z.y = imag;
    return z;
}

static inline c128 c128_add(c128 a, c128 b)
{
    return c128_of(f64_add(a.x, b.x), f64_add(a.y, b.y));
}
static inline c128 c128_negate(c128 a)
{
    return c128_of(f64_negate(a.x), f64_negate(a.y));
}
static inline c128 c128_scale(c128 a, f64 b)
{
    return c128_of(f64_multiply(a.x, b), f64_multiply(a.y, b));
}
static inline bool c128_equal(c128 a, c128 b)
{
    return f64_equal(a.x, b.x) && f64_equal(a.y, b.y);
}

static inline c128 c128_multiply(c128 a, c128 b)
{
    return c128_add(c128_scale(a, b.x), c128_scale(c128_of(f64_negate(a.y), a.x), b.y));
}

// Smith's method. If the imaginary part of b is the larger, both numbers are first turned by -i.
static inline c128 c128_divide(c128 a, c128 b)
{
    if (f64_abs(b.x) < f64_abs(b.y)) {
        a = c128_of(a.y, f64_negate(a.x));
        b = c128_of(b.y, f64_negate(b.x));
    }
    if (f64_is_zero(b.x))
        return c128_scale(a, F64_INFINITY);
    const f64 ratio = f64_divide(b.y, b.x);
    return c128_scale(c128_multiply(a, c128_of(F64_ONE, f64_negate(ratio))),
                      f64_divide(F64_ONE, f64_add(b.x, f64_multiply(b.y, ratio))));
}

// Scaled by a power of two, so that no square overflows.
static inline f64 c128_abs(c128 a)
{
    if (f64_abs(a.x) == F64_INFINITY || f64_abs(a.y) == F64_INFINITY)
        return F64_INFINITY;
    const int scale = unpack(max(f64_abs(a.x), f64_abs(a.y))).scale * 3 / 4;
    const c128 b = c128_scale(a, pack(1, -scale));
    const f64 size = f64_sqrt(f64_add(f64_multiply(b.x, b.x), f64_multiply(b.y, b.y)));
    return f64_multiply(size, pack(1, scale));
}

static inline c128 c128_exp(c128 a)
{
    const f64 size = f64_exp(a.x);
    return f64_is_zero(a.y) ? c128_of(size, a.y)
                            : c128_scale(c128_of(f64_cos(a.y), f64_sin(a.y)), size);
}
