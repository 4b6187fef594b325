/** Whether a reply is one given text, ignoring case and outer spaces. It keeps little of a reply of any length. */
export class Expectation {
	/** It is too long already, so no ending could make it match. */
	isHopeless = false;
	readonly #expected: string;
	#start = '';

	constructor(text: string) {
		this.#expected = text.trim().toLowerCase();
	}

	get isMet(): boolean {
		return !this.isHopeless && this.#start.trimEnd().toLowerCase() === this.#expected;
	}

	push(text: string): void {
		// Lower case is never the shorter, so past this length only spaces can follow.
		const room = this.#expected.length;
		const reply = (this.#start + text).trimStart();
		this.#start = reply.slice(0, room);
		this.isHopeless ||= /\S/.test(reply.slice(room));
	}
}
