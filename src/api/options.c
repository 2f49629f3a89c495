#include "api/options.h"

#include "analysis/guess.h"

enum kind {
	FLAG,
	TEXT,
	TEXTS,
	SPLIT
};

struct option {
	const char *name;
	enum cairn_api_use use;
	enum kind kind;
	size_t offset;
};

#define FIELD(name) offsetof(struct cairn_api_options, name)

static const struct option known[] = {
	{ "--sysroot", CAIRN_API_OPEN, TEXT, FIELD(sysroot) },
	{ "--debug-dir", CAIRN_API_OPEN, TEXTS, FIELD(debug_dirs) },
	{ "--kallsyms", CAIRN_API_OPEN, TEXT, FIELD(kallsyms) },
	{ "--no-lines", CAIRN_API_OPEN, FLAG, FIELD(no_lines) },
	{ "--events", CAIRN_API_VIEW, TEXTS, FIELD(filter.events) },
	{ "--pids", CAIRN_API_VIEW, TEXTS, FIELD(filter.pids) },
	{ "--lwps", CAIRN_API_VIEW, TEXTS, FIELD(filter.tids) },
	{ "--processes", CAIRN_API_VIEW, TEXTS, FIELD(filter.processes) },
	{ "--threads", CAIRN_API_VIEW, TEXTS, FIELD(filter.threads) },
	{ "--cpus", CAIRN_API_VIEW, TEXTS, FIELD(filter.cpus) },
	{ "--time", CAIRN_API_VIEW, TEXT, FIELD(filter.time) },
	{ "--label", CAIRN_API_VIEW, TEXTS, FIELD(filter.labels) },
	{ "--focus", CAIRN_API_VIEW, TEXTS, FIELD(filter.focus) },
	{ "--ignore", CAIRN_API_VIEW, TEXTS, FIELD(filter.ignore) },
	{ "--kernel", CAIRN_API_VIEW, FLAG, FIELD(filter.kernel) },
	{ "--user", CAIRN_API_VIEW, FLAG, FIELD(filter.user) },
	{ "--idle", CAIRN_API_VIEW, FLAG, FIELD(filter.idle) },
	{ "--hide", CAIRN_API_VIEW, TEXTS, FIELD(shape.hide) },
	{ "--split", CAIRN_API_VIEW, SPLIT, FIELD(shape.split) },
	{ "--collapse-recursion", CAIRN_API_VIEW, FLAG, FIELD(shape.collapse_recursion) },
	{ "--no-inline", CAIRN_API_VIEW, FLAG, FIELD(shape.no_inline) },
	{ "--no-demangle", CAIRN_API_VIEW, FLAG, FIELD(shape.no_demangle) },
	{ "--short-names", CAIRN_API_VIEW, FLAG, FIELD(shape.short_names) },
	{ "--samples", CAIRN_API_VIEW, FLAG, FIELD(export.samples) },
};

static const char *const users[] = { [CAIRN_API_OPEN] = "cairn_open", [CAIRN_API_VIEW] = "cairn_view_create" };

static struct cairn_error *set_split(const char *value, enum cairn_split *split)
{
	static const char *const names[] = {
		[CAIRN_SPLIT_PROCESS] = "process",
		[CAIRN_SPLIT_THREAD] = "thread",
		[CAIRN_SPLIT_CPU] = "cpu",
	};
	for (*split = CAIRN_SPLIT_PROCESS; *split < CAIRN_COUNT(names); ++*split)
		if (strcmp(value, names[*split]) == 0)
			return NULL;
	return cairn_error_new(CAIRN_ERROR_USAGE, "--split takes process, thread or cpu, not '%s'", value);
}

/* @value is NULL if the word had no equals sign. */
static struct cairn_error *set(struct cairn_api_options *options, const struct option *option, const char *value)
{
	void *field = (char *)options + option->offset;
	if ((option->kind == FLAG) != !value)
		return cairn_error_new(CAIRN_ERROR_USAGE, "%s %s", option->name,
				       value ? "takes no value" : "needs a value, after '='");
	if (option->kind == FLAG) {
		*(bool *)field = true;
		return NULL;
	}
	if (option->kind == SPLIT)
		return set_split(value, field);
	uint32_t id;
	CAIRN_TRY(cairn_strings_intern(&options->values, value, strlen(value), &id));
	if (option->kind == TEXTS)
		return cairn_vec_push((cairn_texts *)field, options->values.texts.items[id]);
	*(const char **)field = options->values.texts.items[id];
	return NULL;
}

static struct cairn_error *parse(struct cairn_api_options *options, enum cairn_api_use use, const char *word)
{
	size_t length = strcspn(word, "=");
	CAIRN_AUTO_FREE char *name = strndup(word, length);
	if (!name)
		return cairn_error_no_memory();
	struct cairn_guess guess = { .typed = name };
	for (const struct option *option = known; option < known + CAIRN_COUNT(known); option++) {
		if (strcmp(option->name, name) != 0)
			cairn_guess_offer(&guess, option->name);
		else if (option->use == use)
			return set(options, option, word[length] ? word + length + 1 : NULL);
		else
			return cairn_error_new(CAIRN_ERROR_USAGE, "%s is an option of %s", name, users[option->use]);
	}
	if (guess.best)
		return cairn_error_new(CAIRN_ERROR_USAGE, "%s has no option %s: did you mean %s?", users[use], name,
				       guess.best);
	return cairn_error_new(CAIRN_ERROR_USAGE, "%s has no option %s", users[use], name);
}

struct cairn_error *cairn_api_options_init(struct cairn_api_options *options, enum cairn_api_use use,
					   const char *const *words)
{
	for (; words && *words; words++)
		CAIRN_TRY(parse(options, use, *words));
	return NULL;
}

struct cairn_search cairn_api_search(const struct cairn_api_options *options)
{
	return (struct cairn_search){
		.sysroot = options->sysroot,
		.debug_dirs = options->debug_dirs.items,
		.debug_dir_count = options->debug_dirs.count,
		.kallsyms = options->kallsyms,
	};
}

void cairn_api_options_clear(struct cairn_api_options *options)
{
	for (const struct option *option = known; option < known + CAIRN_COUNT(known); option++)
		if (option->kind == TEXTS)
			cairn_vec_clear((cairn_texts *)((char *)options + option->offset));
	cairn_strings_clear(&options->values);
}
