// Puts the panels together: every change goes through update(), which records it in the URL and draws again.
import { decode } from './decode.js';
import { Details } from './details.js';
import { byId } from './dom.js';
import { FlameGraph } from './flame.js';
import { readState, writeState } from './state.js';
import { FunctionTable } from './table.js';
import { Timeline } from './timeline.js';
import { Toolbar } from './toolbar.js';
import { View } from './view.js';

/** Changes that the Back button undoes. */
const STEPS = ['event', 'range', 'thread', 'inverted', 'zoom'];

class Page {
	/** @param {Profile} profile */
	constructor(profile) {
		const view = this.view = new View(profile, readState(profile)), update = this.update.bind(this);
		this.toolbar = new Toolbar(view, update);
		this.timeline = new Timeline(view, update);
		this.flame = new FlameGraph(view, update);
		this.table = new FunctionTable(view, update);
		this.details = new Details(view, update);
		this.pending = 0;
	}

	/** @param {Partial<State>} change */
	update(change) {
		Object.assign(this.view.state, change);
		this.render();
		writeState(this.view.profile, this.view.state, STEPS.some(key => key in change));
	}

	render() {
		document.documentElement.dataset.theme = this.view.state.theme;
		document.body.ariaBusy = 'true';
		this.toolbar.render();
		this.timeline.arrange();
		this.timeline.render();
		this.flame.render();
		// These go through the whole tree, so they wait until the graph is on the screen.
		const turn = ++this.pending;
		requestAnimationFrame(() => setTimeout(() => {
			if (turn !== this.pending) return;
			this.toolbar.renderMatches();
			this.table.render();
			const { selected } = this.view.state;
			this.details.render(selected < 0 ? this.table.order[0] : selected);
			document.body.ariaBusy = 'false';
		}));
	}

	/** Undo one thing, the most local first. */
	escape() {
		const { search, zoom, range, thread } = this.view.state;
		if (search) this.update({ search: '' });
		else if (zoom.length) this.update({ zoom: [], selected: -1 });
		else if (range || thread >= 0) this.update({ range: null, thread: -1 });
		else this.update({ selected: -1 });
	}

	/** @returns {Record<string, (key: string) => void>} */
	shortcuts() {
		const { flame, toolbar, table, timeline } = this, move = flame.move.bind(flame);
		return {
			'ArrowUp': move, 'ArrowDown': move, 'ArrowLeft': move, 'ArrowRight': move,
			'Enter': () => flame.cursor && flame.zoom(flame.cursor),
			'Backspace': () => flame.zoomOut(),
			'Escape': () => this.escape(),
			'/': () => toolbar.search.select(),
			'i': () => this.update({ inverted: !this.view.state.inverted, zoom: [] }),
			'e': () => toolbar.nextEvent(),
			'j': () => table.step(1),
			'k': () => table.step(-1),
			']': () => timeline.step(1),
			'[': () => timeline.step(-1),
			't': () => toolbar.switchTheme(),
			'?': () => toolbar.showHelp(),
		};
	}

	/** @param {KeyboardEvent} press */
	handleKey(press) {
		const { key, target } = press, { search, events } = this.toolbar;
		// AltGr, which some layouts need for the brackets, counts as Control and Alt together.
		if (press.metaKey || press.ctrlKey !== press.altKey || document.querySelector('dialog[open]')) return;
		if (target === search) {
			if (key !== 'Enter' && key !== 'Escape') return;
			if (key === 'Escape') this.update({ search: '' });
			return byId('flame').focus();
		}
		if (target === events && key.startsWith('Arrow')) return;
		if (key === 'Enter' && target instanceof Element && target.matches('button, summary, select')) return;
		const action = this.shortcuts()[key];
		if (!action) return;
		press.preventDefault();
		if (key.startsWith('Arrow')) byId('flame').focus();
		action(key);
	}

	listen() {
		addEventListener('keydown', press => this.handleKey(press));
		addEventListener('popstate', () => {
			this.view.state = readState(this.view.profile);
			this.render();
		});
		matchMedia('(prefers-color-scheme: dark)').onchange = () => this.render();
		new ResizeObserver(() => this.render()).observe(byId('flame'));

		const splitter = byId('splitter');
		splitter.onpointerdown = pointer => splitter.setPointerCapture(pointer.pointerId);
		splitter.onpointermove = pointer => {
			if (splitter.hasPointerCapture(pointer.pointerId))
				byId('lower').style.flexBasis = `${Math.max(0, innerHeight - pointer.clientY)}px`;
		};
	}
}

async function start() {
	const data = byId('data'), page = new Page(await decode(data.textContent ?? ''));
	data.remove();
	byId('loading').hidden = true;
	page.render();
	page.listen();
	performance.mark('drawn');
}

start().catch(error => {
	byId('loading').hidden = false;
	byId('loading').textContent = `This page is damaged, or the browser is too old for it (${error}).`;
});
