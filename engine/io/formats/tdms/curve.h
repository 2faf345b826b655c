// What one scale does to a value.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "io/formats/tdms/thermocouple.h"

enum lw_tdms_curve_kind {
    LW_TDMS_POLYNOMIAL,
    LW_TDMS_TABLE,
    LW_TDMS_STRAIN,
    LW_TDMS_RTD,
    LW_TDMS_THERMISTOR,
    LW_TDMS_THERMOCOUPLE,
    LW_TDMS_COLD_JUNCTION, // a thermocouple the other way, from its temperature to its voltage
};

struct lw_tdms_numbers {
    const double *items;
    size_t count;
};

// Straight lines between the points, and level beyond them.
struct lw_tdms_table {
    struct lw_tdms_numbers inputs; // rising or falling throughout; at least two
    const double *outputs;
};

// With r = (volts - at_rest) / excitation, the strain is slope r / (1 + bend r).
struct lw_tdms_bridge {
    double at_rest, excitation, slope, bend;
};

// A resistor that is fed a current, or else a voltage through a reference resistor.
struct lw_tdms_thermometer {
    double current, voltage, reference_ohms, lead_ohms;
    double a, b, c;     // of Callendar and Van Dusen for an RTD, else of Steinhart and Hart
    double nominal;     // an RTD's ohms at 0 °C
    double zero_kelvin; // what a thermistor's unit calls 0
};

struct lw_tdms_curve {
    enum lw_tdms_curve_kind kind;
    union {
        struct lw_tdms_numbers coefficients; // ascending; at least one
        struct lw_tdms_table table;
        struct lw_tdms_bridge bridge;
        struct lw_tdms_thermometer thermometer;
        const struct lw_thermocouple *thermocouple;
    };
};

// A reading that no sensor gives becomes NaN.
void lw_tdms_curve_apply(const struct lw_tdms_curve *curve, const double *from, int64_t count,
                         double *restrict into);
