// The user's choices, kept in the URL's fragment so that a link or a reload shows the same view.
import { formatSeconds } from './format.js';

/** @param {string | null} text @param {number} count @returns {number} an index below count, or -1 */
function parseIndex(text, count) {
	return text && /^\d+$/.test(text) && Number(text) < count ? Number(text) : -1;
}

/** @param {string | null} text @param {Profile} profile @returns {State['range']} */
function parseRange(text, { tick, ticks }) {
	const [from, to] = (text ?? '').split(',').map(seconds => Math.round(Number(seconds) * 1e9 / tick));
	return from >= 0 && from < to && from < ticks ? [from, Math.min(to, ticks)] : null;
}

/** The events that have samples, and the main one. @param {Profile} profile */
export function shownEvents({ events, rows, mainEvent, comparison }) {
	return [...events.keys()].filter(event => event === mainEvent || (!comparison && rows.series.includes(event)));
}

/** @param {Profile} profile */
function defaultSort(profile) {
	return profile.comparison ? 'change' : 'self';
}

/** Whatever does not fit the profile is ignored. @param {Profile} profile @returns {State} */
export function readState(profile) {
	const given = new URLSearchParams(location.hash.slice(1)), functions = profile.functions.length;
	const asked = parseIndex(given.get('event'), profile.events.length);
	const event = shownEvents(profile).includes(asked) ? asked : profile.mainEvent;
	return {
		event,
		range: profile.events[event].hasTimes ? parseRange(given.get('time'), profile) : null,
		thread: profile.comparison ? -1 : parseIndex(given.get('thread'), profile.threads.length),
		inverted: given.get('view') === 'inverted',
		zoom: given.get('zoom')?.split('.').map(fn => parseIndex(fn, functions)) ?? [],
		search: given.get('search') ?? '',
		selected: parseIndex(given.get('function'), functions),
		sort: given.get('sort') ?? defaultSort(profile),
		ascending: given.get('order') === 'ascending',
		theme: given.get('theme') ?? '',
	};
}

/** @param {Profile} profile @param {State} state @param {boolean} isStep whether the Back button undoes it */
export function writeState(profile, state, isStep) {
	const fields = {
		event: state.event === profile.mainEvent ? '' : state.event,
		time: state.range?.map(tick => formatSeconds(tick * profile.tick)).join(',') ?? '',
		thread: state.thread < 0 ? '' : state.thread,
		view: state.inverted ? 'inverted' : '',
		zoom: state.zoom.join('.'),
		search: encodeURIComponent(state.search),
		function: state.selected < 0 ? '' : state.selected,
		sort: state.sort === defaultSort(profile) ? '' : encodeURIComponent(state.sort),
		order: state.ascending ? 'ascending' : '',
		theme: encodeURIComponent(state.theme),
	};
	const fragment = Object.entries(fields).filter(([, value]) => value !== '').map(pair => pair.join('=')).join('&');
	if (fragment !== location.hash.slice(1)) history[isStep ? 'pushState' : 'replaceState'](null, '', `#${fragment}`);
}
