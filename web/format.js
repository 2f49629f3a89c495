// Numbers for people, written as the command line writes them.

const COUNT = new Intl.NumberFormat('en-US', { maximumFractionDigits: 2 });
/** Means are fractions, so equal costs may differ by this part of the whole. */
const ROUNDING = 1e-10;
const EXACT = new Intl.NumberFormat('en-US', { maximumFractionDigits: 9 });

/** As printf does it: an exact half goes to the even digit. @param {number} value @param {number} decimals */
function fixed(value, decimals) {
	return /^(.*[02468])\.?50{24}$/.exec(value.toFixed(decimals + 25))?.[1] ?? value.toFixed(decimals);
}

/** Three digits and a unit. @param {number} value @param {number} step @param {string[]} units */
function abridge(value, step, units) {
	let unit = 0;
	for (; unit < units.length - 1 && Math.abs(value) >= 999.5; unit++) value /= step;
	const size = Math.abs(value), isWhole = unit === 0 && Number.isInteger(value);
	return `${fixed(value, isWhole || size >= 99.95 ? 0 : size >= 9.995 ? 1 : 2)} ${units[unit]}`;
}

/** @param {number} nanoseconds */
export function formatDuration(nanoseconds) {
	return abridge(nanoseconds, 1000, ['ns', 'µs', 'ms', 's']);
}

/** Without rounding, as --time takes it. @param {number} nanoseconds */
export function formatSeconds(nanoseconds) {
	return String(nanoseconds / 1e9);
}

/** @param {number} count @param {string} noun */
export function formatCount(count, noun) {
	return `${COUNT.format(count)} ${noun}${count === 1 ? '' : 's'}`;
}

/** @param {string} path */
export function baseName(path) {
	return path.slice(path.lastIndexOf('/') + 1);
}

/** @param {number} part @param {number} whole */
export function formatShare(part, whole) {
	return `${fixed(whole ? 100 * part / whole : 0, 2)}%`;
}

/** Writes the weights of one event under one filter. */
export class Units {
	/** @param {EventInfo} event @param {number} magnitude @param {Comparison} [comparison] */
	constructor(event, magnitude, comparison) {
		this.event = event;
		this.magnitude = magnitude;
		this.comparison = comparison;
	}

	/** @param {number} weight */
	amount(weight) {
		const { nanoseconds, unit, scale } = this.event, value = weight / 10 ** scale;
		if (this.comparison?.shares) return `${fixed(weight, 2)}%`;
		if (!weight) return '0';
		if (nanoseconds) return formatDuration(weight * nanoseconds);
		if (unit === 'bytes') return abridge(value, 1024, ['B', 'KiB', 'MiB', 'GiB', 'TiB', 'PiB']);
		if (Math.abs(value) >= (unit === 'samples' ? 1e9 : 1e4))
			return abridge(value, 1000, ['', 'k', 'M', 'G', 'T', 'P', 'E']);
		return (this.comparison ? COUNT : EXACT).format(value);
	}

	/** Every digit. @param {number} weight */
	exact(weight) {
		if (this.comparison?.shares) return `${fixed(weight, 6)}%`;
		if (this.comparison) return `${COUNT.format(weight / 10 ** this.event.scale)} ${this.event.unit}`.trim();
		return `${EXACT.format(weight / 10 ** this.event.scale)} ${this.event.unit}`.trim();
	}

	/** @param {number} weight */
	share(weight) {
		return formatShare(weight, this.magnitude);
	}

	/** "1.20 s in 1,200 samples" @param {Cost} cost */
	describe({ weight, count }) {
		if (!this.event.hasCounts) return this.amount(weight);
		const samples = formatCount(count, 'sample');
		return weight === count ? samples : `${this.amount(weight)} in ${samples}`;
	}

	/** Both sides of a comparison. @param {{ weight: number, before: number }} cost */
	sides({ weight: after, before }) {
		return { before, after, change: Math.abs(after - before) > this.magnitude * ROUNDING ? after - before : 0 };
	}

	/** @param {number} change */
	signed(change) {
		return (change > 0 ? '+' : '') + (this.comparison?.shares ? `${fixed(change, 2)} pt` : this.amount(change));
	}

	/** "+25.0%", "new" or "vanished" @param {Record<'before' | 'after' | 'change', number>} sides */
	relative({ before, after, change }) {
		if (!before) return after ? 'new' : '';
		if (!after) return 'vanished';
		return `${change > 0 ? '+' : ''}${fixed(100 * change / Math.abs(before), 1)}%`;
	}
}
