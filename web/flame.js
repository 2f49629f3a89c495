// The flame graph. Only frames that are wide enough to see and near the window are laid out, so drawing takes the same
// time for any profile.
import { describeFrame, summarizeFrame } from './describe.js';
import { byId, element, hideTooltip, prepareCanvas, showTooltip, themed } from './dom.js';
import { formatCount } from './format.js';

/** @typedef {import('./frames.js').Frame} Frame */
/** @typedef {{ frame: Frame, x: number, width: number, narrow: number }} Box a frame, or its `narrow` last children */

const ROW = 20, MIN_WIDTH = 1, PADDING = 5, MIN_LABEL = 3, MIN_DASHED = 8;
const ROWS_AHEAD = 4;
const MAX_CRUMBS = 5, CRUMB_COLUMNS = 28;

export class FlameGraph {
	/** @param {import('./view.js').View} view @param {Update} update */
	constructor(view, update) {
		this.view = view;
		this.update = update;
		this.scroller = byId('flame');
		this.canvas = /** @type {HTMLCanvasElement} */ (byId('flame-canvas'));
		/** @type {Box[][]} */
		this.rows = [];
		/** The frame that fills the width. @type {Frame | null} */
		this.top = null;
		/** The frame that the arrow keys move. @type {Frame | null} */
		this.cursor = null;

		this.scroller.onscroll = () => this.paint();
		this.canvas.onmousemove = pointer => this.hover(pointer);
		this.canvas.onmouseleave = () => this.unhover();
		this.canvas.onclick = pointer => {
			const frame = this.boxAt(pointer)?.frame;
			if (frame) this.zoom(frame === this.top ? frame.parent ?? frame : frame);
		};
	}

	/** @param {Frame} frame */
	zoom(frame) {
		this.update({ zoom: frame.path(), selected: frame.fn });
	}

	zoomOut() {
		if (this.top?.parent) this.zoom(this.top.parent);
	}

	render() {
		const top = this.view.frames.find(this.view.state.zoom);
		if (top !== this.top) {
			this.top = top;
			this.cursor = null;
			this.scroller.scrollTop = 0;
			this.renderCrumbs(top);
			byId('status').textContent = summarizeFrame(this.view, top);
		}
		byId('empty').hidden = top.size > 0;
		this.paint();
	}

	/** @param {Frame} top */
	renderCrumbs(top) {
		const lineage = top.lineage(), skipped = Math.max(0, lineage.length - MAX_CRUMBS);
		const crumbs = [lineage[0], ...lineage.slice(Math.max(1, skipped))].map((frame, i) => element('button',
			{ title: this.view.name(frame.fn), className: skipped > 1 && i === 1 ? 'skipped' : '', onclick: () => this.zoom(frame) },
			skipped > 1 && i === 1 ? `${skipped} more` : this.view.label(frame.fn, CRUMB_COLUMNS)));
		byId('crumbs').replaceChildren(...crumbs);
	}

	/** @param {Frame} top @param {number} width @param {number} maxRows */
	layOut(top, width, maxRows) {
		const scale = width / top.size;
		this.rows = [];
		let row = top.size > 0 ? [{ frame: top, x: 0, width, narrow: 0 }] : [];
		while (row.length && this.rows.push(row) < maxRows) row = row.flatMap(box => this.boxesBelow(box, scale));
	}

	/** @param {Box} box @param {number} scale */
	boxesBelow({ frame, x, narrow }, scale) {
		/** @type {Box[]} */
		const boxes = [], children = narrow ? [] : this.view.frames.children(frame);
		for (const child of children) {
			if (child.size * scale < MIN_WIDTH) break;
			boxes.push({ frame: child, x, width: child.size * scale, narrow: 0 });
			x += child.size * scale;
		}
		// Left blank, the narrow ones would look like their caller's own cost.
		const rest = children.slice(boxes.length), width = rest.reduce((sum, child) => sum + child.size, 0) * scale;
		if (width >= MIN_WIDTH) boxes.push({ frame, x, width, narrow: rest.length });
		return boxes;
	}

	paint() {
		if (!this.top) return;
		const { clientWidth, clientHeight, scrollTop } = this.scroller;
		const first = Math.floor(scrollTop / ROW), last = Math.ceil((scrollTop + clientHeight) / ROW);
		this.unhover();
		this.layOut(this.top, clientWidth, last + ROWS_AHEAD);
		byId('flame-extent').style.height = `${Math.max(clientHeight, this.rows.length * ROW)}px`;
		const context = prepareCanvas(this.canvas, clientWidth, clientHeight);
		context.font = `11.5px ${themed('mono')}`;
		const { palette, matches, units } = this.view;
		const pen = {
			context, palette, matches, units,
			ink: themed('frame-ink'), faint: themed('line'), outline: themed('ink'), dashes: themed('faster'),
			column: context.measureText('m').width,
		};
		this.rows.slice(first, last).forEach((row, i) => {
			for (const box of row) this.paintBox(pen, box, (first + i) * ROW - scrollTop);
		});
	}

