// The two sides of a team. Having sent its account of a loop, a follower does as rank 0 says until
// it is dismissed.
#pragma once

#include "mpi/team.h"

enum lw_order {
    LW_HALT,        // end the loop; it may cross the account
    LW_SEND_PARCEL, // the next of the spool
    LW_SEND_TOTAL,  // of the "step", as is the next
    LW_SEND_EXPORT,
    LW_TAKE_EXPORT, // its "bytes" follow
    LW_DISMISS,     // with the "results" of the loop's steps, if another loop follows
};

// Called now and then while the loop runs.
void lw_leader_listen(struct lw_team *team);
void lw_follower_listen(struct lw_team *team);

// For struct lw_loop_hook.
void lw_leader_gather(void *context, const struct lw_step *loop);
void lw_leader_dismiss(void *context, const struct lw_step *loop);
void lw_follower_serve(void *context, const struct lw_step *loop);

// Ends this rank's loop as a stop request would, and leaves the rest of the run alone.
void lw_team_halt(struct lw_team *team);

// How many iterations of the loop are this rank's.
int64_t lw_team_share(const struct lw_team *team, const struct lw_step *loop);

// Notes which rank a message with an error came from.
void lw_team_blame(struct lw_team *team, const json_t *message);
