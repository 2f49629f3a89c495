// A lane for each thread. Dragging selects a range of time, and a thread's name selects the thread.
import { swatch } from './colours.js';
import { byId, definitions, element, hideTooltip, prepareCanvas, showTooltip, themed } from './dom.js';
import { formatDuration, formatSeconds, formatShare } from './format.js';
import { makeLanes, STATE_NAMES } from './lanes.js';
import { Memo } from './view.js';

const LANE = 24, BIN = 3, MIN_DRAG = 3, LABEL_SPACING = 76;

/** @param {import('./lanes.js').Lane} lane */
function peakOf({ bins }) {
	return bins[0].reduce((peak, running, bin) => Math.max(peak, running + bins[1][bin] + bins[2][bin]), 0);
}

export class Timeline {
	/** @type {Memo<ReturnType<typeof makeLanes>>} */ #lanes = new Memo();
	/** @type {Memo<void>} */ #drawn = new Memo();

	/** @param {import('./view.js').View} view @param {Update} update */
	constructor(view, update) {
		this.view = view;
		this.update = update;
		this.track = byId('track');
		/** Where a drag began, in pixels. @type {number | null} */
		this.anchor = null;

		this.track.onpointerdown = pointer => {
			if (pointer.button !== 0) return;
			this.anchor = this.positionOf(pointer);
			this.track.setPointerCapture(pointer.pointerId);
		};
		this.track.onpointermove = pointer => this.hover(pointer);
		this.track.onpointerleave = hideTooltip;
		this.track.onpointerup = this.track.onpointercancel = pointer => {
			if (this.anchor === null) return;
			const range = pointer.type === 'pointerup' ? this.dragged(pointer) : view.state.range;
			this.anchor = null;
			update({ range });
		};
	}

	get hasTimes() {
		const { profile, state } = this.view;
		return profile.ticks > 0 && profile.events[state.event].hasTimes;
	}

	get lanes() {
		const { profile, state } = this.view;
		const bins = this.hasTimes ? Math.max(1, Math.floor(this.track.clientWidth / BIN)) : 0;
		return this.#lanes.get([state.event, bins], () => makeLanes(profile, state.event, bins));
	}

	/** @param {PointerEvent} pointer */
	positionOf(pointer) {
		return Math.max(0, Math.min(this.track.clientWidth, pointer.clientX - this.track.getBoundingClientRect().left));
	}

	/** @param {number} x */
	tickAt(x) {
		return Math.round(x / this.track.clientWidth * this.view.profile.ticks);
	}

	/** @param {PointerEvent} pointer @returns {State['range']} */
	dragged(pointer) {
		const x = this.positionOf(pointer), anchor = this.anchor ?? x;
		const from = this.tickAt(Math.min(x, anchor)), to = this.tickAt(Math.max(x, anchor));
		return Math.abs(x - anchor) >= MIN_DRAG && from < to ? [from, to] : null;
	}

	/** Move the range by its own length, or start with the first or last tenth. @param {number} direction 1 or -1 */
	step(direction) {
		if (!this.hasTimes) return;
		const { ticks } = this.view.profile, { range } = this.view.state;
		const length = range ? range[1] - range[0] : Math.ceil(ticks / 10);
		const wanted = range ? range[0] + direction * length : direction > 0 ? 0 : ticks;
		const from = Math.max(0, Math.min(ticks - length, wanted));
		this.update({ range: [from, from + length] });
	}

	/** @param {PointerEvent} pointer */
	hover(pointer) {
		const { tick } = this.view.profile, x = this.positionOf(pointer), range = this.dragged(pointer);
		if (this.anchor !== null) this.showRange(range);
		if (range) return showTooltip(pointer, [element('div', {}, formatDuration((range[1] - range[0]) * tick))]);
		const { lanes, hasWaits } = this.lanes;
		const lane = lanes[Math.floor((pointer.clientY - this.track.getBoundingClientRect().top) / LANE)];
		if (!lane) return hideTooltip();
		const bin = Math.min(lane.bins[0].length - 1, Math.floor(x / this.track.clientWidth * lane.bins[0].length));
		const whole = lane.bins.reduce((sum, values) => sum + values[bin], 0);
		const states = hasWaits ? STATE_NAMES.map((name, state) => [name, formatShare(lane.bins[state][bin], whole)]) : [];
		showTooltip(pointer, [
			element('div', { className: 'name' }, lane.name),
			definitions([['at', formatDuration(this.tickAt(x) * tick)], ...states]),
		]);
	}

