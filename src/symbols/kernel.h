/* Names for a Linux kernel and its modules. Nothing is read before the first request. */
#pragma once

#include "symbols/elf_file.h"
#include "symbols/naming.h"

struct cairn_kernel;

/** What the recording says about its kernel. Zero, or NULL, stands for anything that it does not say. */
struct cairn_kernel_request {
	const char *build_id; // lower-case hex
	const char *release;
	const char *base_symbol; // "_text" or "_stext"
	uint64_t base_address; // its run-time address
	bool running; // being recorded right now
	const char *kallsyms; // the text of a kallsyms that came with the recording
	size_t kallsyms_size;
};

/** Copies what it needs of @request. @search must outlive the kernel. */
CAIRN_MUST_USE struct cairn_error *cairn_kernel_new(const struct cairn_search *search,
						    const struct cairn_kernel_request *request,
						    struct cairn_kernel **out);

/** Accepts NULL. */
void cairn_kernel_free(struct cairn_kernel *kernel);
CAIRN_DEFINE_AUTO(cairn_kernel)

/**
 * Name run-time @address in the kernel or module image of @naming, whose text starts at @base.
 * Function bounds are stored relative to @base. Sets the image's problem and remedy when there are no symbols to trust.
 */
CAIRN_MUST_USE struct cairn_error *cairn_kernel_name(struct cairn_kernel *kernel, const struct cairn_naming *naming,
						     uint64_t address, uint64_t base, uint32_t *frame);

/** Read now what naming would read on first use. Needs no profile, so it can run on another thread. */
CAIRN_MUST_USE struct cairn_error *cairn_kernel_prepare(struct cairn_kernel *kernel, bool inlines_or_lines);

/** The build id of the loaded @module or, for NULL, of the running kernel. Empty if there is none. */
CAIRN_MUST_USE struct cairn_error *cairn_kernel_build_id(const char *module, char build_id[CAIRN_BUILD_ID_SIZE]);
