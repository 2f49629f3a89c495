/* Seeded random profiles, filters and shapes, checked against a model that keeps every stack as a list of letters. */
#include <stdio.h>

#include "analysis/totals.h"
#include "analysis/tree.h"
#include "support/check.h"

#define ROUNDS 400
#define FUNCTIONS 6 // "a" to "f"
#define LOCATIONS 12
#define THREADS 3 // "t0" to "t2", with ids from 10; the first two are of process 1, the last of process 2
#define SAMPLES 60
#define MAX_DEPTH 8
#define MAX_PATH (3 * MAX_DEPTH + 2)

/* In the model, a split by CPU is the CPU's digit, and this is the frame of a sample without any. */
#define NO_FRAMES '-'

struct world {
	uint64_t seed;
	struct cairn_profile *profile;
	char chains[LOCATIONS][4]; // outermost first
	uint32_t locations[LOCATIONS];
	uint32_t attributes[4]; // user, kernel, idle, labelled

	struct cairn_shape shape;
	struct cairn_filter filter;
	const char *hide, *focus, *ignore, *pid, *thread, *cpu, *label;

	size_t count; // of the samples that the model keeps
	char paths[SAMPLES][MAX_PATH];
	struct cairn_sample samples[SAMPLES];
	bool keep[SAMPLES];

	struct cairn_display display;
	struct cairn_selection selection;
	struct cairn_paths tree;
};

static void world_clear(struct world *world)
{
	cairn_paths_clear(&world->tree);
	cairn_selection_clear(&world->selection);
	cairn_display_clear(&world->display);
	cairn_profile_free(world->profile);
}

static uint32_t below(struct world *world, uint32_t limit)
{
	return (uint32_t)(test_random(&world->seed) % limit);
}

static uint32_t string(struct world *world, const char *text)
{
	uint32_t id;
	assert_ok(cairn_profile_string(world->profile, text, &id));
	return id;
}

static void add_location(struct world *world, size_t index)
{
	struct cairn_frame frame = { .outer = CAIRN_NONE };
	struct cairn_location location = { .address = index, .image = CAIRN_NONE };
	for (uint32_t i = 0, length = 1 + below(world, 3); i < length; i++) {
		char name[] = { world->chains[index][i] = (char)('a' + below(world, FUNCTIONS)), '\0' };
		// Only the out-of-line copy has bounds, so it is another row than the inlined one.
		struct cairn_function function = { .end = i ? 0 : name[0],
						   .symbol = string(world, name),
						   .image = CAIRN_NONE };
		assert_ok(cairn_profile_function(world->profile, &function, &frame.function));
		assert_ok(cairn_table_intern(&world->profile->frames, &frame, &location.frame));
		frame.outer = location.frame;
	}
	assert_ok(cairn_table_intern(&world->profile->locations, &location, &world->locations[index]));
}

static void add_rows(struct world *world)
{
	struct cairn_profile *profile = world->profile;
	uint16_t event;
	assert_ok(
		cairn_profile_event(profile, "first", "count", CAIRN_EVENT_HAS_COUNTS | CAIRN_EVENT_HAS_TIMES, &event));
	assert_ok(cairn_profile_event(profile, "second", "count", CAIRN_EVENT_HAS_COUNTS, &event));
	profile->start_time = CAIRN_NS_PER_SECOND;
	for (size_t i = 0; i < LOCATIONS; i++)
		add_location(world, i);
	for (int32_t pid = 1; pid <= 2; pid++)
		assert_ok(cairn_vec_push(&profile->processes, (struct cairn_process){ pid, string(world, "demo") }));
	for (int32_t i = 0; i < THREADS; i++) {
		char name[] = { 't', (char)('0' + i), '\0' };
		assert_ok(
			cairn_vec_push(&profile->threads, (struct cairn_thread){ i / 2, 10 + i, string(world, name) }));
	}
	assert_ok(cairn_vec_push(&profile->labels,
				 (struct cairn_label){ 7, string(world, "size"), CAIRN_NONE, 0, CAIRN_NONE }));
	const struct cairn_attributes attributes[] = {
		{ CAIRN_MODE_USER, CAIRN_STATE_RUNNING, CAIRN_NONE },
		{ CAIRN_MODE_KERNEL, CAIRN_STATE_RUNNING, CAIRN_NONE },
		{ CAIRN_MODE_USER, CAIRN_STATE_IDLE, CAIRN_NONE },
		{ CAIRN_MODE_USER, CAIRN_STATE_RUNNING, 0 },
	};
	for (size_t i = 0; i < CAIRN_COUNT(attributes); i++)
		assert_ok(cairn_table_intern(&profile->attributes, &attributes[i], &world->attributes[i]));
}

