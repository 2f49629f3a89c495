// Building elements. Text only ever becomes a text node, so no name in a profile can be markup.

/** @param {string} id */
export function byId(id) {
	return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {Partial<HTMLElementTagNameMap[Tag]>} properties @param {(Node | string)[]} children
 */
export function element(tag, properties, ...children) {
	const made = Object.assign(document.createElement(tag), properties);
	made.append(...children);
	return made;
}

/** Draw a bar behind the content of a cell. @param {HTMLElement} cell @param {number} part @param {number} whole */
export function withBar(cell, part, whole) {
	cell.classList.add('bar');
	cell.style.setProperty('--part', `${whole ? Math.min(100, Math.abs(100 * part / whole)) : 0}%`);
	return cell;
}

/**
 * Size and clear a canvas, and return a context that draws in CSS pixels.
 * @param {HTMLCanvasElement} canvas @param {number} width @param {number} height
 */
export function prepareCanvas(canvas, width, height) {
	canvas.width = Math.round(width * devicePixelRatio);
	canvas.height = Math.round(height * devicePixelRatio);
	canvas.style.width = `${width}px`;
	canvas.style.height = `${height}px`;
	const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));
	context.scale(devicePixelRatio, devicePixelRatio);
	context.textBaseline = 'middle';
	return context;
}

/** A custom property of style.css, in the current theme. @param {string} name */
export function themed(name) {
	return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
}

const TOOLTIP_GAP = 14;

/** @param {MouseEvent} pointer @param {Node[]} content */
export function showTooltip({ clientX, clientY }, content) {
	const tooltip = byId('tooltip');
	tooltip.replaceChildren(...content);
	tooltip.hidden = false;
	const { offsetWidth, offsetHeight } = tooltip, fitsBelow = clientY + TOOLTIP_GAP + offsetHeight < innerHeight;
	const left = Math.max(0, Math.min(clientX + TOOLTIP_GAP, innerWidth - offsetWidth - TOOLTIP_GAP));
	const top = fitsBelow ? clientY + TOOLTIP_GAP : Math.max(0, clientY - TOOLTIP_GAP - offsetHeight);
	tooltip.style.translate = `${left}px ${top}px`;
}

export function hideTooltip() {
	byId('tooltip').hidden = true;
}

/** A list of labels and values. @param {string[][]} pairs */
export function definitions(pairs) {
	return element('dl', {}, ...pairs.flatMap(([label, value]) => [element('dt', {}, label), element('dd', {}, value)]));
}
