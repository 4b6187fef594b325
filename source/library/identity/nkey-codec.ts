// The nkeys package hides its raw decoder, and its own Ed25519 is over a hundred times slower than Node's.

const alphabet = 'ABCDEFGHIJKLMNOPQRSTUVWXYZ234567';
const keyBytes = 32;
const checksumBytes = 2;

/** `shape` is how the prefix reads in base32, with the length. A seed's last letter ends in two bits of padding. */
const kinds = {
	account: {prefix: [0x00], shape: /^A[A-D][A-Z2-7]{54}$/},
	user: {prefix: [0xa0], shape: /^U[A-D][A-Z2-7]{54}$/},
	userSeed: {prefix: [0x95, 0x00], shape: /^SUA[A-P][A-Z2-7]{53}[AEIMQUY4]$/},
};

type Kind = keyof typeof kinds;

/** CRC-16/XMODEM. */
function addToChecksum(before: number, byte: number): number {
	let crc = before ^ (byte << 8);
	for (let bit = 0; bit < 8; bit++) crc = ((crc << 1) ^ (crc & 0x8000 ? 0x1021 : 0)) & 0xffff;
	return crc;
}

export function encodeKey(kind: Kind, key: Iterable<number>): string {
	const body = [...kinds[kind].prefix, ...key];
	const crc = body.reduce(addToChecksum, 0);
	const bits = [...body, crc & 0xff, crc >> 8].map(byte => byte.toString(2).padStart(8, '0')).join('');
	return bits.replace(/.{1,5}/g, digit => alphabet.charAt(Number.parseInt(digit.padEnd(5, '0'), 2)));
}

/** Fills `bytes` from the base32 at `start`, and says whether they end in the checksum of the rest. */
function unpack(text: string, start: number, bytes: Buffer): boolean {
	const bodyBytes = bytes.length - checksumBytes;
	let crc = 0;
	let held = 0;
	let bits = 0;
	for (let count = 0, index = start; count < bytes.length; count++) {
		for (; bits < 8; bits += 5) held = (held << 5) | alphabet.indexOf(text.charAt(index++));
		bits -= 8;
		const byte = (held >> bits) & 0xff;
		bytes[count] = byte;
		if (count < bodyBytes) crc = addToChecksum(crc, byte);
	}

	return crc === bytes.readUInt16LE(bodyBytes);
}

const roomFor = (kind: Kind): Buffer => Buffer.alloc(kinds[kind].prefix.length + keyBytes + checksumBytes);

/** The 32 bytes inside an NKEY, or nothing unless its length, prefix and checksum are all right. */
export function decodeKey(kind: Kind, text: string): Uint8Array | undefined {
	const {prefix, shape} = kinds[kind];
	const bytes = shape.test(text) && roomFor(kind);
	return bytes && unpack(text, 0, bytes) ? new Uint8Array(bytes).slice(prefix.length, -checksumBytes) : undefined;
}

export const seedLength = 58;
const candidate = roomFor('userSeed');

/** Whether the characters at `start` pass as a seed of any kind. It allocates nothing: whole replies go through it. */
export const hasSeedChecksum = (text: string, start: number): boolean => unpack(text, start, candidate);
