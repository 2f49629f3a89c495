#include "cli/fleet.h"

#include <errno.h>
#include <limits.h>
#if defined(__FreeBSD__)
#include <sys/auxv.h>
#endif

#define SERVER(name) offsetof(struct cli_server_settings, name)
#define PUSH(name) offsetof(struct cli_push_settings, name)
#define PULL(name) offsetof(struct cli_pull_settings, name)

#define SERVER_DEFAULTS .server = { .database = "cairn", .timeout = 300 }
#define CREDENTIALS "Credentials come from CLICKHOUSE_USER and CLICKHOUSE_PASSWORD, or else from ~/.netrc."

static const struct cli_option server_options[] = {
	{ "url", 0, CLI_TEXT, SERVER(url), "URL", "ClickHouse's HTTP interface, such as https://HOST:8443 (required)" },
	{ "database", 0, CLI_TEXT, SERVER(database), "NAME", "where the tables are (default: cairn)" },
	{ "netrc-file", 0, CLI_TEXT, SERVER(netrc_file), "FILE", "read credentials from FILE instead of ~/.netrc" },
	{ "cacert", 0, CLI_TEXT, SERVER(cacert), "FILE", "trust the certificate authorities in this PEM file" },
	{ "timeout", 0, CLI_REAL, SERVER(timeout), "SECS", "give up on a request after this long (default: 300)" },
	{ NULL },
};

static const char *const details[] = { [CAIRN_DETAIL_FUNCTION] = "function", [CAIRN_DETAIL_ADDRESS] = "address", NULL };

static const struct cli_option push_options[] = {
	{ "init", 0, CLI_FLAG, PUSH(init), NULL, "first create the database and tables, where they are missing" },
	{ "label", 'l', CLI_TEXTS, PUSH(labels), "KEY=VALUE", "store this label with the samples; may be repeated" },
	{ "host", 0, CLI_TEXT, PUSH(host), "NAME", "where they were recorded (default: as the file says, else here)" },
	{ "window", 0, CLI_COUNT, PUSH(window), "SECS", "sum the samples of each such period (default: 60)" },
	{ "detail", 0, CLI_CHOICE, PUSH(detail), "LEVEL",
	  "what frames keep (default: function); lines and annotate need address", details },
	{ "remove", 0, CLI_FLAG, PUSH(remove), NULL, "delete each file once the server has it" },
	{ "quiet", 'q', CLI_FLAG, PUSH(quiet), NULL, "print only warnings and errors" },
	{ NULL },
};

static const struct cli_option pull_options[] = {
	{ "output", 'o', CLI_TEXT, PULL(output), "FILE", "write to FILE instead of standard output" },
	{ "label", 'l', CLI_TEXTS, PULL(labels), "KEY=VALUE",
	  "only samples with this label; a repeated KEY means any of its values" },
	{ "host", 0, CLI_TEXTS, PULL(hosts), "NAME", "only samples of this host; may be repeated" },
	{ "since", 0, CLI_TEXT, PULL(since), "TIME",
	  "from 2026-03-10, '2026-03-10 14:00', 2026-03-10T14:00:00Z, yesterday, or 90m, 6h or 7d ago" },
	{ "until", 0, CLI_TEXT, PULL(until), "TIME", "up to, but not including, TIME" },
	{ "quiet", 'q', CLI_FLAG, PULL(quiet), NULL, "print only warnings and errors" },
	{ NULL },
};

static bool find_own_folder(char path[PATH_MAX])
{
#if defined(__FreeBSD__)
	bool found = elf_aux_info(AT_EXECPATH, path, PATH_MAX) == 0;
#else
	bool found = realpath("/proc/self/exe", path);
#endif
	if (found)
		path[cairn_base_name(path) - path] = '\0';
	return found;
}

/* Beside this program as in a build tree, else where installing puts it, even if the whole prefix has been moved. */
static struct cairn_error *start_fleet(struct cli_call *call)
{
	char folder[PATH_MAX];
	if (!find_own_folder(folder))
		return cairn_error_errno(CAIRN_ERROR_SYSTEM, "cannot tell where cairn is installed");
	CAIRN_SCOPED(cairn_text) path = { 0 };
	CAIRN_AUTO_VEC cairn_texts arguments = { 0 };
	CAIRN_TRY(cairn_vec_push(&arguments, CLI_FLEET_PROGRAM));
	CAIRN_TRY(cairn_vec_append(&arguments, call->argv, call->argc));
	CAIRN_TRY(cairn_vec_push(&arguments, NULL));

	static const char *const places[] = { "", CAIRN_BIN_TO_LIBEXEC "/" };
	for (size_t i = 0; i < CAIRN_COUNT(places); i++) {
		cairn_text_truncate(&path, 0);
		cairn_text_printf(&path, "%s%s" CLI_FLEET_PROGRAM, folder, places[i]);
		CAIRN_TRY(cairn_text_error(&path));
		execv(cairn_text_get(&path), (char *const *)arguments.items);
		if (errno != ENOENT)
			return cairn_error_errno(CAIRN_ERROR_UNAVAILABLE, "cannot start %s", cairn_text_get(&path));
	}
	return cairn_error_new(CAIRN_ERROR_UNAVAILABLE,
			       "%s needs " CLI_FLEET_PROGRAM ", which is in neither %s nor %s" CAIRN_BIN_TO_LIBEXEC
			       ": install it",
			       call->argv[0], folder, folder);
}

const struct cli_command cli_push = {
	.name = "push",
	.operands = "[FILE|DIR...]",
	.summary = "store profiles in ClickHouse",
	.description = "Stores stacks, summed per time window, with their host, event and labels. A DIR stands for the "
		       ".cairn files in it. A file counts once however often it is pushed, so it is always safe to try "
		       "again. " CREDENTIALS,
	.examples = {
		{ "cairn push --url https://db.example.com:8443 --init", "create the tables" },
		{ "cairn push --url https://db.example.com:8443 --label service=web --remove profiles",
		  "move the files of `cairn record --rotate 60 -o profiles` to the server" },
	},
	.groups = {
		{ "Options", push_options },
		{ "The server", server_options, PUSH(server) },
		{ "Where files are", cli_search_options, PUSH(view) },
	},
	.settings_size = sizeof(struct cli_push_settings),
	.defaults = &(const struct cli_push_settings){ SERVER_DEFAULTS, .window = 60 },
	.run = start_fleet,
};

const struct cli_command cli_pull = {
	.name = "pull",
	.summary = "sum profiles in ClickHouse into one file",
	.description = "Writes a .cairn file, which every view and diff can read. Times without a zone are local. " CREDENTIALS,
	.examples = {
		{ "cairn pull --url https://db.example.com:8443 --label service=web --since 1h -o web.cairn",
		  "the last hour of one service, on all hosts" },
		{ "cairn pull --url https://db.example.com:8443 --since yesterday --until today | cairn report -",
		  "what the whole fleet did yesterday" },
	},
	.groups = { { "Options", pull_options }, { "The server", server_options, PULL(server) } },
	.settings_size = sizeof(struct cli_pull_settings),
	.defaults = &(const struct cli_pull_settings){ SERVER_DEFAULTS },
	.run = start_fleet,
};
