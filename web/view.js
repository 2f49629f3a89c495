// What follows from the profile and the user's choices. Each part is computed when it is first needed after a change.
import { Palette } from './colours.js';
import { themed } from './dom.js';
import { Units } from './format.js';
import { FrameTree } from './frames.js';
import { select } from './sums.js';
import { functionTotals } from './totals.js';

/** Remembers the last result for as long as its inputs are the same. @template T */
export class Memo {
	/** @type {{ inputs: unknown[], value: T } | null} */
	last = null;

	/** @param {unknown[]} inputs @param {() => T} compute */
	get(inputs, compute) {
		if (!this.last?.inputs.every((input, i) => input === inputs[i])) this.last = { inputs, value: compute() };
		return this.last.value;
	}
}

/**
 * A pattern without capitals ignores case. One that is no regular expression, such as "operator(", is plain text.
 * @param {FunctionInfo[]} functions @param {string} search
 */
function findMatches(functions, search) {
	try {
		const pattern = new RegExp(search, search === search.toLowerCase() ? 'i' : '');
		return { flags: Uint8Array.from(functions, ({ name }) => Number(pattern.test(name))), isLiteral: false };
	} catch {
		return { flags: Uint8Array.from(functions, ({ name }) => Number(name.includes(search))), isLiteral: true };
	}
}

export class View {
	/** @type {Memo<Sums>} */ #sums = new Memo();
	/** @type {Memo<FrameTree>} */ #frames = new Memo();
	/** @type {Memo<Record<'now' | 'before', import('./totals.js').Totals>>} */ #totals = new Memo();
	/** @type {Memo<ReturnType<typeof findMatches> | null>} */ #matches = new Memo();
	/** @type {Memo<Palette>} */ #palette = new Memo();

	/** @param {Profile} profile @param {State} state */
	constructor(profile, state) {
		this.profile = profile;
		this.state = state;
	}

	get sums() {
		const { event, thread, range } = this.state;
		return this.#sums.get([event, thread, range?.[0], range?.[1]], () => select(this.profile, this.state));
	}

	get frames() {
		const { sums } = this, { inverted } = this.state;
		return this.#frames.get([sums, inverted], () => new FrameTree(this.profile.tree, sums, inverted));
	}

	get totals() {
		const { profile, sums } = this;
		return this.#totals.get([sums], () => ({
			now: functionTotals(profile, sums.weight),
			before: functionTotals(profile, sums.before),
		}));
	}

	/** Null without a search. */
	get matches() {
		const { search } = this.state;
		return this.#matches.get([search], () => search ? findMatches(this.profile.functions, search) : null);
	}

	get palette() {
		return this.#palette.get([themed('is-dark')], () => new Palette(this.profile.functions));
	}

	get units() {
		return new Units(this.profile.events[this.state.event], this.sums.magnitude, this.profile.comparison);
	}

	/** @param {number} fn a function, or ROOT */
	name(fn) {
		return this.profile.functions[fn]?.name ?? 'all';
	}

	/** @param {number} fn a function, or ROOT */
	brief(fn) {
		return this.profile.functions[fn]?.brief ?? this.name(fn);
	}

	/** To fit `room` columns, a name loses its parameters, then its namespaces. @param {number} fn @param {number} room */
	label(fn, room) {
		const labels = [this.name(fn), this.brief(fn), ...this.profile.functions[fn]?.tails ?? []];
		return labels.find(label => label.length <= room) ?? labels[labels.length - 1];
	}
}
