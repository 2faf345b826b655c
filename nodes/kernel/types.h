#pragma once

#define LW_KERNEL_TYPES(X) X(kernel)