	/** @param {State['range']} range */
	showRange(range) {
		const marker = byId('range'), { ticks } = this.view.profile;
		marker.hidden = !range;
		if (range) Object.assign(marker.style, { left: `${100 * range[0] / ticks}%`, right: `${100 - 100 * range[1] / ticks}%` });
	}

	/** Show or hide the panel, which changes the room that the flame graph has. */
	arrange() {
		const { comparison } = this.view.profile;
		byId('timeline').classList.toggle('untimed', !this.hasTimes);
		byId('timeline').hidden = Boolean(comparison) || !(this.hasTimes || this.lanes.hasSum);
	}

	render() {
		if (byId('timeline').hidden) return;
		const { lanes } = this, { palette, state } = this.view;
		this.#drawn.get([lanes, palette, state.thread, this.track.clientWidth], () => {
			this.renderNames();
			if (this.hasTimes) this.paint();
		});
		this.showRange(state.range);
	}

	renderNames() {
		const { lanes, hasWaits, hasSum } = this.lanes, chosen = this.view.state.thread;
		byId('threads').replaceChildren(...lanes.map(({ thread, name, weight }, i) => element('button', {
			title: name,
			disabled: thread < 0 && i > 0,
			ariaPressed: String(hasSum && thread === chosen && (thread >= 0 || i === 0)),
			onclick: () => this.update({ thread: thread === chosen ? -1 : thread }),
		}, element('span', {}, name), element('small', {}, formatShare(weight, lanes[0].weight)))));
		byId('states').replaceChildren(...hasWaits
			? STATE_NAMES.map(name => element('span', {}, swatch(themed(name)), name))
			: [this.hasTimes ? 'Drag to select a range' : 'Threads']);
	}

	paint() {
		const { lanes, hasSum } = this.lanes, width = this.track.clientWidth, chosen = this.view.state.thread;
		const context = prepareCanvas(/** @type {HTMLCanvasElement} */ (byId('lanes')), width, lanes.length * LANE);
		this.paintAxis(context, width, lanes.length * LANE);
		// Single threads share one scale, so that their heights can be compared.
		const threadPeak = Math.max(...lanes.filter(({ thread }) => thread >= 0).map(peakOf));
		const colours = STATE_NAMES.map(themed);
		lanes.forEach((lane, i) => {
			const scale = (LANE - 4) / (lane.thread >= 0 ? threadPeak : peakOf(lane)), count = lane.bins[0].length;
			context.globalAlpha = hasSum && chosen >= 0 && chosen !== lane.thread ? 0.3 : 1;
			for (let bin = 0; bin < count; bin++) {
				const left = Math.round(bin * width / count), right = Math.round((bin + 1) * width / count);
				let y = (i + 1) * LANE - 1;
				lane.bins.forEach((values, state) => {
					if (!values[bin]) return;
					const height = Math.max(0.5, values[bin] * scale);
					context.fillStyle = colours[state];
					context.fillRect(left, y -= height, right - left, height);
				});
			}
		});
	}

	/** @param {CanvasRenderingContext2D} context @param {number} width @param {number} height */
	paintAxis(context, width, height) {
		const duration = this.view.profile.ticks * this.view.profile.tick, least = duration * LABEL_SPACING / width;
		const power = 10 ** Math.floor(Math.log10(least)), step = power * ([1, 2, 5].find(n => n * power >= least) ?? 10);
		const labels = [];
		context.fillStyle = themed('line');
		for (let time = 0; time < duration; time += step) {
			const x = Math.round(time / duration * width), label = element('span', {}, `${formatSeconds(time)} s`);
			context.fillRect(x, 0, 1, height);
			label.style.left = `${x}px`;
			if (x < width - LABEL_SPACING / 2) labels.push(label);
		}
		for (let y = LANE; y < height; y += LANE) context.fillRect(0, y - 1, width, 1);
		byId('axis').replaceChildren(...labels);
	}
}
