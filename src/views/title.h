/* How the views of one function begin: its name, place and cost. */
#pragma once

#include "views/json.h"
#include "views/page.h"

void cairn_print_function_title(struct cairn_page *page, const struct cairn_selection *selection, uint32_t function,
				struct cairn_cost self, struct cairn_cost total);

/** The same as the key "function". */
void cairn_json_function_title(struct cairn_json *json, const struct cairn_selection *selection, uint32_t function,
			       struct cairn_cost self, struct cairn_cost total);
