#pragma once

#define LW_ARRAY_TYPES(X) X(convert)
