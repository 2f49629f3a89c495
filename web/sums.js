// Filtering the samples into running sums, from which the cost of any subtree is one subtraction.

/** @param {Float64Array} values of each leaf, one place further on */
function accumulate(values) {
	for (let i = 1; i < values.length; i++) values[i] += values[i - 1];
	return values;
}

/** @param {CallTree} tree @param {Float64Array} sums @param {number} node */
export function below(tree, sums, node) {
	return sums[tree.firstLeaf[tree.end[node]]] - sums[tree.firstLeaf[node]];
}

/** @param {Profile} profile @param {number} wanted series @param {State} state */
function sumSeries({ rows }, wanted, state) {
	const { first, series, tick, thread } = rows, [from, to] = state.range ?? [0, 2 ** 30], only = state.thread;
	const weight = new Float64Array(first.length), count = new Float64Array(first.length);
	const size = new Float64Array(first.length);
	let weights = 0, counts = 0, magnitude = 0;
	for (let leaf = 1, row = 0; leaf < first.length; leaf++) {
		for (; row < first[leaf]; row++) {
			if (series[row] !== wanted || tick[row] < from || tick[row] >= to || (only >= 0 && thread[row] !== only))
				continue;
			weights += rows.weight[row];
			counts += rows.count[row];
			magnitude += Math.abs(rows.weight[row]);
		}
		weight[leaf] = weights;
		count[leaf] = counts;
		size[leaf] = magnitude;
	}
	return { weight, count, size, magnitude, before: new Float64Array(), flagged: new Float64Array() };
}

/**
 * Widths are those after, but a path that has vanished keeps its former width unless it was rare.
 * @param {CallTree} tree @param {Sums} before @param {Sums} after @param {Comparison} comparison
 */
function sizeChanges(tree, before, after, comparison) {
	const size = new Float64Array(after.size.length), least = before.magnitude * comparison.minVanished;
	for (let i = 1; i < size.length; i++) size[i] = after.size[i] - after.size[i - 1];
	for (let node = 1; node < tree.fn.length; node++) {
		if (below(tree, after.size, node) > 0) continue;
		if (below(tree, before.size, node) >= least)
			for (let leaf = tree.firstLeaf[node]; leaf < tree.firstLeaf[tree.end[node]]; leaf++)
				size[leaf + 1] = before.size[leaf + 1] - before.size[leaf];
		node = tree.end[node] - 1;
	}
	return accumulate(size);
}

/** @param {Profile} profile @param {State} state @returns {Sums} */
export function select(profile, state) {
	const { comparison, tree, functions } = profile;
	if (!comparison) return sumSeries(profile, state.event, state);
	const before = sumSeries(profile, 0, state), after = sumSeries(profile, 1, state);
	const flagged = new Float64Array(after.size.length);
	tree.leafNode.forEach((node, leaf) => {
		flagged[leaf + 1] = Number(functions[tree.fn[node]].verdict !== 'unchanged');
	});
	return {
		...after,
		size: sizeChanges(tree, before, after, comparison),
		before: before.weight,
		flagged: accumulate(flagged),
	};
}
