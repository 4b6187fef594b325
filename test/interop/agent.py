"""An agent on the official host SDK. The prompt picks what it does."""

import asyncio

from bus import connect, found, report, settings
from synadia_ai.agent_service import AgentService, RequestRejectedError, ServiceIdentity
from synadia_ai.agents import Attachment, ResponseChunk, StatusChunk, format_sender


async def handle(envelope, stream):
    match envelope.prompt:
        case "who":
            await stream.send(format_sender(stream.sender))
        case "resolve":
            agent = await found(stream.sender.resolve)
            await stream.send(agent.instance_id)
        case "ask":
            plan = Attachment.from_bytes("plan.txt", b"step one")
            answer = await stream.ask("Go on?", timeout=120, attachments=[plan])
            await stream.send(f"answer: {answer.prompt}")
        case "reverse":
            files = [Attachment.from_bytes(each.filename, each.to_bytes()[::-1]) for each in envelope.attachments]
            await stream.send(ResponseChunk(text="reversed", attachments=files))
        case "fail":
            await stream.send("so far")
            raise RuntimeError("broken")
        case text:
            await stream.send(StatusChunk(status="spelling"))
            for character in text:
                await stream.send(character)


class RefuseWhenBusy:
    async def around_request(self, context, call_next):
        if context.envelope.prompt == "busy":
            raise RequestRejectedError(429, "try later")
        await call_next()


def accept(sender):
    return "allow" not in settings or (sender.trust == "verified" and sender.id.user == settings["allow"])


async def main():
    nc, signer = await connect()
    service = AgentService(
        nc=nc,
        agent="python",
        owner="peer",
        session_name="main",
        identity=ServiceIdentity(signer=signer) if signer or settings.get("identity") == "claimed" else None,
        accept_sender=accept,
        interceptors=[RefuseWhenBusy()],
        resolve_ttl_s=0,
        **settings.get("options", {}),
    )
    service.on_prompt(handle)
    await service.start()
    report({"instanceId": service.instance_id})
    await asyncio.Event().wait()


asyncio.run(main())
