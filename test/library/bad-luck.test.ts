// Seeded schedules of lost, late and doubled messages, broken links and a sleep, through a real server.
import fc from 'fast-check';
import {afterEach, beforeEach, expect, test, vi} from 'vitest';
import {confirm, KeyList, prompt} from '../../source/library/index.js';
import {follow, lookUp} from '../support/caller.js';
import {faults, startFaultyLink} from '../support/faulty-link.js';
import {byHand, host} from '../support/host.js';
import {startServer} from '../support/nats.js';
import {connectWith, newUser, startNkeyServer} from '../support/secure-servers.js';
import {eventually, letPass, until} from '../support/wait.js';

const hourMs = 3_600_000;
const samples = (arbitrary, numRuns: number) => fc.sample(arbitrary, {seed: 20_261_229, numRuns});

// Only the wall clock is ours to move, as when a machine sleeps.
beforeEach(() => void vi.useFakeTimers({toFake: ['Date'], shouldAdvanceTime: true}));
afterEach(() => void vi.useRealTimers());

/**
 * Runs the schedules side by side, since they mostly wait. `play` gets a function to call halfway, which returns once
 * all have come that far and the machine has slept for 8 hours.
 */
async function runAll(schedules, play) {
	let arrived = 0;
	const sleep = async () => {
		if (++arrived === schedules.length) vi.setSystemTime(Date.now() + 8 * hourMs);
		await until(() => arrived === schedules.length, 60_000);
	};

	const run = (schedule, index) =>
		play(schedule, `n${index}`, sleep).catch(cause => {
			throw new Error(`${cause.message}\nin the schedule ${JSON.stringify(schedule)}`, {cause});
		});
	return Promise.all(schedules.map(run));
}

const weighted = (...choices) =>
	fc.oneof(...choices.map(([weight, fields]) => ({weight, arbitrary: fc.record(fields)})));
const halvesOf = step => fc.tuple(...[1, 2].map(() => fc.array(step, {minLength: 2, maxLength: 8})));

async function linkTo(server, login = {}, options = {}) {
	const link = await startFaultyLink(server.port, options);
	const nc = await connectWith({server: link.url, ...login});
	return {link, nc};
}

const questionStep = weighted(
	[6, {ask: fc.constantFrom(hourMs, 24 * hourMs)}],
	[5, {answer: fc.nat(3)}],
	[8, {fault: faults, on: fc.constantFrom('caller', 'agent')}],
	[3, {pauseMs: fc.integer({min: 10, max: 150})}],
	[1, {cancel: fc.constant(true)}],
);

test('each open question reaches its caller, and gets only its own answer, in time', async () => {
	const {server, alice, bob} = await startNkeyServer();
	const outcomes = await runAll(samples(halvesOf(questionStep), 40), async ([before, after], name, sleep) => {
		const sides = {agent: await linkTo(server, {nkey: alice.nkey}), caller: await linkTo(server, {nkey: bob.nkey})};
		const {handler, at} = byHand();
		const {service} = await host(sides.agent.nc, {name, keepAliveMs: 200}, handler);
		const reply = follow(await prompt(sides.caller.nc, await lookUp(sides.caller.nc, service.instanceId), 'go'));
		const {stream, finish} = await at();
		const asked = [];
		const answered = new Set();
		let [hasSlept, isCancelled] = [false, false];

		const onScreen = () => {
			const gone = [...reply.of('withdrawn').map(({query}) => query), ...answered];
			return reply.of('query').flatMap(({query}) => (gone.includes(query) ? [] : query));
		};

		async function answer(query) {
			answered.add(query);
			const question = asked.find(({text}) => text === query.prompt);
			question.wasInTime ||= !(hasSlept && question.endsInSleep);
			const delivery = await query.answer(`yes to ${query.prompt}`).catch(() => 'unconfirmed');
			if (delivery === 'unconfirmed') answered.delete(query);
			question.wasSent ||= delivery === 'sent';
		}

		async function play(steps) {
			for (const {ask, answer: index, fault, on, pauseMs = 5, cancel} of steps) {
				if (fault) sides[on].link.suffer(fault);
				if (index !== undefined && onScreen().length > 0) void answer(onScreen()[index % onScreen().length]);
				if (cancel && hasSlept) {
					isCancelled = true;
					reply.stream.cancel().catch(() => {});
				}

				if (ask) {
					const question = {text: `q${asked.length}`, endsInSleep: ask === hourMs && !hasSlept};
					asked.push(question);
					stream.ask(question.text, {timeoutMs: ask}).then(
						({prompt}) => Object.assign(question, {isOver: true, got: prompt, gotAfterSleep: hasSlept}),
						() => Object.assign(question, {isOver: true}),
					);
				}

				await letPass(pauseMs);
			}
		}

		await play(before);
		await sleep();
		hasSlept = true;
		await play(after);
		for (const {link} of Object.values(sides)) link.mend();
		if (isCancelled) await until(() => stream.signal.aborted);
		else {
			// An answer that the server took arrives, and all else that is open is on the screen, once.
			await eventually(() => {
				const open = asked.filter(({isOver}) => !isOver);
				expect(open.filter(({wasSent, endsInSleep}) => wasSent || endsInSleep)).toEqual([]);
				expect(
					onScreen()
						.map(({prompt}) => prompt)
						.sort(),
				).toEqual(open.map(({text}) => text).sort());
			});
		}

		finish();
		for (const {text, got, wasInTime, endsInSleep, gotAfterSleep} of asked.filter(({got}) => got))
			expect([got, wasInTime, endsInSleep && gotAfterSleep]).toEqual([`yes to ${text}`, true, false]);
		reply.stream.stop();
		return [isCancelled && 'cancelled', ...asked.map(({got, isOver}) => (got ? 'answered' : isOver ? 'over' : 'open'))];
	});
	expect(outcomes.flat()).toEqual(expect.arrayContaining(['cancelled', 'answered', 'over', 'open']));
}, 120_000);

