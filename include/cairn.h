/*
 * libcairn: load or build a profile, select samples from it, walk them and export them.
 * Compile with `pkg-config --cflags --libs cairn`. Names that start with cairn_ or CAIRN_ are reserved.
 *
 * Errors:   a function that can fail returns NULL on success, or else an error that the caller owns, and then leaves
 *           its results as they were. The library never exits, and prints nothing but an export to "-".
 * Options:  NULL, or an array that ends with NULL, spelled as for the cairn program: { "--focus=^parse", NULL }.
 * Strings:  arguments are copied. Results last as long as the object that gave them, and are raw bytes of the input.
 * Threads:  any number may use what they pass as const. A call that takes a plain pointer must be the only one on it.
 */
#ifndef CAIRN_H
#define CAIRN_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#ifdef __GNUC__
#pragma GCC visibility push(default)
#endif

struct cairn; /* a profile */
struct cairn_view; /* the samples of one event that pass a filter */
struct cairn_node; /* one step of a walk */
struct cairn_error;

/** The version of the library that is running, such as "0.1.0". */
const char *cairn_version(void);

/** One line, without a full stop. */
const char *cairn_error_message(const struct cairn_error *error);

/** The exit status that the cairn program would give, as in <sysexits.h>: 64 for misuse, 65 for bad data, ... */
int cairn_error_status(const struct cairn_error *error);

/** Accepts NULL. */
void cairn_error_destroy(struct cairn_error *error);

/* Profiles */

/**
 * Load the file at @path ("-" is standard input), in any format that cairn reads.
 * Options: --sysroot=DIR, --debug-dir=DIR, --kallsyms=FILE, and --no-lines, which saves time and memory by keeping
 * neither addresses nor source lines.
 */
struct cairn_error *cairn_open(const char *path, const char *const *options, struct cairn **out);

/** Make an empty profile to add stacks to. Its one @event is measured in @unit: "nanoseconds", "bytes", "count". */
struct cairn_error *cairn_create(const char *event, const char *unit, struct cairn **out);

/** Destroy its views first. Accepts NULL. */
void cairn_destroy(struct cairn *profile);

/** The name of event 0, 1, ..., and NULL after the last. */
const char *cairn_event_name(const struct cairn *profile, size_t index);

/**
 * Add one sample, whose stack is @depth function names, innermost first. Memory grows only with distinct stacks.
 * This and the next two fail on a profile that was loaded, or that has a view.
 */
struct cairn_error *cairn_add_names(struct cairn *profile, const char *const *names, size_t depth, int64_t weight);

/** The same for frames that are keys of the caller's own, such as addresses. A key is named "0x1f" at first. */
struct cairn_error *cairn_add_keys(struct cairn *profile, const uint64_t *keys, size_t depth, int64_t weight);

/** Name @key, before or after it is added. Keys with one name are one function. */
struct cairn_error *cairn_name_key(struct cairn *profile, uint64_t key, const char *name);

/* Views */

/**
 * Select samples of @profile; with no options, all of its main event.
 * Filters: --events, --pids, --lwps, --processes, --threads, --cpus, --time, --label, --focus, --ignore, --kernel,
 * --user, --idle. Shapes: --hide, --split, --collapse-recursion, --no-inline, --no-demangle, --short-names.
 * With --samples, each cost below is a number of samples instead of a weight.
 */
struct cairn_error *cairn_view_create(const struct cairn *profile, const char *const *options, struct cairn_view **out);

/** Accepts NULL. */
void cairn_view_destroy(struct cairn_view *view);

/** The name of the view's event. */
const char *cairn_view_event(const struct cairn_view *view);

/** A cost of n is n / 10^*@decimals of this unit. Only inputs with fractions have decimals. @decimals may be NULL. */
const char *cairn_view_unit(const struct cairn_view *view, int *decimals);

/** The cost of all the view's samples. */
int64_t cairn_view_total(const struct cairn_view *view);

/** Doubt 0, 1, ... about the view's numbers, with its fix, and NULL after the last. Show them to the user. */
const char *cairn_view_warning(const struct cairn_view *view, size_t index);

/**
 * Write the view as `cairn export` does; a failure leaves an existing file whole. With a NULL @format the extension of
 * @path chooses. A format that holds many events gets them all, unless the view was made with --events.
 * Doubts about the export, such as samples that the format cannot hold, are added to the view's warnings.
 */
struct cairn_error *cairn_view_export(struct cairn_view *view, const char *format, const char *path);

/* Functions. Each has a number in its view. For any other number, such as this one, the answers are NULL and 0. */
#define CAIRN_NO_FUNCTION UINT32_MAX

/** Find a function as `cairn function` does. If none or several match, the error says what to ask for instead. */
struct cairn_error *cairn_find_name(const struct cairn_view *view, const char *name, uint32_t *function);

/** The function of @key, or CAIRN_NO_FUNCTION. */
uint32_t cairn_find_key(const struct cairn_view *view, uint64_t key);

const char *cairn_function_name(const struct cairn_view *view, uint32_t function);

/** The path of its program or library, or NULL. */
const char *cairn_function_image(const struct cairn_view *view, uint32_t function);

/** Its key, or one of its keys. 0 if it has none. */
uint64_t cairn_function_key(const struct cairn_view *view, uint32_t function);

/** The cost of the samples that landed in it. */
int64_t cairn_function_self(const struct cairn_view *view, uint32_t function);

/** The cost of the samples that have it in their stack, each counted once however deep the recursion. */
int64_t cairn_function_total(const struct cairn_view *view, uint32_t function);

/* Walks */

enum cairn_walk_kind {
	/** Each function with a cost, by falling self cost. */
	CAIRN_WALK_FUNCTIONS = 0,
	/** Each distinct stack; its cost is the node's self. */
	CAIRN_WALK_STACKS = 1,
	/** Each place of the function in the call tree. Under recursion, one lies inside another. */
	CAIRN_WALK_NODES = 2,
	/** Each direct caller of the function, dearest first. The total is that of its calls, and the self is 0. */
	CAIRN_WALK_CALLERS = 3,
	/** The function, then the merged tree below it: a parent before its children, and those dearest first. */
	CAIRN_WALK_DESCENDANTS = 4
};

/** Return 0 to go on, or 1 to end the walk; other values are reserved. @node lasts until then. Must not throw. */
typedef int cairn_visitor(const struct cairn_node *node, void *context);

/** Call @visit for each node. @function is CAIRN_NO_FUNCTION for the first two kinds. */
struct cairn_error *cairn_walk(const struct cairn_view *view, enum cairn_walk_kind kind, uint32_t function,
			       cairn_visitor *visit, void *context);

/** The length of the node's stack. That of a descendant ends at the function; a function or caller stands alone. */
size_t cairn_node_depth(const struct cairn_node *node);

/** The node's own function at @level 0, its caller at 1, and so on; CAIRN_NO_FUNCTION from its depth on. */
uint32_t cairn_node_function(const struct cairn_node *node, size_t level);

/** The cost of the samples that end at the node. */
int64_t cairn_node_self(const struct cairn_node *node);

/** The cost at and below the node. */
int64_t cairn_node_total(const struct cairn_node *node);

#ifdef __GNUC__
#pragma GCC visibility pop
#endif
#ifdef __cplusplus
}
#endif

#endif
