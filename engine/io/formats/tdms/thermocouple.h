// The ITS-90 reference functions, between °C and µV against a junction at 0 °C.
#pragma once

struct lw_thermocouple;

// By DAQmx's code for the type. NULL if it has none such.
const struct lw_thermocouple *lw_thermocouple_of(double code);

// Both give NaN outside the type's range.
double lw_thermocouple_microvolts(const struct lw_thermocouple *type, double celsius);
double lw_thermocouple_celsius(const struct lw_thermocouple *type, double microvolts);
