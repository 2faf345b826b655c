#include "io/formats/tdms/channel.h"

#include <math.h>
#include <string.h>

#include "base/text.h"

enum {
    MOST_COEFFICIENTS = 64,
    MOST_POINTS = 1 << 16,
    CURRENT_EXCITATION = 10134,
    VOLTAGE_EXCITATION = 10322,
};

// The constants of each kind of Wheatstone bridge, by DAQmx's code.
static const struct wiring {
    int code;
    int slope, bend;      // for a gauge factor of 1 and no Poisson effect
    bool has_cross_gauge; // which sees the Poisson effect
    bool has_leads;       // the leads' resistance is within the bridge
} wirings[] = {
    {10183, -1, 0, false, false}, // full I
    {10184, -2, 0, true, false},  // full II
    {10185, -2, 1, true, false},  // full III
    {10188, -4, 2, true, true},   // half I
    {10189, -2, 0, false, true},  // half II
    {10271, -4, 2, false, true},  // quarter I
    {10272, -4, 2, false, true},  // quarter II
};

static struct lw_phrase key_of(int number, const char *type, const char *field)
{
    struct lw_phrase key = {""};
    lw_phrase_add(&key, "NI_Scale[%d]_%s_%s", number, type, field);
    return key;
}

const char *lw_tdms_scale_type(const struct lw_tdms_object *owner, int number)
{
    return lw_tdms_text_of(owner, key_of(number, "Scale", "Type").text);
}

double lw_tdms_scale_field(const struct lw_tdms_calibration *scale, const char *field)
{
    return lw_tdms_number_of(scale->owner, key_of(scale->number, scale->type, field).text);
}

static void require(struct lw_tdms_calibration *scale, bool holds, const char *field)
{
    if (holds || scale->problem)
        return;
    struct lw_phrase key = key_of(scale->number, scale->type, field);
    double value = lw_tdms_scale_field(scale, field);
    scale->problem =
        isnan(value)
            ? lw_arena_format(scale->arena, "lacks a coefficient of its scale %d, %s",
                              scale->number, key.text)
            : lw_arena_format(scale->arena, "cannot be scaled with a %s of %g", key.text, value);
}

static double number(struct lw_tdms_calibration *scale, const char *field)
{
    double value = lw_tdms_scale_field(scale, field);
    require(scale, !isnan(value), field);
    return value;
}

static double divisor(struct lw_tdms_calibration *scale, const char *field)
{
    double value = lw_tdms_scale_field(scale, field);
    require(scale, isnormal(value), field);
    return value;
}

static struct lw_phrase item_of(const char *list, size_t index)
{
    struct lw_phrase field = {""};
    lw_phrase_add(&field, "%s[%zu]", list, index);
    return field;
}

// Some writers leave the size out.
static struct lw_tdms_numbers numbers(struct lw_tdms_calibration *scale, const char *list,
                                      size_t least, size_t most)
{
    const char *size_field = lw_arena_format(scale->arena, "%s_Size", list);
    double size = lw_tdms_scale_field(scale, size_field);
    require(scale,
            isnan(size) || (size >= (double)least && size <= (double)most && size == floor(size)),
            size_field);
    LW_LIST(double) found = {0};
    while (!scale->problem && found.count < (isnan(size) ? most : (size_t)size)) {
        struct lw_phrase item = item_of(list, found.count);
        if (isnan(size) && found.count >= least && isnan(lw_tdms_scale_field(scale, item.text)))
            break;
        double value = number(scale, item.text);
        LW_PUSH(scale->arena, found, value);
    }
    return (struct lw_tdms_numbers){found.items, found.count};
}

static struct lw_tdms_curve linear(struct lw_tdms_calibration *scale)
{
    double *line = LW_NEW_ARRAY(scale->arena, double, 2);
    line[0] = number(scale, "Y_Intercept");
    line[1] = number(scale, "Slope");
    return (struct lw_tdms_curve){LW_TDMS_POLYNOMIAL, .coefficients = {line, 2}};
}

static struct lw_tdms_curve polynomial(struct lw_tdms_calibration *scale)
{
    return (struct lw_tdms_curve){
        LW_TDMS_POLYNOMIAL, .coefficients = numbers(scale, "Coefficients", 1, MOST_COEFFICIENTS)};
}

static struct lw_tdms_curve table(struct lw_tdms_calibration *scale)
{
    const char *list = "Pre_Scaled_Values";
    struct lw_tdms_numbers inputs = numbers(scale, list, 2, MOST_POINTS);
    struct lw_tdms_numbers outputs = numbers(scale, "Scaled_Values", inputs.count, inputs.count);
    const double *x = inputs.items;
    for (size_t i = 1; i < inputs.count && !scale->problem; i++)
        require(scale, x[0] < x[1] ? x[i - 1] < x[i] : x[i - 1] > x[i], item_of(list, i).text);
    return (struct lw_tdms_curve){LW_TDMS_TABLE, .table = {inputs, outputs.items}};
}

