"""What the Python peers share: their settings, and a connection that signs if it has a key."""

import asyncio
import json
import sys

import nats
from synadia_ai.agents import resolve_nats_connection_bundle

settings = json.loads(sys.argv[1])


async def connect():
    keys = {name: settings[name] for name in ("nkey", "creds") if name in settings}
    signs = keys and settings.get("identity", "signed") == "signed"
    bundle = resolve_nats_connection_bundle(url=settings["url"], identity="signed" if signs else "off", **keys)
    prefix = settings.get("inbox_prefix", "_INBOX")
    return await nats.connect(**bundle.connection_options, inbox_prefix=prefix), bundle.signer


async def found(look):
    """A discovery ends at a short silence, so a busy machine may need several."""
    while not (result := await look()):
        await asyncio.sleep(0.02)
    return result


def report(result):
    print(json.dumps(result), flush=True)
