#include "export/diagram/style.h"

const struct lw_pen_style lw_pen_styles[LW_PEN_COUNT] = {
    [LW_PEN_FLOATING] = {"floating point", "#f07800", "#b35400", LW_SOLID, "1.1", 12},
    [LW_PEN_INTEGER] = {"integer", "#1440d0", "#1440d0", LW_SOLID, "1.1", 12},
    [LW_PEN_BOOLEAN] = {"Boolean", "#12a012", "#0d7d0d", LW_DOTTED, "1.6", 8},
    [LW_PEN_UNKNOWN] = {"type not known", "#8c8c8c", LW_SOFT_INK, LW_SOLID, "1.1", 12},
    [LW_PEN_REFERENCE] = {"reference", "#0b5d4b", "#0b5d4b", LW_SOLID, "0.7", 2},
    [LW_PEN_ERROR] = {"error", "#808000", "#6b6b00", LW_DASHED, "1", 4},
    [LW_PEN_BROKEN] = {"broken", LW_ALARM, LW_ALARM, LW_DASHED, "1.6", 6},
};

const struct lw_tint_style lw_tint_styles[LW_TINT_COUNT] = {
    [LW_TINT_HOST] = {"host", "#fdf3cf", LW_INK, "#fffbec"},
    [LW_TINT_TRANSFER] = {"transfer", "#a9c0da", LW_INK, "#e9eff6"},
    [LW_TINT_DEVICE] = {"device", "#2b4a6f", "#ffffff", "#ccd6e2"},
    [LW_TINT_RESOURCE] = {"resource", "#cfe5dc", LW_INK, "#eff7f3"},
    [LW_TINT_PLAIN] = {NULL, "#ffffff", LW_INK, "#ffffff"},
};

enum lw_pen lw_pen_for(const struct lw_array *array)
{
    if (!array)
        return LW_PEN_UNKNOWN;
    if (array->dtype == LW_BOOL)
        return LW_PEN_BOOLEAN;
    return lw_dtype_is_floating(array->dtype) ? LW_PEN_FLOATING : LW_PEN_INTEGER;
}
