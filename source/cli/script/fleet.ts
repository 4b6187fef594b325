import {type BusConnection, track} from '../../core/bus/bus.js';
import {type ScriptOptions, withConnection} from './connection.js';

/** Like `withConnection`, with the fleet tracked meanwhile. */
export const withFleet = <T>(
	{connect, target}: ScriptOptions & {readonly target?: string},
	work: (connection: BusConnection) => Promise<T>,
): Promise<T> =>
	withConnection(connect, nc => {
		const connection = track(nc, target);
		return work(connection).finally(() => connection.tracker.stop());
	});