/* Sometimes make @list the one @value, kept in *@slot. */
static void maybe(struct world *world, cairn_texts *list, const char **slot, const char *value)
{
	if (below(world, 5) == 0) {
		*slot = value;
		*list = (cairn_texts){ slot, 1 };
	}
}

static void choose_options(struct world *world)
{
	world->shape.collapse_recursion = below(world, 2);
	world->shape.no_inline = below(world, 3) == 0;
	world->shape.split = below(world, 3) ? CAIRN_SPLIT_NONE : CAIRN_SPLIT_CPU;
	maybe(world, &world->shape.hide, &world->hide, "^[bcd]$");
	maybe(world, &world->filter.focus, &world->focus, "^[ab]$");
	maybe(world, &world->filter.ignore, &world->ignore, "^f$");
	maybe(world, &world->filter.pids, &world->pid, "1,7-9");
	maybe(world, &world->filter.threads, &world->thread, "t2,t1x,t0");
	maybe(world, &world->filter.cpus, &world->cpu, "1-2");
	maybe(world, &world->filter.labels, &world->label, "size=7");
	world->filter.time = below(world, 5) ? NULL : "10,40";
	world->filter.user = below(world, 5) == 0;
	world->filter.idle = below(world, 2);
}

static bool model_keeps(const struct world *world, const struct cairn_sample *sample, const char *frames, size_t second)
{
	return sample->event == 0 && (!world->focus || strpbrk(frames, "ab")) &&
	       (!world->ignore || !strchr(frames, 'f')) && (!world->pid || sample->thread < 2) &&
	       (!world->thread || sample->thread != 1) && (!world->cpu || sample->cpu > 0) &&
	       (!world->label || sample->attributes == world->attributes[3]) &&
	       (!world->filter.time || (second >= 10 && second < 40)) &&
	       (!world->filter.user || sample->attributes != world->attributes[1]) &&
	       (world->filter.idle || sample->attributes != world->attributes[2]);
}

static void model_shape(const struct world *world, const struct cairn_sample *sample, const char *frames, char *path)
{
	size_t length = 0;
	if (world->shape.split)
		path[length++] = (char)('0' + sample->cpu);
	for (; *frames; frames++)
		if (!(world->hide && strchr("bcd", *frames)) &&
		    !(world->shape.collapse_recursion && length && path[length - 1] == *frames))
			path[length++] = *frames;
	if (!length)
		path[0] = NO_FRAMES;
}

static void add_sample(struct world *world, size_t index, bool may_be_negative)
{
	struct cairn_sample sample = { .time = (index + 1) * CAIRN_NS_PER_SECOND };
	sample.weight = (int64_t)below(world, 100) - (may_be_negative ? 50 : 0);
	sample.count = 1 + below(world, 3);
	sample.thread = below(world, THREADS);
	sample.attributes = world->attributes[below(world, CAIRN_COUNT(world->attributes))];
	sample.cpu = (uint16_t)below(world, 3);
	sample.event = below(world, 5) == 0;
	char frames[MAX_PATH] = "";
	for (uint32_t i = 0, depth = below(world, MAX_DEPTH + 1); i < depth; i++) {
		// Few choices near the root make stacks share their beginnings.
		uint32_t location = below(world, CAIRN_MIN(2 + 2 * i, LOCATIONS));
		assert_ok(cairn_stacks_push(&world->profile->stacks, &sample.stack, world->locations[location]));
		strncat(frames, world->chains[location], world->shape.no_inline ? 1 : 3);
	}
	assert_ok(cairn_profile_add_sample(world->profile, &sample));
	world->keep[index] = model_keeps(world, &sample, frames, index);
	if (world->keep[index]) {
		model_shape(world, &sample, frames, world->paths[world->count]);
		world->samples[world->count++] = sample;
	}
}

