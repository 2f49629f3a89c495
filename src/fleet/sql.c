#include "fleet/sql.h"

void fleet_quote(struct cairn_text *sql, enum fleet_quote quote, struct cairn_span text)
{
	cairn_text_printf(sql, "%c", quote);
	for (size_t i = 0; i < text.length; i++) {
		unsigned char byte = text.text[i];
		if ((byte >= '0' && byte <= '9') || (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z'))
			cairn_text_printf(sql, "%c", byte);
		else
			cairn_text_printf(sql, "\\x%02X", byte);
	}
	cairn_text_printf(sql, "%c", quote);
}
