// What each thread did over time, in bins of a few pixels.

/** Threads beyond the busiest so many share one lane. */
const MAX_LANES = 100;

/** Running, blocked and runnable; idle counts as blocked. */
export const STATE_NAMES = ['running', 'blocked', 'runnable'];
const BLOCKED = 1, IDLE = 3;

/** @typedef {{ thread: number, name: string, weight: number, bins: Float64Array[] }} Lane `thread` is -1 for several */

/** @param {Profile} profile @param {number} event */
function survey({ rows, threads }, event) {
	const weights = new Float64Array(threads.length);
	let hasWaits = false;
	for (let row = 0; row < rows.series.length; row++) {
		if (rows.series[row] !== event) continue;
		weights[rows.thread[row]] += Math.abs(rows.weight[row]);
		hasWaits ||= rows.state[row] !== 0;
	}
	const busiest = [...weights.keys()].filter(thread => weights[thread] > 0).sort((a, b) => weights[b] - weights[a]);
	return { weights, busiest, hasWaits };
}

/**
 * Share a weight among the bins from one position to another.
 * @param {Float64Array} bins @param {number} from @param {number} to @param {number} weight
 */
function spread(bins, from, to, weight) {
	for (let bin = Math.floor(from); bin < to && bin < bins.length; bin++)
		bins[bin] += weight * (Math.min(to, bin + 1) - Math.max(from, bin)) / (to - from);
}

/**
 * A thread cannot spend more time in a bin than the bin lasts, though samples that overlap a wait add up to more.
 * @param {Float64Array[]} bins of each state @param {number} full
 */
function limit(bins, full) {
	for (let bin = 0; bin < bins[0].length; bin++) {
		const sum = bins.reduce((total, values) => total + values[bin], 0);
		if (sum > full) for (const values of bins) values[bin] *= full / sum;
	}
}

/**
 * The lanes of an event, busiest first. With several threads, the first lane is their sum.
 * @param {Profile} profile @param {number} event @param {number} binCount
 */
export function makeLanes(profile, event, binCount) {
	const { rows, threads, ticks } = profile, { weights, busiest, hasWaits } = survey(profile, event);
	/** @type {(thread: number, name: string, members: number[]) => Lane} */
	const lane = (thread, name, members) => ({
		thread, name,
		weight: members.reduce((sum, member) => sum + weights[member], 0),
		bins: STATE_NAMES.map(() => new Float64Array(binCount)),
	});
	const lanes = busiest.slice(0, MAX_LANES).map(thread => lane(thread, threads[thread], [thread]));
	const others = busiest.slice(MAX_LANES), laneOf = new Uint8Array(threads.length).fill(MAX_LANES);
	lanes.forEach(({ thread }, i) => { laneOf[thread] = i; });
	if (others.length) lanes.push(lane(-1, `${others.length} other threads`, others));

	const binsPerTick = binCount / ticks;
	const ticksPerWeight = profile.events[event].nanoseconds / profile.tick;
	for (let row = 0; row < rows.series.length; row++) {
		const weight = Math.abs(rows.weight[row]);
		if (rows.series[row] !== event || !weight) continue;
		const bins = lanes[laneOf[rows.thread[row]]].bins[rows.state[row] === IDLE ? BLOCKED : rows.state[row]];
		const from = rows.tick[row] * binsPerTick;
		spread(bins, from, from + Math.max(1, weight * ticksPerWeight) * binsPerTick, weight);
	}
	if (hasWaits) for (const { thread, bins } of lanes) if (thread >= 0) limit(bins, 1 / (binsPerTick * ticksPerWeight));
	if (lanes.length < 2) return { lanes, hasWaits, hasSum: false };
	const all = lane(-1, `All ${busiest.length} threads`, busiest);
	for (const { bins } of lanes) bins.forEach((values, state) => values.forEach((value, bin) => { all.bins[state][bin] += value; }));
	return { lanes: [all, ...lanes], hasWaits, hasSum: true };
}
