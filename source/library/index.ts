export {type ConfirmResult, confirm} from './approvals/confirm.js';
export type {ApprovalNews, ConfirmOptions} from './approvals/confirm-options.js';
export type {Evidence} from './approvals/evidence.js';
export {
	type ApprovalVerdict,
	type Case,
	judge,
	judgeReply,
	type Ruling,
	type Shortfall,
	type Standing,
	summaryOf,
} from './approvals/judge.js';
export {KeyList} from './approvals/key-list.js';
export {checkPolicy, type Policy} from './approvals/policy.js';
export {
	type FileDemands,
	type FileVerdict,
	judgeReceiptFile,
	type ReceiptFile,
	readReceiptFile,
} from './approvals/receipt-file.js';
export {type ApprovalRequest, type ApprovalTerms, readRequest} from './approvals/request.js';
export {SenderResolver, trustOf} from './caller/directory.js';
export {discover} from './caller/discover.js';
export type {Instance, Liveness} from './caller/instance.js';
export {type PromptOptions, prompt} from './caller/prompt.js';
export type {PromptEvent, PromptStream} from './caller/prompt-stream.js';
export type {Query} from './caller/query.js';
export {Tracker, type TrackerEvent} from './caller/tracker.js';
export {type Connection, type ConnectOptions, connect} from './connection/connect.js';
export type {Delivery} from './connection/delivery.js';
export {signerFromCreds} from './connection/login.js';
export {AgentService} from './host/agent-service.js';
export type {Interceptor, RequestContext} from './host/interceptors.js';
export type {AgentServiceOptions, ExtraEndpoint} from './host/options.js';
export type {PromptHandler} from './host/prompt-runner.js';
export type {FinishedReply, RequestId} from './host/reply-record.js';
export type {ResponseStream} from './host/response-stream.js';
export {type AgentId, formatAgentId, type Identity, parseAgentId} from './identity/agent-id.js';
export {SenderGate, type SenderGateOptions} from './identity/gate.js';
export {type Signer, signerFromSeed} from './identity/keys.js';
export {NonceCache, type NonceCacheOptions} from './identity/nonces.js';
export {
	type Decision,
	openReceipt,
	type Receipt,
	type ReceiptClaims,
	type ReceiptEnvelope,
	type ReceiptFacts,
	signReceipt,
	verifyReceipt,
} from './identity/receipt.js';
export type {Trust} from './identity/registration.js';
export {formatSender, type Sender, type VerifyOptions, verifySender, verifySenderHeader} from './identity/sender.js';
export {signHeartbeat, signSender} from './identity/sender-header.js';
export {type Activity, encodeActivity} from './protocol/activity.js';
export type {Agent} from './protocol/agent.js';
export {newConversationName} from './protocol/conversation.js';
export type {Attachment, Envelope} from './protocol/envelope.js';
export {CancelledError, newCallId} from './protocol/extensions.js';
export {AgentError, Failure, ProtocolError, RequestRejectedError} from './protocol/failure.js';
export type {Thread} from './trace/thread.js';
