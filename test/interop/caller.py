"""A caller on the official SDK. It finds the one agent on the bus, and reports what it makes of it."""

import asyncio

from bus import connect, found, report, settings
from synadia_ai.agents import (
    Agents,
    Attachment,
    Envelope,
    Identity,
    NatsAgentError,
    Query,
    ResponseChunk,
    format_sender,
    verify_sender,
)


async def talk(agent, prompt, answer="", files=(), extras=None, **subjects):
    reply = {"text": "", "statuses": [], "questions": [], "files": [], "error": None}
    attachments = [Attachment.from_bytes(name, bytes.fromhex(content)) for name, content in files]
    try:
        envelope = Envelope(prompt=prompt, attachments=attachments or None, **(extras or {}))
        async for message in agent.prompt(envelope, **subjects):
            if isinstance(message, Query):
                reply["questions"].append(message.prompt)
                await message.reply(answer)
            elif isinstance(message, ResponseChunk):
                reply["text"] += message.text
                reply["files"] += [[each.filename, each.to_bytes().hex()] for each in message.attachments or []]
            elif message.status not in ("ack", "done"):
                reply["statuses"].append(message.status)
    except NatsAgentError as error:
        reply["error"] = f"{type(error).__name__}: {error}"
    return reply


async def examine(nc, agents, agent):
    beats = await nc.subscribe("agents.hb.>")
    sender = verify_sender(await beats.next_msg(timeout=60), "live")
    while not (liveness := agents.liveness(agent.instance_id)):
        await asyncio.sleep(0.02)
    record = agent.identity and await found(lambda: agents.resolve_sender(agent.identity))
    return {
        "beatSender": format_sender(sender),
        "isOnline": liveness.is_online,
        "answersPing": await agents.ping(agent.instance_id, timeout=60),
        "intervalSeconds": (await agent.status(timeout_s=60)).interval_s,
        "resolvesTo": record and record.instance_id,
    }


async def main():
    nc, signer = await connect()
    has_identity = signer or settings.get("identity") == "claimed"
    agents = Agents(nc=nc, identity=Identity(signer=signer, name="Pé") if has_identity else None, resolve_ttl_s=0)
    [agent] = await found(agents.discover)
    report(
        {
            "address": f"{agent.agent}/{agent.owner}/{agent.session_name}",
            "id": agent.identity and str(agent.identity),
            "isVerified": agent.id_sig_verified,
            **(await examine(nc, agents, agent) if settings.get("examine") else {}),
            "replies": [await talk(agent, **turn) for turn in settings.get("turns", [])],
        }
    )
    await nc.close()


asyncio.run(main())
