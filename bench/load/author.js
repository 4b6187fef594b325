import {once} from 'node:events';
import net from 'node:net';
import {setTimeout as sleep} from 'node:timers/promises';
import {now} from '../harness/numbers.js';
import {markdownLine} from './markdown.js';

const chunk = (type, data) => JSON.stringify({type, data});

/** Plays the agent that takes prompts. It answers at once, unless the harness has asked to dictate the reply. */
export class Author {
	#onPrompt;
	#reply;

	constructor(nc, subject) {
		this.nc = nc;
		nc.subscribe(subject, {
			callback: (_, message) => {
				this.#reply = {subject: message.reply, lines: 0, isOpen: true};
				message.respond(chunk('status', 'ack'));
				if (this.#onPrompt) this.#onPrompt();
				else {
					message.respond(chunk('response', 'Done.'));
					this.end();
				}
			},
		});
	}

	async nextPrompt() {
		await new Promise((resolve, reject) => {
			this.#onPrompt = resolve;
			setTimeout(() => reject(new Error('no prompt arrived')), 30_000);
		});
		this.#onPrompt = undefined;
	}

	/** One chunk a line, paced by the clock so that a late timer does not lower the rate. Gives when the last left. */
	async write({upTo = Number.POSITIVE_INFINITY, perSecond}) {
		const reply = this.#reply;
		const [first, startedAt] = [reply.lines, now()];
		let sentAt;
		while (reply.isOpen && reply.lines < upTo) {
			const wait = startedAt + ((reply.lines + 1 - first) * 1000) / perSecond - now();
			if (wait > 0) await sleep(Math.ceil(wait));
			sentAt = now();
			if (reply.isOpen) this.nc.publish(reply.subject, chunk('response', markdownLine(++reply.lines)));
		}

		return sentAt;
	}

	end() {
		this.#reply.isOpen = false;
		this.nc.publish(this.#reply.subject);
	}

	/** Answers the next prompt in one write to a socket of its own, as a client library could not outrun the reader. */
	async flood(chunks) {
		await this.nextPrompt();
		const frame = text => `PUB ${this.#reply.subject} ${Buffer.byteLength(text)}\r\n${text}\r\n`;
		const block = Array.from({length: 1000}, (_, index) => frame(chunk('response', markdownLine(index + 1))));
		const socket = net.connect(this.nc.info.port, '127.0.0.1');
		socket.write(`CONNECT {"verbose":false}\r\n${block.join('').repeat(chunks / block.length)}${frame('')}PING\r\n`);
		socket.on('data', data => data.includes('PONG') && socket.end());
		await once(socket, 'close');
	}
}
