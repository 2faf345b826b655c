#pragma once

#define LW_DATA_TYPES(X) X(read) X(write) X(print)
