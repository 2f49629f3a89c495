// Using the page as a person does, and reading what it shows.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { settle } from './browser.mjs';

const ROW = 20;

export function cairnJson(...words) {
	return JSON.parse(execFileSync('cairn', [...words, '--json'], { stdio: 'pipe', encoding: 'utf8', maxBuffer: 1 << 30 }));
}

/** "1,234 nanoseconds" */
export function parseExact(text) {
	return parseFloat(text.replaceAll(',', ''));
}

export class Reader {
	constructor(page) {
		this.page = page;
	}

	async text(selector) {
		await settle(this.page);
		return (await this.page.locator(selector).allTextContents()).join('|');
	}

	async exact(selector) {
		await settle(this.page);
		return parseExact(await this.page.getAttribute(selector, 'title'));
	}

	async press(...keys) {
		for (const key of keys) {
			await settle(this.page);
			await this.page.keyboard.press(key);
		}
	}

	/** Move the mouse to a part of the graph's width in a row, and return the tooltip's lines. */
	async point(part, row) {
		await settle(this.page);
		const { x, y, width } = await this.page.locator('#flame-canvas').boundingBox();
		await this.page.mouse.move(x + part * width, y + (row + 0.5) * ROW);
		return await this.page.isVisible('#tooltip') ? this.text('#tooltip .name, #tooltip dd') : '';
	}

	async click(part, row) {
		await this.point(part, row);
		await this.page.mouse.down();
		await this.page.mouse.up();
	}

	/** Red, green, blue and alpha near the top of a frame, above its label. */
	async pixel(part, row) {
		await settle(this.page);
		return this.page.$eval('#flame-canvas', (canvas, [x, y]) => {
			// From a copy, because Chromium warns of a canvas that is read twice.
			const copy = document.createElement('canvas').getContext('2d');
			copy.drawImage(canvas, -Math.round(x * canvas.width), -y);
			return [...copy.getImageData(0, 0, 1, 1).data];
		}, [part, row * ROW + 2]);
	}

	async drag(from, to) {
		const { x, y, width } = await this.page.locator('#track').boundingBox();
		await this.page.mouse.move(x + from * width, y + 10);
		await this.page.mouse.down();
		await this.page.mouse.move(x + to * width, y + 10, { steps: 2 });
		await this.page.mouse.up();
	}

	/** Every row of the table, scrolling to its end, as the name and then the exact numbers. */
	async table() {
		await settle(this.page);
		const rows = await this.page.$eval('#table', async table => {
			for (let height = 0; height !== table.scrollHeight;) {
				table.scrollTop = height = table.scrollHeight;
				await new Promise(resolve => requestAnimationFrame(() => setTimeout(resolve)));
			}
			return [...table.querySelectorAll('tbody tr')].map(row =>
				[...row.querySelectorAll('.name'), ...row.querySelectorAll('td:not(.text)')].map(cell => cell.title));
		});
		return rows.map(([name, ...numbers]) => [name, ...numbers.map(parseExact)]);
	}

	async assertMatchesReport(...words) {
		const report = cairnJson('report', ...words), lines = rows => rows.map(row => row.join(' ')).sort();
		assert.ok(report.rows.length > 0);
		assert.deepEqual(lines(await this.table()), lines(report.rows.map(({ name, self, total }) => [name, self, total])));
		assert.equal(await this.exact('#total'), report.total);
	}
}
