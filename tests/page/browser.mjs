// Opening a page in the Chromium that is on PATH.
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';

const PATIENCE = 180_000; // ms; only a hang should reach it, however busy the machine

export function launch() {
	const executablePath = process.env.PATH.split(delimiter).map(folder => join(folder, 'chromium')).find(existsSync);
	if (!executablePath) throw new Error('chromium is not on PATH');
	return chromium.launch({
		executablePath,
		// Chromium's own sandbox refuses to start as root.
		chromiumSandbox: process.getuid() !== 0,
		args: ['--disable-gpu', '--disable-quic', '--disable-background-networking', '--disable-component-update'],
	});
}

/** Wait until the table and the side panel have caught up with the graph. */
export function settle(page) {
	return page.waitForSelector('body[aria-busy=false]');
}

/** Returns the page, and a list that collects its requests, errors and dialogs. */
export async function open(browser, file, fragment = '', options = {}) {
	const page = await browser.newPage({ viewport: { width: 1400, height: 900 }, ...options });
	const url = pathToFileURL(file).href, problems = [];
	page.setDefaultTimeout(PATIENCE);
	page.on('request', request => request.url() === url || problems.push(`request: ${request.url()}`));
	page.on('pageerror', error => problems.push(error.stack));
	page.on('console', message => problems.push(`console: ${message.text()}`));
	page.on('dialog', dialog => problems.push(`dialog: ${dialog.message()}`) && dialog.dismiss());
	await page.goto(url + fragment);
	if (file.endsWith('.html')) await settle(page);
	return { page, problems };
}
