/** A timeout on input. It lets waiting bytes be read first, so that a busy event loop does not pass for silence. */
export class Alarm {
	#timer: NodeJS.Timeout | undefined;
	#immediate: NodeJS.Immediate | undefined;

	set(milliseconds: number, ring: () => void): void {
		this.cancel();
		this.#timer = setTimeout(() => {
			this.#immediate = setImmediate(ring);
		}, milliseconds);
	}

	cancel(): void {
		clearTimeout(this.#timer);
		clearImmediate(this.#immediate);
		this.#immediate = undefined;
	}
}
