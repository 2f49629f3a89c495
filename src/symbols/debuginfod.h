/* Fetching files from the servers in DEBUGINFOD_URLS. */
#pragma once

enum cairn_debuginfod_kind {
	CAIRN_DEBUGINFOD_EXECUTABLE,
	CAIRN_DEBUGINFOD_DEBUG_FILE
};

/** Have debuginfod-find fetch the file with hex @build_id into its cache. Returns the file's descriptor, or -1. */
int cairn_debuginfod_open(enum cairn_debuginfod_kind kind, const char *build_id);
