// page_times.mjs PAGE RUNS: print milliseconds until the graph is drawn and the table is filled, and those of the
// slowest zoom, of inverting and of a dragged range. Each is the median of the runs, and includes painting.
import { launch, open, settle } from '../../tests/page/browser.mjs';

const [file, runs] = process.argv.slice(2), ROW = 20;

/** From the next `type` event until the frame after it. */
async function timed(page, type, act) {
	await page.evaluate(name => {
		globalThis.taken = new Promise(resolve => addEventListener(name, event => {
			requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - event.timeStamp)));
		}, { capture: true, once: true }));
	}, type);
	await act();
	await settle(page);
	return page.evaluate(() => globalThis.taken);
}

async function measure(browser) {
	const { page } = await open(browser, file);
	const [drawn, filled] = await page.evaluate(() => [performance.getEntriesByName('drawn')[0].startTime, performance.now()]);
	const flame = await page.locator('#flame').boundingBox(), track = await page.locator('#track').boundingBox();
	const zooms = [];
	for (const row of [1, 4, 8, 8, 8, 0])
		zooms.push(await timed(page, 'click', () => page.mouse.click(flame.x + 5, flame.y + (row + 0.5) * ROW)));
	await page.keyboard.press('Escape');
	await page.mouse.move(track.x + 100, track.y + 10);
	await page.mouse.down();
	await page.mouse.move(track.x + 700, track.y + 10);
	const drag = await timed(page, 'pointerup', () => page.mouse.up());
	await page.keyboard.press('Escape');
	await settle(page);
	const invert = await timed(page, 'keydown', () => page.keyboard.press('i'));
	await page.close();
	return [drawn, filled, Math.max(...zooms), invert, drag];
}

const browser = await launch(), results = [];
while (results.length < Number(runs)) results.push(await measure(browser));
await browser.close();
const median = column => results.map(result => result[column]).sort((a, b) => a - b)[results.length >> 1];
console.log(results[0].map((_, column) => Math.round(median(column))).join(' '));
