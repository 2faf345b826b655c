#include "api/trial.h"

#include <inttypes.h>
#include <stdlib.h>

#include "api/spare_memory.h"
#include "api/summary.h"
#include "run/run.h"

// Gives the devices that live on the host equal parts of what is left there. False if nothing is.
static bool share_out_host(const struct lw_trials *trials)
{
    struct lw_machine *machine = &trials->execution.run->executor.machine;
    size_t taken = lw_host_share(machine);
    size_t guests = 0;
    LW_EACH (device, machine->devices)
        guests += lw_lives_on_host(machine->plan, *device);
    if (taken >= trials->spare_memory - guests)
        return false;
    machine->host_limit = guests ? (trials->spare_memory - taken) / guests : 0;
    return true;
}

static enum lw_verdict judge(const struct lw_ledger *ledger)
{
    for (size_t i = 0; i < ledger->error_count; i++)
        if (ledger->errors[i]->code != LW_CODE_OUT_OF_MEMORY)
            return LW_BROKEN;
    return ledger->device_lost ? LW_BROKEN : ledger->error_count ? LW_TOO_LARGE : LW_FITS;
}

enum lw_verdict lw_trial_make(struct lw_trials *trials, enum lw_trial trial, int64_t value)
{
    struct lw_execution *execution = &trials->execution;
    lw_trials_close(trials);
    if (asprintf(&trials->setting, "%s=%" PRId64, trials->control, value) < 0) {
        trials->setting = NULL;
        return LW_BROKEN;
    }
    lw_execution_rehearse(execution, &trials->options, trials->setting, trials->means);
    if (!execution->run)
        return execution->start_status == LABWIRE_REFUSED ? LW_INVALID : LW_BROKEN;
    execution->run->executor.machine.keeps_margin = true;
    trials->host_is_short = !share_out_host(trials);
    if (trials->host_is_short)
        return LW_TOO_LARGE;
    if (trial == LW_TRY_EQUIPPING)
        lw_rehearsal_equip(execution->run);
    for (bool more = true; more;)
        more = lw_execution_step(execution);
    return judge(&execution->run->executor.ledger);
}

enum labwire_status lw_trial_tell(struct lw_trials *trials, const struct lw_options *options)
{
    struct lw_execution *execution = &trials->execution;
    execution->front.options = *options;
    if (trials->host_is_short)
        lw_tell(options, LABWIRE_ERROR, "error %d: the host has only %s of memory to spare",
                LW_CODE_OUT_OF_MEMORY, lw_bytes_phrase(trials->spare_memory).text);
    else if (execution->run)
        lw_tell_errors(execution);
    else if (lw_front_tell(&execution->front, false) == LABWIRE_OK)
        lw_tell(options, LABWIRE_ERROR, "error: the host is out of memory");
    enum labwire_status status = lw_execution_status(execution);
    return status == LABWIRE_OK ? LABWIRE_FAILED : status;
}

bool lw_trial_reset(const struct lw_trials *trials, struct lw_error *error)
{
    if (!trials->execution.run)
        return true;
    const struct lw_machine *machine = &trials->execution.run->executor.machine;
    LW_EACH (device, machine->devices) {
        const struct lw_binding *binding = machine->plan->bindings[(*device)->index];
        const struct lw_device_choice *choice = &binding->choice;
        if (binding->found && choice->backend->reset &&
            !choice->backend->reset(choice->index, error))
            return false;
    }
    return true;
}

void lw_trials_close(struct lw_trials *trials)
{
    lw_execution_close(&trials->execution);
    free(trials->setting);
    trials->setting = NULL;
    trials->host_is_short = false;
}
