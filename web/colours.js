// The colours of frames. In the light theme they are those of src/views/svg.c.
import { element, themed } from './dom.js';

/** By enum cairn_code_kind. A name picks one of the `hues` that follow `hue`. */
const KINDS = [
	{ label: 'user code', hue: 10, hues: 38, saturation: 90, lightness: 70 },
	{ label: 'kernel', hue: 178, hues: 26, saturation: 52, lightness: 66 },
	{ label: 'JIT', hue: 85, hues: 50, saturation: 48, lightness: 66 },
	{ label: 'no symbol', hue: 25, hues: 20, saturation: 28, lightness: 74 },
	{ label: '', hue: 215, hues: 0, saturation: 14, lightness: 80 },
	{ label: 'blocked', hue: 220, hues: 0, saturation: 70, lightness: 78 },
	{ label: 'runnable', hue: 285, hues: 0, saturation: 55, lightness: 78 },
];
const MARKER = 4;

/** @param {number} hue @param {number} saturation @param {number} lightness */
function hsl(hue, saturation, lightness) {
	return `hsl(${hue} ${saturation}% ${lightness}%)`;
}

/** The colours of one theme. */
export class Palette {
	/** @param {FunctionInfo[]} functions */
	constructor(functions) {
		this.functions = functions;
		this.isDark = themed('is-dark') === '1';
		/** @type {Map<number, string>} */
		this.known = new Map();
	}

	/** @param {number} kind @param {number} hash */
	ofKind(kind, hash) {
		const { hue, hues, saturation, lightness } = KINDS[kind];
		// Dark orange and yellow would be brown and olive, so the dark theme only tones them down.
		const [vivid, dimmer] = this.isDark ? [0.72, 10] : [1, 0];
		return hsl(hue + hues * (hash >>> 24) / 255, saturation * vivid, lightness - dimmer + 6 * (hash >>> 16 & 0xff) / 255);
	}

	/** @param {number} fn a function, or ROOT */
	ofFunction(fn) {
		let colour = this.known.get(fn);
		if (!colour) {
			const { name, kind } = this.functions[fn] ?? { name: '', kind: MARKER };
			let hash = 0;
			for (let i = 0; i < name.length; i++) hash = Math.imul(hash + name.charCodeAt(i), 0x9e3779b1);
			this.known.set(fn, colour = this.ofKind(kind, hash));
		}
		return colour;
	}

	/** @param {{ before: number, after: number }} sides @param {boolean} isSignificant */
	ofChange({ before, after }, isSignificant) {
		const larger = Math.max(Math.abs(before), Math.abs(after));
		const strength = (larger ? Math.sqrt(Math.min(1, Math.abs(after - before) / larger)) : 0) * (isSignificant ? 1 : 0.2);
		const hue = after > before ? 4 : 214, saturation = Math.min(88, 180 * strength);
		return this.isDark ? hsl(hue, saturation * 0.68, 26 + 20 * strength) : hsl(hue, saturation, 88 - 24 * strength);
	}

	/** What the colours in use mean. @param {boolean} isComparison */
	legend(isComparison) {
		const kinds = [...new Set(this.functions.map(({ kind }) => kind))].filter(kind => kind !== MARKER).sort();
		const entries = isComparison
			? [['slower', this.ofChange({ before: 1, after: 4 }, true)], ['faster', this.ofChange({ before: 4, after: 1 }, true)],
				['within noise', this.ofChange({ before: 4, after: 5 }, false)]]
			: kinds.map(kind => [KINDS[kind].label, this.ofKind(kind, 1 << 31)]);
		return entries.map(([label, colour]) => element('span', {}, swatch(colour), label));
	}
}

/** @param {string} colour */
export function swatch(colour) {
	const made = element('i', { className: 'swatch' });
	made.style.background = colour;
	return made;
}