const people = ['alice', 'bob', 'carol'];
const person = fc.constantFrom(...people);
const cuts = faults.filter(({kind}) => kind === 'cut');
const decisionStep = weighted(
	[5, {approve: person}],
	[1, {reject: person, quits: fc.boolean()}],
	// A yes that follows a no at once, while the caller is cut off.
	[
		6,
		{
			fault: cuts,
			on: fc.constant('caller'),
			reject: fc.constantFrom('alice', 'bob'),
			quits: fc.boolean(),
			approve: fc.constant('carol'),
		},
	],
	[5, {fault: faults, on: fc.constantFrom('caller', ...people)}],
	[3, {pauseMs: fc.integer({min: 10, max: 150})}],
	[1, {quit: person}],
);
const decisionSchedule = fc.record({
	within: fc.constantFrom(hourMs, 24 * hourMs, 24 * hourMs),
	halves: halvesOf(decisionStep),
});

/** So that each outcome is seen, however slow the machine. */
const plainSchedules = [[{approve: 'bob'}], [{reject: 'bob'}], []].map(steps => ({
	within: 24 * hourMs,
	halves: [steps, []],
}));

test('an approval never follows its deadline or a rejection, and nobody is told that a lost one arrived', async () => {
	const server = await startServer();
	const outcomes = await runAll(
		[...plainSchedules, ...samples(decisionSchedule, 40)],
		async ({within, halves}, team, sleep) => {
			const sides = {caller: await linkTo(server)};
			for (const name of people) {
				const [key, hand] = [newUser(), byHand()];
				// Alice is far away, so that her word can be overtaken.
				const side = await linkTo(server, {}, {latencyMs: name === 'alice' ? 100 : 0});
				const names = {agent: 'human', owner: `${name}-${team}`, name: 'laptop'};
				const {service} = await host(side.nc, {...names, signingKey: key.signer}, hand.handler);
				sides[name] = {...side, ...names, key, hand, service};
			}

			const keys = KeyList.parse(people.map(name => `${sides[name].owner} ${sides[name].key.user}`).join('\n'));
			const policy = {from: people.map(name => sides[name].owner), need: 1};
			const withdrawal = new AbortController();
			let result: unknown;
			const options = {text: 'Deploy?', policy, keys, within, signal: withdrawal.signal};
			const ended = confirm(sides.caller.nc, options).then(value => (result = value));
			const decisions = [];
			let isLossy = false;
			for (const name of people) {
				const {stream} = await sides[name].hand.at();
				sides[name].stream = stream;
				stream.onDecided(({claims}) => (sides[name].isConfirmed ||= claims.by === sides[name].key.user));
			}

			function decide(name, decision) {
				const onSigned = () => decisions.push({name, decision, wasWhole: !sides[name].hasSuffered});
				sides[name].stream.decide(decision, {onSigned}).catch(() => {});
			}

			async function play(steps) {
				for (const {approve, reject, quits, quit = quits && reject, fault, on, pauseMs = 5} of steps) {
					if (fault) {
						sides[on].link.suffer(fault);
						sides[on].hasSuffered = true;
						// The caller cannot see this, so it stands for a link beyond its server that is not whole.
						isLossy ||= on === 'caller' && ['drop', 'delay'].includes(fault.kind);
					}

					if (reject) decide(reject, 'reject');
					if (quit) sides[quit].leaving ??= sides[quit].service.stop().then(() => sides[quit].nc.close());
					if (approve) decide(approve, 'approve');
					await letPass(pauseMs);
				}
			}

			await play(halves[0]);
			await sleep();
			const hadEnded = result !== undefined;
			await play(halves[1]);
			for (const {link} of Object.values(sides)) link.mend();
			// What somebody who is still there has decided arrives in the end.
			const isDue = decisions.length > 0 && people.every(name => !sides[name].leaving);
			await (isDue ? until(() => result) : Promise.race([ended, letPass(1500)]));
			withdrawal.abort();
			const {decision, evidence, heldBack, receiptFile} = await ended;

			if (decision === 'approved') {
				expect(hadEnded || within > hourMs).toBe(true);
				const earlier = decisions.slice(
					0,
					decisions.findIndex(each => each.decision === 'approve'),
				);
				const vetoes = earlier.filter(({wasWhole}) => wasWhole && !isLossy);
				expect(vetoes).toEqual([]);
			}

			if (heldBack) expect(receiptFile).toBeUndefined();
			const arrived = evidence.map(({receipt}) => receipt.claims.by);
			for (const name of people.filter(name => sides[name].isConfirmed))
				expect(arrived).toContain(sides[name].key.user);
			return heldBack ? 'held back' : decision;
		},
	);
	expect(outcomes).toEqual(expect.arrayContaining(['approved', 'rejected', 'undecided']));
}, 120_000);