static void for_each_world(void (*check)(struct world *world))
{
	for (uint64_t round = 0; round < ROUNDS; round++) {
		CAIRN_SCOPED(world) world = { .seed = round };
		assert_ok(cairn_profile_new(&world.profile));
		add_rows(&world);
		choose_options(&world);
		for (size_t i = 0; i < SAMPLES; i++)
			add_sample(&world, i, round % 4 == 0);
		assert_ok(cairn_display_init(&world.display, world.profile, &world.shape));
		assert_ok(cairn_select(&world.selection, &world.display, &world.filter, 0));
		assert_ok(cairn_paths_init(&world.tree, &world.selection));
		check(&world);
	}
}

static char letter(const struct world *world, uint32_t function)
{
	const char *name = cairn_display_name(&world->display, function);
	return function == world->display.no_frames ? NO_FRAMES : name[cairn_starts_with(name, "CPU ") ? 4 : 0];
}

static void assert_cost(struct cairn_cost got, struct cairn_cost wanted)
{
	assert_int_equal(got.weight, wanted.weight);
	assert_int_equal(got.count, wanted.count);
}

static bool contains(const char *path, const char *part)
{
	return strstr(path, part);
}

static struct cairn_cost model_cost(const struct world *world, bool (*matches)(const char *, const char *),
				    const char *part)
{
	struct cairn_cost cost = { 0 };
	for (size_t i = 0; i < world->count; i++)
		if (matches(world->paths[i], part))
			cairn_cost_add(&cost, cairn_sample_cost(&world->samples[i]));
	return cost;
}

static void check_selection(struct world *world)
{
	assert_memory_equal(world->selection.keep, world->keep, sizeof(world->keep));
	assert_cost(world->selection.total, model_cost(world, contains, ""));
	CAIRN_AUTO_VEC cairn_ids functions = { 0 };
	for (size_t i = 0, kept = 0; i < SAMPLES; i++) {
		if (!world->keep[i]) {
			assert_int_equal(world->tree.of_sample[i], CAIRN_NONE);
			continue;
		}
		char path[MAX_PATH] = "";
		assert_ok(cairn_paths_functions(&world->tree, world->tree.of_sample[i], &functions));
		for (size_t depth = 0; depth < functions.count; depth++)
			path[depth] = letter(world, functions.items[functions.count - 1 - depth]);
		assert_string_equal(path, world->paths[kept++]);
	}
}

static void check_totals(struct world *world)
{
	CAIRN_SCOPED(cairn_totals) totals = { 0 }, threads = { 0 };
	assert_ok(cairn_totals_init(&totals, &world->selection, CAIRN_GROUP_FUNCTION));
	cairn_totals_sort(&totals, CAIRN_SORT_SELF);
	struct cairn_cost sum = { 0 };
	CAIRN_VEC_EACH(row, &totals.rows) {
		char name[] = { letter(world, row->function), '\0' };
		assert_cost(row->self, model_cost(world, cairn_ends_with, name));
		assert_cost(row->total, model_cost(world, contains, name));
		assert_true(row == totals.rows.items ||
			    cairn_magnitude(row[-1].self.weight) >= cairn_magnitude(row->self.weight));
		cairn_cost_add(&sum, row->self);
	}
	assert_cost(sum, world->selection.total);

	assert_ok(cairn_totals_init(&threads, &world->selection, CAIRN_GROUP_THREAD));
	for (size_t i = 0; i < world->count; i++)
		cairn_cost_subtract(&threads.rows.items[world->samples[i].thread].self,
				    cairn_sample_cost(&world->samples[i]));
	CAIRN_VEC_EACH(row, &threads.rows)
		assert_true(cairn_cost_is_zero(row->self));
}

