#include "fleet/server.h"

#include <curl/curl.h>

#include "base/bounds.h"
#include "fleet/rowbinary.h"

#define CONNECT_TIMEOUT_MS 10000L
#define MAX_TIMEOUT_SECONDS 1000000
#define MAX_QUOTED 300 // bytes of the server's own message
#define HTTP_OK 200

struct fleet_server {
	const struct cli_server_settings *settings;
	CURL *curl;
	CURLU *url;
	struct curl_slist *headers;
	char *host;
	char problem[CURL_ERROR_SIZE];
};

void fleet_server_free(struct fleet_server *server)
{
	if (!server)
		return;
	curl_easy_cleanup(server->curl);
	curl_url_cleanup(server->url);
	curl_slist_free_all(server->headers);
	curl_free(server->host);
	free(server);
}

#define SET(server, option, value) \
	do { \
		CURLcode set_ = curl_easy_setopt((server)->curl, option, value); \
		if (set_) \
			return cairn_error_new(CAIRN_ERROR_SYSTEM, "libcurl refuses " #option ": %s", \
					       curl_easy_strerror(set_)); \
	} while (0)

/* The URL is never repeated in a message, since a wrong one may hold a password. */
static struct cairn_error *parse_url(struct fleet_server *server, const char *url)
{
	if (!url)
		return cairn_error_new(CAIRN_ERROR_USAGE, "name the server with --url, such as https://HOST:8443");
	if (strpbrk(url, "@?#"))
		return cairn_error_new(CAIRN_ERROR_USAGE,
				       "--url must not hold credentials or parameters, since other users can read "
				       "arguments: set CLICKHOUSE_USER and CLICKHOUSE_PASSWORD, or use a netrc file");
	if (!cairn_starts_with(url, "http://") && !cairn_starts_with(url, "https://"))
		return cairn_error_new(CAIRN_ERROR_USAGE, "--url must start with https:// or http://");
	CURLUcode code = curl_url_set(server->url, CURLUPART_URL, url, 0);
	if (!code)
		code = curl_url_get(server->url, CURLUPART_HOST, &server->host, 0);
	return code ? cairn_error_new(CAIRN_ERROR_USAGE, "--url is not valid: %s", curl_url_strerror(code)) : NULL;
}

static struct cairn_error *check_readable(const char *option, const char *path)
{
	if (path && access(path, R_OK) < 0)
		return cairn_error_errno(CAIRN_ERROR_NO_INPUT, "%s %s", option, path);
	return NULL;
}

static struct cairn_error *set_credentials(struct fleet_server *server)
{
	const char *user = getenv("CLICKHOUSE_USER"), *password = getenv("CLICKHOUSE_PASSWORD");
	if (user && *user)
		SET(server, CURLOPT_USERNAME, user);
	if (password && *password) {
		SET(server, CURLOPT_USERNAME, user && *user ? user : "default");
		SET(server, CURLOPT_PASSWORD, password);
		return NULL;
	}
	CAIRN_TRY(check_readable("--netrc-file", server->settings->netrc_file));
	SET(server, CURLOPT_NETRC, (long)CURL_NETRC_OPTIONAL);
	SET(server, CURLOPT_NETRC_FILE, server->settings->netrc_file);
	return NULL;
}

static size_t receive(char *bytes, size_t size, size_t count, void *context)
{
	struct cairn_text *reply = context;
	if (size * count > CAIRN_MAX_UNPACKED - reply->bytes.count)
		return 0;
	cairn_text_add(reply, bytes, size * count);
	return reply->failed ? 0 : size * count;
}

static struct cairn_error *set_transport(struct fleet_server *server)
{
	const struct cli_server_settings *settings = server->settings;
	if (settings->timeout < 0.001 || settings->timeout > MAX_TIMEOUT_SECONDS)
		return cairn_error_new(CAIRN_ERROR_USAGE, "--timeout takes 0.001 to %d seconds", MAX_TIMEOUT_SECONDS);
	SET(server, CURLOPT_TIMEOUT_MS, (long)(settings->timeout * 1000));
	SET(server, CURLOPT_CONNECTTIMEOUT_MS, CONNECT_TIMEOUT_MS);
	SET(server, CURLOPT_PROTOCOLS_STR, "http,https");
	SET(server, CURLOPT_USERAGENT, "cairn/" CAIRN_VERSION);
	SET(server, CURLOPT_HTTPHEADER, server->headers);
	SET(server, CURLOPT_ERRORBUFFER, server->problem);
	SET(server, CURLOPT_WRITEFUNCTION, receive);
	SET(server, CURLOPT_CURLU, server->url);
	CAIRN_TRY(check_readable("--cacert", settings->cacert));
	if (settings->cacert)
		SET(server, CURLOPT_CAINFO, settings->cacert);
	return NULL;
}

