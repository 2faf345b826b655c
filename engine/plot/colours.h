#pragma once

#include <stddef.h>
#include <stdint.h>

typedef uint32_t lw_colour; // 0xRRGGBB in sRGB

enum {
    LW_PAPER = 0xffffff,
    LW_INK = 0x1a1a1a,
    LW_FAINT_INK = 0x666666,
    LW_GRID_INK = 0xe4e4e4,
    LW_NO_VALUE = 0xc8c8c8, // a grey, which the colour map does not have
};

// The colour map, from 0 to 1. Its perceived lightness rises evenly, so it also reads in greyscale.
lw_colour lw_colour_of_level(double level);

// A few lines get colours that are far apart; many get those of the map, in order.
lw_colour lw_colour_of_line(size_t line, size_t count);

// Each from 0 to 1, and held to that.
lw_colour lw_colour_of_parts(double red, double green, double blue);
