/* The tables. docs/fleet.md explains their columns; any change to those needs a new version. */
#pragma once

#include "fleet/server.h"

#define FLEET_SCHEMA_VERSION 1

struct fleet_column {
	const char *name, *type;
};

struct fleet_table {
	const char *name;
	const struct fleet_column *columns; // those that push writes, in its order; ends with a NULL name
	const char *rest; // of the CREATE statement
};

/** In all but the sums, a row starts with its id: the XXH3 hash of the RowBinary bytes of its other columns. */
extern const struct fleet_table fleet_frames, fleet_stacks, fleet_contexts, fleet_sums;

/** Add the names of the columns of @table, with commas. */
void fleet_list_columns(struct cairn_text *sql, const struct fleet_table *table);

/** Create what is missing of @database and its tables, unless they are of another version. */
CAIRN_MUST_USE struct cairn_error *fleet_create_schema(struct fleet_server *server, const char *database);

/** Fail unless the tables are there, in this version. */
CAIRN_MUST_USE struct cairn_error *fleet_check_schema(struct fleet_server *server);

/** Store @rows, if there are any. */
CAIRN_MUST_USE struct cairn_error *fleet_insert(struct fleet_server *server, const struct fleet_table *table,
						const struct cairn_text *rows);
