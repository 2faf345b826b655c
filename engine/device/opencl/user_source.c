#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "device/opencl/kernels.h"

static const char *with_place(struct lw_arena *arena, const struct lw_user_source *user)
{
    struct lw_strbuf text = {.arena = arena};
    lw_strbuf_format(&text, "#line %d \"", user->first_line);
    for (const char *at = user->file; *at; at++)
        lw_strbuf_format(&text, strchr("\"\\\n\r?", *at) ? "\\%03o" : "%c", *at);
    lw_strbuf_format(&text, "\"\n%s\n", user->text);
    return lw_strbuf_text(&text);
}

// Warnings would crowd the errors out of the message. Options are split at blanks and have no
// portable quoting, so a folder with any is not searched for headers.
static const char *options_for(struct lw_arena *arena, const char *file)
{
    static const char always[] = "-w -cl-kernel-arg-info";
    const char *slash = strrchr(file, '/');
    const char *folder = slash ? lw_arena_string(arena, file, (size_t)(slash - file) + 1) : ".";
    return strpbrk(folder, " \t\r\n\"'\\") ? always
                                           : lw_arena_format(arena, "%s -I %s", always, folder);
}

// NVIDIA's compiler ignores #line: it has its own name for the text, in which the user's first
// line is the second.
static void correct_places(struct lw_arena *arena, const struct lw_user_source *user,
                           struct lw_error *error)
{
    static const char name[] = "<kernel>:";
    struct lw_strbuf text = {.arena = arena};
    char *rest = error->message;
    for (char *place; (place = strstr(rest, name));) {
        lw_strbuf_format(&text, "%.*s%s:", (int)(place - rest), rest, user->file);
        lw_strbuf_format(&text, "%ld",
                         strtol(place + strlen(name), &rest, 10) - 2 + user->first_line);
    }
    lw_strbuf_format(&text, "%s", rest);
    lw_error_set(error, error->code, "%s", lw_strbuf_text(&text));
}

cl_program opencl_build_users(struct opencl_device *device, struct lw_arena *arena,
                              const struct lw_user_source *user, struct lw_error *error)
{
    const struct lw_user_source placed = {user->text, user->file ? user->file : "kernel.cl",
                                          user->first_line > 0 ? user->first_line : 1};
    const struct opencl_source source = {with_place(arena, &placed),
                                         options_for(arena, placed.file), .is_users = true};
    cl_program program = opencl_program_load(device, &source, error);
    if (!program)
        correct_places(arena, &placed, error);
    return program;
}
