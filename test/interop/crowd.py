"""A caller on the official SDK that keeps `at_once` prompts open at one address, until `count` have been answered."""

import asyncio

from bus import connect, found, report, settings
from synadia_ai.agents import Agents, Identity, ResponseChunk


async def main():
    nc, signer = await connect()
    agents = Agents(nc=nc, identity=Identity(signer=signer))

    async def look():
        return [each for each in await agents.discover() if each.session_name == settings["name"]]

    [agent] = await found(look)
    prompts = [f"{settings['label']}-{number}" for number in range(settings["count"])]
    replies = {}

    async def work():
        while prompts:
            prompt = prompts.pop()
            replies[prompt] = [each.text async for each in agent.prompt(prompt) if isinstance(each, ResponseChunk)]

    await asyncio.gather(*(work() for _ in range(settings["at_once"])))
    report(replies)
    await nc.close()


asyncio.run(main())
