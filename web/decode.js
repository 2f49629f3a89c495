// Unpacking the data that src/views/html_samples.c packs.

const HAS_SAMPLES = 1, HAS_CHILDREN = 2, IS_LAST_CHILD = 4, RANK_SHIFT = 3;
const STATES = 4;

/** Reads LEB128 numbers. */
class Reader {
	/** @param {Uint8Array} bytes */
	constructor(bytes) {
		this.bytes = bytes;
		this.at = 0;
	}

	next() {
		let byte = this.bytes[this.at++];
		if (byte < 0x80) return byte;
		let value = byte & 0x7f;
		for (let place = 0x80; byte >= 0x80; place *= 0x80) {
			byte = this.bytes[this.at++];
			value += (byte & 0x7f) * place;
		}
		return value;
	}

	/** The lowest bit is the sign. */
	nextSigned() {
		const sign = this.bytes[this.at] & 1, magnitude = (this.next() - sign) / 2;
		return sign ? -magnitude : magnitude;
	}

	section() {
		const size = this.next();
		return new Reader(this.bytes.subarray(this.at, this.at += size));
	}

	/** How many numbers there are in all. */
	count() {
		const { bytes } = this;
		let continued = 0;
		for (let i = 0; i < bytes.length; i++) continued += bytes[i] >> 7;
		return bytes.length - continued;
	}
}

/** @param {string} base64 */
async function inflate(base64) {
	const binary = atob(base64), bytes = new Uint8Array(binary.length);
	for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
	const stream = new DecompressionStream('deflate'), writer = stream.writable.getWriter();
	const [inflated] = await Promise.all([new Response(stream.readable).arrayBuffer(), writer.write(bytes), writer.close()]);
	return new Uint8Array(inflated);
}

/**
 * The callees of all functions in one array, and where those of each start.
 * @param {Reader} reader @param {number} callers
 */
function readCallees(reader, callers) {
	const first = new Uint32Array(callers), callees = new Uint32Array(reader.count());
	for (let caller = 0, at = 0; caller < callers; caller++) {
		first[caller] = at;
		for (let left = reader.next(); left > 0; left--) callees[at++] = reader.next();
	}
	return { first, callees };
}

/**
 * @param {Reader} calls @param {Reader} tokens @param {number} functions @param {number} leaves
 * @returns {CallTree}
 */
function readTree(calls, tokens, functions, leaves) {
	const { first, callees } = readCallees(calls, functions + 1), count = tokens.count() + 1;
	const fn = new Uint32Array(count), parent = new Uint32Array(count), end = new Uint32Array(count);
	const firstLeaf = new Uint32Array(count + 1), leafNode = new Uint32Array(leaves);
	fn[0] = functions;
	for (let node = 1, open = 0, leaf = 0; node < count; node++) {
		const token = tokens.next();
		fn[node] = callees[first[fn[open]] + (token >>> RANK_SHIFT)];
		parent[node] = open;
		firstLeaf[node] = leaf;
		if (token & HAS_SAMPLES) leafNode[leaf++] = node;
		// Until a node is closed, its end says whether that closes its parent too.
		end[node] = token & IS_LAST_CHILD;
		open = node;
		for (let closes = !(token & HAS_CHILDREN); closes; open = parent[open]) {
			closes = end[open] === IS_LAST_CHILD && open !== 0;
			end[open] = node + 1;
		}
	}
	end[0] = count;
	firstLeaf[count] = leaves;
	return { fn, parent, end, firstLeaf, leafNode };
}

/** @param {Reader[]} sections @param {number} leaves @param {number} ticks @returns {Rows} */
function readRows([lengths, times, threads, kinds, weights, counts], leaves, ticks) {
	const total = kinds.count(), first = new Uint32Array(leaves + 1);
	const tick = new Uint32Array(total), thread = new Uint32Array(total);
	const series = new Uint16Array(total), state = new Uint8Array(total);
	const weight = new Float64Array(total), count = new Float64Array(total);
	for (let leaf = 0, row = 0; leaf < leaves; leaf++) {
		const last = first[leaf + 1] = row + lengths.next();
		for (let time = 0; row < last; row++) {
			time += times.next();
			if (time >= ticks) time -= ticks;
			tick[row] = time;
			thread[row] = threads.next();
			const kind = kinds.next();
			series[row] = kind / STATES;
			state[row] = kind % STATES;
			weight[row] = weights.nextSigned();
			count[row] = counts.next();
		}
	}
	return { first, tick, thread, series, state, weight, count };
}

/** @param {string} base64 @returns {Promise<Profile>} */
export async function decode(base64) {
	const reader = new Reader(await inflate(base64));
	const [calls, tokens, ...columns] = Array.from({ length: 8 }, () => reader.section());
	/** @type {Header} */
	const header = JSON.parse(new TextDecoder().decode(reader.bytes.subarray(reader.at)));
	const leaves = columns[0].count();
	const rows = readRows(columns, leaves, header.ticks), factors = header.comparison?.factors;
	if (factors) rows.thread.forEach((run, row) => { rows.weight[row] *= factors[run]; });
	return { ...header, rows, tree: readTree(calls, tokens, header.functions.length, leaves) };
}