struct cairn_error *fleet_server_new(const struct cli_server_settings *settings, struct fleet_server **out)
{
	if (!*settings->database)
		return cairn_error_new(CAIRN_ERROR_USAGE, "--database needs a name");
	CAIRN_AUTO(fleet_server) server = NULL;
	CAIRN_TRY_ALLOC(server, 1);
	server->settings = settings;
	server->curl = curl_easy_init();
	server->url = curl_url();
	server->headers = curl_slist_append(NULL, "Expect:"); // saves a round trip before each large body
	if (!server->curl || !server->url || !server->headers)
		return cairn_error_no_memory();
	CAIRN_TRY(parse_url(server, settings->url));
	CAIRN_TRY(set_credentials(server));
	CAIRN_TRY(set_transport(server));
	*out = CAIRN_MOVE(server);
	return NULL;
}

static struct cairn_error *add_parameter(struct fleet_server *server, const char *name, const char *value)
{
	CAIRN_SCOPED(cairn_text) pair = { 0 };
	cairn_text_printf(&pair, "%s=%s", name, value);
	if (pair.failed ||
	    curl_url_set(server->url, CURLUPART_QUERY, cairn_text_get(&pair), CURLU_APPENDQUERY | CURLU_URLENCODE))
		return cairn_error_no_memory();
	return NULL;
}

static struct cairn_error *set_parameters(struct fleet_server *server, const struct fleet_request *request)
{
	// Without this, a query that fails late has already been answered with 200 and some of its rows.
	if (curl_url_set(server->url, CURLUPART_QUERY, "wait_end_of_query=1", 0))
		return cairn_error_no_memory();
	if (!request->without_database)
		CAIRN_TRY(add_parameter(server, "database", server->settings->database));
	if (request->rows || request->ids)
		CAIRN_TRY(add_parameter(server, "query", request->sql));
	if (request->rows)
		CAIRN_TRY(add_parameter(server, "insert_distributed_sync", "1"));
	if (request->ids) {
		CAIRN_TRY(add_parameter(server, "wanted_structure", "id UInt64"));
		CAIRN_TRY(add_parameter(server, "wanted_format", "RowBinary"));
	}
	return NULL;
}

static struct cairn_error *attach_ids(struct fleet_server *server, curl_mime *form, const cairn_words *ids)
{
	CAIRN_SCOPED(cairn_text) rows = { 0 };
	CAIRN_VEC_EACH(id, ids)
		fleet_put_number(&rows, *id, 8);
	curl_mimepart *part = form ? curl_mime_addpart(form) : NULL;
	if (rows.failed || !part || curl_mime_name(part, "wanted") || curl_mime_filename(part, "wanted") ||
	    curl_mime_data(part, cairn_text_get(&rows), rows.bytes.count))
		return cairn_error_no_memory();
	SET(server, CURLOPT_MIMEPOST, form);
	return NULL;
}

static struct cairn_error *set_body(struct fleet_server *server, const struct fleet_request *request, curl_mime *form)
{
	if (request->ids)
		return attach_ids(server, form, request->ids);
	size_t size = request->rows ? request->rows->bytes.count : strlen(request->sql);
	SET(server, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)size);
	SET(server, CURLOPT_POSTFIELDS, request->rows ? cairn_text_get(request->rows) : request->sql);
	return NULL;
}

static struct cairn_error *explain_transport(const struct fleet_server *server, CURLcode code)
{
	const char *problem = *server->problem ? server->problem : curl_easy_strerror(code);
	switch (code) {
	case CURLE_WRITE_ERROR:
		return cairn_error_new(CAIRN_ERROR_DATA, "the reply of %s is over 2 GB: ask for less", server->host);
	case CURLE_SSL_CACERT_BADFILE:
		return cairn_error_new(CAIRN_ERROR_NO_INPUT, "%s: --cacert takes a PEM file", problem);
	case CURLE_PEER_FAILED_VERIFICATION:
		return cairn_error_new(CAIRN_ERROR_UNAVAILABLE,
				       "cannot trust %s (%s): name a private authority with --cacert", server->host,
				       problem);
	case CURLE_OPERATION_TIMEDOUT:
		return cairn_error_new(CAIRN_ERROR_UNAVAILABLE, "%s is too slow (%s): try again, or raise --timeout",
				       server->host, problem);
	default:
		return cairn_error_new(CAIRN_ERROR_UNAVAILABLE, "no answer from %s: %s", server->host, problem);
	}
}

