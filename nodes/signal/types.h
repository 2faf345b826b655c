#pragma once

#define LW_SIGNAL_TYPES(X)
