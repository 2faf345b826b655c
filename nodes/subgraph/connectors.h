// What a subgraph's Input and Output, its connectors, share with their external forms.
#pragma once

#include "node/type.h"
#include "op/stream.h"

struct lw_connector_config {
    struct lw_connection connection;
    double rate;
};

extern const struct lw_param lw_input_params[], lw_output_params[];
extern const struct lw_port lw_output_ports[];
extern const struct lw_node_type lw_external_input, lw_external_output;
