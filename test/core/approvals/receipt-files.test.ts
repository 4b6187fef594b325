import fs from 'node:fs';
import {expect, test} from 'vitest';
import {checkReceiptPlace, saveReceipt, setEarlierReceiptAside} from '../../../source/core/approvals/receipt-files.js';
import {writeReceiptFile} from '../../../source/library/approvals/receipt-file.js';
import {requestWith} from '../../library/approvals/support.js';
import {temporaryFolder} from '../../support/cleanup.js';

const request = requestWith();
const result = {request, receiptFile: writeReceiptFile(request, [])};
const contentsOf = (folder: string) => fs.readdirSync(folder).map(name => fs.readFileSync(`${folder}/${name}`, 'utf8'));

test('earlier receipts get free names, even those of the same second', () => {
	const folder = temporaryFolder();
	for (const _twice of [1, 2]) {
		saveReceipt(`${folder}/r.json`, result);
		fs.utimesSync(`${folder}/r.json`, 0, 0);
		setEarlierReceiptAside(`${folder}/r.json`);
	}

	expect(fs.readdirSync(folder)).toEqual(['r.19700101T000000Z-2.json', 'r.19700101T000000Z.json']);
	expect(contentsOf(folder)).toEqual([result.receiptFile, result.receiptFile]);
});

test('another file is refused, and survives even if it appears during the wait', () => {
	const folder = temporaryFolder();
	const file = `${folder}/alice.nk`;
	fs.writeFileSync(file, 'a seed');
	expect(setEarlierReceiptAside(file)).toBeUndefined();
	expect(() => checkReceiptPlace(file)).toThrow('another file is there');
	expect(saveReceipt(file, result)).toBe(`${folder}/alice-2.nk`);
	expect(fs.readFileSync(file, 'utf8')).toBe('a seed');
});

test('an empty file, as mktemp makes, is filled', () => {
	const folder = temporaryFolder();
	fs.writeFileSync(`${folder}/r`, '');
	checkReceiptPlace(`${folder}/r`);
	saveReceipt(`${folder}/r`, result);
	expect(contentsOf(folder)).toEqual([result.receiptFile]);
});

test('a folder gets a new file each time, and none if nobody decided', () => {
	const folder = `${temporaryFolder()}/receipts/`;
	checkReceiptPlace(folder);
	for (const each of [result, result, {request}]) saveReceipt(folder, each);
	expect(contentsOf(folder)).toEqual([result.receiptFile, result.receiptFile]);
});

test('only its owner can read a new receipt file', () => {
	const folder = temporaryFolder();
	for (const place of [folder, `${folder}/r.json`])
		expect(fs.statSync(saveReceipt(place, result)).mode & 0o777).toBe(0o600);
});
