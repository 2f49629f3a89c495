/* What the name of an image or a frame says about it, for inputs that hold nothing but the name. */
#pragma once

#include "base/scan.h"
#include "profile/profile.h"

/** What the names that Linux, FreeBSD, illumos and macOS use say about an image. */
enum cairn_image_kind cairn_image_kind_of(struct cairn_span path);

/** The mode in which code of @image runs; unknown for CAIRN_NONE. */
enum cairn_mode cairn_image_mode(const struct cairn_profile *profile, uint32_t image);

/** The marker that @name spells, such as CAIRN_TRUNCATED, or NULL. */
const char *cairn_marker_named(struct cairn_span name);
