#include "views/title.h"

void cairn_print_function_title(struct cairn_page *page, const struct cairn_selection *selection, uint32_t function,
				struct cairn_cost self, struct cairn_cost total)
{
	const struct cairn_display *display = selection->display;
	uint32_t line;
	const char *image = cairn_display_image(display, function),
		   *file = cairn_display_file(display, function, &line);
	cairn_page_heading(page, selection);
	cairn_page_end_line(page);
	cairn_page_add(page, CAIRN_INK_BOLD, cairn_display_name(display, function));
	cairn_page_end_line(page);
	if (image) {
		cairn_page_printf(page, CAIRN_INK_DIM, "  image   %s%s", image,
				  display->functions.items[function].only_inlined ? " (always inlined)" : "");
		cairn_page_end_line(page);
	}
	if (file) {
		cairn_page_printf(page, CAIRN_INK_DIM, "  source  %s%s%.0u", file, line ? ":" : "", line);
		cairn_page_end_line(page);
	}
	const int64_t weights[] = { self.weight, total.weight };
	for (size_t i = 0; i < CAIRN_COUNT(weights); i++) {
		cairn_page_printf(page, CAIRN_INK_PLAIN, "  %-8s%.2f%% (%s)", i ? "total" : "self",
				  cairn_share(selection, weights[i]),
				  cairn_format_weight(selection->profile, selection->event, weights[i]).text);
		cairn_page_end_line(page);
	}
}

void cairn_json_function_title(struct cairn_json *json, const struct cairn_selection *selection, uint32_t function,
			       struct cairn_cost self, struct cairn_cost total)
{
	uint32_t line;
	cairn_json_open(json, "function", '{');
	cairn_json_function(json, selection->display, function);
	cairn_json_costs(json, selection, &self, total);
	cairn_json_string(json, "file", cairn_display_file(selection->display, function, &line));
	cairn_json_optional(json, "line", line, line);
	cairn_json_close(json, '}');
}
