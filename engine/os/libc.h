// What every system's C library has beyond C11, though under headers and names of its own.
#pragma once

#include <byteswap.h>  // bswap_16 and the like
#include <endian.h>    // le32toh and the like
#include <strings.h>   // strcasecmp, strncasecmp
#include <sys/param.h> // MIN, MAX, PATH_MAX