static struct lw_tdms_curve strain(struct lw_tdms_calibration *scale)
{
    double code = number(scale, "Configuration");
    const struct wiring *wiring = wirings;
    while (wiring->code != code && wiring < wirings + LW_COUNT(wirings) - 1)
        wiring++;
    require(scale, wiring->code == code, "Configuration");

    double poisson = wiring->has_cross_gauge ? number(scale, "Poisson_Ratio") : 0;
    struct lw_tdms_bridge bridge = {.slope = wiring->slope / (1 + poisson),
                                    .bend = wiring->bend * (1 - poisson) / (1 + poisson)};
    bridge.at_rest = number(scale, "Initial_Bridge_Voltage");
    bridge.excitation = divisor(scale, "Voltage_Excitation");
    bridge.slope /= divisor(scale, "Gage_Factor");
    bridge.slope *= number(scale, "Bridge_Shunt_Calibration_Gain_Adjustment");
    if (wiring->has_leads) {
        double lead = number(scale, "Lead_Wire_Resistance");
        bridge.slope *= 1 + lead / divisor(scale, "Gage_Resistance");
    }
    return (struct lw_tdms_curve){LW_TDMS_STRAIN, .bridge = bridge};
}

// Four wires leave no lead in the measurement, three leave one, and two both. A divider of two
// wires is left uncorrected, as npTDMS leaves it.
static void finish_thermometer(struct lw_tdms_calibration *scale,
                               struct lw_tdms_thermometer *sensor)
{
    double wires = number(scale, "Resistance_Configuration");
    require(scale, wires == 2 || wires == 3 || wires == 4, "Resistance_Configuration");
    double leads = wires == 2 && sensor->current == 0 ? 0 : 4 - wires;
    sensor->lead_ohms = leads * number(scale, "Lead_Wire_Resistance");
    sensor->a = number(scale, "A");
    sensor->b = number(scale, "B");
    sensor->c = number(scale, "C");
}

static struct lw_tdms_curve rtd(struct lw_tdms_calibration *scale)
{
    struct lw_tdms_thermometer sensor = {.current = divisor(scale, "Current_Excitation")};
    sensor.nominal = divisor(scale, "R0_Nominal_Resistance");
    finish_thermometer(scale, &sensor);
    return (struct lw_tdms_curve){LW_TDMS_RTD, .thermometer = sensor};
}

static struct lw_tdms_curve thermistor(struct lw_tdms_calibration *scale)
{
    double excitation = number(scale, "Excitation_Type");
    require(scale, excitation == CURRENT_EXCITATION || excitation == VOLTAGE_EXCITATION,
            "Excitation_Type");
    struct lw_tdms_thermometer sensor = {.zero_kelvin = number(scale, "Temperature_Offset")};
    if (excitation == CURRENT_EXCITATION) {
        sensor.current = divisor(scale, "Excitation_Value");
    } else {
        sensor.voltage = divisor(scale, "Excitation_Value");
        sensor.reference_ohms = divisor(scale, "R1_Reference_Resistance");
    }
    finish_thermometer(scale, &sensor);
    return (struct lw_tdms_curve){LW_TDMS_THERMISTOR, .thermometer = sensor};
}

static struct lw_tdms_curve thermocouple(struct lw_tdms_calibration *scale)
{
    const struct lw_thermocouple *type = lw_thermocouple_of(number(scale, "Thermocouple_Type"));
    require(scale, type != NULL, "Thermocouple_Type");
    double direction = number(scale, "Scaling_Direction");
    require(scale, direction == 0 || direction == 1, "Scaling_Direction");
    return (struct lw_tdms_curve){direction == 0 ? LW_TDMS_THERMOCOUPLE : LW_TDMS_COLD_JUNCTION,
                                  .thermocouple = type};
}

struct lw_tdms_curve lw_tdms_curve_of(struct lw_tdms_calibration *scale)
{
    static const struct {
        const char *type;
        struct lw_tdms_curve (*make)(struct lw_tdms_calibration *scale);
    } makers[] = {{"Linear", linear},
                  {"Polynomial", polynomial},
                  {"Table", table},
                  {"Strain", strain},
                  {"RTD", rtd},
                  {"Thermistor", thermistor},
                  {"Thermocouple", thermocouple}};
    for (size_t i = 0; i < LW_COUNT(makers); i++)
        if (strcmp(makers[i].type, scale->type) == 0)
            return makers[i].make(scale);
    scale->problem = lw_arena_format(
        scale->arena, "needs a scale of type '%s', which is not supported", scale->type);
    return (struct lw_tdms_curve){0};
}
