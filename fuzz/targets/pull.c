/*
 * `cairn pull`, linked with a server that answers from the input instead of the network.
 *
 * An input is a row of parts, each after PART_MARK and a letter for its kind. Few mutations would get past the hashes
 * that identify rows, so ID_MARK and a byte N stand for the id of the earlier part number N.
 */
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "fleet/commands.h"
#include "fleet/rowbinary.h"
#include "fleet/schema.h"
#include "formats/load.h"
#include "targets.h"

#define PART_MARK "PART"
#define ID_MARK "id of #"

/* A part is a whole reply, or a row of a table without its id. */
static const struct question {
	const char *words; // that only this query has
	char kind;
	bool by_id;
} questions[] = {
	{ "argMin(", 'P' },           { "sumForEach(", 'O' },       { "ARRAY JOIN", 'S' },
	{ "FROM frames", 'f', true }, { "FROM stacks", 's', true }, { "FROM contexts", 'c', true },
};

struct part {
	char kind;
	struct cairn_span content;
	uint64_t id;
};

struct fleet_server {
	cairn_bytes bytes;
	CAIRN_VEC(struct part) parts;
};

static const struct fuzz_input *script;

static char *find(char *from, const char *end, const char *mark)
{
	// Each mark has one byte after it.
	return from < end ? memmem(from, end - from - 1, mark, strlen(mark)) : NULL;
}

static struct cairn_error *add_part(struct fleet_server *server, char kind, char *start, const char *end)
{
	for (char *at = start; (at = find(at, end, ID_MARK)); at += sizeof(uint64_t)) {
		uint8_t number = at[strlen(ID_MARK)];
		for (size_t i = 0; number < server->parts.count && i < sizeof(uint64_t); i++)
			at[i] = (char)(server->parts.items[number].id >> 8 * i);
	}
	struct part part = { kind, { start, end - start }, XXH3_64bits(start, end - start) };
	return cairn_vec_push(&server->parts, part);
}

struct cairn_error *fleet_server_new(const struct cli_server_settings *settings __attribute__((unused)),
				     struct fleet_server **out)
{
	CAIRN_AUTO(fleet_server) server = NULL;
	CAIRN_TRY_ALLOC(server, 1);
	CAIRN_TRY(cairn_vec_append(&server->bytes, script->data, script->size));
	char *start = (char *)server->bytes.items, *end = start + script->size;
	for (char *mark = find(start, end, PART_MARK); mark;) {
		char *kind = mark + strlen(PART_MARK);
		mark = find(kind + 1, end, PART_MARK);
		CAIRN_TRY(add_part(server, *kind, kind + 1, mark ? mark : end));
	}
	*out = CAIRN_MOVE(server);
	return NULL;
}

void fleet_server_free(struct fleet_server *server)
{
	if (!server)
		return;
	cairn_vec_clear(&server->bytes);
	cairn_vec_clear(&server->parts);
	free(server);
}

static bool is_wanted(const cairn_words *ids, uint64_t id)
{
	CAIRN_VEC_EACH(wanted, ids)
		if (*wanted == id)
			return true;
	return false;
}

struct cairn_error *fleet_send(struct fleet_server *server, const struct fleet_request *request,
			       struct cairn_text *reply)
{
	const struct question *question = questions;
	while (!strstr(request->sql, question->words))
		if (++question == questions + CAIRN_COUNT(questions))
			fuzz_require(cairn_error_new(CAIRN_ERROR_DATA, "%s", request->sql), "an unknown query");
	cairn_text_truncate(reply, 0);
	CAIRN_VEC_EACH(part, &server->parts) {
		if (part->kind != question->kind || (question->by_id && !is_wanted(request->ids, part->id)))
			continue;
		if (question->by_id)
			fleet_put_number(reply, part->id, sizeof(part->id));
		cairn_text_add(reply, part->content.text, part->content.length);
	}
	return cairn_text_error(reply);
}

struct cairn_error *fleet_ask_number(struct fleet_server *server __attribute__((unused)),
				     const char *sql __attribute__((unused)), uint64_t *number)
{
	*number = FLEET_SCHEMA_VERSION;
	return NULL;
}

struct cairn_error *fuzz_pull(struct fuzz_input *input)
{
	if (!input->size)
		return cairn_error_new(CAIRN_ERROR_DATA, "no reply");
	script = input;
	struct cli_pull_settings settings = { .server.database = "fuzz", .quiet = true };
	settings.output = fuzz_write_file("pulled.cairn", input->data, 0);
	CAIRN_TRY(fleet_pull(&(struct cli_call){ .settings = &settings }));
	CAIRN_AUTO(cairn_profile) profile = NULL;
	struct cairn_load_options options = { .search = *input->search };
	fuzz_require(cairn_load(&settings.output, 1, &options, &profile), "reading what was pulled");
	return fuzz_show(input, profile);
}
