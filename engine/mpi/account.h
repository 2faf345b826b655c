// A rank's ledger for one outermost loop, as a message, and its entry into rank 0's.
#pragma once

#include "mpi/ranks.h"
#include "run/executor.h"

// Whether the loop did all these iterations, and nothing in them ended it.
bool lw_share_is_whole(const struct lw_ledger *ledger, const struct lw_step *loop, int64_t share);

// Of a loop that has ended, or was skipped. Never NULL.
json_t *lw_account_of(const struct lw_ranks *ranks, const struct lw_executor *executor,
                      const struct lw_step *loop, int64_t share);

// The errors of the ledger's releases, as a list for lw_adopt_errors.
json_t *lw_release_errors(const struct lw_ledger *ledger);

bool lw_account_is_whole(const json_t *account);
bool lw_account_has_failed(const json_t *account);

// Of one of the loop's steps: "present", "truth", and for a total the runs "folded" into it.
const json_t *lw_account_entry(const json_t *account, const struct lw_step *loop,
                               const struct lw_step *step);

// Adds the counts and the warnings.
void lw_account_enter(struct lw_ledger *ledger, const struct lw_step *loop, const json_t *account);

// Raises each error of a message's "errors" as it was worded. One from before the loop, which may
// be NULL, is the loop's.
void lw_adopt_errors(struct lw_ledger *ledger, const struct lw_step *loop, const json_t *message);
