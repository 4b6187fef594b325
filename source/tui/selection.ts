/** A selected item and a scroll position in a list whose items come and go. It holds the item, not its place. */
export class Selection<T> {
	item?: T;
	#top = 0;
	#lastIndex = 0;

	move(items: readonly T[], step: number): void {
		const index = this.item === undefined ? -1 : items.indexOf(this.item);
		this.item = items[Math.max(0, Math.min(items.length - 1, index < 0 && step < 0 ? 0 : index + step))];
		this.#lastIndex = this.item === undefined ? 0 : items.indexOf(this.item);
	}

	/** The items in view. When others join or leave above it, the selected one keeps its place on screen. */
	window(items: readonly T[], height: number): {items: T[]; top: number} {
		const index = Math.max(0, this.item === undefined ? 0 : items.indexOf(this.item));
		const top = this.#top > 0 ? this.#top + index - this.#lastIndex : 0;
		this.#top = Math.max(0, Math.min(Math.max(top, index - height + 1), index, items.length - height));
		this.#lastIndex = index;
		return {items: items.slice(this.#top, this.#top + height), top: this.#top};
	}

	select(items: readonly T[], item: T): void {
		this.item = item;
		this.#lastIndex = Math.max(0, items.indexOf(item));
	}
}
