import type {SessionInfo} from '@agentclientprotocol/sdk';
import type {AgentCommand, ModeLevel} from '../../../library/protocol/controls.js';

/** What an agent's own account of its options and commands leaves out. */
export type KindControls = {
	/** The modes that ask less, and what each covers. Any that is not here counts as `unguarded`. */
	readonly looseModes?: Readonly<Record<string, {readonly level: ModeLevel; readonly covers: string}>>;
	/** Where planning is not a mode but an option, which is either `plan` or `off`. */
	readonly planOption?: {readonly id: string; readonly off: string};
	/** Commands that it obeys and does not list. */
	readonly unlistedCommands?: readonly AgentCommand[];
	/** Whether a second prompt joins the running turn. */
	readonly joinsPrompts?: boolean;
	/**
	 * When it can hear why a step is rejected: as a prompt that comes `first`, while its question is open, or only
	 * `afterwards`, since a rejection ends its turn. By default, the reason follows the rejection as a steer.
	 */
	readonly takesReasons?: 'first' | 'afterwards';
	/** Matches what it replays as the user's words, although it wrote them itself. */
	readonly ownWords?: RegExp;
	/** Whether a session that it lists has never had a prompt. */
	isUnused?(session: SessionInfo): boolean;
	/** Whether a field of one of its forms wants a secret, by the field's `_meta`. */
	isSecret?(meta: unknown): boolean;
	/** What continues a session in its own terminal. */
	terminalCommand?(sessionId: string): readonly string[];
};
