import type {Action} from './action.js';
import {resumeActions} from './agent-commands.js';
import {optionActions} from './agent-options.js';
import {sendActions} from './answering.js';
import {cancelActions} from './cancelling.js';
import {choosingActions} from './choosing.js';
import {composingActions} from './composing.js';
import {contextActions} from './contexts.js';
import {controllerActions} from './controllers.js';
import {conversationActions} from './conversations.js';
import {diffActions} from './diffs.js';
import {fleetActions} from './fleet.js';
import {folderActions} from './folder.js';
import {hostingActions, requestActions} from './hosting.js';
import {movingActions, paneActions} from './moving.js';
import {overlayActions} from './overlays.js';
import {overviewActions} from './overview.js';
import {paletteActions} from './palette.js';
import {helpActions, programActions} from './program.js';
import {readingActions} from './reading.js';
import {reviewActions} from './reviewing.js';
import {searchActions} from './searching.js';
import {taskActions} from './tasks.js';
import {trustActions} from './trusting.js';

/** Everything that a person can do. A key goes to the first action that applies, and the footer keeps this order. */
export const actions: readonly Action[] = [
	...requestActions,
	...folderActions,
	...sendActions,
	...choosingActions,
	...diffActions,
	...reviewActions,
	...composingActions,
	...conversationActions,
	...optionActions,
	...resumeActions,
	...taskActions,
	...paneActions,
	...overviewActions,
	...fleetActions,
	...cancelActions,
	...movingActions,
	...searchActions,
	...readingActions,
	...hostingActions,
	...trustActions,
	...controllerActions,
	...contextActions,
	...paletteActions,
	...overlayActions,
	...programActions,
	...helpActions,
];

const forSharedBus = new Set([requestActions, hostingActions, trustActions, contextActions].flat());

/** The bus of `run` has no other people, keys or contexts. */
export const actionsUnderRun = actions.filter(action => !forSharedBus.has(action));
