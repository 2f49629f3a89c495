// What the tooltip and the side panel say about a function or a frame.
import { definitions, element } from './dom.js';
import { baseName } from './format.js';
import { ROOT } from './frames.js';

/** The name, and below it the image and source file. @param {import('./view.js').View} view @param {number} fn */
export function describeFunction(view, fn) {
	const { image = '', file, line } = view.profile.functions[fn] ?? {};
	const source = file && line ? `${file}:${line}` : file ?? '';
	const place = [baseName(image), baseName(source)].filter(Boolean).join(' · ');
	return [
		element('div', { className: 'name' }, view.name(fn)),
		element('div', { className: 'place', title: `${image}\n${source}`.trim() }, place),
	];
}

/** @param {import('./view.js').View} view @param {import('./frames.js').Frame} frame */
function costsOf(view, frame) {
	const { units, frames } = view, cost = frames.cost(frame);
	if (units.comparison) {
		const sides = units.sides(cost), verdict = view.profile.functions[frame.fn]?.verdict;
		return [
			['Before', units.amount(sides.before)],
			['After', units.amount(sides.after)],
			['Change', `${units.signed(sides.change)} (${units.relative(sides) || 'none'})`],
			...verdict ? [['Own code', verdict]] : [],
		];
	}
	const describe = (/** @type {Cost} */ part) => `${units.share(part.weight)} · ${units.describe(part)}`;
	if (frame.fn === ROOT) return [['Total', describe(cost)]];
	if (view.state.inverted) return [[frame.parent === frames.root ? 'Self' : 'This path', describe(cost)]];
	const { weight, count } = view.sums, { firstLeaf } = view.profile.tree;
	const from = firstLeaf[frame.from], to = firstLeaf[frame.from + 1];
	const self = { weight: weight[to] - weight[from], count: count[to] - count[from], before: 0 };
	return [['Total', describe(cost)], ['Self', describe(self)]];
}

/** @param {import('./view.js').View} view @param {import('./frames.js').Frame} frame */
export function describeFrame(view, frame) {
	return [...describeFunction(view, frame.fn), definitions(costsOf(view, frame))];
}

/** The same on one line. @param {import('./view.js').View} view @param {import('./frames.js').Frame} frame */
export function summarizeFrame(view, frame) {
	return [view.brief(frame.fn), ...costsOf(view, frame).map(pair => pair.join(' '))].join(' — ');
}
