/** Whether a reply is one given text, ignoring case and outer spaces. It keeps little of a reply of any length. */
export class Expectation {
	readonly #expected: string;
	#start = '';
	#isTooLong = false;

	constructor(text: string) {
		this.#expected = text.trim().toLowerCase();
	}

	/** No ending could make it match now. */
	get isHopeless(): boolean {
		return this.#isTooLong;
	}

	get isMet(): boolean {
		return !this.#isTooLong && this.#start.trimEnd().toLowerCase() === this.#expected;
	}

	push(text: string): void {
		// Lower case is never the shorter, so past this length only spaces can follow.
		const room = this.#expected.length;
		const reply = (this.#start + text).trimStart();
		this.#start = reply.slice(0, room);
		this.#isTooLong ||= /\S/.test(reply.slice(room));
	}
}
