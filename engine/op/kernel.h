// The op that runs the user's own source.
#pragma once

// Its inputs are dense from the start of their memory, and it is never in place.
struct lw_user_kernel;
