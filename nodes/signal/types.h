#pragma once

#define LW_SIGNAL_TYPES(X) X(formula) X(window) X(magnitude) X(spectrum) X(constant) X(simulate)
