// The JSON that src/views/html_header.c writes, and the shapes that several modules share.

interface FunctionInfo {
	name: string;
	/** Without parameters and template arguments, where that differs. */
	brief?: string;
	/** That, with ever fewer of its namespaces or packages. */
	tails: string[];
	image: string;
	/** enum cairn_code_kind */
	kind: number;
	file?: string;
	line?: number;
	/** In a comparison. */
	verdict?: 'unchanged' | 'slower' | 'faster';
}

interface EventInfo {
	name: string;
	unit: string;
	/** A weight w stands for w / 10^scale units. */
	scale: number;
	/** In a weight of 1; 0 if the event does not measure time. */
	nanoseconds: number;
	hasCounts: boolean;
	hasTimes: boolean;
}

interface Comparison {
	/** For each run, which is a thread: what its weights are multiplied by to give its part of the mean. */
	factors: number[];
	minVanished: number;
	shares: boolean;
	findings: string[];
}

interface SourceLine {
	file: string;
	line: number;
	text: string;
	self: number;
	total: number;
}

/** The hot lines of one function in one event. */
interface Listing {
	event: number;
	function: number;
	/** The weight of the whole event, which shares are of. */
	whole: number;
	lines: SourceLine[];
	notes: string[];
}

interface Header {
	mainEvent: number;
	/** Nanoseconds. */
	tick: number;
	ticks: number;
	omitsIdle: boolean;
	command: string;
	warnings: string[];
	facts: { key: string; value: string }[];
	events: EventInfo[];
	threads: string[];
	functions: FunctionInfo[];
	comparison?: Comparison;
	listings?: Listing[];
}

/**
 * Nodes are in preorder with the root at 0, so a subtree is a run of nodes. A leaf is a node at which samples end,
 * whether or not it has children; a subtree is also a run of leaves, and a leaf is a run of rows.
 */
interface CallTree {
	/** By node; the root has the number after the last function. */
	fn: Uint32Array;
	parent: Uint32Array;
	/** The node after the subtree. */
	end: Uint32Array;
	/** How many leaves come before each node, and then how many there are. */
	firstLeaf: Uint32Array;
	leafNode: Uint32Array;
}

interface Rows {
	/** For each leaf, and one past the last. */
	first: Uint32Array;
	tick: Uint32Array;
	thread: Uint32Array;
	/** The event; in a comparison, 0 before and 1 after. */
	series: Uint16Array;
	/** enum cairn_thread_state */
	state: Uint8Array;
	weight: Float64Array;
	count: Float64Array;
}

interface Profile extends Header {
	tree: CallTree;
	rows: Rows;
}

/** Everything that the user has chosen. A thread or function of -1 is none. */
interface State {
	event: number;
	/** In ticks, the end exclusive. */
	range: [number, number] | null;
	thread: number;
	inverted: boolean;
	/** The functions on the path to the frame that fills the graph. */
	zoom: number[];
	search: string;
	selected: number;
	sort: string;
	ascending: boolean;
	theme: string;
}

type Update = (change: Partial<State>) => void;

/** Running sums over the leaves: entry k adds up the leaves before k. */
interface Sums {
	weight: Float64Array;
	count: Float64Array;
	/** What widths go by. */
	size: Float64Array;
	/** In a comparison: the weight before, and how many leaves are in a function with a verdict. */
	before: Float64Array;
	flagged: Float64Array;
	/** The sum of absolute weights, which shares are of. */
	magnitude: number;
}

interface Cost {
	weight: number;
	count: number;
	before: number;
}
