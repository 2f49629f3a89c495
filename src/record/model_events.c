#include "record/model_events.h"

#include <perfmon/pfmlib_perf_event.h>

bool cairn_model_event_encode(const char *name, struct perf_event_attr *attr, size_t size, const char **reason)
{
	struct perf_event_attr encoded = { .size = sizeof(encoded) };
	pfm_perf_encode_arg_t request = { .attr = &encoded, .size = sizeof(request) };
	if (pfm_initialize() != PFM_SUCCESS)
		return false;
	int result = pfm_get_os_event_encoding(name, PFM_PLM0 | PFM_PLM3, PFM_OS_PERF_EVENT, &request);
	if (result != PFM_SUCCESS) {
		*reason = result == PFM_ERR_NOTFOUND ? NULL : pfm_strerror(result);
		return false;
	}
	encoded.exclude_hv = encoded.exclude_guest = encoded.exclude_host = 0; // not every CPU can tell these apart
	memcpy(attr, &encoded, CAIRN_MIN(size, sizeof(encoded)));
	return true;
}

typedef struct cairn_error *visit_function(const void *context, const char *name, const char *description);

static struct cairn_error *visit_masks(const pfm_event_info_t *event, visit_function *visit, const void *context)
{
	bool has_masks = false;
	for (int i = 0; i < event->nattrs; i++) {
		pfm_event_attr_info_t mask = { .size = sizeof(mask) };
		if (pfm_get_event_attr_info(event->idx, i, PFM_OS_PERF_EVENT, &mask) != PFM_SUCCESS ||
		    mask.type != PFM_ATTR_UMASK)
			continue;
		char name[256];
		snprintf(name, sizeof(name), "%s:%s", event->name, mask.name);
		has_masks = true;
		CAIRN_TRY(visit(context, name, mask.desc ? mask.desc : ""));
	}
	return has_masks ? NULL : visit(context, event->name, event->desc ? event->desc : "");
}

struct cairn_error *cairn_model_events_each(visit_function *visit, const void *context)
{
	if (pfm_initialize() != PFM_SUCCESS)
		return NULL;
	for (pfm_pmu_t id = PFM_PMU_NONE; id < PFM_PMU_MAX; id++) {
		pfm_pmu_info_t pmu = { .size = sizeof(pmu) };
		if (pfm_get_pmu_info(id, &pmu) != PFM_SUCCESS || !pmu.is_present || pmu.type != PFM_PMU_TYPE_CORE)
			continue;
		for (int index = pmu.first_event; index != -1; index = pfm_get_event_next(index)) {
			pfm_event_info_t event = { .size = sizeof(event) };
			if (pfm_get_event_info(index, PFM_OS_PERF_EVENT, &event) == PFM_SUCCESS)
				CAIRN_TRY(visit_masks(&event, visit, context));
		}
	}
	return NULL;
}
