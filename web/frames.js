// The frames of the flame graph, top-down or inverted. A frame's children are made when they are first drawn.

/** The function of the root frame. */
export const ROOT = -1;

export class Frame {
	/**
	 * @param {Frame | null} parent @param {number} fn @param {number} size
	 * @param {number} from @param {number} to its run of nodes, or in an inverted tree of strands
	 */
	constructor(parent, fn, size, from, to) {
		this.parent = parent;
		this.fn = fn;
		this.size = size;
		this.from = from;
		this.to = to;
		/** @type {Frame[] | null} */
		this.children = null;
		/** @type {(Cost & { flagged: number }) | null} */
		this.cost = null;
	}

	/** The frames from the root down to this one. */
	lineage() {
		const frames = [];
		for (let frame = /** @type {Frame | null} */ (this); frame; frame = frame.parent) frames.push(frame);
		return frames.reverse();
	}

	/** The functions of those, without the root. */
	path() {
		return this.lineage().slice(1).map(frame => frame.fn);
	}
}

class TopDown {
	/** @param {CallTree} tree @param {Sums} sums */
	constructor(tree, sums) {
		this.tree = tree;
		this.sums = sums;
		this.root = new Frame(null, ROOT, sums.size[tree.leafNode.length], 0, tree.fn.length);
	}

	/** @param {Frame} frame @param {Float64Array} sums */
	measure({ from, to }, sums) {
		return sums[this.tree.firstLeaf[to]] - sums[this.tree.firstLeaf[from]];
	}

	/** @param {Frame} frame */
	open(frame) {
		const { fn, end } = this.tree, children = [];
		for (let node = frame.from + 1; node < frame.to; node = end[node]) {
			const child = new Frame(frame, fn[node], 0, node, end[node]);
			child.size = this.measure(child, this.sums.size);
			if (child.size > 0) children.push(child);
		}
		return children;
	}
}

/** Each leaf is a strand that climbs towards the root. Opening a frame regroups its strands by their next function. */
class Inverted {
	/** @param {CallTree} tree @param {Sums} sums */
	constructor(tree, sums) {
		const leaves = tree.leafNode.length, { size, before } = sums;
		this.tree = tree;
		this.sums = sums;
		// Three numbers a strand: its leaf, its next node, and that node's function.
		this.strands = new Uint32Array(3 * leaves);
		this.spare = new Uint32Array(3 * leaves);
		let at = 0;
		for (let leaf = 0; leaf < leaves; leaf++) {
			if (size[leaf + 1] === size[leaf] && !(before.length && before[leaf + 1] !== before[leaf])) continue;
			this.strands[at] = leaf;
			this.strands[at + 1] = tree.leafNode[leaf];
			at += 3;
		}
		this.root = new Frame(null, ROOT, size[leaves], 0, at);
		this.places = new Uint32Array(tree.fn[0] + 1);
		this.sizes = new Float64Array(tree.fn[0] + 1);
	}

	/** @param {Frame} frame @param {Float64Array} sums */
	measure({ from, to }, sums) {
		let sum = 0;
		for (let at = from; at < to; at += 3) sum += sums[this.strands[at] + 1] - sums[this.strands[at]];
		return sum;
	}

	/** Count the strands of each next function into `places` and `sizes`, and return those functions. @param {Frame} frame */
	survey({ from, to }) {
		const { strands, places, sizes } = this, { fn } = this.tree, { size } = this.sums, keys = [];
		for (let at = from; at < to; at += 3) {
			const leaf = strands[at], key = strands[at + 2] = fn[strands[at + 1]];
			if (!places[key]) keys.push(key);
			places[key] += 3;
			sizes[key] += size[leaf + 1] - size[leaf];
		}
		return keys;
	}

	/** @param {Frame} frame */
	open(frame) {
		const { strands, spare, places, sizes } = this, { fn, parent } = this.tree, keys = this.survey(frame);
		const children = [];
		let next = frame.from;
		for (const key of keys) {
			const length = places[key];
			if (key !== fn[0] && sizes[key] > 0) children.push(new Frame(frame, key, sizes[key], next, next + length));
			places[key] = next;
			next += length;
		}
		for (let at = frame.from; at < frame.to; at += 3) {
			const place = (places[strands[at + 2]] += 3) - 3;
			spare[place] = strands[at];
			spare[place + 1] = parent[strands[at + 1]];
		}
		strands.set(spare.subarray(frame.from, frame.to), frame.from);
		for (const key of keys) places[key] = sizes[key] = 0;
		return children;
	}
}

export class FrameTree {
	/** @param {CallTree} tree @param {Sums} sums @param {boolean} inverted */
	constructor(tree, sums, inverted) {
		this.sums = sums;
		this.shape = inverted ? new Inverted(tree, sums) : new TopDown(tree, sums);
		this.root = this.shape.root;
	}

	/** Widest first. @param {Frame} frame */
	children(frame) {
		return frame.children ??= this.shape.open(frame).sort((a, b) => b.size - a.size || a.fn - b.fn);
	}

	/** @param {Frame} frame */
	cost(frame) {
		const measure = (/** @type {Float64Array} */ sums) => sums.length ? this.shape.measure(frame, sums) : 0;
		const { weight, count, before, flagged } = this.sums;
		return frame.cost ??= {
			weight: measure(weight), count: measure(count), before: measure(before), flagged: measure(flagged),
		};
	}

	/** The frame at the end of a path of functions, or as far along it as the selected samples go. @param {number[]} path */
	find(path) {
		let frame = this.root;
		for (const fn of path) {
			const child = this.children(frame).find(candidate => candidate.fn === fn);
			if (!child) break;
			frame = child;
		}
		return frame;
	}
}
