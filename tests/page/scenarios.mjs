// scenarios.mjs NAME PAGE [ARGUMENT...]: run one scenario of tests/page.bats. Any request or error fails it too.
import assert from 'node:assert/strict';
import { launch, open } from './browser.mjs';
import { cairnJson, Reader } from './reader.mjs';

const scenarios = {
	async zoom(reader, page) {
		assert.equal(await reader.point(0.3, 2), 'parse|60.00% · 60 samples|10.00% · 10 samples');
		assert.equal(await reader.point(0.7, 2), 'walk|30.00% · 30 samples|0.00% · 0 samples');
		assert.equal(await reader.point(0.95, 2), '');
		assert.equal((await reader.pixel(0.95, 2))[3], 0);
		await reader.click(0.3, 2);
		assert.equal(await reader.text('#crumbs button'), 'all|main|parse');
		assert.match(await reader.point(0.6, 1), /^hash\|40.00%/);
		assert.match(await reader.point(0.7, 1), /^lex\|10.00%/);
		await page.reload();
		assert.equal(await reader.text('#crumbs button'), 'all|main|parse');
		await reader.click(0.5, 0);
		assert.equal(await reader.text('#crumbs button'), 'all|main');
		await page.goBack();
		assert.equal(await reader.text('#crumbs button'), 'all|main|parse');
		await page.click('#crumbs button');
		assert.equal(await reader.text('#crumbs button'), 'all');

		await page.click('#inverted');
		assert.match(await reader.point(0.5, 1), /^hash\|60.00%/);
		assert.match(await reader.point(0.3, 2), /^parse\|40.00%/);
		assert.match(await reader.point(0.5, 2), /^walk\|20.00%/);
		assert.match(await reader.point(0.5, 3), /^walk\|20.00%/);
		assert.match(await reader.point(0.5, 4), /^main\|20.00%/);
		assert.equal(await reader.point(0.5, 5), '');
	},

	async table(reader, page, profile) {
		await reader.assertMatchesReport(profile);
		assert.ok(await page.isHidden('#timeline'));
		await page.click('th.by-total button');
		assert.equal(await reader.text('#functions .name'), 'main|hash|parse|walk|lex');
		await page.click('th.by-name button');
		assert.equal(await reader.text('#functions .name'), 'hash|lex|main|parse|walk');
		await page.click('#functions td[title=walk]');
		assert.equal(await reader.text('#callers .name, #callers small'), '30|main|30|walk');
		assert.equal(await reader.text('#callees .name, #callees small'), '30|walk|20|hash');
		await page.click('#callees .name[title=hash]');
		assert.equal(await reader.text('#callers .name, #callers small'), '40|parse|20|walk');

		await page.fill('#search', '^(walk|hash)$');
		assert.equal(await reader.text('#matched'), '70.00% matched');
		assert.equal(await reader.exact('#matched'), cairnJson('report', '--focus', '^(walk|hash)$', profile).total);
		assert.equal(await reader.text('#functions .name'), 'hash|walk');
		assert.ok((await reader.pixel(0.3, 2))[3] < 100);
		assert.equal((await reader.pixel(0.7, 2))[3], 255);
		await page.fill('#search', 'hash(');
		assert.equal(await reader.text('#matched'), '0.00% matched as text');
	},

	async keys(reader, page) {
		await reader.press('ArrowDown', 'ArrowDown', 'ArrowRight');
		assert.match(await reader.text('#status'), /^walk — Total 30.00%/);
		await reader.press('Enter');
		assert.equal(await reader.text('#crumbs button'), 'all|main|walk');
		await reader.press('Backspace', '/', 'l', 'e', 'x', 'Enter');
		assert.equal(await reader.text('#crumbs button, #matched'), '10.00% matched|all|main');
		await reader.press('Escape', 'Escape', 'i', 'j', 'j');
		assert.equal(await reader.text('#functions .selected .name'), 'main');
		const light = await reader.pixel(0.5, 1);
		await reader.press('t');
		assert.ok((await reader.pixel(0.5, 1))[0] < light[0]);
		assert.match(page.url(), /#view=inverted&function=\d+&theme=dark$/);
		await reader.press('?');
		assert.ok(await page.isVisible('#help'));
		await reader.press('Escape');
		assert.ok(await page.isHidden('#help'));
		await page.goto(page.url().replace(/#.*/, '#zoom=99.x&event=7&time=1,a&function=-3&thread=9&sort=%'));
		assert.equal(await reader.text('#total, #crumbs button'), '100 samples|all');
	},

	async timeline(reader, page, profile) {
		await reader.assertMatchesReport(profile);
		await page.click('#functions td[title=f0]');
		const hidden = Number((await reader.text('#callers button.place')).match(/\d+/));
		await page.click('#callers button.place');
		assert.equal(await page.locator('#callers .name').count(), 50 + hidden);
		await reader.drag(0.7, 0.23);
		const time = (await reader.text('#time-filter')).match(/[\d.]+/g).join(',');
		assert.ok(await reader.exact('#total') < 0.6 * cairnJson('report', profile).total);
		await reader.assertMatchesReport('--time', time, profile);
		await page.click('#threads button:has-text("/102")');
		await page.reload();
		await reader.assertMatchesReport('--time', time, '-t', '102', profile);
		await page.selectOption('#event', { label: 'page-faults' });
		await reader.assertMatchesReport('--time', time, '-t', '102', '-e', 'page-faults', profile);
		await reader.press('Escape');
		await reader.assertMatchesReport('-e', 'page-faults', profile);
	},

	async narrow(reader, page) {
		await page.setViewportSize({ width: 380, height: 700 });
		await reader.drag(0.2, 0.6);
		assert.match(await reader.point(0.5, 1), /^main\|100.00%/);
		for (const part of ['#search', '#show-help', '#time-filter', '#track', '#flame-canvas', 'th.by-name', '#callers']) {
			const { x, width } = await page.locator(part).boundingBox();
			assert.ok(x >= 0 && width >= 28 && x + width <= 380, `${part} is at ${x} and ${width} wide`);
		}
	},

	async totals(reader, page, ...words) {
		await reader.assertMatchesReport(...words);
		assert.equal(await reader.text('#note-list li'), cairnJson('info', ...words).quality.warnings.join('|'));
	},

	async shares(reader, page, ...expected) {
		assert.equal(await reader.text('#functions td:first-child span'), expected.join('|'));
	},

	async wall(reader, page, profile) {
		await reader.assertMatchesReport(profile);
		assert.equal(await reader.text('#states span'), 'running|blocked|runnable');
		const { x, y, width } = await page.locator('#track').boundingBox();
		const tips = [];
		// On a busy machine, starting the program can take longer than its sleep.
		for (let part = 0.05; part < 1; part += 0.1) {
			await page.mouse.move(x + part * width, y + 10);
			tips.push(await reader.text('#tooltip dl'));
		}
		assert.match(tips.join('|'), /running0.00%blocked100.00%/);
	},

	async source(reader, page, profile) {
		await page.click('#functions td[title=uneven]');
		const { rows, total } = cairnJson('report', '--group-by', 'line', profile);
		const [self, , line] = (await reader.text('#source tr:has-text("HEAVY") td')).split('|');
		const expected = rows.find(({ name }) => name.endsWith(`hot_lines.c:${line}`)).self;
		assert.ok(Math.abs(parseFloat(self) - 100 * expected / total) < 0.006, `${self} is not ${expected} of ${total}`);
	},

	async diff(reader, page, ...words) {
		const lines = rows => rows.map(row => row.join(' ')).sort();
		assert.deepEqual(lines((await reader.table()).map(row => row.slice(0, 3))),
			lines(cairnJson('diff', ...words).rows.map(({ name, before, after }) => [name, before, after])));
		assert.equal(await reader.point(0.3, 2), 'grows|2,000|6,000|+4,000 (+200.0%)|slower');
		assert.equal(await reader.point(0.7, 2), 'shrinks|4,000|2,000|-2,000 (-50.0%)|faster');
		assert.equal(await reader.point(0.85, 2), 'goes|1,500|0|-1,500 (vanished)|faster');
		const [grows, shrinks, stays] = [await reader.pixel(0.3, 2), await reader.pixel(0.7, 2), await reader.pixel(0.97, 2)];
		assert.ok(grows[0] > grows[2] + 50 && shrinks[2] > shrinks[0] + 50 && stays[0] === stays[2]);
		await reader.press('i');
		assert.match(await reader.point(0.85, 1), /^goes\|1,500\|0/);
	},

	async empty(reader, page) {
		assert.deepEqual(await reader.table(), []);
		await reader.press('i', 'ArrowDown', 'ArrowRight', 'j', ']', 'Enter');
		assert.ok(await page.isVisible('#empty'));
	},

	async names(reader, page, ...names) {
		assert.deepEqual((await reader.table()).map(([name]) => name).sort(), names.sort());
		for (const row of await page.locator('#functions tr').all()) await row.click();
		await reader.click(0.01, 2);
		assert.ok(names.includes((await reader.point(0.5, 0)).split('|')[0]));
		assert.equal(await page.locator('img').count(), 0);
	},
};

const [name, file, ...words] = process.argv.slice(2), browser = await launch();
try {
	const { page, problems } = await open(browser, file);
	await scenarios[name](new Reader(page), page, ...words);
	assert.deepEqual(problems, []);
} finally {
	await browser.close();
}
