#include "io/formats/hdf5/internal.h"

#include <string.h>

#include "base/error.h"
#include "os/thread.h"

// The library's state is global to the process, so its lock is too.
static lw_mutex library_lock = LW_MUTEX_INIT;

// Printing stays off afterwards, or at exit the library would list its leaks from a damaged file.
void lw_hdf5_lock(const char *file_name)
{
    lw_mutex_lock(&library_lock);
    lw_crash_context_set((struct lw_crash_context){file_name ? "libhdf5" : NULL, file_name});
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
}

// Errors left on a thread's stack would keep the library from ending cleanly.
void lw_hdf5_unlock(void)
{
    H5Eclear2(H5E_DEFAULT);
    lw_crash_context_set((struct lw_crash_context){0});
    lw_mutex_unlock(&library_lock);
}

void lw_hdf5_with_arena(struct lw_arena *arena, const char *file_name, void (*body)(void *context),
                        void *context)
{
    lw_hdf5_lock(file_name);
    bool finished = lw_arena_guard(arena, body, context);
    lw_hdf5_unlock();
    if (!finished)
        lw_arena_give_up(arena);
}

static herr_t take_innermost(unsigned depth, const H5E_error2_t *entry, void *reason)
{
    if (depth == 0 && entry->desc)
        lw_phrase_add(reason, "%.*s", (int)strcspn(entry->desc, "\n"), entry->desc);
    return 0;
}

struct lw_phrase lw_hdf5_last_error(void)
{
    struct lw_phrase reason = {""};
    H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, take_innermost, &reason);
    return reason.text[0] ? reason : (struct lw_phrase){"libhdf5 gives no reason"};
}

static herr_t find_filter_failure(unsigned depth, const H5E_error2_t *entry, void *found)
{
    (void)depth;
    *(bool *)found |=
        entry->maj_num == H5E_PLUGIN || (entry->desc && strstr(entry->desc, "required filter"));
    return 0;
}

// New releases raise the versions of the superblock and of an object's messages. The other
// structures keep theirs, so a wrong one there is damage.
struct lw_phrase lw_hdf5_unsupported(void)
{
    struct lw_phrase reason = lw_hdf5_last_error();
    struct lw_phrase lack = {""};
    const char *text = reason.text;
    bool needs_filter = false;
    H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, find_filter_failure, &needs_filter);
    if (needs_filter)
        lw_phrase_add(&lack, "needs a filter that libhdf5 lacks here; " LW_HDF5_FILTER_REMEDY);
    else if (strstr(text, "fail if unknown") ||
             (strstr(text, "version") && (strstr(text, "message") || strstr(text, "superblock") ||
                                          strstr(text, "selection") || strstr(text, "VDS"))))
        lw_phrase_add(&lack,
                      "is in a newer format than libhdf5 %d.%d reads; build Labwire with a newer "
                      "one, or save the data with h5py's libver=('earliest', 'v%d%d')",
                      H5_VERS_MAJOR, H5_VERS_MINOR, H5_VERS_MAJOR, H5_VERS_MINOR);
    return lack;
}

struct lw_hdf5_path lw_hdf5_file_of(hid_t object)
{
    struct lw_hdf5_path path = {""};
    H5Fget_name(object, path.text, sizeof path.text);
    return path;
}

bool lw_hdf5_share_a_file(hid_t a, hid_t b)
{
    return strcmp(lw_hdf5_file_of(a).text, lw_hdf5_file_of(b).text) == 0;
}

// Saves the error stack around the release, so that a failure's reason outlasts the clean-up.
void lw_hdf5_release(const hid_t *id)
{
    if (*id < 0)
        return;
    hid_t errors = H5Eget_num(H5E_DEFAULT) > 0 ? H5Eget_current_stack() : H5I_INVALID_HID;
    H5Idec_ref(*id);
    if (errors >= 0)
        H5Eset_current_stack(errors);
}
