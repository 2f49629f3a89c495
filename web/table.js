// The table of functions. Rows are made as they are scrolled to.
import { swatch } from './colours.js';
import { byId, element, withBar } from './dom.js';
import { baseName } from './format.js';
import { Memo } from './view.js';

const BATCH = 100;

/**
 * @typedef {object} Column
 * @property {string} key its name in the URL
 * @property {string} title
 * @property {(fn: number) => number | string} value what it sorts by
 * @property {(fn: number) => HTMLElement} cell
 */

/** @param {import('./view.js').View} view @returns {Column[]} */
function costColumns({ units, totals }) {
	return /** @type {const} */ (['self', 'total']).map(key => ({
		key,
		title: key === 'self' ? 'Self' : 'Total',
		value: fn => Math.abs(totals.now[key][fn]),
		cell(fn) {
			const weight = totals.now[key][fn];
			return withBar(element('td', { className: weight ? 'cost' : 'cost zero', title: units.exact(weight) },
				element('span', {}, units.share(weight)), element('small', {}, units.amount(weight))), weight, units.magnitude);
		},
	}));
}

/** @param {import('./view.js').View} view @returns {Column[]} */
function changeColumns({ units, totals, profile }) {
	const verdict = (/** @type {number} */ fn) => profile.functions[fn].verdict ?? '';
	/** @type {(key: string, title: string, cost: 'self' | 'total', side: 'before' | 'after' | 'change') => Column} */
	const column = (key, title, cost, side) => {
		const sides = (/** @type {number} */ fn) => units.sides({ weight: totals.now[cost][fn], before: totals.before[cost][fn] });
		return {
			key, title,
			value: fn => Math.abs(sides(fn)[side]),
			cell(fn) {
				const value = sides(fn)[side], title = units.exact(value);
				if (side !== 'change') return element('td', { title }, units.amount(value));
				const trend = !value ? 'zero' : cost === 'self' ? verdict(fn) : '';
				return element('td', { title, className: `cost ${trend}` },
					element('span', {}, units.signed(value)), element('small', {}, units.relative(sides(fn))));
			},
		};
	};
	return [
		column('before', 'Self before', 'self', 'before'),
		column('after', 'Self after', 'self', 'after'),
		column('change', 'Self change', 'self', 'change'),
		column('total', 'Total change', 'total', 'change'),
		{
			key: 'verdict', title: 'Verdict', value: verdict,
			cell: fn => element('td', { className: `text ${verdict(fn)}` }, verdict(fn)),
		},
	];
}

/** @param {import('./view.js').View} view @returns {Column[]} */
function columnsOf(view) {
	const { functions, comparison } = view.profile, { palette } = view;
	return [...comparison ? changeColumns(view) : costColumns(view), {
		key: 'name',
		title: 'Function',
		value: fn => functions[fn].name,
		cell: fn => element('td', { className: 'text name', title: functions[fn].name },
			comparison ? '' : swatch(palette.ofFunction(fn)), functions[fn].name),
	}, {
		key: 'image',
		title: 'Image',
		value: fn => baseName(functions[fn].image),
		cell: fn => element('td', { className: 'text place', title: functions[fn].image }, baseName(functions[fn].image)),
	}];
}

export class FunctionTable {
	/** @type {Memo<void>} */ #filled = new Memo();
	/** @type {Memo<void>} */ #marked = new Memo();

	/** @param {import('./view.js').View} view @param {Update} update */
	constructor(view, update) {
		this.view = view;
		this.update = update;
		this.body = byId('functions');
		/** @type {Column[]} */
		this.columns = [];
		/** The functions in the order shown. @type {number[]} */
		this.order = [];
		const scroller = byId('table');
		// Each addition lays out the whole table again, so they double.
		scroller.onscroll = () => {
			if (scroller.scrollTop + 2 * scroller.clientHeight > scroller.scrollHeight) this.extend(2 * this.body.children.length);
		};
	}

	render() {
		const { totals, matches, palette, state } = this.view;
		this.#filled.get([totals, matches, palette, state.sort, state.ascending], () => this.fill());
		this.#marked.get([this.order, state.selected], () => {
			this.body.querySelector('.selected')?.classList.remove('selected');
			this.body.children[this.order.indexOf(state.selected)]?.classList.add('selected');
		});
	}

	fill() {
		const { totals: { now, before }, matches, state, profile } = this.view;
		this.columns = columnsOf(this.view);
		const sorted = this.columns.find(({ key }) => key === state.sort) ?? this.columns[0], sign = state.ascending ? 1 : -1;
		const values = profile.functions.map((_, fn) => sorted.value(fn));
		this.order = [...values.keys()]
			.filter(fn => (now.total[fn] || now.self[fn] || before.total[fn]) && (!matches || matches.flags[fn]))
			.sort((a, b) => sign * (Number(values[a] > values[b]) - Number(values[a] < values[b])) || now.total[b] - now.total[a]);
		byId('columns').replaceChildren(...this.columns.map(column => this.heading(column, column === sorted)));
		this.body.replaceChildren();
		byId('table').scrollTop = 0;
		this.extend(BATCH);
	}

	/** @param {Column} column @param {boolean} isSorted */
	heading({ key, title, value }, isSorted) {
		const { ascending } = this.view.state, isText = typeof value(0) === 'string';
		const onclick = () => this.update({ sort: key, ascending: isSorted ? !ascending : isText });
		const ariaSort = !isSorted ? 'none' : ascending ? 'ascending' : 'descending';
		return element('th', { className: `by-${key} ${isText ? 'text' : ''}`, ariaSort }, element('button', { onclick }, title));
	}

	/** @param {number} count of rows to have */
	extend(count) {
		for (const fn of this.order.slice(this.body.children.length, count))
			this.body.append(element('tr', {
				className: fn === this.view.state.selected ? 'selected' : '',
				onclick: () => this.update({ selected: fn }),
			}, ...this.columns.map(({ cell }) => cell(fn))));
	}

	/** Select the next or the previous row. @param {number} direction 1 or -1 */
	step(direction) {
		const index = Math.max(0, this.order.indexOf(this.view.state.selected) + direction);
		if (index >= this.order.length) return;
		this.extend(index + 1);
		this.body.children[index].scrollIntoView({ block: 'nearest' });
		this.update({ selected: this.order[index] });
	}
}
