// Preloaded into the command, this makes libhdf5 and libmatio crash as a damaged file can.
#include <signal.h>

#define CRASHING(function)                                      \
    __attribute__((visibility("default"))) void function(void); \
    void function(void)                                         \
    {                                                           \
        raise(SIGSEGV);                                         \
    }

// NOLINTBEGIN(readability-identifier-naming)
CRASHING(H5Fopen)
CRASHING(Mat_VarReadNextInfo)
// NOLINTEND(readability-identifier-naming)