/* The numbers that start ClickHouse's messages. Old versions give nearly all of them with HTTP status 500. */
enum {
	UNKNOWN_TABLE = 60,
	UNKNOWN_DATABASE = 81,
	READONLY = 164,
	UNKNOWN_USER = 192,
	WRONG_PASSWORD = 193,
	REQUIRED_PASSWORD = 194,
	IP_ADDRESS_NOT_ALLOWED = 195,
	DATABASE_ACCESS_DENIED = 291,
	ACCESS_DENIED = 497,
	AUTHENTICATION_FAILED = 516,
};

/* Only ClickHouse's own words are quoted, and none about logging in: a proxy's page may repeat what was sent. */
static struct cairn_error *explain_refusal(const struct fleet_server *server, long status, const char *message)
{
	const char *host = server->host, *database = server->settings->database;
	long code = cairn_starts_with(message, "Code: ") ? strtol(message + strlen("Code: "), NULL, 10) : 0;
	if (code == READONLY || code == DATABASE_ACCESS_DENIED || code == ACCESS_DENIED)
		return cairn_error_new(CAIRN_ERROR_PERMISSION,
				       "%s does not let this user do that in database '%s' (ClickHouse error %ld): "
				       "grant it, or be another user",
				       host, database, code);
	if ((code >= UNKNOWN_USER && code <= IP_ADDRESS_NOT_ALLOWED) || code == AUTHENTICATION_FAILED ||
	    status == 401 || status == 403)
		return cairn_error_new(CAIRN_ERROR_PERMISSION,
				       "%s refuses the credentials: check CLICKHOUSE_USER and CLICKHOUSE_PASSWORD, or "
				       "the netrc file",
				       host);
	if (code == UNKNOWN_TABLE || code == UNKNOWN_DATABASE)
		return cairn_error_new(CAIRN_ERROR_UNAVAILABLE,
				       "database '%s' on %s lacks cairn's tables: create them with `cairn push --init`",
				       database, host);
	if (code)
		return cairn_error_new(CAIRN_ERROR_UNAVAILABLE, "%s failed: %.*s", host,
				       (int)CAIRN_MIN(strcspn(message, "\n"), MAX_QUOTED), message);
	return cairn_error_new(CAIRN_ERROR_UNAVAILABLE, "%s answers with HTTP status %ld%s", host, status,
			       status / 100 == 3 ? ", and redirects are not followed: give the final --url"
						 : ": check that --url is ClickHouse's HTTP interface");
}

static struct cairn_error *perform(struct fleet_server *server, struct cairn_text *reply)
{
	cairn_text_truncate(reply, 0);
	SET(server, CURLOPT_WRITEDATA, reply);
	CURLcode code = curl_easy_perform(server->curl);
	CAIRN_TRY(cairn_text_error(reply));
	long status = 0;
	curl_easy_getinfo(server->curl, CURLINFO_RESPONSE_CODE, &status);
	// A server that refuses early may hang up while the body is still being sent.
	if (status > HTTP_OK)
		return explain_refusal(server, status, cairn_text_get(reply));
	return code ? explain_transport(server, code) : NULL;
}

static struct cairn_error *not_clickhouse(const struct fleet_server *server)
{
	return cairn_error_new(CAIRN_ERROR_UNAVAILABLE, "%s does not answer as ClickHouse does: check --url",
			       server->host);
}

struct cairn_error *fleet_send(struct fleet_server *server, const struct fleet_request *request,
			       struct cairn_text *reply)
{
	CAIRN_SCOPED(cairn_text) unexpected = { 0 };
	CAIRN_TRY(set_parameters(server, request));
	curl_mime *form = request->ids ? curl_mime_init(server->curl) : NULL;
	struct cairn_error *err = set_body(server, request, form);
	if (!err)
		err = perform(server, reply ? reply : &unexpected);
	curl_easy_setopt(server->curl, CURLOPT_MIMEPOST, NULL);
	curl_mime_free(form);
	return !err && unexpected.bytes.count ? not_clickhouse(server) : err;
}

struct cairn_error *fleet_ask_number(struct fleet_server *server, const char *sql, uint64_t *number)
{
	CAIRN_SCOPED(cairn_text) reply = { 0 };
	CAIRN_TRY(fleet_send(server, &(struct fleet_request){ sql }, &reply));
	struct cairn_cursor row = fleet_rows(&reply);
	*number = cairn_cursor_u64(&row);
	return row.size == sizeof(*number) ? NULL : not_clickhouse(server);
}