static void check_edges(struct world *world)
{
	CAIRN_AUTO_VEC cairn_edges all = { 0 }, callers = { 0 };
	assert_ok(cairn_paths_edges(&world->tree, CAIRN_NONE, CAIRN_NONE, &all));
	size_t found = 0, wanted = 0;
	for (uint32_t callee = 0; callee < world->display.functions.count; callee++) {
		assert_ok(cairn_paths_edges(&world->tree, CAIRN_NONE, callee, &callers));
		found += callers.count;
		wanted += model_cost(world, cairn_starts_with, (char[]){ letter(world, callee), '\0' }).count > 0;
		for (uint32_t caller = 0; caller < world->display.functions.count; caller++)
			wanted += model_cost(world, contains,
					     (char[]){ letter(world, caller), letter(world, callee), '\0' })
					  .count > 0;
	}
	assert_int_equal(all.count, wanted);
	assert_int_equal(found, wanted);
	CAIRN_VEC_EACH(edge, &all) {
		bool is_outermost = edge->caller == CAIRN_NONE;
		char call[] = { is_outermost ? ' ' : letter(world, edge->caller), letter(world, edge->callee), '\0' };
		assert_cost(edge->cost,
			    model_cost(world, is_outermost ? cairn_starts_with : contains, call + is_outermost));
	}
}

/* Turn the model's paths into those that a tree follows, and drop the samples that it does not hold. */
static void reroot(struct world *world, enum cairn_direction direction, uint32_t function)
{
	size_t kept = 0;
	for (size_t i = 0; i < world->count; i++) {
		char path[MAX_PATH] = "";
		const char *old = world->paths[i];
		const char *at = function == CAIRN_NONE ? old : strchr(old, letter(world, function));
		if (!at)
			continue;
		if (direction == CAIRN_CALLEES)
			snprintf(path, sizeof(path), "%s", at + (function != CAIRN_NONE));
		else
			for (size_t j = 0, length = function == CAIRN_NONE ? strlen(old) : (size_t)(at - old);
			     j < length; j++)
				path[j] = old[length - 1 - j];
		memcpy(world->paths[kept], path, sizeof(path));
		world->samples[kept++] = world->samples[i];
	}
	world->count = kept;
}

static bool equals(const char *path, const char *other)
{
	return strcmp(path, other) == 0;
}

static void check_tree(struct world *world)
{
	enum cairn_direction direction = below(world, 2) ? CAIRN_CALLEES : CAIRN_CALLERS;
	uint32_t function = below(world, 2) ? CAIRN_NONE : below(world, world->display.no_frames);
	struct cairn_pruning pruning = { 0 };
	CAIRN_SCOPED(cairn_tree) tree = { 0 };
	assert_ok(cairn_tree_init(&tree, &world->tree, direction, function));
	if (below(world, 2))
		assert_ok(cairn_tree_grow(&tree, &pruning));
	reroot(world, direction, function);

	char path[MAX_PATH] = "";
	struct cairn_cost sum = { 0 };
	for (uint32_t at = CAIRN_NONE;;) {
		assert_ok(cairn_tree_step(&tree, &at, &pruning));
		if (at == CAIRN_NONE)
			break;
		const struct cairn_tree_node *node = &tree.nodes.items[at];
		if (node->depth)
			path[node->depth - 1] = letter(world, node->function);
		path[node->depth] = '\0';
		assert_cost(node->total, model_cost(world, cairn_starts_with, path));
		assert_cost(node->self, model_cost(world, equals, path));
		uint64_t magnitude = 0;
		for (size_t i = 0; i < world->count; i++)
			magnitude += cairn_starts_with(world->paths[i], path)
					     ? cairn_magnitude(world->samples[i].weight)
					     : 0;
		assert_int_equal(node->magnitude, magnitude);
		for (uint32_t i = 1; i < node->child_count; i++)
			assert_true(tree.nodes.items[node->first_child + i - 1].magnitude >=
				    tree.nodes.items[node->first_child + i].magnitude);
		cairn_cost_add(&sum, node->self);
	}
	assert_cost(sum, model_cost(world, contains, ""));
}

TEST(filters_and_shapes_match_the_model)
{
	for_each_world(check_selection);
}

TEST(totals_count_each_sample_once)
{
	for_each_world(check_totals);
}

TEST(edges_count_each_sample_once)
{
	for_each_world(check_edges);
}

TEST(trees_match_the_model_in_both_directions)
{
	for_each_world(check_tree);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(filters_and_shapes_match_the_model),
		cmocka_unit_test(totals_count_each_sample_once),
		cmocka_unit_test(edges_count_each_sample_once),
		cmocka_unit_test(trees_match_the_model_in_both_directions),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
