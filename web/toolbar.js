// The controls, totals and notes around the graph.
import { byId, definitions, element } from './dom.js';
import { baseName, formatCount, formatDuration, formatSeconds } from './format.js';
import { shownEvents } from './state.js';
import { matchedCost } from './totals.js';
import { Memo } from './view.js';

/** @param {Profile} profile */
function notesOf({ warnings, omitsIdle, rows }) {
	const notes = [...warnings];
	if (omitsIdle) notes.push('threads that never ran during the recording are left out: export with --idle to see them');
	let magnitude = 0;
	for (let row = 0; row < rows.weight.length; row++) magnitude += Math.abs(rows.weight[row]);
	if (magnitude > Number.MAX_SAFE_INTEGER / 2)
		notes.push('the weights are too large for a browser to add exactly: `cairn report` has every digit');
	return notes;
}

/** @param {Profile} profile */
function titleOf({ command, comparison, functions }) {
	if (comparison) return 'Before and after';
	const images = new Set(functions.map(({ image }) => baseName(image)));
	const programs = [...images].filter(image => image && !/^\[|^vmlinux|\.(so|ko)\b/.test(image));
	return command.replace(/(\\x0[9a]| )+/g, ' ') || (programs.length === 1 ? programs[0] : 'Profile');
}

export class Toolbar {
	/** @type {Memo<void>} */ #counted = new Memo();

	/** @param {import('./view.js').View} view @param {Update} update */
	constructor(view, update) {
		const { profile } = view, events = shownEvents(profile);
		this.view = view;
		this.update = update;
		this.search = /** @type {HTMLInputElement} */ (byId('search'));
		this.events = /** @type {HTMLSelectElement} */ (byId('event'));

		byId('title').textContent = byId('title').title = titleOf(profile);
		document.title = `${titleOf(profile)} – cairn`;
		this.events.append(...events.map(event => element('option', { value: String(event) }, profile.events[event].name)));
		this.events.disabled = events.length < 2;
		this.events.onchange = () => this.chooseEvent(Number(this.events.value));
		this.search.oninput = () => update({ search: this.search.value });
		byId('top-down').onclick = () => update({ inverted: false, zoom: [] });
		byId('inverted').onclick = () => update({ inverted: true, zoom: [] });
		byId('theme').onclick = () => this.switchTheme();
		byId('show-help').onclick = () => this.showHelp();
		this.renderNotes();
	}

	renderNotes() {
		const { profile } = this.view, notes = notesOf(profile);
		byId('notes').hidden = !notes.length;
		byId('note-count').textContent = formatCount(notes.length, 'note');
		byId('first-note').textContent = notes[0] ?? '';
		byId('note-list').replaceChildren(...notes.map(note => element('li', {}, note)));
		byId('findings').replaceChildren(...(profile.comparison?.findings ?? []).map(line => element('p', {}, line)));
		byId('facts').replaceChildren(definitions([
			...profile.facts.map(({ key, value }) => [key, value]),
			...profile.ticks ? [['ranges', `snap to ${formatDuration(profile.tick)}; the costs in them are exact`]] : [],
		]));
	}

	/** @param {number} event */
	chooseEvent(event) {
		this.update({ event, range: this.view.profile.events[event].hasTimes ? this.view.state.range : null });
	}

	nextEvent() {
		const { options, selectedIndex } = this.events;
		this.chooseEvent(Number(options[(selectedIndex + 1) % options.length].value));
	}

	switchTheme() {
		this.update({ theme: this.view.palette.isDark ? 'light' : 'dark' });
	}

	showHelp() {
		/** @type {HTMLDialogElement} */ (byId('help')).showModal();
	}

	render() {
		const { state, frames, units, palette, profile } = this.view, cost = frames.cost(frames.root), sides = units.sides(cost);
		this.events.value = String(state.event);
		if (this.search.value !== state.search) this.search.value = state.search;
		byId('top-down').ariaPressed = String(!state.inverted);
		byId('inverted').ariaPressed = String(state.inverted);
		byId('total').textContent = units.comparison
			? `${units.amount(sides.before)} → ${units.amount(sides.after)} (${units.relative(sides)})` : units.describe(cost);
		byId('total').title = units.exact(sides.after);
		byId('legend').replaceChildren(...palette.legend(Boolean(profile.comparison)));

		/** @type {(id: string, text: string, change: Partial<State>) => HTMLElement} */
		const chip = (id, text, change) => element('button', { id, title: 'Remove this filter', onclick: () => this.update(change) }, text);
		const times = state.range?.map(tick => formatSeconds(tick * profile.tick));
		byId('filters').replaceChildren(
			times ? chip('time-filter', `${times.join(' – ')} s`, { range: null }) : '',
			state.thread >= 0 ? chip('thread-filter', profile.threads[state.thread], { thread: -1 }) : '');
	}

	renderMatches() {
		const { matches, sums, units, profile } = this.view, label = byId('matched');
		this.#counted.get([matches, sums], () => {
			label.textContent = label.title = '';
			if (!matches) return;
			const cost = matchedCost(profile.tree, sums, matches.flags), sides = units.sides(cost);
			const amount = units.comparison ? units.signed(sides.change) : units.share(cost.weight);
			label.textContent = `${amount} matched${matches.isLiteral ? ' as text' : ''}`;
			label.title = units.exact(units.comparison ? sides.change : cost.weight);
		});
	}
}
