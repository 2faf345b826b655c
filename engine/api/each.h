// The runs of --each: their files, and the reports of those that have ended.
#pragma once

#include <jansson.h>

#include "api/instance.h"

struct lw_each_file {
    const char *path;
    const char *setting; // NAME=path
    bool has_ended;
};

struct lw_each {
    struct lw_front front;       // has the problems of the batch as a whole
    struct lw_listings listings; // which the front's options point to
    LW_LIST(struct lw_each_file) files;
    size_t current, stride; // this process has every so many files, and is at this one
    size_t ended, failed, stopped, warned; // none is counted in two of the last three
    size_t refused_alike; // files, if they all have one fault, which only the first is run to tell
    size_t reach;         // no file from this one on has ended
    json_t *reports; // of those that have ended, in the order of the files; NULL if memory ran out
};

// Finds the files, and refuses them all if an output of one run is any file of another. It tells
// the listener, and leaves no file unless it gives LABWIRE_OK. Close it whatever happens.
enum labwire_status lw_each_open(struct lw_each *each, const struct lw_options *options,
                                 const struct lw_cancel *stop);

// Enters the outcome of a file. Takes over `report`, which may be NULL.
void lw_each_enter(struct lw_each *each, size_t file, enum labwire_status status, json_t *report);

void lw_each_tell_summary(const struct lw_each *each);

// Takes a zeroed one.
void lw_each_close(struct lw_each *each);
