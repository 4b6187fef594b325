/** A timeout that lets waiting bytes be read first, so that a busy event loop does not pass for silence. */
export class InputTimeout {
	#timer: NodeJS.Timeout | undefined;
	#immediate: NodeJS.Immediate | undefined;

	get isRunning(): boolean {
		return this.#timer !== undefined;
	}

	start(milliseconds: number, onSilence?: () => void): void {
		this.cancel();
		this.#timer = setTimeout(() => {
			this.#immediate = setImmediate(() => {
				this.cancel();
				onSilence?.();
			});
		}, milliseconds);
	}

	cancel(): void {
		clearTimeout(this.#timer);
		clearImmediate(this.#immediate);
		this.#timer = undefined;
		this.#immediate = undefined;
	}
}
