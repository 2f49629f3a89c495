// Costs by function. A sample counts once however deep the recursion, because a node inside the last one that was
// counted for its function is skipped.
import { below } from './sums.js';

/** @typedef {{ self: Float64Array, total: Float64Array }} Totals by function */

/** @param {Profile} profile @param {Float64Array} sums @returns {Totals} */
export function functionTotals({ tree, functions }, sums) {
	const { fn, end, firstLeaf, leafNode } = tree;
	const self = new Float64Array(functions.length), total = new Float64Array(functions.length);
	if (!sums.length) return { self, total };
	const countedUntil = new Uint32Array(functions.length);
	for (let leaf = 0; leaf < leafNode.length; leaf++) self[fn[leafNode[leaf]]] += sums[leaf + 1] - sums[leaf];
	for (let node = 1; node < fn.length; node++) {
		const key = fn[node];
		if (node < countedUntil[key]) continue;
		countedUntil[key] = end[node];
		total[key] += sums[firstLeaf[end[node]]] - sums[firstLeaf[node]];
	}
	return { self, total };
}

/** Adds up subtrees by a key, given them in preorder. */
class Tally {
	/** @param {CallTree} tree @param {Sums} sums @param {number} keys */
	constructor(tree, sums, keys) {
		this.tree = tree;
		this.sums = sums;
		this.countedUntil = new Uint32Array(keys);
		this.costs = Array.from({ length: keys }, () => ({ weight: 0, count: 0, before: 0 }));
	}

	/** @param {number} key @param {number} node */
	add(key, node) {
		if (node < this.countedUntil[key]) return;
		const { tree, sums } = this, cost = this.costs[key];
		this.countedUntil[key] = tree.end[node];
		cost.weight += below(tree, sums.weight, node);
		cost.count += below(tree, sums.count, node);
		if (sums.before.length) cost.before += below(tree, sums.before, node);
	}

	sorted() {
		return this.costs.map((cost, fn) => ({ fn, cost }))
			.filter(({ cost }) => cost.weight || cost.before)
			.sort((a, b) => Math.abs(b.cost.weight) - Math.abs(a.cost.weight) || b.cost.before - a.cost.before);
	}
}

/** The direct callers and callees of a function, dearest first. @param {Profile} profile @param {Sums} sums @param {number} wanted */
export function neighbours({ tree, functions }, sums, wanted) {
	const { fn, parent, end } = tree;
	const callers = new Tally(tree, sums, functions.length), callees = new Tally(tree, sums, functions.length);
	for (let outer = fn.indexOf(wanted); outer > 0; outer = fn.indexOf(wanted, end[outer])) {
		for (let node = outer; node < end[outer]; node++) {
			if (fn[node] === wanted && parent[node] !== 0) callers.add(fn[parent[node]], node);
			if (fn[parent[node]] === wanted) callees.add(fn[node], node);
		}
	}
	return { callers: callers.sorted(), callees: callees.sorted() };
}

/** The cost of the samples with a matching frame. @param {CallTree} tree @param {Sums} sums @param {Uint8Array} matches */
export function matchedCost(tree, sums, matches) {
	const { fn, end } = tree, tally = new Tally(tree, sums, 1);
	for (let node = 1; node < fn.length; node++) {
		if (!matches[fn[node]]) continue;
		tally.add(0, node);
		node = end[node] - 1;
	}
	return tally.costs[0];
}
