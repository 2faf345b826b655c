#include "plot/scene.h"

#include <math.h>

#include "base/arena.h"

static lw_colour byte_of(double part)
{
    return (lw_colour)lround(255 * fmin(fmax(part, 0), 1));
}

lw_colour lw_colour_of_parts(double red, double green, double blue)
{
    return byte_of(red) << 16 | byte_of(green) << 8 | byte_of(blue);
}

static double srgb_of(double light)
{
    return light <= 0.0031308 ? 12.92 * light : 1.055 * pow(light, 1 / 2.4) - 0.055;
}

// Oklab is a space in which equal distances look about equal. The hue is in degrees.
static lw_colour from_oklab(double lightness, double chroma, double hue)
{
    double a = chroma * cos(hue * M_PI / 180);
    double b = chroma * sin(hue * M_PI / 180);
    double l = pow(lightness + 0.3963377774 * a + 0.2158037573 * b, 3);
    double m = pow(lightness - 0.1055613458 * a - 0.0638541728 * b, 3);
    double s = pow(lightness - 0.0894841775 * a - 1.2914855480 * b, 3);
    return lw_colour_of_parts(srgb_of(4.0767416621 * l - 3.3077115913 * m + 0.2309699292 * s),
                              srgb_of(-1.2684380046 * l + 2.6097574011 * m - 0.3413193965 * s),
                              srgb_of(-0.0041960863 * l - 0.7034186147 * m + 1.7076147010 * s));
}

// Half a turn of a helix, from night blue through purple and orange to pale yellow.
lw_colour lw_colour_of_level(double level)
{
    return from_oklab(0.19 + 0.77 * level, 0.095 + 0.065 * sin(M_PI * level), 272 + 196 * level);
}

lw_colour lw_colour_of_line(size_t line, size_t count)
{
    static const lw_colour distinct[] = {0x1565b0, 0xe06a10, 0x12936a, 0xb8264f,
                                         0x58b0e0, 0x7a4fb5, 0xc9a400, 0x444444};
    const double darkest = 0.1;
    const double lightest = 0.85; // the lightest that still shows on white
    if (count <= LW_COUNT(distinct))
        return distinct[line];
    return lw_colour_of_level(darkest + (lightest - darkest) * (double)line / (double)(count - 1));
}
