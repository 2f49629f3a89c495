/* The command lines of push and pull. `cairn` checks them and starts cairn-fleet, which parses the same tables. */
#pragma once

#include "cli/view.h"

#define CLI_FLEET_PROGRAM "cairn-fleet"

struct cli_server_settings {
	const char *url, *database, *netrc_file, *cacert;
	double timeout; // seconds
};

struct cli_push_settings {
	struct cli_server_settings server;
	struct cli_view_settings view; // only where files are
	cairn_texts labels; // "KEY=VALUE"
	const char *host;
	uint64_t window; // seconds
	enum cairn_detail detail;
	bool init, remove, quiet;
};

struct cli_pull_settings {
	struct cli_server_settings server;
	cairn_texts labels, hosts;
	const char *since, *until, *output;
	bool quiet;
};

extern const struct cli_command cli_push, cli_pull;
