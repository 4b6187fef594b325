"""An agent with the fabric's tracing, which hands each prompt to the agent of the kind `callee`, and returns its reply."""

import asyncio

from bus import connect, found, report, settings
from synadia_ai.agent_fabric import fabric_tracing
from synadia_ai.agent_service import AgentService, ServiceIdentity
from synadia_ai.agents import Agents, Identity, Query, ResponseChunk


async def main():
    nc, signer = await connect()
    tracing = fabric_tracing()
    agents = Agents(nc=nc, identity=Identity(signer=signer), interceptors=[tracing.prompt_interceptor])

    async def look():
        wanted = (settings["callee"], settings.get("callee_name", "main"))
        return [each for each in await agents.discover() if (each.agent, each.session_name) == wanted]

    async def handle(envelope, stream):
        [callee] = await found(look)
        async for message in callee.prompt(envelope.prompt):
            if isinstance(message, Query):
                await message.reply(settings["answer"])
            elif isinstance(message, ResponseChunk):
                await stream.send(message.text)

    service = AgentService(
        nc=nc,
        agent=settings.get("agent", "planner"),
        owner="ops",
        session_name="main",
        identity=ServiceIdentity(signer=signer),
        interceptors=[tracing.request_interceptor],
    )
    service.on_prompt(handle)
    await service.start()
    report({"instanceId": service.instance_id})
    await asyncio.Event().wait()


asyncio.run(main())
