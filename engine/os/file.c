#include "os/file.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "os/path.h"
#include "os/thread.h"

static enum lw_file_kind kind_of(mode_t mode)
{
    return S_ISREG(mode)    ? LW_FILE_REGULAR
           : S_ISDIR(mode)  ? LW_FILE_FOLDER
           : S_ISFIFO(mode) ? LW_FILE_PIPE
           : S_ISBLK(mode)  ? LW_FILE_DISK
           : S_ISCHR(mode)  ? LW_FILE_DEVICE
                            : LW_FILE_OTHER;
}

static bool describe(const struct stat *from, struct lw_stat *status)
{
    *status = (struct lw_stat){.kind = kind_of(from->st_mode),
                               .size = from->st_size,
                               .modified = from->st_mtime,
                               .volume = from->st_dev,
                               .index = from->st_ino,
                               .is_deleted = from->st_nlink == 0,
                               .owner = from->st_uid,
                               .permissions = from->st_mode & ALLPERMS};
    return true;
}

bool lw_fd_stat(int descriptor, struct lw_stat *status)
{
    struct stat native;
    return fstat(descriptor, &native) == 0 && describe(&native, status);
}

bool lw_path_stat(const char *path, struct lw_stat *status)
{
    struct stat native;
    return stat(path, &native) == 0 && describe(&native, status);
}

bool lw_link_stat(const char *path, struct lw_stat *status)
{
    struct stat native;
    return lstat(path, &native) == 0 && describe(&native, status);
}

int lw_fd_open(const char *path, enum lw_open_mode mode)
{
    static const int flags[] = {[LW_OPEN_READ] = O_RDONLY | O_NONBLOCK,
                                [LW_OPEN_SEND] = O_WRONLY | O_NONBLOCK,
                                [LW_OPEN_UPDATE] = O_RDWR,
                                [LW_OPEN_NEW] = O_RDWR | O_CREAT | O_EXCL,
                                [LW_OPEN_OVERWRITE] = O_WRONLY | O_CREAT};
    return open(path, flags[mode] | O_CLOEXEC | O_NOCTTY, DEFFILEMODE);
}

// A pipe is opened anew, since making the inherited one non-blocking would affect its other users.
int lw_fd_open_standard_output(void)
{
    struct lw_stat status;
    bool is_pipe = lw_fd_stat(LW_STDOUT, &status) && status.kind == LW_FILE_PIPE;
    int descriptor = is_pipe ? lw_fd_open(lw_fd_path(LW_STDOUT).text, LW_OPEN_SEND) : -1;
    return descriptor >= 0 ? descriptor : lw_fd_duplicate(LW_STDOUT);
}

int lw_fd_open_unique(char *path)
{
    return mkostemp(path, O_CLOEXEC);
}

int lw_fd_open_temporary(char path[static PATH_MAX])
{
    snprintf(path, PATH_MAX, "%s/labwire-XXXXXX", lw_temporary_folder());
    int descriptor = lw_fd_open_unique(path);
    if (descriptor >= 0)
        unlink(path);
    return descriptor;
}

// A nameless file can be given a name only through /proc, which may not be mounted.
int lw_fd_open_nameless(const char *folder)
{
    int descriptor = open(folder, O_RDWR | O_TMPFILE | O_CLOEXEC, DEFFILEMODE);
    if (descriptor < 0 || lw_path_exists(lw_fd_path(descriptor).text))
        return descriptor;
    close(descriptor);
    return -1;
}

