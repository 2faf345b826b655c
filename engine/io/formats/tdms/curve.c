#include "io/formats/tdms/channel.h"

#include <math.h>

enum {
    NEWTON_STEPS = 4 // the first guess is within 3 °C, and each step doubles the digits
};

// Nearly every DAQmx channel has a polynomial, so this is vectorised over the values.
static void apply_polynomial(const struct lw_tdms_numbers *coefficients, const double *from,
                             int64_t count, double *restrict into)
{
    for (int64_t i = 0; i < count; i++)
        into[i] = coefficients->items[coefficients->count - 1];
    for (size_t power = coefficients->count - 1; power-- > 0;) {
        double coefficient = coefficients->items[power];
#pragma omp simd
        for (int64_t i = 0; i < count; i++)
            into[i] = into[i] * from[i] + coefficient;
    }
}

static double table_at(const struct lw_tdms_table *table, double x)
{
    const double *inputs = table->inputs.items;
    size_t before = 0;
    size_t after = table->inputs.count - 1;
    while (after - before > 1) {
        size_t middle = (before + after) / 2;
        if ((x < inputs[middle]) == (inputs[0] < inputs[1]))
            after = middle;
        else
            before = middle;
    }
    double share = (x - inputs[before]) / (inputs[after] - inputs[before]);
    if (share <= 0 || share >= 1)
        return table->outputs[share <= 0 ? before : after];
    return table->outputs[before] + share * (table->outputs[after] - table->outputs[before]);
}

static double strain_at(const struct lw_tdms_bridge *bridge, double volts)
{
    double ratio = (volts - bridge->at_rest) / bridge->excitation;
    return bridge->slope * ratio / (1 + bridge->bend * ratio);
}

static double ohms_at(const struct lw_tdms_thermometer *sensor, double volts)
{
    double seen = sensor->current != 0 ? volts / sensor->current
                                       : sensor->reference_ohms * volts / (sensor->voltage - volts);
    return seen > sensor->lead_ohms ? seen - sensor->lead_ohms : NAN;
}

// R / R0 = 1 + a t + b t², and below 0 °C also + c (t - 100) t³.
static double rtd_at(const struct lw_tdms_thermometer *rtd, double volts)
{
    double rise = ohms_at(rtd, volts) / rtd->nominal - 1;
    double t = 2 * rise / (rtd->a + sqrt(rtd->a * rtd->a + 4 * rtd->b * rise));
    for (int i = 0; rise < 0 && i < NEWTON_STEPS; i++)
        t -= (t * (rtd->a + t * (rtd->b + t * rtd->c * (t - 100))) - rise) /
             (rtd->a + t * (2 * rtd->b + t * rtd->c * (4 * t - 300)));
    return t;
}

// 1 / T = a + b ln R + c ln³ R
static double thermistor_at(const struct lw_tdms_thermometer *sensor, double volts)
{
    double x = log(ohms_at(sensor, volts));
    return 1 / (sensor->a + x * (sensor->b + x * x * sensor->c)) - sensor->zero_kelvin;
}

static double sensor_at(const struct lw_tdms_curve *curve, double x)
{
    switch (curve->kind) {
    case LW_TDMS_STRAIN:
        return strain_at(&curve->bridge, x);
    case LW_TDMS_RTD:
        return rtd_at(&curve->thermometer, x);
    case LW_TDMS_THERMISTOR:
        return thermistor_at(&curve->thermometer, x);
    case LW_TDMS_THERMOCOUPLE:
        return lw_thermocouple_celsius(curve->thermocouple, x);
    case LW_TDMS_COLD_JUNCTION:
        return lw_thermocouple_microvolts(curve->thermocouple, x);
    default:
        return table_at(&curve->table, x);
    }
}

void lw_tdms_curve_apply(const struct lw_tdms_curve *curve, const double *from, int64_t count,
                         double *restrict into)
{
    if (curve->kind == LW_TDMS_POLYNOMIAL)
        apply_polynomial(&curve->coefficients, from, count, into);
    else
        for (int64_t i = 0; i < count; i++)
            into[i] = sensor_at(curve, from[i]);
}
