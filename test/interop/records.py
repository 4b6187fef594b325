"""For each trace record, the signer that the official SDK finds, and the record that the fabric would have written."""

import json
from types import SimpleNamespace

from bus import report, settings
from synadia_ai.agent_fabric.trace import DEFAULT_EDGE_SUBJECT, build_edge_record
from synadia_ai.agents import verify_sender


def judge(record, header):
    message = SimpleNamespace(subject=DEFAULT_EDGE_SUBJECT, data=record.encode(), headers={"Agent-Sender": header})
    sender = verify_sender(message, "stored")
    given = json.loads(record)
    its_id, payload = build_edge_record(sender.id, given["thread_id"], given["parent_id"], given["root_id"], None, 0)
    its_time = f'"ts":{json.loads(payload)["ts"]}'
    rebuilt = payload.decode().replace(its_id, json.loads(header)["nonce"]).replace(its_time, f'"ts":{given["ts"]}')
    return {"trust": sender.trust, "user": sender.id.user, "record": rebuilt}


report([judge(**each) for each in settings])
