/* One connection to ClickHouse's HTTP interface. */
#pragma once

#include "base/cursor.h"
#include "cli/fleet.h"

struct fleet_server;

/** Check @settings, which must outlive the server. Nothing is sent yet. */
CAIRN_MUST_USE struct cairn_error *fleet_server_new(const struct cli_server_settings *settings,
						    struct fleet_server **out);

/** Accepts NULL. */
void fleet_server_free(struct fleet_server *server);
CAIRN_DEFINE_AUTO(fleet_server)

/** A statement with at most one of `rows` and `ids`. With either, `sql` travels in the URL and must be short. */
struct fleet_request {
	const char *sql;
	const struct cairn_text *rows; // of an INSERT, which ends only when every shard has stored them
	const cairn_words *ids; // the statement sees them as the table `wanted`
	bool without_database; // for the statement that creates it
};

/**
 * Run @request and replace the content of @reply, which may be NULL if there should be none.
 * A failed request may still have taken effect. No message holds a credential.
 */
CAIRN_MUST_USE struct cairn_error *fleet_send(struct fleet_server *server, const struct fleet_request *request,
					      struct cairn_text *reply);

/** Run @sql, which must give one UInt64 in RowBinary. */
CAIRN_MUST_USE struct cairn_error *fleet_ask_number(struct fleet_server *server, const char *sql, uint64_t *number);

static inline struct cairn_cursor fleet_rows(const struct cairn_text *reply)
{
	return (struct cairn_cursor){ .data = (const uint8_t *)cairn_text_get(reply), .size = reply->bytes.count };
}
