#include "formats/native/native.h"
#include "formats/reader.h"
#include "formats/text/text.h"

const struct cairn_reader *const cairn_readers[] = {
	&cairn_native_reader,
	&cairn_folded_reader, // last: it asks the least of a file
	NULL,
};
