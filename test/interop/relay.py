"""An agent on the official SDKs that asks its caller whom to prompt, prompts them, and passes on what they say."""

import asyncio

from bus import connect, found, report, settings
from synadia_ai.agent_service import AgentService, ServiceIdentity
from synadia_ai.agents import Agents, Identity, Query, ResponseChunk


async def main():
    nc, signer = await connect()
    agents = Agents(nc=nc, identity=Identity(signer=signer) if signer else None)

    async def handle(envelope, stream):
        address = (await stream.ask("Whom shall I ask?", timeout=120)).prompt

        async def look():
            return [each for each in await agents.discover() if f"{each.agent}/{each.owner}/{each.session_name}" == address]

        [target] = await found(look)
        if "inbox_prefix" in settings:
            assert await agents.ping(target.instance_id, timeout=60)
        async for message in target.prompt(envelope.prompt):
            if isinstance(message, Query):
                await message.reply((await stream.ask(message.prompt, timeout=120)).prompt)
            elif isinstance(message, ResponseChunk):
                await stream.send(message.text)

    identity = ServiceIdentity(signer=signer) if signer else None
    service = AgentService(nc=nc, agent="relay", owner="ops", session_name=settings["name"], identity=identity)
    service.on_prompt(handle)
    await service.start()
    report({"instanceId": service.instance_id})
    await asyncio.Event().wait()


asyncio.run(main())
