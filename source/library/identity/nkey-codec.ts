// The nkeys package hides its raw decoder, and its own Ed25519 is over a hundred times slower than Node's.

const alphabet = 'ABCDEFGHIJKLMNOPQRSTUVWXYZ234567';
const keyBytes = 32;
const prefixes = {account: [0x00], user: [0xa0], userSeed: [0x95, 0x00]} as const;

type Kind = keyof typeof prefixes;

/** Repacks a sequence of `from`-bit values as `to`-bit values, padding the last with zeros. */
function repack(values: Iterable<number>, from: number, to: number): number[] {
	const mask = (1 << to) - 1;
	const result: number[] = [];
	let held = 0;
	let bits = 0;
	for (const value of values) {
		held = (held << from) | value;
		for (bits += from; bits >= to; bits -= to) result.push((held >> (bits - to)) & mask);
	}

	if (bits > 0) result.push((held << (to - bits)) & mask);
	return result;
}

/** CRC-16/XMODEM. */
function addToChecksum(before: number, byte: number): number {
	let crc = before ^ (byte << 8);
	for (let bit = 0; bit < 8; bit++) crc = ((crc << 1) ^ (crc & 0x8000 ? 0x1021 : 0)) & 0xffff;
	return crc;
}

export function encodeKey(kind: Kind, key: Iterable<number>): string {
	const body = [...prefixes[kind], ...key];
	const crc = body.reduce(addToChecksum, 0);
	return repack([...body, crc & 0xff, crc >> 8], 8, 5)
		.map(digit => alphabet[digit])
		.join('');
}

/** The 32 bytes inside an NKEY, or nothing unless its length, prefix and checksum are all right. */
export function decodeKey(kind: Kind, text: string): Uint8Array | undefined {
	if (!/^[A-Z2-7]{56,58}$/.test(text)) return undefined;
	const digits = [...text].map(letter => alphabet.indexOf(letter));
	const start = prefixes[kind].length;
	const key = repack(digits, 5, 8).slice(start, start + keyBytes);
	return encodeKey(kind, key) === text ? Uint8Array.from(key) : undefined;
}

export const seedLength = 58;

/** Whether the characters at `start` pass as a seed of any kind. It allocates nothing: whole replies go through it. */
export function hasSeedChecksum(text: string, start: number): boolean {
	let crc = 0;
	let held = 0;
	let bits = 0;
	let stated = 0;
	for (let index = 0, count = 0; index < seedLength; index++) {
		held = (held << 5) | alphabet.indexOf(text.charAt(start + index));
		bits += 5;
		if (bits < 8) continue;
		bits -= 8;
		const byte = (held >> bits) & 0xff;
		if (count++ < keyBytes + 2) crc = addToChecksum(crc, byte);
		else stated = (stated >> 8) | (byte << 8);
	}

	return crc === stated;
}
