/* `cairn pull`. One query chooses the rows and all later ones name them, so pushes that arrive meanwhile change
 * nothing. */
#include <inttypes.h>
#include <time.h>

#include "cli/terminal.h"
#include "fleet/commands.h"
#include "fleet/decode.h"
#include "fleet/labels.h"
#include "fleet/overview.h"
#include "fleet/rowbinary.h"
#include "fleet/schema.h"
#include "fleet/when.h"
#include "formats/native/writer.h"

struct pulling {
	const struct cli_pull_settings *settings;
	fleet_labels labels;
	int64_t since, until;
	struct fleet_server *server;
	struct cairn_output output;

	cairn_words row_ids;
	uint64_t files;
	struct fleet_overview overview;
	struct cairn_profile *profile;
};

static void pulling_clear(struct pulling *pulling)
{
	cairn_vec_clear(&pulling->labels);
	fleet_server_free(pulling->server);
	cairn_output_clear(&pulling->output);
	cairn_vec_clear(&pulling->row_ids);
	fleet_overview_clear(&pulling->overview);
	cairn_profile_free(pulling->profile);
}

/* True of all rows of a push or of none, and what the table's index can use. */
static void match_pushes_in_time(struct cairn_text *sql, const struct pulling *pulling)
{
	cairn_text_printf(sql, "last_time >= toDateTime(%" PRId64 ") AND first_time < toDateTime(%" PRId64 ")",
			  pulling->since, pulling->until);
}

static void match_hosts(struct cairn_text *sql, const cairn_texts *hosts)
{
	CAIRN_VEC_EACH(host, hosts) {
		cairn_text_printf(sql, "%s", host == hosts->items ? " AND host IN (" : ", ");
		fleet_quote(sql, FLEET_LITERAL, fleet_span(*host));
	}
	if (hosts->count)
		cairn_text_printf(sql, ")");
}

/* From the inside out: one copy of each row, the pushes that have all their rows, and one push of each recording. */
static struct cairn_error *choose_rows(struct pulling *pulling)
{
	CAIRN_SCOPED(cairn_text) sql = { 0 }, reply = { 0 };
	cairn_text_printf(&sql,
			  "SELECT argMin(ids, push) FROM ("
			  "SELECT source, push, groupArrayIf(id, time >= toDateTime(%" PRId64
			  ") AND time < toDateTime(%" PRId64 ")) AS ids FROM ("
			  "SELECT source, push, part, parts, time, min(row_id) AS id FROM sums WHERE ",
			  pulling->since, pulling->until);
	match_pushes_in_time(&sql, pulling);
	match_hosts(&sql, &pulling->settings->hosts);
	fleet_match_labels(&sql, &pulling->labels);
	cairn_text_printf(&sql, " GROUP BY source, push, part, parts, time"
				") GROUP BY source, push HAVING count() = max(parts)"
				") GROUP BY source FORMAT RowBinary");
	CAIRN_TRY(cairn_text_error(&sql));
	CAIRN_TRY(fleet_send(pulling->server, &(struct fleet_request){ cairn_text_get(&sql) }, &reply));
	for (struct cairn_cursor files = fleet_rows(&reply); cairn_cursor_left(&files);) {
		uint64_t count;
		struct cairn_cursor ids = fleet_take_numbers(&files, 8, &count);
		if (files.overrun)
			return fleet_bad_reply("pushes");
		pulling->files += count > 0;
		while (count--)
			CAIRN_TRY(cairn_vec_push(&pulling->row_ids, cairn_cursor_u64(&ids)));
	}
	return NULL;
}

static struct cairn_error *nothing_matches(const struct pulling *pulling)
{
	const struct cli_pull_settings *settings = pulling->settings;
	CAIRN_SCOPED(cairn_text) wanted = { 0 };
	CAIRN_VEC_EACH(label, &settings->labels)
		cairn_text_printf(&wanted, " %s %s", label == settings->labels.items ? "with" : "and", *label);
	CAIRN_VEC_EACH(host, &settings->hosts)
		cairn_text_printf(&wanted, " %s %s", host == settings->hosts.items ? "of host" : "or", *host);
	if (settings->since)
		cairn_text_printf(&wanted, " since %s", fleet_format_time(pulling->since).text);
	if (settings->until)
		cairn_text_printf(&wanted, " until %s", fleet_format_time(pulling->until).text);
	return cairn_error_new(CAIRN_ERROR_NO_INPUT, "database '%s' has no profiles%s", settings->server.database,
			       cairn_text_get(&wanted));
}

