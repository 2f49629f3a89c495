/* Compilers spell one function in several ways. These add to @text the spelling under which its copies meet. */
#pragma once

#include "base/cursor.h"
#include "base/text.h"

/** @symbol without what link-time optimisers add to static functions: "parse.lto_priv.0.cold" gives "parse.cold". */
void cairn_spell_unnumbered(struct cairn_text *text, struct cairn_span symbol);

/** The function of which @symbol may be a part or a specialised clone: "parse.isra.0.cold" gives "parse". */
void cairn_spell_original(struct cairn_text *text, struct cairn_span symbol);

/** The symbol that a function with this linkage name in DWARF has where it is not inlined. */
void cairn_spell_linkage_name(struct cairn_text *text, const char *name);