bool lw_fd_link(int descriptor, const char *path)
{
    return linkat(AT_FDCWD, lw_fd_path(descriptor).text, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0;
}

int lw_fd_duplicate(int descriptor)
{
    return fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
}

bool lw_fd_close(int descriptor)
{
    return close(descriptor) == 0;
}

struct lw_fd_path lw_fd_path(int descriptor)
{
    struct lw_fd_path path;
    snprintf(path.text, sizeof path.text, "/proc/self/fd/%d", descriptor);
    return path;
}

FILE *lw_fopen(const char *path, const char *mode)
{
    char not_inherited[sizeof "w+bxe"];
    snprintf(not_inherited, sizeof not_inherited, "%se", mode);
    return fopen(path, not_inherited);
}

int64_t lw_fd_read(int descriptor, size_t bytes, void *into)
{
    return read(descriptor, into, bytes);
}

int64_t lw_fd_read_at(int descriptor, int64_t position, size_t bytes, void *into)
{
    return pread(descriptor, into, bytes, position);
}

int64_t lw_path_read(const char *path, size_t bytes, void *into)
{
    int descriptor = lw_fd_open(path, LW_OPEN_READ);
    if (descriptor < 0)
        return -1;
    int64_t got = read(descriptor, into, bytes);
    int cause = errno;
    close(descriptor);
    errno = cause;
    return got;
}

// Signal handlers belong to the host program, so SIGPIPE and SIGXFSZ are blocked and then
// discarded.
size_t lw_fd_write(int descriptor, const int64_t *position, size_t bytes, const void *from,
                   bool (*await_room)(const void *context), const void *context)
{
    sigset_t fatal;
    sigset_t before;
    sigemptyset(&fatal);
    sigaddset(&fatal, SIGPIPE);
    sigaddset(&fatal, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &fatal, &before);
    size_t done = 0;
    int failure = 0;
    while (done < bytes && !failure) {
        const char *rest = (const char *)from + done;
        ssize_t put = position ? pwrite(descriptor, rest, bytes - done, *position + (int64_t)done)
                               : write(descriptor, rest, bytes - done);
        if (put >= 0)
            done += (size_t)put;
        else if (errno != EAGAIN && errno != EINTR)
            failure = errno;
        else if (!await_room || !await_room(context))
            failure = ECANCELED;
    }
    if (failure == EPIPE || failure == EFBIG)
        sigtimedwait(&fatal, NULL, &(struct timespec){0});
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (failure)
        errno = failure;
    return done;
}

int64_t lw_fd_position(int descriptor)
{
    return lseek(descriptor, 0, SEEK_CUR);
}

int64_t lw_fd_seek_end(int descriptor)
{
    return lseek(descriptor, 0, SEEK_END);
}

bool lw_fd_truncate(int descriptor, int64_t size)
{
    return ftruncate(descriptor, size) == 0;
}

bool lw_fd_sync(int descriptor)
{
    return fsync(descriptor) == 0;
}

int lw_wakeup_open(void)
{
    return eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
}

void lw_wakeup_raise(int wakeup)
{
    eventfd_write(wakeup, 1);
}

enum lw_wait_result lw_fd_wait(int descriptor, enum lw_fd_event event, int wakeup, double seconds)
{
    struct pollfd watched[] = {
        {.fd = descriptor, .events = event == LW_READABLE ? POLLIN : POLLOUT},
        {.fd = wakeup, .events = POLLIN}};
    struct timespec timeout = lw_timespec(seconds);
    int ready = ppoll(watched, LW_COUNT(watched), isinf(seconds) ? NULL : &timeout, NULL);
    return ready > 0 ? LW_WAIT_READY : ready == 0 ? LW_WAIT_TIMED_OUT : LW_WAIT_FAILED;
}

bool lw_fd_try_lock(int descriptor, enum lw_file_lock lock)
{
    return flock(descriptor, (lock == LW_LOCK_SHARED ? LOCK_SH : LOCK_EX) | LOCK_NB) == 0 ||
           errno != EWOULDBLOCK;
}

void lw_fd_copy_permissions(int descriptor, const struct lw_stat *from)
{
    fchmod(descriptor, from->permissions & ACCESSPERMS);
}

void lw_fd_touch(int descriptor)
{
    futimens(descriptor, NULL);
}

int64_t lw_fd_get_attribute(int descriptor, const char *name, size_t bytes, void *into)
{
    return fgetxattr(descriptor, name, into, bytes);
}

void lw_fd_set_attribute(int descriptor, const char *name, size_t bytes, const void *from)
{
    fsetxattr(descriptor, name, from, bytes, 0);
}

void lw_fd_remove_attribute(int descriptor, const char *name)
{
    fremovexattr(descriptor, name);
}

void lw_path_remove_attribute(const char *path, const char *name)
{
    removexattr(path, name);
}
