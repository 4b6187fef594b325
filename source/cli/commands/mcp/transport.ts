import {type JSONRPCMessage, serializeMessage} from '@modelcontextprotocol/server';
import {StdioServerTransport} from '@modelcontextprotocol/server/stdio';
import {Failure} from '../../../library/protocol/failure.js';

/** More than a result of the largest size for every call that is tracked. */
const maxUnreadMiB = 16;

/** MCP on stdin and stdout, which ends when the client has gone or has stopped reading. */
export class Transport extends StdioServerTransport {
	constructor(private readonly onEnd: (failure?: Failure) => void) {
		super();
	}

	// To stop reading stdin instead would hide its end from us, and the calls would run on with nobody to collect them.
	override async send(message: JSONRPCMessage): Promise<void> {
		if (process.stdout.writableLength < maxUnreadMiB * 1024 * 1024) {
			process.stdout.write(serializeMessage(message));
			return;
		}

		this.onEnd(new Failure('incomplete', `The client has left ${maxUnreadMiB} MiB of results unread. Restart it.`));
		await this.close();
	}

	/** The SDK calls this when stdin ends, when stdout breaks, and on a message that is too long. */
	override close(): Promise<void> {
		return super.close().finally(this.onEnd);
	}
}