static bool sums_are_whole(const struct pulling *pulling, struct cairn_cursor sums)
{
	uint64_t count = 0, weight = 0;
	while (cairn_cursor_left(&sums) && !sums.overrun) {
		cairn_cursor_take(&sums, 2 * sizeof(uint64_t));
		count += cairn_cursor_u64(&sums);
		weight += cairn_cursor_u64(&sums);
	}
	const struct fleet_overview *overview = &pulling->overview;
	return overview->rows == pulling->row_ids.count && overview->count == count && overview->weight == weight;
}

static struct cairn_error *fetch_profile(struct pulling *pulling)
{
	CAIRN_SCOPED(cairn_text) rows = { 0 }, sql = { 0 }, reply = { 0 };
	cairn_text_printf(&rows, "PREWHERE row_id IN wanted AND ");
	match_pushes_in_time(&rows, pulling);
	cairn_text_printf(&sql,
			  "SELECT stack, context, sum(samples), sum(weight) FROM sums ARRAY JOIN stacks AS stack, "
			  "contexts AS context, counts AS samples, weights AS weight %s GROUP BY stack, context "
			  "FORMAT RowBinary",
			  cairn_text_get(&rows));
	if (rows.failed || sql.failed)
		return cairn_error_no_memory();
	CAIRN_TRY(cairn_profile_new(&pulling->profile));
	CAIRN_TRY(fleet_overview_fetch(&pulling->overview, pulling->server, cairn_text_get(&rows), &pulling->row_ids,
				       pulling->profile));
	CAIRN_TRY(fleet_send(pulling->server, &(struct fleet_request){ cairn_text_get(&sql), .ids = &pulling->row_ids },
			     &reply));
	if (!sums_are_whole(pulling, fleet_rows(&reply)))
		return cairn_error_new(CAIRN_ERROR_UNAVAILABLE,
				       "the server's sums do not add up to its totals, as when a replica lags or rows "
				       "are being deleted: try again");
	return fleet_decode(pulling->server, fleet_rows(&reply), pulling->profile);
}

static struct cairn_error *prepare(struct pulling *pulling)
{
	const struct cli_pull_settings *settings = pulling->settings;
	int64_t now = time(NULL);
	if (settings->since)
		CAIRN_TRY(fleet_parse_time("--since", settings->since, now, &pulling->since));
	if (settings->until)
		CAIRN_TRY(fleet_parse_time("--until", settings->until, now, &pulling->until));
	if (settings->since && settings->until && pulling->since >= pulling->until)
		return cairn_error_new(CAIRN_ERROR_USAGE, "--since (%s) must be before --until (%s)",
				       fleet_format_time(pulling->since).text, fleet_format_time(pulling->until).text);
	CAIRN_TRY(fleet_parse_labels(&settings->labels, true, &pulling->labels));
	CAIRN_TRY(fleet_server_new(&settings->server, &pulling->server));
	if ((!settings->output || strcmp(settings->output, "-") == 0) && isatty(STDOUT_FILENO))
		return cairn_error_new(CAIRN_ERROR_USAGE, "pull writes a binary file: name one with -o");
	return fleet_check_schema(pulling->server);
}

static struct cairn_error *write_profile(struct pulling *pulling)
{
	CAIRN_TRY(cairn_output_open(&pulling->output, pulling->settings->output));
	CAIRN_TRY(cairn_error_wrap(cairn_native_write(pulling->profile, pulling->output.file), "%s",
				   pulling->output.path ? pulling->output.path : "standard output"));
	return cairn_output_commit(&pulling->output);
}

struct cairn_error *fleet_pull(struct cli_call *call)
{
	if (call->operand_count)
		return cairn_error_new(CAIRN_ERROR_USAGE, "pull takes only options: name the file to write with -o");
	CAIRN_SCOPED(pulling) pulling = { .settings = call->settings, .until = FLEET_END_OF_TIME };
	CAIRN_TRY(prepare(&pulling));
	CAIRN_TRY(choose_rows(&pulling));
	if (!pulling.files)
		return nothing_matches(&pulling);
	CAIRN_TRY(fetch_profile(&pulling));
	CAIRN_TRY(write_profile(&pulling));
	size_t hosts = pulling.overview.hosts.texts.count;
	if (!pulling.settings->quiet)
		cli_note("summed %s profile%s of %s host%s, in windows from %s to %s",
			 cairn_format_count(pulling.files).text, fleet_plural(pulling.files),
			 cairn_format_count(hosts).text, fleet_plural(hosts),
			 fleet_format_time(pulling.overview.first_time).text,
			 fleet_format_time(pulling.overview.last_time).text);
	return NULL;
}
