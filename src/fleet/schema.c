#include "fleet/schema.h"

#include <inttypes.h>

#include "fleet/sql.h"

/* Rows with one id are equal, so merges only save space. They are read at random, hence the small granules. */
#define BY_ID ") ENGINE = ReplacingMergeTree ORDER BY id SETTINGS index_granularity = 256"

// clang-format off
const struct fleet_table fleet_frames = {
	"frames",
	(const struct fleet_column[]){
		{ "id", "UInt64" },
		{ "has_image", "UInt8" },
		{ "image", "String" },
		{ "build_id", "String" },
		{ "image_kind", "UInt8" },
		{ "image_problem", "UInt8" },
		{ "image_remedy", "String" },
		{ "address", "UInt64" },
		{ "address_flags", "UInt32" },
		{ "names", "Array(String)" },
		{ "symbols", "Array(String)" },
		{ "declared_files", "Array(String)" },
		{ "files", "Array(String)" },
		{ "declared_lines", "Array(UInt32)" },
		{ "lines", "Array(UInt32)" },
		{ "function_flags", "Array(UInt32)" },
		{ "starts", "Array(UInt64)" },
		{ "ends", "Array(UInt64)" },
		{ NULL },
	},
	BY_ID,
};

const struct fleet_table fleet_stacks = {
	"stacks",
	(const struct fleet_column[]){
		{ "id", "UInt64" },
		{ "frames", "Array(UInt64)" },
		{ NULL },
	},
	BY_ID,
};

const struct fleet_table fleet_contexts = {
	"contexts",
	(const struct fleet_column[]){
		{ "id", "UInt64" },
		{ "event", "String" },
		{ "unit", "String" },
		{ "scale", "UInt8" },
		{ "has_thread", "UInt8" },
		{ "has_process", "UInt8" },
		{ "thread", "String" },
		{ "process", "String" },
		{ "mode", "UInt8" },
		{ "state", "UInt8" },
		{ "tag_keys", "Array(String)" },
		{ "tag_texts", "Array(String)" },
		{ "tag_units", "Array(String)" },
		{ "tag_is_number", "Array(UInt8)" },
		{ "tag_numbers", "Array(Int64)" },
		{ NULL },
	},
	BY_ID,
};

/* The server makes row_id, so that it tells rows apart even when libcurl or a proxy sends one request twice. */
const struct fleet_table fleet_sums = {
	"sums",
	(const struct fleet_column[]){
		{ "source", "String" },
		{ "push", "UInt64" },
		{ "part", "UInt32" },
		{ "parts", "UInt32" },
		{ "first_time", "DateTime" },
		{ "last_time", "DateTime" },
		{ "time", "DateTime" },
		{ "window_seconds", "UInt32" },
		{ "host", "String" },
		{ "label_keys", "Array(String)" },
		{ "label_values", "Array(String)" },
		{ "event", "String" },
		{ "unit", "String" },
		{ "scale", "UInt8" },
		{ "event_flags", "UInt32" },
		{ "period", "UInt64" },
		{ "frequency", "UInt64" },
		{ "is_main", "UInt8" },
		{ "fact_keys", "Array(String)" },
		{ "fact_values", "Array(String)" },
		{ "warnings", "Array(String)" },
		{ "counters", "Array(UInt64)" },
		{ "total_count", "UInt64" },
		{ "total_weight", "Int64" },
		{ "total_magnitude", "UInt64" },
		{ "stacks", "Array(UInt64)" },
		{ "contexts", "Array(UInt64)" },
		{ "counts", "Array(UInt64)" },
		{ "weights", "Array(Int64)" },
		{ NULL },
	},
	", row_id UInt64 DEFAULT rand64()) ENGINE = MergeTree PARTITION BY (toYYYYMM(first_time), toYYYYMM(last_time)) "
	"ORDER BY (first_time, push, part) SETTINGS index_granularity = 32",
};
// clang-format on

void fleet_list_columns(struct cairn_text *sql, const struct fleet_table *table)
{
	for (const struct fleet_column *column = table->columns; column->name; column++)
		cairn_text_printf(sql, "%s%s", column == table->columns ? "" : ", ", column->name);
}

static struct cairn_error *create_table(struct fleet_server *server, const struct fleet_table *table)
{
	CAIRN_SCOPED(cairn_text) sql = { 0 };
	cairn_text_printf(&sql, "CREATE TABLE IF NOT EXISTS %s (", table->name);
	for (const struct fleet_column *column = table->columns; column->name; column++)
		cairn_text_printf(&sql, "%s%s %s", column == table->columns ? "" : ", ", column->name, column->type);
	cairn_text_printf(&sql, "%s", table->rest);
	CAIRN_TRY(cairn_text_error(&sql));
	return fleet_send(server, &(struct fleet_request){ cairn_text_get(&sql) }, NULL);
}

struct cairn_error *fleet_create_schema(struct fleet_server *server, const char *database)
{
	CAIRN_SCOPED(cairn_text) create = { 0 }, version = { 0 };
	cairn_text_printf(&create, "CREATE DATABASE IF NOT EXISTS ");
	fleet_quote(&create, FLEET_IDENTIFIER, fleet_span(database));
	cairn_text_printf(&version, "CREATE VIEW IF NOT EXISTS schema_version AS SELECT toUInt64(%d) AS version",
			  FLEET_SCHEMA_VERSION);
	if (create.failed || version.failed)
		return cairn_error_no_memory();
	CAIRN_TRY(
		fleet_send(server, &(struct fleet_request){ cairn_text_get(&create), .without_database = true }, NULL));
	CAIRN_TRY(fleet_send(server, &(struct fleet_request){ cairn_text_get(&version) }, NULL));
	CAIRN_TRY(fleet_check_schema(server));
	CAIRN_TRY(create_table(server, &fleet_frames));
	CAIRN_TRY(create_table(server, &fleet_stacks));
	CAIRN_TRY(create_table(server, &fleet_contexts));
	return create_table(server, &fleet_sums);
}

struct cairn_error *fleet_check_schema(struct fleet_server *server)
{
	uint64_t version;
	CAIRN_TRY(fleet_ask_number(server, "SELECT toUInt64(version) FROM schema_version FORMAT RowBinary", &version));
	if (version != FLEET_SCHEMA_VERSION)
		return cairn_error_new(CAIRN_ERROR_DATA,
				       "the server's tables are of version %" PRIu64
				       ", but this cairn knows version %d: upgrade it, or use another --database",
				       version, FLEET_SCHEMA_VERSION);
	return NULL;
}

struct cairn_error *fleet_insert(struct fleet_server *server, const struct fleet_table *table,
				 const struct cairn_text *rows)
{
	CAIRN_TRY(cairn_text_error(rows));
	if (!rows->bytes.count)
		return NULL;
	CAIRN_SCOPED(cairn_text) sql = { 0 };
	cairn_text_printf(&sql, "INSERT INTO %s (", table->name);
	fleet_list_columns(&sql, table);
	cairn_text_printf(&sql, ") FORMAT RowBinary");
	CAIRN_TRY(cairn_text_error(&sql));
	return fleet_send(server, &(struct fleet_request){ cairn_text_get(&sql), .rows = rows }, NULL);
}
