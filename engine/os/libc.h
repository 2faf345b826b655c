// What the project takes from the compiler and the C library beyond C11.
//
// Any file may call the functions below, which `tools/lint includes` reads from here. A port to a
// system that lacks one supplies it in this header. All else comes from this folder's other
// headers.
//
//   asprintf vasprintf fdopen fileno fmemopen open_memstream fputc_unlocked
//   qsort_r reallocarray getopt_long
//   memmem mempcpy memrchr stpcpy strcasecmp strncasecmp strcasestr strchrnul strdup strnlen
//   strverscmp strerror_r strtok_r
//   gmtime_r localtime_r strptime timegm
//   wcwidth
//
// qsort_r and strerror_r are GNU's, and not those of the BSDs. <math.h> must define M_PI and its
// kin.
#pragma once

#include <byteswap.h>  // bswap_16 and the like
#include <endian.h>    // le32toh and the like
#include <strings.h>   // strcasecmp, strncasecmp
#include <sys/param.h> // MIN, MAX, howmany, roundup, PATH_MAX

#define LW_PRINTF(format_index) __attribute__((format(printf, (format_index), (format_index) + 1)))

#define LW_COUNT(array) (sizeof(array) / sizeof((array)[0]))
