/* simulate_hosts FILE DIR HOSTS HZ: write a minute's profile for each host, of samples drawn at random from FILE. */
#include "base/file.h"
#include "base/text.h"
#include "formats/load.h"
#include "formats/native/writer.h"
#include "profile/merge.h"

#define START_SECONDS INT64_C(1773144000)
#define SECONDS 60

static struct cairn_error *draw_minute(struct cairn_profile *model, const struct cairn_sample *pool, size_t pool_size,
				       unsigned host, unsigned hz)
{
	CAIRN_SCOPED(cairn_text) name = { 0 };
	cairn_text_printf(&name, "host-%04u", host);
	CAIRN_TRY(cairn_profile_set_fact(model, CAIRN_FACT_HOST, cairn_text_get(&name)));
	srandom(host + 1);
	// Hosts start at any second, so nearly every profile falls into two windows.
	model->start_unix_ns = (START_SECONDS + random() % SECONDS) * CAIRN_NS_PER_SECOND;
	model->start_time = CAIRN_NS_PER_SECOND;
	model->samples.count = model->total_count = model->total_magnitude = 0;
	for (unsigned i = 0; i < SECONDS * hz; i++) {
		struct cairn_sample sample = pool[random() % pool_size];
		sample.weight = CAIRN_NS_PER_SECOND / hz;
		sample.time = model->start_time + i * sample.weight + random() % 4096;
		CAIRN_TRY(cairn_profile_add_sample(model, &sample));
	}
	return NULL;
}

/* Merging leaves out the stacks and names that this host did not draw. */
static struct cairn_error *write_host(const struct cairn_profile *model, const char *folder)
{
	CAIRN_AUTO(cairn_profile) profile = NULL;
	CAIRN_TRY(cairn_profile_new(&profile));
	CAIRN_TRY(cairn_profile_merge(profile, model, &(struct cairn_merge_options){ CAIRN_DETAIL_ADDRESS }));
	CAIRN_SCOPED(cairn_text) path = { 0 };
	cairn_text_printf(&path, "%s/%s.cairn", folder, cairn_profile_fact(model, CAIRN_FACT_HOST));
	CAIRN_TRY(cairn_text_error(&path));
	CAIRN_SCOPED(cairn_output) output = { 0 };
	CAIRN_TRY(cairn_output_open(&output, cairn_text_get(&path)));
	CAIRN_TRY(cairn_native_write(profile, output.file));
	return cairn_output_commit(&output);
}

static struct cairn_error *simulate(const char *path, const char *folder, unsigned hosts, unsigned hz)
{
	CAIRN_AUTO(cairn_profile) model = NULL;
	CAIRN_TRY(cairn_load(&path, 1, &(struct cairn_load_options){ CAIRN_DETAIL_ADDRESS }, &model));
	size_t pool_size = model->samples.count;
	if (!pool_size)
		return cairn_error_new(CAIRN_ERROR_DATA, "%s has no samples", path);
	CAIRN_AUTO_FREE struct cairn_sample *pool = CAIRN_MOVE(model->samples.items);
	cairn_vec_clear(&model->samples);
	model->events.items[0].frequency = hz;
	for (unsigned host = 0; host < hosts; host++) {
		CAIRN_TRY(draw_minute(model, pool, pool_size, host, hz));
		CAIRN_TRY(write_host(model, folder));
	}
	return NULL;
}

int main(int argc, char **argv)
{
	if (argc != 5)
		return CAIRN_ERROR_USAGE;
	CAIRN_AUTO(cairn_error) err =
		simulate(argv[1], argv[2], strtoul(argv[3], NULL, 10), strtoul(argv[4], NULL, 10));
	if (err)
		fprintf(stderr, "%s\n", err->message);
	return err ? (int)err->kind : 0;
}
