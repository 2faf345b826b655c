// Makes the engine's calls to the system fail. The linker sends them here (see meson.build), so
// those of other libraries and of the back ends are left alone.
#pragma once

#include <stdbool.h>

enum mishap {
    MISHAP_NONE,
    MISHAP_NO_MEMORY,    // one allocation, or the start of one thread
    MISHAP_MEMORY_GONE,  // and all after it
    MISHAP_FILE_ERROR,   // one write, truncation, sync, link or rename
    MISHAP_DISK_FULL,    // part way through a write that lengthens a file, and in all such after it
    MISHAP_READ_ERROR,   // a read, and all after it
    MISHAP_SHORT_WRITES, // no failure: from then on, each write is interrupted or takes only half
};

// Arranges it for the `call`-th of the calls that it can befall, counting from 1.
void mishap_arrange(enum mishap mishap, int call);

// Ends the arrangement, and tells whether that call was made.
bool mishap_end(void);

// From now on, and in this process's children, an allocation fails only once for each call stack
// until mishap_note_running. A mishap that would repeat one passes on to the next allocation, and
// mishap_calls_spared says how many it has passed.
void mishap_spare_repeats(void);
void mishap_note_running(void);
int mishap_calls_spared(void);

// As on NFS and FAT: no file can be made without a name, and no rename takes flags.
void mishap_use_plain_file_system(bool plain);

// A letter for each call since the arrangement: Write, Link, Sync of a file, Rename, sync of a
// Folder.
const char *mishap_file_calls(void);
