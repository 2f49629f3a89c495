/* describe_profile FILE...: print everything that the sum of these profiles holds. */
#include <stdio.h>

#include "formats/load.h"
#include "support/describe.h"

int main(int argc, const char **argv)
{
	CAIRN_AUTO(cairn_profile) profile = NULL;
	struct cairn_load_options options = { .detail = CAIRN_DETAIL_ADDRESS };
	CAIRN_AUTO(cairn_error) err = cairn_load(argv + 1, argc - 1, &options, &profile);
	if (err) {
		fprintf(stderr, "%s\n", err->message);
		return err->kind;
	}
	CAIRN_SCOPED(cairn_text) text = { 0 };
	describe_summary(&text, profile);
	describe_samples(&text, profile);
	return fputs(cairn_text_get(&text), stdout) < 0 || text.failed;
}
