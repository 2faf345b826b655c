#pragma once

#define LW_ARRAY_TYPES(X) \
    X(convert)            \
    X(frame)              \
    X(shift) X(slice) X(pad) X(concat) X(reshape) X(transpose) X(resample) X(reduce) X(label)
