// The side panel: the selected function, or else the table's first, with its source lines, callers and callees.
import { describeFunction } from './describe.js';
import { byId, definitions, element, withBar } from './dom.js';
import { baseName, formatShare } from './format.js';
import { neighbours } from './totals.js';
import { Memo } from './view.js';

const NAME_COLUMNS = 32, MAX_CALLS = 50;
const NO_LISTING = 'The page has source only for the dearest functions that were built with -g.';

/** @typedef {import('./view.js').View} View */

/** @param {View} view @param {number} fn */
function summary({ units, totals: { now, before } }, fn) {
	return definitions(/** @type {const} */ (['self', 'total']).map(key => {
		const weight = now[key][fn], sides = units.sides({ weight, before: before[key][fn] });
		return [key === 'self' ? 'Self' : 'Total', units.comparison
			? `${units.amount(sides.before)} → ${units.amount(sides.after)}`
			: `${units.share(weight)} · ${units.amount(weight)}`];
	}));
}

/** @param {View} view @param {Update} update @param {string} title @param {{ fn: number, cost: Cost }[]} calls @param {number} whole */
function callList(view, update, title, calls, whole, limit = MAX_CALLS) {
	const { units } = view;
	const list = element('section', { id: title.toLowerCase() }, element('h3', {}, title));
	for (const { fn, cost } of calls.slice(0, limit)) {
		const sides = units.sides(cost);
		const [main, minor] = units.comparison
			? [units.signed(sides.change), units.relative(sides)] : [units.share(cost.weight), units.amount(cost.weight)];
		list.append(withBar(element('button', { className: 'call', onclick: () => update({ selected: fn }) },
			element('span', { className: 'cost', title: units.exact(units.comparison ? sides.change : cost.weight) },
				element('span', {}, main), element('small', {}, minor)),
			element('span', { className: 'name', title: view.name(fn) }, view.label(fn, NAME_COLUMNS))), cost.weight, whole));
	}
	if (calls.length > limit) {
		const onclick = () => list.replaceWith(callList(view, update, title, calls, whole, calls.length));
		list.append(element('button', { className: 'call place', onclick }, `Show ${calls.length - limit} more`));
	}
	if (!calls.length) list.append(element('p', { className: 'place' }, 'None'));
	return list;
}

/** @param {Listing} listing @param {boolean} isFiltered */
function sourceList({ lines, notes, whole }, isFiltered) {
	const hottest = Math.max(...lines.map(({ total }) => Math.abs(total)));
	const share = (/** @type {number} */ weight) => element('td', {}, weight ? formatShare(weight, whole) : '');
	const rows = lines.flatMap(({ file, line, text, self, total }, i) => {
		const isNewFile = file !== lines[i - 1]?.file;
		const row = element('tr', { className: !isNewFile && line !== lines[i - 1].line + 1 ? 'after-gap' : '' },
			share(self), share(total), element('td', { className: 'place' }, String(line)),
			withBar(element('td', { className: 'code' }, text), total, hottest));
		if (!isNewFile) return [row];
		return [element('tr', { className: 'place' }, element('td', {}, 'self'), element('td', {}, 'total'), element('td', {}),
			element('td', { className: 'code', title: file }, baseName(file))), row];
	});
	const remarks = isFiltered ? ['Line costs are of the whole recording: the range and thread do not apply.', ...notes] : notes;
	return element('section', { id: 'source' }, element('h3', {}, 'Hot lines'),
		...remarks.map(remark => element('p', { className: 'place' }, remark)), element('table', {}, ...rows));
}

export class Details {
	/** @type {Memo<void>} */ #shown = new Memo();

	/** @param {View} view @param {Update} update */
	constructor(view, update) {
		this.view = view;
		this.update = update;
	}

	/** @param {number | undefined} fn */
	render(fn) {
		this.#shown.get([this.view.sums, fn], () => {
			byId('details').replaceChildren(...fn === undefined ? [] : this.content(fn));
			byId('details').scrollTop = 0;
		});
	}

	/** @param {number} selected */
	content(selected) {
		const { view, update } = this, { event, range, thread } = view.state, whole = view.totals.now.total[selected];
		const { callers, callees } = neighbours(view.profile, view.sums, selected);
		const listing = view.profile.listings?.find(item => item.function === selected && item.event === event);
		const header = element('header', {}, ...describeFunction(view, selected), summary(view, selected));
		const calls = element('div', { className: 'calls' },
			callList(view, update, 'Callers', callers, whole), callList(view, update, 'Callees', callees, whole));
		if (!view.profile.listings) return [header, calls];
		if (!listing) return [header, calls, element('p', { className: 'hint' }, NO_LISTING)];
		const source = sourceList(listing, range !== null || thread >= 0);
		return listing.lines.some(({ text }) => text) ? [header, source, calls] : [header, calls, source];
	}
}
