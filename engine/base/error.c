#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static int code_of_errno(int number)
{
    switch (number) {
    case ENOMEM:
        return LW_CODE_OUT_OF_MEMORY;
    case ENOENT:
    case ENOTDIR:
        return LW_CODE_FILE_NOT_FOUND;
    case EACCES:
    case EPERM:
    case EROFS:
        return LW_CODE_PERMISSION;
    case ENOSPC:
    case EDQUOT:
    case EFBIG:
        return LW_CODE_DISK_FULL;
    default:
        return LW_CODE_FILE_IO;
    }
}

static void set(struct lw_error *error, int code, const char *format, va_list arguments)
{
    error->code = code;
    error->device_lost = false;
    vsnprintf(error->message, sizeof error->message, format, arguments);
}

void lw_error_set(struct lw_error *error, int code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    set(error, code, format, arguments);
    va_end(arguments);
}

void lw_error_set_errno(struct lw_error *error, int number, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    set(error, code_of_errno(number), format, arguments);
    va_end(arguments);

    char reason[128];
    size_t used = strlen(error->message);
    snprintf(error->message + used, sizeof error->message - used, ": %s",
             strerror_r(number, reason, sizeof reason));
}

bool lw_error_take(struct lw_error *pending, struct lw_error *error)
{
    if (!pending->code)
        return false;
    *error = *pending;
    pending->code = 0;
    return true;
}