	/**
	 * @param {Pick<import('./view.js').View, 'palette' | 'matches' | 'units'> & Record<'ink' | 'faint' | 'outline' | 'dashes', string> &
	 *   { context: CanvasRenderingContext2D, column: number }} pen
	 * @param {Box} box @param {number} y
	 */
	paintBox({ context, palette, matches, units, ink, faint, outline, dashes, column }, { frame, x, width, narrow }, y) {
		const cost = units.comparison && !narrow ? this.view.frames.cost(frame) : null;
		const isMatch = !matches || matches.flags[frame.fn], hasVanished = cost && !cost.weight && cost.before;
		const left = Math.round(x), shown = Math.max(1, Math.round(x + width) - left - (width > 3 ? 1 : 0));
		context.globalAlpha = !isMatch ? 0.22 : hasVanished ? 0.5 : 1;
		context.fillStyle = narrow ? faint : cost ? palette.ofChange(units.sides(cost), cost.flagged > 0) : palette.ofFunction(frame.fn);
		context.beginPath();
		context.roundRect(left, y, shown, ROW - 1, shown > 6 ? 2.5 : 0);
		context.fill();
		if (narrow) return;

		context.globalAlpha = isMatch ? 1 : 0.5;
		const isChosen = this.cursor ? frame === this.cursor : frame.parent && frame.fn === this.view.state.selected;
		if (isChosen || (hasVanished && shown >= MIN_DASHED)) {
			context.strokeStyle = isChosen ? outline : dashes;
			context.setLineDash(isChosen ? [] : [3, 2]);
			context.strokeRect(left + 0.5, y + 0.5, shown - 1, ROW - 2);
		}
		const room = Math.floor((shown - 2 * PADDING) / column);
		if (room < MIN_LABEL) return;
		const label = this.view.label(frame.fn, room);
		context.fillStyle = isMatch && !cost ? ink : outline;
		context.fillText(label.length <= room ? label : `${label.slice(0, room - 1)}…`, left + PADDING, y + ROW / 2, shown - PADDING);
	}

	/** @param {MouseEvent} pointer */
	boxAt({ offsetX, offsetY }) {
		const row = this.rows[Math.floor((offsetY + this.scroller.scrollTop) / ROW)];
		return row?.find(({ x, width }) => x <= offsetX && offsetX < x + width);
	}

	/** @param {MouseEvent} pointer */
	hover(pointer) {
		const box = this.boxAt(pointer), marker = byId('flame-hover');
		if (!box) return this.unhover();
		const y = Math.floor((pointer.offsetY + this.scroller.scrollTop) / ROW) * ROW;
		Object.assign(marker.style, { left: `${box.x}px`, top: `${y}px`, width: `${box.width}px`, height: `${ROW - 1}px` });
		marker.hidden = false;
		showTooltip(pointer, box.narrow
			? [element('div', {}, `${formatCount(box.narrow, 'frame')} narrower than a pixel`)]
			: describeFrame(this.view, box.frame));
	}

	unhover() {
		byId('flame-hover').hidden = true;
		hideTooltip();
	}

	/** The frame that an arrow key leads to from another, on row `depth`. @param {Frame} from @param {number} depth @param {string} key */
	neighbour(from, depth, key) {
		if (key === 'ArrowUp') return from === this.top ? null : from.parent;
		if (key === 'ArrowDown') return this.view.frames.children(from)[0];
		const row = this.rows[depth]?.filter(box => !box.narrow).map(box => box.frame) ?? [];
		return row[row.indexOf(from) + (key === 'ArrowLeft' ? -1 : 1)];
	}

	/** @param {string} key */
	move(key) {
		const { top, scroller } = this;
		if (!top) return;
		const depthOf = (/** @type {Frame} */ frame) => frame.lineage().length - top.lineage().length;
		const from = this.cursor ?? top, cursor = this.cursor = this.neighbour(from, depthOf(from), key) ?? from;
		const y = depthOf(cursor) * ROW;
		scroller.scrollTop = Math.min(y, Math.max(scroller.scrollTop, y + ROW - scroller.clientHeight));
		byId('status').textContent = summarizeFrame(this.view, cursor);
		this.update({ selected: cursor.fn });
	}
}
